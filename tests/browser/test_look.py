"""Every page can be read, in both themes and on a phone. For the lessons, see test_learn.py."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PHONE, settle
from mahaviz.web.server.pages import PAGES

PATHS = [f"{path}?repeats=5" for path in PAGES if not path.startswith("/learn")]
WINE = "/?dataset=wine&repeats=5&n=x"  # many columns, and a notice about the link


def open_folds(page):
    """A menu stays closed, as it is meant to cover the page."""
    page.locator("details:not(.menu)").evaluate_all("(all) => all.forEach((f) => (f.open = true))")
    settle(page)


def paper(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor")


@pytest.mark.parametrize("path", [*PATHS, WINE])
def test_in_both_themes(visit, barriers, flaws, path):
    page = visit(path, plots=[] if path == WINE else None)
    open_folds(page)
    assert paper(page) == "rgb(255, 255, 255)"
    assert flaws(page) + barriers(page) == []
    page.emulate_media(color_scheme="dark")
    assert paper(page) != "rgb(255, 255, 255)"
    assert flaws(page) + barriers(page, "color-contrast", "link-in-text-block") == []


@pytest.mark.parametrize("path", [*PATHS, WINE])
def test_on_a_phone(visit, barriers, flaws, path):
    page = visit(path, viewport=PHONE)
    expect(page.locator("h1")).to_be_in_viewport()
    open_folds(page)
    assert flaws(page) + barriers(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    if page.locator("#sidebar").count():
        page.get_by_role("button", name="Data and settings").click()
        expect(page.locator("#set-dataset")).to_be_in_viewport()
        assert flaws(page, "#sidebar") == []
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_guard_sees_a_shared_style_go_wrong(visit, flaws):
    page = visit("/learn/distance")
    page.add_style_tag(
        content=""".textpoint text { stroke: white; stroke-width: 6px; paint-order: stroke }
        h1 { height: 0.6em; overflow: hidden }
        #readout td { position: absolute; left: 50% }"""
    )
    found = flaws(page)
    assert {("faint", "A"), ("faint", "B"), ("cut off", page.inner_text("h1"))} <= set(found)
    assert any(flaw.startswith("overlaps") for flaw, _ in found)
