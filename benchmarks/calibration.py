"""False alarms on clean Gaussian tables, as multiples of the promised rate, and power.

The tables are new ones, and most sizes lie between those of the simulated table. Exits with
status 1 if a rate is outside its band.
"""

import argparse
import sys

import numpy as np
from threadpoolctl import threadpool_limits

from mahaviz.analysis.scored import Distances
from mahaviz.spec import Method
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.cutoffs import table_p_value
from mahaviz.stats.estimators import fit_robust
from mahaviz.stats.laws import ChiSquareLaw
from mahaviz.stats.reweighting import REWEIGHTINGS

BANDS = {0.025: (0.6, 1.5), 0.001: (0.3, 3)}
DETERMINISTIC, CENTRED = {"method": "deterministic"}, {"assume_centered": True}
PLAIN = [(20, 1), (20, 2), (20, 4), (25, 5), (30, 2), (35, 7), (50, 5), (75, 15), (100, 10)]
PLAIN += [(125, 25), (110, 2), (300, 18), (1000, 5), (10_000, 10)]
CASES = [
    *((n, p, {}) for n, p in PLAIN),
    *(
        (n, p, {"support_fraction": f})
        for n, p in [(20, 4), (45, 8), (125, 25)]
        for f in (0.75, 0.9)
    ),
    *((n, p, CENTRED) for n, p in [(20, 1), (20, 4), (100, 10)]),
    *((n, p, DETERMINISTIC) for n, p in [(20, 4), (50, 5), (100, 10), (1000, 5)]),
    *((n, p, {}) for n, p in [(6, 4), (10, 2), (15, 5), (40, 15), (90, 25)]),
]


def both_scores(X, options):
    """The calibrated distances, and the textbook ones."""
    metrics = map(fit_robust(X, Method(**options)).robust, REWEIGHTINGS)
    return [Distances(m.estimate, m.law, m.estimate.distances(X)) for m in metrics]


def false_alarms(rows):
    print("| Table | Options | At 0.025 | At 0.001 | Whole table, at 0.025 | chi2, at 0.025 |")
    print("|---|---|---|---|---|---|")
    met = True
    for n, p, options in CASES:
        rng, tables = np.random.default_rng([n, p, 1, 1]), int(np.clip(rows // n, 100, rows // 20))
        ours, theirs = zip(
            *(both_scores(rng.normal(size=(n, p)), options) for _ in range(tables)), strict=True
        )
        cells = []
        for alpha, (low, high) in BANDS.items():
            times = share_flagged(ours, alpha) / alpha
            good = low <= times <= high if n >= enough_rows(p) else times <= 1
            cells.append(f"{times:.2f}" + ("" if good else " (outside)"))
            met &= good
        whole = np.mean([table_p_value(each.distances, each.law) < 0.025 for each in ours]) / 0.025
        told = ", ".join(f"{name}={value}" for name, value in options.items())
        print(
            f"| {n:,} x {p} | {told} | {' | '.join(cells)} | {whole:.1f} |"
            f" {share_flagged(theirs, 0.025) / 0.025:.1f} |",
            flush=True,
        )
    return met


def share_flagged(scores, alpha, rows=slice(None)):
    return np.mean(
        np.array([each.distances[rows] for each in scores]) > scores[0].law.cutoff(alpha)
    )


def power():
    print("\n| 5 of 50 x 5 at 1.5 times the chi-square radius | Found | Found by chi2 |")
    print("|---|---|---|")
    rng, radius = np.random.default_rng(0), 1.5 * ChiSquareLaw(5).cutoff(0.025)
    for name, together in ("In random directions", False), ("All at one point", True):
        scores = []
        for X in rng.normal(size=(400, 50, 5)):
            X[:5] = X[0] if together else X[:5]
            X[:5] *= radius / np.linalg.norm(X[:5], axis=1, keepdims=True)
            scores.append(both_scores(X, {}))
        found = [share_flagged(side, 0.025, slice(5)) for side in zip(*scores, strict=True)]
        print(f"| {name} | {found[0]:.0%} | {found[1]:.0%} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=30_000, help="rows to simulate for each line")
    rows = parser.parse_args().rows
    with threadpool_limits(1):
        power()
        print()
        met = false_alarms(rows)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
