import json

import pytest
from axe_playwright_python.sync_playwright import Axe

from benchmarks.browser import PROJECTOR, chromium, served, settle

ONLY_PLOTS = """(plots) => addEventListener("DOMContentLoaded", () => {
    const { setProps } = mahaviz;
    const wanted = (id) => plots.some((plot) => id === `${plot}-graph`);
    mahaviz.setProps = (id, props) => (!props.figure || wanted(id)) && setProps(id, props);
})"""


@pytest.fixture(scope="session")
def server():
    with served() as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Open a path in a new tab, and wait for it. The test fails on any complaint in the console
    that holds none of the `expected` texts, and on any request to another host. `before` is a
    script to run ahead of the page's own. Drawing takes most of a test's time, so `plots` may
    list the only ones to draw."""
    contexts, complaints = [], []

    def open_path(path="/", at=None, expected=(), before="", plots=None, **options):
        url = (at or server).url
        contexts.append(browser.new_context(**{"viewport": PROJECTOR, **options}))
        page = contexts[-1].new_page()

        def complain(text):
            if not any(part in text for part in expected):
                complaints.append(text)

        own = (url, "data:", "blob:", "file:")
        page.on("console", lambda m: m.type in ("error", "warning") and complain(m.text))
        page.on("pageerror", lambda error: complain(str(error)))
        page.on("request", lambda r: r.url.startswith(own) or complain(r.url))
        if before:
            page.add_init_script(before)
        if plots is not None:
            page.add_init_script(f"({ONLY_PLOTS})({json.dumps(plots)})")
        page.goto(url + path.removeprefix("/"))
        settle(page)
        return page

    yield open_path
    for context in contexts:
        context.close()
    assert complaints == []


@pytest.fixture
def barriers():
    """The serious and critical findings of axe-core on a page."""

    def find(page):
        return [
            (violation["id"], [node["target"] for node in violation["nodes"][:3]])
            for violation in Axe().run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]

    return find
