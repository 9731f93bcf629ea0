"""Paints a second while one of 200 points, or the threshold of 1,000 rows, is dragged.

A paint is a frame of the browser in which the plot shows a new state. A point never comes to the
same place twice, so the server fits both estimates again for each. The threshold needs no server.
The peer is the same browser redrawing the same plots with Plotly.react, with no server.
Playwright's mouse waits for each paint before it moves on, and a real one does not. So the slider
is also moved by a script in the page, 125 times a second.
Give "threshold" or "point" to measure only that.
"""

import math
import sys
from collections.abc import Callable, Sequence
from statistics import median
from time import perf_counter

from playwright.sync_api import Page

from benchmarks.browser import PROJECTOR, chromium, served, settle

LESSON = "/learn/one-point"
SECONDS = 4
_PIXELS = """(graph, [x, y]) => mahaviz.editing.scales(graph).pixels({ x, y })"""
_RINGED = """(graph) => {
  const { x, y } = graph.data.find((trace) => trace.marker?.symbol === "circle-open");
  return [x[0], y[0]];
}"""
_COUNT_PAINTS = """(plot) => {
  let painted = false;
  window.paints = 0;
  plot.addEventListener("mahaviz-sketch", () => (painted = true));
  (function look() {
    window.paints += painted;
    painted = false;
    requestAnimationFrame(look);
  })();
}"""
_SWEEP = """async (slider, seconds) => {
  const { set } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
  const [before, start] = [paints, performance.now()];
  const elapsed = () => (performance.now() - start) / 1000;
  const timer = setInterval(() => {
    set.call(slider, slider.max * (0.05 + 0.9 * Math.abs((elapsed() % 2) - 1)));
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  }, 8);
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  clearInterval(timer);
  return (paints - before) / elapsed();
}"""
_REDRAW = """async (plots, seconds) => {
  let paints = 0;
  for (const end = performance.now() + 1000 * seconds; performance.now() < end; paints++) {
    for (const plot of plots) Plotly.react(plot, structuredClone(plot.data), plot.layout);
    await new Promise(requestAnimationFrame);
  }
  return paints / seconds;
}"""


def pixels(page: Page, plot: str, x: float, y: float) -> list[float]:
    """Where a place in a plot's units is in the window."""
    return page.eval_on_selector(f"{plot} .js-plotly-plot", _PIXELS, [x, y])


def ringed(page: Page, plot: str) -> list[float]:
    """The point in hand, in the plot's units."""
    return page.eval_on_selector(f"{plot} .js-plotly-plot", _RINGED)


def drag_point(page: Page, plot: str, turn: int) -> float:
    """Take the ringed point along a widening spiral around the middle of the plot."""
    box = page.locator(f"{plot} .js-plotly-plot").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def spiral(seconds: float) -> tuple[float, float]:
        reach = 50 + 30 * turn + 6 * seconds
        return x + reach * math.cos(3 * seconds), y + reach * math.sin(3 * seconds)

    return _drag(page, pixels(page, plot, *ringed(page, plot)), spiral)


def drag_slider(page: Page, _plot: str, _turn: int) -> float:
    """Take the threshold from end to end once a second."""
    box = page.locator("#set-threshold").bounding_box()

    def sweep(seconds: float) -> tuple[float, float]:
        return box["x"] + box["width"] * (0.05 + 0.9 * abs(seconds % 2 - 1)), box["y"] + 10

    return _drag(page, sweep(0), sweep)


def sweep_slider(page: Page, _plot: str, _turn: int) -> float:
    """The same sweep, with moves that wait for no paint."""
    slider = page.locator("#set-threshold")
    slider.hover()
    page.mouse.down()
    rate = slider.evaluate(_SWEEP, SECONDS)
    page.mouse.up()
    settle(page)
    return rate


def _drag(page: Page, grip: Sequence[float], path: Callable[[float], Sequence[float]]) -> float:
    page.mouse.move(*grip)
    page.mouse.down()
    before, start = page.evaluate("paints"), perf_counter()
    while (elapsed := perf_counter() - start) < SECONDS:
        page.mouse.move(*path(elapsed))
    paints = page.evaluate("paints") - before
    page.mouse.up()
    settle(page)
    return paints / elapsed


def main() -> None:
    places = [
        (LESSON, "#first-plot", "#lesson-plots", drag_point),
        ("/?edit=1", "#robust-contours", "#contours", drag_point),
        ("/threshold?n=1000", "#robust-contours", "#contours", drag_slider),
        ("/threshold?n=1000", "#robust-contours", "#contours", sweep_slider),
    ]
    with served() as server, chromium() as browser:
        for path, plot, plots, drag in places:
            if sys.argv[1:] == ["threshold" if drag is drag_point else "point"]:
                continue
            page = browser.new_page(viewport=PROJECTOR)
            page.goto(server.url + path[1:])
            settle(page)
            page.eval_on_selector(plot, _COUNT_PAINTS)
            ours = median(drag(page, plot, turn) for turn in range(3))
            peer = page.eval_on_selector_all(f"{plots} .js-plotly-plot", _REDRAW, SECONDS)
            print(f"{path}, {drag.__name__}: {ours:.1f} paints a second (median of 3 drags)")
            print(f"  Plotly.react alone: {peer:.1f}; ratio {ours / peer:.2f}")
            page.close()


if __name__ == "__main__":
    main()
