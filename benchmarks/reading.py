"""Time `analyze(path)` against `pandas.read_csv` on one large table: python -m benchmarks.reading

Each call runs in a process of its own, after a small warm-up, so that its peak memory is its own.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import mahaviz
from mahaviz.data.read import read_table

REPEATS = 3
GERMAN = {"sep": ";", "decimal": ","}
# A file's name -> how it is written, and what pandas must be told to read it.
FILES = {
    "full precision": ({}, {}),
    "four decimals": ({"float_format": "%.4f"}, {}),
    "decimal commas": ({"float_format": "%.4f", **GERMAN}, GERMAN),
    "labels, gaps, a word": ({"float_format": "%.4f"}, {"low_memory": False}),
}


def write(path: Path, kind: str, rows: int) -> None:
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 10)) @ rng.normal(size=(10, 10))
    values[: rows // 20] += 30
    frame = pd.DataFrame(values).add_prefix("x")
    if kind.startswith("labels"):
        frame = frame.mask(rng.random(values.shape) < 0.001)
        frame["x0"] = frame["x0"].round(4).astype(object)
        frame.loc[rows // 2, "x0"] = "pending"
        frame.insert(0, "name", [f"part {i}" for i in range(rows)])
    frame.to_csv(path, index=False, **FILES[kind][0])


def measure(name: str, kind: str, small: Path, large: Path) -> tuple[float, float]:
    """The best time in seconds, and the process's peak memory in MB."""
    call = {
        "pandas.read_csv": lambda path: pd.read_csv(path, **FILES[kind][1]),
        "read_table": read_table,
        "analyze": lambda path: mahaviz.analyze(path).notices,
    }[name]
    call(small)
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        call(large)
        times.append(time.perf_counter() - start)
    unit = 1 if sys.platform == "darwin" else 1024
    return min(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    print(f"{rows:,} x 10, best of {REPEATS}.\n")
    print("| File | MB | Call | Seconds | x pandas | Peak MB |\n|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        for kind in FILES:
            write(small, kind, 5000)
            apart(write, large, kind, rows)
            peer = None
            for name in ("pandas.read_csv", "read_table", "analyze"):
                seconds, peak = apart(measure, name, kind, small, large)
                peer = peer or seconds
                print(
                    f"| {kind} | {large.stat().st_size / 1e6:.0f} | {name} | {seconds:.2f} "
                    f"| {seconds / peer:.2f} | {peak:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
