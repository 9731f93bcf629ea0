"""Scoring against analysing, the memory of `mahaviz score`, and the start-up of the command."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.csv

import mahaviz
from benchmarks.analysis import seconds, table
from mahaviz.spec import MODELS

MAHAVIZ = [sys.executable, "-m", "mahaviz"]
IMPORTS = [sys.executable, "-c", "import pandas, scipy.special, numba"]


def quietly(command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def peak_mb(command):
    """Of a grandchild, as a child's own figure starts at this process's size."""
    code = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", code, *command])) / 1000


def score_against_analyze(frame):
    print("| Model | analyze, s | score, s | Ratio |\n|---|---|---|---|")
    for name in MODELS:
        model = mahaviz.fit(frame[::100], model=name)
        whole = seconds(lambda: mahaviz.analyze(frame, model=name).robust.flagged)  # noqa: B023
        scoring = seconds(lambda: model.score(frame).robust.flagged)  # noqa: B023
        print(f"| {name} | {whole:.2f} | {scoring:.2f} | {scoring / whole:.2f} |")


def streaming(frame, folder):
    mahaviz.fit(frame[::100]).save(folder / "model.json")
    rows, path = pa.Table.from_pandas(frame.round(4)), folder / "rows.csv"
    for millions in 1, 5:
        pyarrow.csv.write_csv(pa.concat_tables([rows] * millions), path)
        peak = peak_mb([*MAHAVIZ, "score", folder / "model.json", path, "--format", "json"])
        print(f"mahaviz score on {path.stat().st_size / 1e6:,.0f} MB of CSV: peak {peak:,.0f} MB")


def latency(frame, folder):
    """From writing a row into the pipe of a running command to reading its result."""
    command = [*MAHAVIZ, "score", folder / "model.json", "--format", "csv"]
    header, first, *rows = frame[:21].to_csv(index=False).splitlines(keepends=True)
    pipe, waits = subprocess.PIPE, []
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1) as process:
        process.stdin.write(header + first)
        process.stdout.readline(), process.stdout.readline()
        for row in rows:
            start = time.perf_counter()
            process.stdin.write(row)
            process.stdout.readline()
            waits.append(time.perf_counter() - start)
    print(f"mahaviz score on a pipe: at most {max(waits):.2f} s from a row to its result")


def start_up():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    hbk = Path(__file__).parents[1] / "datasets/hbk.csv"
    ours, bare = seconds(quietly, [*MAHAVIZ, "analyze", hbk]), seconds(quietly, IMPORTS)
    print(f"mahaviz analyze hbk.csv: {ours:.2f} s, {ours / bare:.2f} times the imports alone")


if __name__ == "__main__":
    million = pd.DataFrame(table(1_000_000)).add_prefix("x")
    score_against_analyze(million)
    with TemporaryDirectory() as scratch:
        streaming(million, Path(scratch))
        latency(million, Path(scratch))
    start_up()
