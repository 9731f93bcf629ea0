"""A CSV of ten columns, from the file chooser to the first screen, beside pandas.read_csv."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from playwright.sync_api import Browser
from pyarrow import csv

from benchmarks.browser import PROJECTOR, chromium, served, settle
from benchmarks.client import Tab

RUNS = 5
_DRAWN = """() => document.querySelector("#worst tr")
    && [...document.querySelectorAll("#contours .js-plotly-plot")]
        .every((plot) => plot.data.some((trace) => trace.customdata?.some(([row]) => row > 200)))"""


def large_csv(rows: int = 1_000_000) -> bytes:
    """Ten Gaussian columns with six decimals; a twentieth of the rows are shifted."""
    values = np.random.default_rng(0).normal(size=(10, rows))
    values[:, ::20] += 3
    file = io.BytesIO()
    csv.write_csv(pa.table({f"x{j + 1}": c for j, c in enumerate(values.round(6))}), file)
    return file.getvalue()


def memory_mb(pid: int) -> float:
    """Of a server and its workers, with what they share counted once. Linux only."""
    server = psutil.Process(pid)
    return sum(p.memory_full_info().pss for p in [server, *server.children(recursive=True)]) / 1e6


def peak_mb(pid: int) -> float:
    """The most that any one of a server's processes has held. Linux only."""
    pids = [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
    states = (Path(f"/proc/{each}/status").read_text() for each in pids)
    return max(int(state.split("VmHWM:")[1].split()[0]) for state in states) / 1000


def once(browser: Browser, path: Path) -> tuple[float, float, float, float]:
    start = perf_counter()
    pd.read_csv(path)
    peer = perf_counter() - start
    with served() as server:
        page = browser.new_page(viewport=PROJECTOR)
        page.goto(server.url)
        settle(page)
        start = perf_counter()
        page.set_input_files("input[type=file]", path)
        page.wait_for_function(_DRAWN, timeout=120_000)
        ours = perf_counter() - start
        tab, query = Tab(server.url), "?" + page.url.split("?")[1]
        page.close()
        for route in ("/", "/review", "/threshold", "/monitor", "/breakdown", "/compare"):
            tab.frame(route, query)
        return ours, peer, peak_mb(server.process.pid), tab.largest_reply / 1e6


def main() -> None:
    print(
        "| Rows | To the first screen, s | pandas.read_csv | Ratio | Peak, MB | Largest reply, MB |"
    )
    print("|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder, "large.csv")
        for rows in 1000, 1_000_000:
            path.write_bytes(large_csv(rows))
            runs = np.array([once(browser, path) for _ in range(RUNS)])
            (ours, peer), (peak, reply) = np.median(runs[:, :2], axis=0), runs[:, 2:].max(axis=0)
            times = f"{ours:.2f} | {peer:.3f} | {ours / peer:.1f}"
            print(f"| {rows:,} | {times} | {peak:.0f} | {reply:.2f} |", flush=True)


if __name__ == "__main__":
    main()
