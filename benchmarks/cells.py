"""The cellwise MCD beside R's cellMCD: time, wrong cells found and clean cells marked.

Needs Rscript with cellWise. Exits with status 1 if a floor is missed.
"""

import sys
import tracemalloc

import numpy as np

import mahaviz
from benchmarks.r import in_r, median_seconds, one_thread
from mahaviz.analysis.cells import cell_grid

LEAST_RATIO, LEAST_FOUND, MOST_MARKED = 10, 0.97, 0.02
CELLMCD = """
suppressMessages(library(cellWise))
run <- function(x) cellMCD(x, checkPars = list(silent = TRUE))
invisible(run(x[1:100, 1:3]))
put(seconds(fit <- run(x)), t(fit$W))
"""


CELLWISE = {"method": "cellmcd", "model": "gaussian"}


def table(n, p):
    """Gaussian rows with correlations (-0.9) ** lag, and a tenth of the cells set to 5."""
    rng = np.random.default_rng(n + p)
    covariance = (-0.9) ** np.abs(np.subtract.outer(np.arange(p), np.arange(p)))
    X, wrong = rng.normal(size=(n, p)) @ np.linalg.cholesky(covariance).T, rng.random((n, p)) < 0.1
    X[wrong] = 5
    return X, wrong


def against_cellwise():
    print("| Table | analyze + cells, ms | cellMCD | Ratio | Found, marked | cellMCD | Same |")
    print("|---|---|---|---|---|---|---|")
    met = True
    for n, p in (1000, 10), (1000, 25), (10_000, 10):
        X, wrong = table(n, p)
        found = cell_grid(mahaviz.analyze(X, **CELLWISE), np.arange(n)).suspect
        seconds = median_seconds(lambda X=X: mahaviz.analyze(X, **CELLWISE).cells(), 5)
        output = in_r(CELLMCD, X)
        ratio, theirs = output[0] / seconds, output[1:].reshape(n, p) == 0
        shares = (
            f"{each[wrong].mean():.1%}, {each[~wrong].mean():.1%}" for each in (found, theirs)
        )
        print(
            f"| {n:,} x {p} | {seconds * 1000:,.0f} | {output[0] * 1000:,.0f} | {ratio:.0f}x |"
            f" {' | '.join(shares)} | {(found == theirs).mean():.1%} |",
            flush=True,
        )
        accurate = found[wrong].mean() >= LEAST_FOUND and found[~wrong].mean() <= MOST_MARKED
        met &= accurate and ratio >= LEAST_RATIO
    return met


def at_scale():
    X = table(1_000_000, 10)[0]
    results = []
    fit = median_seconds(lambda: results.append(mahaviz.analyze(X, **CELLWISE)), 1)
    listing = median_seconds(results[0].cells, 1)
    tracemalloc.start()
    count, peak = len(results[0].cells()), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"\n1,000,000 x 10: analyze {fit:.1f} s; its {count:,} cells {listing:.1f} s, with a peak"
        f" of {peak / X.nbytes:.1f} times the table's memory"
    )


if __name__ == "__main__":
    with one_thread():
        floors_met = against_cellwise()
    at_scale()
    sys.exit(0 if floors_met else 1)
