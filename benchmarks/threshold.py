"""Paints a second while the Threshold page's slider is dragged, on 1,000 rows.

A paint is a frame of the browser in which the robust plot shows a new answer of the server.
The peer is the same browser redrawing the same two plots with Plotly.react, with no server.
"""

from statistics import median
from time import perf_counter

from playwright.sync_api import Page

from benchmarks.browser import PROJECTOR, chromium, served, settle

SECONDS = 4
_COUNT_PAINTS = """() => {
  let painted = false;
  window.paints = 0;
  document.getElementById("robust-contours").addEventListener("mahaviz-sketch", () => {
    painted = true;
  });
  (function look() {
    window.paints += painted;
    painted = false;
    requestAnimationFrame(look);
  })();
}"""
_REDRAW = """async (seconds) => {
  const plots = [...document.querySelectorAll("#contours .js-plotly-plot")];
  let paints = 0;
  for (const end = performance.now() + 1000 * seconds; performance.now() < end; paints++) {
    for (const plot of plots) Plotly.react(plot, structuredClone(plot.data), plot.layout);
    await new Promise(requestAnimationFrame);
  }
  return paints / seconds;
}"""


def drag(page: Page) -> float:
    box = page.locator("#set-threshold").bounding_box()
    left, y = box["x"], box["y"] + box["height"] / 2
    page.mouse.move(left + box["width"] / 2, y)
    page.mouse.down()
    before, start = page.evaluate("paints"), perf_counter()
    while (elapsed := perf_counter() - start) < SECONDS:
        page.mouse.move(left + box["width"] * (0.05 + 0.9 * abs(elapsed % 2 - 1)), y)
    paints = page.evaluate("paints") - before
    page.mouse.up()
    settle(page)
    return paints / elapsed


def main() -> None:
    with served() as server, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR)
        page.goto(f"{server.url}threshold?n=1000")
        settle(page)
        page.evaluate(_COUNT_PAINTS)
        ours = median(drag(page) for _ in range(3))
        peer = page.evaluate(_REDRAW, SECONDS)
    print(f"slider drag: {ours:.1f} paints a second (median of 3 drags)")
    print(f"Plotly.react alone: {peer:.1f}; ratio {ours / peer:.2f}")


if __name__ == "__main__":
    main()
