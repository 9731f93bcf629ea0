"""Firefox itself, and Chromium without the features that Safari 16 lacks."""

import gc
import re
import shutil
import warnings

import pytest

from benchmarks.browser import PROJECTOR, settle

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)  # it imports telnetlib
    from marionette_driver import By, Wait
    from marionette_driver.marionette import Marionette

NOT_IN_SAFARI_16 = """
delete URLSearchParams.prototype.size;
delete CanvasRenderingContext2D.prototype.reset;
for (const name of ["toSorted", "toReversed", "toSpliced", "with"]) delete Array.prototype[name];
delete Object.groupBy; delete Map.groupBy; delete Promise.withResolvers; delete Array.fromAsync;
delete Element.prototype.checkVisibility; delete window.requestIdleCallback;
delete URL.canParse; delete AbortSignal.any;
"""
# Nesting and colour mixing in CSS, and lookbehind in patterns, which are errors of syntax there.
LATER_SYNTAX = {"*.css": r"(?m)^\s*&|color-mix\(|light-dark\(", "*.js": r"\(\?<[=!]|static \{"}


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Install Firefox."
    options = {"headless": True, "workspace": str(tmp_path), "gecko_log": str(tmp_path / "log")}
    driver = Marionette(bin=program, port=0, startup_timeout=120, **options)
    try:
        driver.start_session()
        driver.set_window_rect(**PROJECTOR)
        yield driver
    finally:
        driver.quit(in_app=False, clean=True)
        driver.cleanup()
        gc.collect()  # so that its sockets are not blamed on a later test


@pytest.mark.system
@pytest.mark.filterwarnings("ignore::ResourceWarning")  # the driver leaves its sockets open
def test_firefox_draws_uploads_and_searches(firefox, server, hbk_path):
    def wait_for(selector, text):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        found = lambda _: text in firefox.execute_script(script, [selector])  # noqa: E731
        Wait(firefox, timeout=60, interval=0.3).until(found, message=f"No {text!r} in {selector}")

    firefox.navigate(server.url + "?repeats=5")
    wait_for("#robust-contours .scatterlayer", "cut-off")
    firefox.execute_script("document.getElementById('file').hidden = false")  # or it takes no keys
    firefox.find_element(By.ID, "file").send_keys(str(hbk_path))
    wait_for("#robust-count", "14")
    firefox.find_element(By.ID, "set-overlay").click()
    wait_for("#robust-contours .scatterlayer", "classical")
    firefox.find_element(By.ID, "set-find").send_keys("12")
    wait_for(".pager", "1 matching row")


def test_settings_and_drags_need_nothing_newer_than_safari_16(visit):
    page = visit("/learn/one-point", before=NOT_IN_SAFARI_16)
    assert page.evaluate("new URLSearchParams('a=1').size") is None
    plot = page.locator(".js-plotly-plot").first
    assert plot.evaluate("(graph) => mahaviz.sketch(graph, graph)")
    page.get_by_role("application").press("ArrowRight")
    settle(page)
    assert "edits=" in page.url


def test_the_assets_keep_to_the_syntax_of_safari_16(root):
    for files, later in LATER_SYNTAX.items():
        paths = list((root / "assets").glob(files))
        assert paths
        assert [path.name for path in paths if re.search(later, path.read_text("utf-8"))] == []
