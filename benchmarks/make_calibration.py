"""Simulate mahaviz/stats/calibration.csv. Run it after any change to the search or the reweighting.

The MCD is affine equivariant, so standard normal tables stand for all Gaussian ones.
"""

from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from mahaviz.spec import Method
from mahaviz.stats import calibration
from mahaviz.stats.estimators import fit_robust
from mahaviz.stats.mcd import ExactFitError
from mahaviz.stats.reweighting import CALIBRATED

HEADER = """Written by `python -m benchmarks.make_calibration`.
p, spare rows, 100 x rows left out per spare row, then at each knot
10,000 x log(simulated cut-off / unadjusted cut-off)."""
FEWEST_BEYOND = 8  # distances beyond a quantile, for it to be believed


def clean_distances(n, p, h, tables, rng):
    found = []
    while len(found) < tables:
        X = rng.normal(size=(n, p))
        try:
            fit = fit_robust(X, Method("fast", (h + 0.5) / n if h < n else 1))
        except ExactFitError:  # p + 1 rows can lie on a plane to within rounding
            continue
        found.append(fit.robust(CALIBRATED).estimate.distances(X))
    return np.concatenate(found)


def table_count(n, p):
    """Most where the rate is promised, and fewer where a fit is slow."""
    if p > 25:
        return 3000 // p
    if n < 0.7 * calibration.enough_rows(p):
        return min(1000, 12_000 // n)
    return int(np.clip(80_000 // n, 200, 3000))


def corrections(p, spare, left_out):
    h = p + spare
    n = max(h + round(left_out * spare), p + 2)
    rng = np.random.default_rng([p, spare, int(100 * left_out)])
    distances = clean_distances(n, p, h, table_count(n, p), rng)
    rates = np.maximum(calibration.knots(spare), FEWEST_BEYOND / len(distances))
    return np.log(np.quantile(distances, 1 - rates) / calibration.unadjusted(n, p, False, rates))


def main():
    lines = []
    for p, spare, left_out in product(calibration.COLUMNS, calibration.SPARE, calibration.LEFT_OUT):
        values = np.round(10_000 * corrections(p, spare, left_out))
        lines.append([p, spare, 100 * left_out, *values])
        print(*(int(value) for value in lines[-1]), sep=",", flush=True)
    np.savetxt(calibration.TABLE, lines, fmt="%d", delimiter=",", header=HEADER)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
