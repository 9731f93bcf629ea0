"""Time fit_mcd beside R's covMcd and scikit-learn's MinCovDet, on the same tables.

Needs Rscript with robustbase. Exits with status 1 if a floor is missed.
"""

import argparse
import sys
import time
import tracemalloc
from itertools import product

import numpy as np
from sklearn.covariance import MinCovDet

import mahaviz
from benchmarks.r import in_r, one_thread
from mahaviz.stats.mcd import support_size, warm_up

# rows, columns, seeds, and the least speed-ups over covMcd and scikit-learn
CASES = [
    (125, 2, 30, 2, 10),
    (1000, 5, 15, 5, 50),
    (10_000, 10, 7, 5, 50),
    (100_000, 10, 5, 5, 100),
    (1_000_000, 10, 3, 8, None),
]
ROUNDS = 3
COVMCD = """
suppressMessages(library(robustbase))
invisible(covMcd(x[1:100, ]))
for (seed in seq_len(seeds)) {
  set.seed(seed)
  put(seconds(fit <- covMcd(x)), fit$crit - p * log(fit$quan / (fit$quan - 1)))
}
"""


def table(n, p, shifted=0.1):
    """Correlated Gaussian rows, of which a random share is shifted."""
    rng = np.random.default_rng(n + p)
    X = rng.normal(size=(n, p))
    X[rng.random(n) < shifted] += 5
    return X @ rng.normal(size=(p, p))


def timed(work, seeds):
    """The median time of `work(seed)`, and the mean of what it returns."""
    runs = []
    for seed in range(seeds):
        start = time.perf_counter()
        value = work(seed)
        runs.append((time.perf_counter() - start, value))
    return summary(np.array(runs))


def summary(runs):
    return np.median(runs[:, 0]), np.mean(runs[:, 1])


def ours(X, seeds):
    return timed(lambda seed: mahaviz.fit_mcd(X, seed=seed).log_determinant, seeds)


def covmcd(X, seeds):
    return summary(in_r(f"seeds <- {seeds}" + COVMCD, X).reshape(-1, 2))


def scikit(X, seeds):
    share = (support_size(*X.shape) + 0.5) / len(X)

    def work(seed):
        support = MinCovDet(support_fraction=share, random_state=seed).fit(X).raw_support_
        return np.linalg.slogdet(np.cov(X[support].T, bias=True))[1]

    return timed(work, seeds)


def against_peers(with_scikit):
    print("| Table, shifted | fit_mcd, ms (log det) | covMcd | Ratio | MinCovDet | Ratio |")
    print("|---|---|---|---|---|---|")
    met = True
    for (n, p, seeds, *floors), shifted in product(CASES, (0.1, 0.2)):
        X = table(n, p, shifted)
        # The two take turns, and each keeps its best round, as a shared machine changes speed.
        rounds = [(ours(X, seeds), covmcd(X, seeds)) for _ in range(ROUNDS if n < 10**6 else 1)]
        (seconds, value), best_of_r = map(min, zip(*rounds, strict=True))
        cells = [f"{n:,} x {p}, {shifted:.0%}", f"{seconds * 1000:,.2f} ({value:.4f})"]
        for peer, floor in zip((covmcd, scikit), floors, strict=True):
            if peer is scikit and not (floor and with_scikit and shifted == 0.1):
                cells += ["not run", ""]
                continue
            theirs, their_value = scikit(X, max(1, seeds // 3)) if peer is scikit else best_of_r
            good = theirs >= floor * seconds and value <= their_value + 1e-3
            ratio = f"{theirs / seconds:.1f}x" + ("" if good else f" MISSED {floor}x")
            cells += [f"{theirs * 1000:,.1f} ({their_value:.4f})", ratio]
            met &= good
        print("|", " | ".join(cells), "|", flush=True)
    return met


def at_scale():
    print("\n| Table | One thread, ms | All threads | Memory / table | DetMCD | analyze / fit |")
    print("|---|---|---|---|---|---|")
    for n, p in (200, 2), (10_000, 10), (10**5, 10), (10**6, 2), (10**6, 10), (1000, 200):
        X, seeds = table(n, p), 3 if n * p > 10**5 else 15
        with one_thread():
            single = ours(X, seeds)[0]
        shared = ours(X, seeds)[0]
        other = timed(lambda _, X=X: mahaviz.fit_mcd(X, method="deterministic").h, seeds)[0]
        whole = timed(lambda _, X=X: len(mahaviz.analyze(X, model="gaussian").notices), seeds)[0]
        tracemalloc.start()
        mahaviz.fit_mcd(X)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"| {n:,} x {p} | {single * 1000:,.1f} | {shared * 1000:,.1f} |"
            f" {peak / X.nbytes:.1f} ({peak / 1e6:.2g} MB) | {other * 1000:,.1f} |"
            f" {whole / shared:.1f} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out scikit-learn")
    quick = parser.parse_args().quick
    warm_up()
    with one_thread():
        met = against_peers(not quick)
    at_scale()
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
