import io
import json
from pathlib import Path

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import PROJECTOR, chromium, served, settle

# A page lives for seconds, too few to repay optimising its scripts or collecting its garbage often.
SHORT_VISITS = ["--js-flags=--max-opt=1 --min-semi-space-size=64 --max-semi-space-size=128"]
ONLY_PLOTS = """addEventListener("DOMContentLoaded", () => {
    const plots = location.protocol === "http:" && document.cookie.match(/plots=([^;]*)/)?.[1];
    if (!plots || !window.mahaviz) return;
    const { setProps } = mahaviz;
    const wanted = (name) => plots.split("+").includes(name);
    mahaviz.setProps = (id, props) => {
        if (id === "slow-request" && !wanted("slow")) {
            dash_clientside.mahaviz.slow({ serial: props.data.serial, parts: {}, share: 1 });
        } else if (!props.figure || wanted(id.replace(/-graph$/, ""))) {
            setProps(id, props);
        }
    };
})"""
# axe-core would spend half of its time on the plots' marks and grids, for which it has no rule.
WITHOUT_MARKS = """() => {
    const groups = [...document.querySelectorAll(".js-plotly-plot :is(.points, .gridlayer)")];
    const marks = groups.map((group) => [...group.childNodes]);
    groups.forEach((group) => group.replaceChildren());
    return () => groups.forEach((group, k) => group.replaceChildren(...marks[k]));
}"""
TEXTS = Path(__file__).with_name("texts.js").read_text("utf-8")
NO_INK = """* { -webkit-text-fill-color: transparent !important; }
svg text, svg tspan { fill-opacity: 0 !important; }"""
# Thin letters never reach their full colour, so this is below the 4.5 that axe-core asks of it.
LEAST_CONTRAST = 2.5

expect.set_options(timeout=20_000)  # a busy machine is slow, not wrong


@pytest.fixture(scope="session")
def server():
    with served() as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with chromium(*SHORT_VISITS) as running:
        yield running


class Tab:
    """A visitor's tab. Tests take turns in it, as a new one compiles the scripts for seconds."""

    def __init__(self, browser, before, options):
        self.context = browser.new_context(**options)
        self.page = self.context.new_page()
        self.page.add_init_script(f"{ONLY_PLOTS};{before}")
        self._listeners, on = [], self.page.on
        self.page.on = lambda *listener: (self._listeners.append(listener), on(*listener))

    def stop_listening(self):
        while self._listeners:
            self.page.remove_listener(*self._listeners.pop())

    def forget(self, url):
        """Leave nothing of this visitor for the next."""
        for other in self.context.pages[1:]:
            other.close()
        self.context.set_offline(False)
        self.context.clear_cookies()
        self.page.unroute_all()
        self.page.goto(url + "healthz")
        self.page.evaluate("localStorage.clear(), sessionStorage.clear()")
        self.page.mouse.move(0, 0)
        session = self.context.new_cdp_session(self.page)
        session.send("Page.resetNavigationHistory")
        session.detach()


@pytest.fixture(scope="session")
def idle_tabs():
    return {}


@pytest.fixture
def visit(browser, server, idle_tabs, request):
    """Open a path as a new visitor, and wait for it. The test fails on any complaint in the console
    that holds none of the `expected` texts, and on any request to another host. `before` is a
    script to run ahead of the page's own. Plots take most of a test's time, so `plots` may list
    the only ones to draw. Slow work, such as the error curves, is then done only with `slow`."""
    used, complaints, failures = [], [], request.session.testsfailed

    def open_path(path="/", at=None, expected=(), before="", plots=None, slow=False, **options):
        url = (at or server).url
        viewport, scheme = options.pop("viewport", PROJECTOR), options.pop("color_scheme", "light")
        kind = json.dumps([url, before, options], sort_keys=True)
        tab = idle_tabs.pop(kind, None) or Tab(browser, before, options)
        used.append((tab, None if at or before else kind))
        page = tab.page
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=scheme)

        def complain(text):
            if not any(part in text for part in expected):
                complaints.append(text)

        own = (url, "data:", "blob:", "file:")
        page.on("console", lambda m: m.type in ("error", "warning") and complain(m.text))
        page.on("pageerror", lambda error: complain(str(error)))
        page.on("request", lambda r: r.url.startswith(own) or complain(r.url))
        if plots is not None:
            tab.context.add_cookies(
                [
                    {
                        "name": "plots",
                        "value": "+".join([*plots, "slow" if slow else "quick"]),
                        "url": url,
                    }
                ]
            )
        page.goto(url + path.removeprefix("/"))
        settle(page)
        return page

    yield open_path
    for tab, kind in used:
        tab.stop_listening()
        # A failed test may have left a button pressed.
        if kind and kind not in idle_tabs and request.session.testsfailed == failures:
            tab.forget(server.url)
            idle_tabs[kind] = tab
        else:
            tab.context.close()
    assert complaints == []


@pytest.fixture
def barriers():
    """The serious and critical findings of axe-core on a page, under all its rules or some."""

    def find(page, *rules):
        options = {"resultTypes": ["violations"]} | ({"runOnly": list(rules)} if rules else {})
        restore = page.evaluate_handle(WITHOUT_MARKS)
        violations = Axe().run(page, options=options).response["violations"]
        restore.evaluate("(restore) => restore()")
        return [
            (violation["id"], [node["target"] for node in violation["nodes"][:3]])
            for violation in violations
            if violation["impact"] in ("serious", "critical")
        ]

    return find


def luminance(page, **options):
    """Of each pixel of the whole page, from its grey."""
    options |= {"type": "jpeg", "quality": 95, "animations": "disabled", "scale": "css"}
    picture = page.screenshot(full_page=True, **options)
    levels = np.arange(256, dtype=np.float32) / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return linear[np.asarray(Image.open(io.BytesIO(picture)).convert("L"))]


@pytest.fixture
def flaws():
    """The texts on a page, plots included, that overlap, are cut off, or do not stand out.

    A text's contrast is between the page as it is and the page without its letters' ink, so it is
    with whatever lies under the text, in any theme and font.
    """

    def find(page, within="body"):
        page.evaluate("scrollTo(0, 0)")
        # Pictures first, since taking one of a whole page may end the emulation of touch.
        inked, bare = luminance(page) + 0.05, luminance(page, style=NO_INK) + 0.05
        texts = page.evaluate(TEXTS, within)
        assert texts
        found = [(flaw, text["words"]) for text in texts for flaw in text["flaws"]]
        contrast = np.maximum(inked / bare, bare / inked)
        for text in texts:
            left, top, right, bottom = (max(round(edge), 0) for edge in text["box"])
            if text["read"] and contrast[top:bottom, left:right].max(initial=0) < LEAST_CONTRAST:
                found.append(("faint", text["words"]))
        return found

    return find
