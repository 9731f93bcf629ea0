import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser import PHONE, served, settle
from mahaviz.cli import main
from tests.browser.review_page import choose, download, queued, wait_decided


def test_the_cars_from_upload_to_replay(visit, root, tmp_path):
    source, page = root / "datasets/topgear.csv", visit("/review?n=20&repeats=5", plots=["cell"])
    page.set_input_files("#file", source)
    page.wait_for_url("**/review?*upload=*")
    settle(page)
    early = [" ".join(text.split()) for text in queued(page).all_inner_texts()[:15]]
    assert sum("Weight 210" in text for text in early) == 1
    assert sum("Acceleration 0" in text for text in early) == 5

    choose(page, "Weight", "210")
    page.locator("#cell-title", has_text="Weight 210.0 is too low").wait_for()
    assert "Peugeot" in page.inner_text("#item")
    page.keyboard.press("m")
    wait_decided(page, 1)
    choose(page, "Acceleration", "0.0")
    page.keyboard.press("a")
    page.keyboard.press("ArrowDown")
    assert "all 5 open cells where Acceleration is 0" in page.inner_text("#scope :checked")
    page.keyboard.press("Enter")
    page.keyboard.press("m")
    wait_decided(page, 6)
    choose(page, "MPG", "470")
    page.keyboard.type("n=real, <b>it is electric</b>\nk")
    wait_decided(page, 7)
    page.reload()
    wait_decided(page, 7)
    assert "=real, <b>it is electric</b>" in page.inner_text("#decisions")

    cleaned = download(page, "Cleaned file as CSV", tmp_path)
    log = download(page, "Log of decisions", tmp_path)
    replayed = tmp_path / "replayed.csv"
    assert main(["clean", str(source), "--decisions", str(log), "-o", str(replayed)]) == 0
    assert replayed.read_bytes() == cleaned.read_bytes()
    due = pd.read_csv(source, dtype=str, keep_default_na=False)
    due.loc[due.Weight == "210.0", "Weight"] = due.loc[
        due.Acceleration == "0.0", "Acceleration"
    ] = ""
    assert cleaned.read_bytes() == due.to_csv(index=False, lineterminator="\n").encode()

    page.get_by_role("button", name="Fit again").click()
    page.get_by_role("heading", name="With the decisions applied").wait_for()
    page.get_by_role("link", name="Explore").click()
    page.wait_for_url(lambda url: "/review" not in url)
    expect(page.locator("#robust-count")).to_be_visible(timeout=60_000)
    expect(page.locator("#shell")).to_contain_text("cleaned table, with 6 cells set to missing")
    page.goto("about:blank")  # which ends its slow work

    other = visit("/review?dataset=topgear&method=fast", plots=[])
    with other.expect_file_chooser() as chooser:
        other.get_by_role("button", name="Resume from a log").click()
    chooser.value.set_files(log)
    wait_decided(other, 7)
    assert download(other, "Cleaned file as CSV", tmp_path).read_bytes() == replayed.read_bytes()


def test_keys_typed_ahead_each_reach_their_own_cell(visit, server):
    page = visit("/review?dataset=hbk", expected=["422"], plots=[])
    names = [" ".join(text.split()) for text in page.locator("#queue .what").all_inner_texts()]
    page.keyboard.type("kmc1.5\nkus")
    page.locator("#decisions tbody tr:nth-child(4)").wait_for()
    page.locator("#decisions tbody tr:first-child", has_text="corrected").wait_for()
    wait_decided(page, 4)
    made = [row.split("\t") for row in page.locator("#decisions tbody tr").all_inner_texts()[::-1]]
    assert [f"{row[1]} {row[2]}" for row in made] == names[:4]
    assert [row[4] for row in made] == ["kept", "set to missing", "corrected", "corrected"]
    assert made[2][3] == "1.5"

    page.keyboard.type("cten\nk")  # the refusal drops the key behind it, and keeps the text
    page.locator("#status.error", has_text="not a number").wait_for()
    assert page.input_value("#correction") == "ten"
    for key in ("t", "ArrowDown", "t", "k"):
        page.keyboard.press(key)
    wait_decided(page, 6)
    assert page.inner_text("#status") == "2 cells kept."

    tab = page.context.new_page()  # the same visitor, with no key in the link
    tab.goto(f"{server.url}review?dataset=hbk")
    wait_decided(tab, 6)
    wait_decided(visit("/review?dataset=hbk", plots=[]), 0)


def test_decisions_outlast_the_server(visit, tmp_path):
    with served("--upload-dir", str(tmp_path)) as first:
        page = visit("/review?n=20", at=first, plots=[], expected=["ERR_CONNECTION"])
        page.keyboard.press("x")
        page.locator("#decisions", has_text="row excluded").wait_for()
        settle(page)
    page.keyboard.type("nlate\nk")
    page.locator("#status.error", has_text="Not saved").wait_for()
    assert page.input_value("#note") == "late"
    with served("--upload-dir", str(tmp_path)) as second:
        again = visit(
            page.url.removeprefix(first.url), at=second, plots=[], expected=["ERR_CONNECTION"]
        )
        assert "1 row excluded" in again.inner_text("#decided")


@pytest.mark.parametrize("options", [{"color_scheme": "dark"}, {"viewport": PHONE}])
def test_a_click_on_the_map_opens_its_cell_and_nothing_bars_the_way(visit, barriers, options):
    page = visit("/review?dataset=stars&cell=1", **options)
    mark = page.locator("#cell-map .heatmap-label text", has_text="▼").first
    mark.scroll_into_view_if_needed()
    mark.hover(force=True)
    page.locator("#cell-map .hovertext").wait_for()
    row = page.text_content("#cell-map .hovertext .line").strip()
    mark.click(force=True)
    page.locator("#item", has_text=row).wait_for()
    page.get_by_role("button", name="Set to missing").click()
    wait_decided(page, 1)
    assert barriers(page) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
