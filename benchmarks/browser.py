"""A real server and a real Chromium, for the benchmarks and the browser tests."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, sync_playwright

PROJECTOR = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}
_QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
_SETTLED = """() => document.querySelector("body[data-settled] #page > *")
    && !document.querySelector("[data-working], .dash-graph--pending")"""


@dataclass(frozen=True)
class Server:
    url: str  # ends in a slash
    process: subprocess.Popen[str]


@contextmanager
def served(
    *flags: str, command: Sequence[str] = (sys.executable, "-m", "mahaviz"), cwd: object = None
) -> Iterator[Server]:
    """`mahaviz serve` on a free port, with an upload folder of its own unless a flag names one."""
    with TemporaryDirectory() as uploads:
        arguments = [*command, "serve", "--no-browser", "--port", "0", *flags]
        environment = os.environ | {"MAHAVIZ_UPLOAD_DIR": uploads}
        options = {"stdout": subprocess.PIPE, "text": True, "env": environment, "cwd": cwd}
        with subprocess.Popen(arguments, **options) as process:
            try:
                found = (re.search(r"http://\S+", line) for line in process.stdout)
                address = next(filter(None, found), None)
                if address is None:
                    raise RuntimeError("The server stopped before it was ready.")
                yield Server(address[0], process)
            finally:
                process.terminate()


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    """The system's Chromium or, without one, Playwright's."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*_QUIET, *flags]
        )


def settle(page: Page, seconds: float = 90) -> None:
    """Wait until the page has drawn everything that it asked for, slow work included."""
    for _ in range(2):  # twice, as one frame's end may start the next
        page.wait_for_timeout(60)
        page.wait_for_function(_SETTLED, timeout=1000 * seconds)


def upload(page: Page, path: Path) -> None:
    """Choose a file as a user does, and wait for its results."""
    before = page.url
    page.set_input_files("input[type=file]", path)
    page.wait_for_url(lambda url: url != before)
    settle(page)


def drag_box(page: Page, plot: str, x: Sequence[float], y: Sequence[float]) -> None:
    """Drag from one corner of a box to the other, in the units of a plot's axes."""
    graph = page.locator(f"#{plot} .js-plotly-plot")
    graph.scroll_into_view_if_needed()
    pixels = "(graph, [x, y]) => mahaviz.editing.scales(graph).pixels({ x, y })"
    start, end = (graph.evaluate(pixels, list(corner)) for corner in zip(x, y, strict=True))
    page.mouse.move(*start, steps=2)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()
    page.wait_for_url(re.compile("region="))
    settle(page)


if __name__ == "__main__":
    with chromium() as browser:
        print(f"Chromium {browser.version} is ready.")
