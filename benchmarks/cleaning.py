"""The time to replay a log on a large file, beside loading and saving it with pandas or openpyxl.

python -m benchmarks.cleaning
"""

import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openpyxl
import pandas as pd

import mahaviz

PEERS = {
    "csv": ("pandas", lambda source, out: pd.read_csv(source).to_csv(out, index=False)),
    "xlsx": ("openpyxl", lambda source, out: openpyxl.load_workbook(source).save(out)),
}


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def measure(ending, rows, folder):
    """Ten columns, with a cell corrected in 1% of the rows and another 1% excluded."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (rows, 10)).round(2)).add_prefix(
        "x"
    )
    source, log, out = (folder / name for name in (f"t.{ending}", "log.csv", f"out.{ending}"))
    (frame.to_csv if ending == "csv" else frame.to_excel)(source, index=False)
    chosen = frame["x3"][::50]
    kinds = np.resize(["correct", "exclude"], len(chosen))
    entries = {"row": chosen.index + 1, "column": "x3", "old": chosen, "decision": kinds}
    pd.DataFrame(entries | {"new": np.where(kinds == "correct", "1.5", "")}).to_csv(
        log, index=False
    )
    peer, work = PEERS[ending]
    ours, theirs = seconds(mahaviz.clean, source, log, out), seconds(work, source, out)
    print(f"{rows:,} rows as {ending}: {ours:.1f} s, {ours / theirs:.2f} times {peer}'s")


if __name__ == "__main__":
    with TemporaryDirectory() as name, warnings.catch_warnings(action="ignore"):
        measure("csv", 1_000_000, Path(name))
        measure("xlsx", 50_000, Path(name))
