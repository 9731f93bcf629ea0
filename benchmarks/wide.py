"""Robust PCA beside rrcov's regularised MCD: time, false alarms and outliers found.

Needs Rscript with rrcov. Exits with status 1 if a floor is missed.
"""

import argparse
import sys

import numpy as np
import pandas as pd

import mahaviz
from benchmarks.r import in_r, median_seconds, one_thread
from mahaviz.resources import DATASETS

LEAST_RATIO, ALPHA = 10, 0.025
# rows, columns, tables, and how many of them the peer is given
SIZES = [(40, 100, 60, 5), (60, 60, 40, 5), (100, 200, 20, 1), (200, 2000, 5, 0)]
COVMRCD = """
suppressMessages(library(rrcov))
invisible(CovMrcd(x[, 1:5]))
put(seconds(fit <- CovMrcd(x)), !getFlag(fit))
"""


def table(n, p, seed):
    """Three Gaussian factors on unit noise."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 3)) @ rng.normal(size=(3, p)) + rng.normal(size=(n, p))


def shifted(X):
    """With the first tenth of the rows moved by 1.5 in every column."""
    X[: len(X) // 10] += 1.5 * np.random.default_rng(0).choice([-1, 1], X.shape[1])
    return X


def ours(X):
    return mahaviz.analyze(X, method="robpca").robust.flagged


def theirs(X):
    return in_r(COVMRCD, X)[1:] > 0


def speed():
    octane = pd.read_csv(DATASETS / "octane.csv")
    rows = np.flatnonzero(ours(octane)) + 1
    seconds, output = median_seconds(lambda: ours(octane), 5), in_r(COVMRCD, octane.to_numpy())
    print(
        f"octane: {seconds * 1000:.0f} ms, rows {rows}; CovMrcd {output[0] * 1000:,.0f} ms, rows"
        f" {np.flatnonzero(output[1:]) + 1}; ratio {output[0] / seconds:.0f}x"
    )
    large = table(500, 5000, 0)
    print(f"500 x 5,000: {median_seconds(lambda: ours(large), 1):.1f} s", flush=True)
    return output[0] >= LEAST_RATIO * seconds


def rates():
    print(
        "\n| Table | Clean rows flagged | New clean rows | Outliers found | CovMrcd: clean, found |"
    )
    print("|---|---|---|---|---|")
    met = True
    for n, p, tables, given in SIZES:
        clean, new = [], []
        for seed in range(tables):
            X = table(2 * n, p, seed)
            result = mahaviz.analyze(X[:n], method="robpca")
            clean.append(result.robust.count / n)
            new.append(result.model.score(X[n:]).robust.count / n)
        found = [ours(shifted(table(n, p, seed)))[: n // 10] for seed in range(tables // 4)]
        peer = "not run"
        if given:
            false = np.mean([theirs(table(n, p, seed)) for seed in range(given)])
            true = np.mean([theirs(shifted(table(n, p, seed)))[: n // 10] for seed in range(given)])
            peer = f"{false:.1%}, {true:.0%}"
        shares = f"{np.mean(clean):.1%} | {np.mean(new):.1%} | {np.mean(found):.0%}"
        print(f"| {n} x {p:,} | {shares} | {peer} |", flush=True)
        met &= max(np.mean(clean), np.mean(new)) <= 2 * ALPHA
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["speed", "rates"], help="default: both")
    part = parser.parse_args().part
    with one_thread():
        floors_met = [each() for each in (speed, rates) if part in (None, each.__name__)]
    sys.exit(0 if all(floors_met) else 1)
