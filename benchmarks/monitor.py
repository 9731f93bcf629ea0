"""The monitor beside the classical Hotelling chart.

    python -m benchmarks.monitor [SKAB_FOLDER] [--parts skab,simulated,plant,speed]

The folder holds runs of SKAB (Katser and Kozitsin, github.com/waico/SKAB), which are under the GPL
and so no part of this project. A run without the column `anomaly` is the one with no fault.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import signal, stats

import mahaviz

PLANT = Path(__file__).parents[1] / "tests/tables/plant"
INTERVAL = 5000


def ours(table, fitted, time_column="time"):
    """The first and last row of each alarm, counted from the end of the reference."""
    rest = table[fitted:]
    alarms = mahaviz.fit(table[:fitted], time=time_column).score(rest).alarms()
    times = pd.to_datetime(rest[time_column])
    return list(zip(times.searchsorted(alarms.start), times.searchsorted(alarms.end), strict=True))


def hotelling(table, fitted, time_column="time"):
    """Each run of rows beyond the limit that independent Gaussian rows pass once in 5,000."""
    values = table.drop(columns=time_column).to_numpy()
    (n, p), gaps = (fitted, values.shape[1]), values[fitted:] - values[:fitted].mean(axis=0)
    squares = (gaps @ np.linalg.pinv(np.cov(values[:fitted].T)) * gaps).sum(axis=1)
    limit = p * (n + 1) * (n - 1) / (n * (n - p)) * stats.f.isf(1 / INTERVAL, p, n - p)
    edges = np.flatnonzero(np.diff(squares > limit, prepend=False, append=False))
    return list(zip(edges[::2], edges[1::2] - 1, strict=True))


CHARTS = {"mahaviz": ours, "Hotelling": hotelling}


def inside(alarms, count):
    rows = np.zeros(count, dtype=bool)
    for first, last in alarms:
        rows[first : last + 1] = True
    return rows


def skab(folder):
    runs = [pd.read_csv(path, sep=";") for path in sorted(folder.rglob("*.csv"))]
    for name, chart in CHARTS.items():
        found, truth, sound = [], [], np.nan
        for run in runs:
            fitted = 400 if "anomaly" in run else 3000
            table = run.drop(columns=["anomaly", "changepoint"], errors="ignore")
            rows = inside(chart(table, fitted, "datetime"), len(run) - fitted)
            if "anomaly" in run:
                found.append(rows)
                truth.append(run.anomaly[fitted:] > 0)
            else:
                sound = rows.mean()
        found, truth = np.concatenate(found), np.concatenate(truth)
        f1 = 2 * (found & truth).sum() / (found.sum() + truth.sum())
        print(
            f"SKAB, {name}: F1 {f1:.3f}; sound rows in alarm {found[~truth].mean():.1%};"
            f" run with no fault {sound:.1%}"
        )


def process(rng, rows, kind="independent", columns=5):
    noise = rng.normal(size=(rows + 500, columns))
    if kind == "heavy tails":
        noise /= np.sqrt(rng.chisquare(4, (len(noise), 1)) / 4)
    elif kind.startswith("AR"):
        noise = signal.lfilter([1], [1, -float(kind.split()[1])], noise, axis=0)
    elif kind == "random walks":
        noise += np.cumsum(0.3 * rng.normal(size=noise.shape), axis=0)
    elif kind == "daily cycle":
        noise += 4 * np.sin(2 * np.pi * np.arange(len(noise))[:, None] / 144 + np.arange(columns))
    elif kind == "two states":
        noise += 50 * (np.arange(len(noise))[:, None] // 50 % 2)
    times = pd.date_range("2026-01-01", periods=rows, freq="10min")
    return pd.DataFrame(noise[500:]).add_prefix("x").assign(time=times)


def simulated(fitted=1000):
    kinds = (
        "independent",
        "heavy tails",
        "AR 0.5",
        "AR 0.9",
        "AR 0.97",
        "random walks",
        "daily cycle",
    )
    for kind in kinds:
        tables = [process(np.random.default_rng(k), fitted + 20_000, kind) for k in range(15)]
        counts = {n: sum(len(chart(t, fitted)) for t in tables) for n, chart in CHARTS.items()}
        rates = "; ".join(f"{n} {300_000 / max(count, 1):,.0f}" for n, count in counts.items())
        print(f"Rows to a false alarm, {kind}: {rates}")
    tables = [process(np.random.default_rng(k), fitted + 140) for k in range(100)]
    for table in tables:
        table.loc[fitted + 100 :, "x2"] += 1
    for name, chart in CHARTS.items():
        share = np.mean([any(last >= 100 for _, last in chart(t, fitted)) for t in tables])
        print(
            f"A shift of 1 SD in one of five sensors, found within 40 rows by {name}: {share:.0%}"
        )


def plant():
    model = mahaviz.fit(PLANT / "reference.csv", time="time", alpha=0.01)
    for name, start in ("normal", 0), ("fault_1", 160), ("fault_4", 160):
        result = model.score(PLANT / f"{name}.csv")
        share, count = result.robust.flagged[start:].mean(), len(result.alarms())
        print(f"Tennessee Eastman, {name}: {share:.1%} flagged, {count} alarms")


def speed(rows=1_000_000, fitted=5000):
    for kind in "independent", "daily cycle", "random walks", "two states":
        table = process(np.random.default_rng(0), fitted + rows, kind, columns=10)
        plain, seconds = table.drop(columns="time"), []
        for data, options in (plain, {}), (table, {"time": "time"}):
            model, batch, taken = mahaviz.fit(data[:fitted], **options), data[fitted:], []
            for _ in range(3):
                start = time.perf_counter()
                result = model.score(batch)
                scored = time.perf_counter()
                if options:
                    result.alarms()
                taken.append((scored - start, time.perf_counter() - scored))
            seconds.append(np.min(taken, axis=0))
        (without, _), (timed, alarms) = seconds
        print(
            f"Scoring {rows:,} x 10, {kind}: {without:.2f} s without a time column, {timed:.2f} s"
            f" with one ({timed / without:.1f} times), and {alarms:.2f} s for the alarms"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--parts", default="skab,simulated,plant,speed")
    flags = parser.parse_args()
    if flags.folder and "skab" in flags.parts:
        skab(flags.folder)
    for part in simulated, plant, speed:
        if part.__name__ in flags.parts:
            part()
