"""What belongs to one table stays with it."""

import re
from functools import partial
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.browser import drag_box, settle, upload

EDITED = "dataset=stars&repeats=5&edits=0_1*m1_3.6_4"


@pytest.fixture
def visit(visit):
    return partial(visit, plots=["robust-contours"])


def keys(page):
    return set(parse_qs(urlsplit(page.url).query))


def test_nothing_leaks_into_the_next_table(visit, hbk_path):
    expert = "method=deterministic&support_fraction=0.9&rule=chi2&pin_rule=share&pin=0.1&find=3"
    page = visit(f"/?repeats=5&{expert}")
    drag_box(page, "robust-contours", (0, 6), (-2, 2))
    page.select_option("#set-dataset", label="Stars of CYG OB1")
    settle(page)
    assert keys(page) == {"dataset", "repeats"}
    expect(page.locator(".pager")).to_contain_text("47 rows")
    assert page.locator(".chart .selectionlayer path").count() == 0
    page.go_back()
    upload(page, hbk_path)
    assert keys(page) <= {"dataset", "upload", "model", "repeats"}


def test_an_upload_stays_in_the_list_with_its_settings(visit, hbk_path):
    page = visit("/?repeats=5")
    upload(page, hbk_path)
    page.get_by_text("Columns and groups").click()
    page.locator("#set-columns").get_by_label("X2").uncheck()
    settle(page)
    page.select_option("#set-dataset", label="Palmer penguins")
    settle(page)
    assert "upload" not in keys(page)
    page.reload()
    page.select_option("#set-dataset", label="hbk.csv")
    expect(page.locator("#subline")).to_contain_text("hbk.csv: 75 rows, 2 columns")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete this upload").click()
    expect(page.locator("#set-dataset")).not_to_contain_text("hbk.csv")


def test_a_second_paste_starts_empty(visit, hbk_path):
    page, lines = visit("/?repeats=5"), hbk_path.read_text().replace(",", "\t").splitlines()
    for rows in (75, 40):
        page.get_by_role("button", name="Paste").click()
        page.keyboard.insert_text("\n".join(lines[: rows + 1]))
        page.get_by_role("button", name="Use these cells").click()
        expect(page.locator("#subline")).to_contain_text(f"{rows} rows")


def test_a_cancelled_or_refused_table_shows_no_earlier_result(visit):
    page = visit("/breakdown?repeats=5", plots=["location-error"], slow=True)
    earlier, curves = page.inner_text("h1"), page.locator("#error-curves .scatterlayer .trace")
    assert curves.count()
    page.evaluate("mahaviz.set({ n: 2000, p: 10, repeats: 500 })")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("h1")).to_contain_text("Cancelled")
    expect(curves).to_have_count(0)
    page.go_back()
    expect(page.locator("h1")).to_have_text(earlier)
    expect(curves).not_to_have_count(0)
    page.evaluate("mahaviz.set({ n: 10, p: 20, model: 'gaussian' })")
    expect(page.locator(".note.error")).to_be_visible()
    assert earlier not in page.text_content("main")
    expect(curves).to_have_count(0)


@pytest.mark.parametrize(
    "path", ["/", "/review", "/threshold", "/monitor", "/breakdown", "/compare"]
)
def test_an_edited_table_says_so_and_has_a_way_back(visit, path):
    page = visit(f"{path}?{EDITED}&present=1", plots=[])
    expect(page.get_by_text("Edited table", exact=True)).to_be_in_viewport()
    page.get_by_role("button", name="Show the original").click()
    expect(page.locator("#changes")).to_be_hidden()
    assert "edits" not in keys(page)


def test_edits_outlast_a_tick_and_never_go_without_a_word(visit):
    page = visit("/?dataset=hbk&columns=X1&columns=X2&edits=0_1*m20_9_9&repeats=5")
    page.get_by_text("Columns and groups").click()
    page.locator("#set-columns").get_by_label("X3").check()
    expect(page.locator("#subline")).to_contain_text("3 columns")
    assert "edits" in keys(page)
    page.select_option("#set-dataset", label="Stars of CYG OB1")
    page.get_by_role("button", name="Go back to them").click()
    expect(page.locator("#changes")).to_contain_text("Edited table")


def test_a_double_click_removes_one_row(visit):
    page = visit("/?dataset=stars&edit=1&row=3&repeats=5")
    page.get_by_role("button", name="Remove").dblclick(delay=150)
    settle(page)
    expect(page).to_have_url(re.compile(r"edits=0_1\*r3(&|$)"))
    expect(page.locator(".pager")).to_contain_text("46 rows")


def test_an_arrow_after_add_moves_the_new_point(visit):
    page = visit("/learn/one-point", plots=None)
    page.get_by_role("button", name="Add").click()
    settle(page)
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile(r"/learn/one-point\?.*\*a[^*]+\*m"))
