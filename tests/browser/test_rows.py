"""The table of rows, used as an analyst uses it."""

import re
from functools import partial
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser import PHONE, drag_box, settle, upload

GAPS = np.arange(100, 1800, 100)


@pytest.fixture(scope="module")
def orders():
    """50,000 orders. Row 31,338 has a tenfold price, and 17 rows have no weight."""
    rng = np.random.default_rng(0)
    values = rng.multivariate_normal([50, 20], [[25, 8], [8, 4]], 50_000).round(2)
    values[31_337, 0] = 512.5
    values[GAPS, 1] = np.nan
    frame = pd.DataFrame(values, columns=["price", "weight"])
    frame.insert(0, "order", [f"ORD-{700_000 + k}" for k in range(len(frame))])
    return frame.assign(depot=np.array(["north", "south", "west"])[np.arange(len(frame)) % 3])


@pytest.fixture(scope="module")
def link(orders, server, browser):
    file = {
        "name": "orders.csv",
        "mimeType": "text/csv",
        "buffer": orders.to_csv(index=False).encode(),
    }
    with browser.new_context() as context:
        token = context.request.post(server.url + "uploads", multipart={"file": file}).json()["id"]
    return f"/?dataset=upload&upload={token}&model=gaussian&repeats=5"


@pytest.fixture
def visit(visit):
    return partial(visit, plots=[])


def listed(page):
    return [int(t.replace(",", "")) for t in page.locator("#rows tbody th").all_inner_texts()]


def test_an_order_is_found_by_label_or_number_with_its_own_values(visit, link, orders):
    page = visit(link)
    entries, box = page.evaluate("history.length"), page.get_by_role("searchbox")
    box.press_sequentially("ord-731337", delay=120)
    expect(page.locator("#rows tbody tr")).to_have_count(1)
    expect(box).to_have_value("ord-731337")
    expect(page.locator("#rows mark")).to_have_text(re.compile(r"^512\.5▲$"))
    expect(page.locator("#contributions-title")).to_contain_text("Row 31,338 (ORD-731337)")
    expect(page.locator("#row-values")).to_contain_text("depot: west")
    box.fill("12")
    expect(page.locator("#rows tbody th").first).to_have_text("12")
    first = page.locator("#rows tbody tr").first
    expect(first).to_contain_text(re.compile(r"regular robust distance [\d.]+ is within the cut"))
    expect(first).to_contain_text(str(orders.price[11]))
    box.fill("(no such order")
    expect(page.locator("#rows")).to_contain_text("No row matches")
    assert page.evaluate("history.length") == entries + 1
    page.get_by_role("button", name="Show all rows").click()
    expect(box).to_have_value("")
    expect(page.locator(".pager")).to_contain_text("50,000 rows")


def test_filters_combine_and_an_unscored_row_can_be_chosen(visit, link):
    page = visit(link)
    page.select_option("#set-verdict", label="Not scored (17)")
    page.select_option("#set-in_group", label="depot: south")
    settle(page)
    assert listed(page) == [row + 1 for row in GAPS if row % 3 == 1]
    page.get_by_role("button", name="Explain row 401").click()
    expect(page.locator("#rows .chosen th")).to_have_text("401")
    expect(page.locator("#contributions-title")).to_contain_text("not scored: missing weight")
    page.get_by_role("button", name="Show all rows").click()
    page.select_option("#set-suspect", label="weight")
    settle(page)
    expect(page.locator('#rows [data-column="weight"] mark')).to_have_count(10)


def test_a_label_comes_before_a_row_number_and_a_filter_owns_up(visit, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "b"])
    frame.insert(0, "id", np.roll(np.arange(1, 61), 20))
    frame.loc[6, "a"] = 40
    frame.to_csv(tmp_path / "ids.csv", index=False)
    page = visit("/?repeats=5")
    upload(page, tmp_path / "ids.csv")
    page.evaluate("mahaviz.set({ label: 'id', find: '7' })")
    settle(page)
    assert listed(page)[:2] == [27, 7]
    page.select_option("#set-verdict", label="Stands out (1)")
    expect(page.locator(".hidden-rows")).to_contain_text("Row 27 (7)")
    page.get_by_role("button", name="Clear the filters").click()
    expect(page.locator("#rows tbody th").first).to_have_text("27")


def test_sorting_keeps_the_chosen_row(visit):
    page = visit("/?dataset=penguins&row=200&repeats=5")
    for name in ("Row", "Classical", "body_mass_g", "body_mass_g"):
        page.locator("#rows thead").get_by_role("button", name=name).click()
        settle(page)
        expect(page.locator("#rows .chosen th")).to_have_text("200")
    masses = page.locator('#rows [data-column="body_mass_g"]').all_inner_texts()
    masses = [float(mass.strip("▲▼")) for mass in masses]
    assert masses == sorted(masses)


def test_a_notice_opens_the_rest_of_its_rows(visit, link):
    page = visit(link)
    note = page.locator(".note-missing_values")
    expect(note).to_contain_text("101 (ORD-700100)")
    assert "ORD-701700" not in note.inner_text()
    note.get_by_role("button", name="and 12 more").click()
    assert "1701 (ORD-701700)" in note.inner_text()
    note.get_by_role("link", name="List all 17").click()
    expect(page.locator(".pager")).to_contain_text("17 matching rows")
    expect(page.locator("#rows thead")).to_be_in_viewport()


def test_a_box_selects_the_rows_that_are_not_drawn(visit, link, orders):
    page = visit(link + "&zoom=1", plots=["robust-contours"])
    drag_box(page, "robust-contours", (40, 60), (15, 25))
    x0, y0, x1, y1 = map(float, parse_qs(urlsplit(page.url).query)["region"][0].split("_")[2:])
    np.testing.assert_allclose([x0, x1, y0, y1], [40, 60, 15, 25], atol=0.3)
    inside = orders.price.between(x0, x1, "right") & orders.weight.between(y0, y1, "right")
    assert inside.sum() > 45_000
    expect(page.locator(".pager")).to_contain_text(f"{inside.sum():,} selected rows")
    page.get_by_role("button", name="Clear the selection").click()
    expect(page.locator(".pager")).to_contain_text("50,000 rows")


def test_with_one_group_the_table_lists_that_group(visit):
    page = visit("/?dataset=penguins&level=Chinstrap&sort=row&repeats=5")
    expect(page.locator(".pager")).to_contain_text("68 rows")
    assert listed(page)[0] == 277


def test_on_a_phone_the_verdict_and_reason_are_in_view(visit, barriers):
    page = visit("/?dataset=wine&repeats=5#rows", viewport=PHONE, has_touch=True)
    cell = page.locator("#rows td.verdict").first
    expect(cell).to_be_in_viewport(ratio=1)
    expect(cell).to_contain_text(re.compile("stands out.* is (high|low)"))
    assert barriers(page) == []
