import pytest
from playwright.sync_api import expect

from benchmarks.browser import PHONE, served, settle

PATHS = ["/?dataset=wine&repeats=5&n=x", "/threshold", "/breakdown?repeats=5"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("path", PATHS)
def test_no_barriers_in_either_theme(visit, barriers, path, scheme):
    page = visit(path, color_scheme=scheme)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    white = page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert white == (scheme == "light")
    assert barriers(page) == []


@pytest.mark.parametrize("path", PATHS)
def test_a_phone_needs_no_sideways_scrolling(visit, path):
    page = visit(path, viewport=PHONE, has_touch=True)
    expect(page.locator("h1")).to_be_in_viewport()
    page.get_by_role("button", name="Data and settings").tap()
    expect(page.locator("#set-dataset")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_keyboard_keeps_its_place(visit):
    page = visit(plots=[])
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "set-contamination":
            break
    for _ in range(2):
        page.keyboard.press("ArrowRight")
        settle(page)
    assert page.url.endswith("contamination=0.22")
    page.get_by_role("button", name="Next").focus()
    for number in (2, 3):
        page.keyboard.press("Enter")
        expect(page.locator(".pager")).to_contain_text(f"Page {number} ")
        expect(page.get_by_role("button", name="Next")).to_be_focused()


def test_a_url_prefix_and_a_server_that_goes_away(visit, hbk_path):
    with served("--url-prefix", "/tools/maha") as prefixed:
        page = visit(at=prefixed, plots=[], expected=["ERR_", "did not respond", "Failed to fetch"])
        page.set_input_files("input[type=file]", hbk_path)
        expect(page.locator("#robust-count")).to_have_text("14")
        page.get_by_role("link", name="Threshold").click()
        settle(page)
        assert "/tools/maha/threshold?dataset=upload" in page.url
    page.locator("#set-threshold").press("ArrowRight")
    expect(page.locator("#status")).to_contain_text("The server is not answering")
