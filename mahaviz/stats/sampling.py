"""Samples of rows, and measures of a column that are cheap on a table of any size."""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from mahaviz.stats.estimates import Floats, Mask

Rows = NDArray[np.intp]

SAMPLE_ROWS = 2000
_GAUSSIAN_MEDIAN_GAP = 0.6745


def sample_rows(n: int, most: int = SAMPLE_ROWS) -> Rows:
    """All rows of a small table; of a large one, always the same random choice, in order."""
    if n <= most:
        return np.arange(n)
    return np.sort(np.random.default_rng(0).choice(n, most, replace=False))


def sample_among(chosen: Mask, most: int = SAMPLE_ROWS) -> Rows:
    rows = np.flatnonzero(chosen)
    return rows[sample_rows(len(rows), most)]


def largest(distances: Floats, count: int) -> Rows:
    """The rows of the largest distances, worst first."""
    count = min(count, len(distances))
    rows = np.argpartition(-distances, count - 1)[:count]  # NaN sorts last
    rows = rows[~np.isnan(distances[rows])]
    return rows[np.argsort(-distances[rows], kind="stable")]


def typical_gap(gaps: Floats) -> Floats:
    """A robust standard deviation of each column's non-zero gaps; 0 if it has none."""
    sizes = [column[column > 0] for column in np.abs(gaps).T]
    return np.array([np.median(s) / _GAUSSIAN_MEDIAN_GAP if len(s) else 0.0 for s in sizes])


def rounding_step(column: Floats) -> float:
    """The spacing of the grid on which a column's largest values lie; 0 at full precision.

    The largest values serve for fixed decimals and for fixed significant digits alike. Their gaps
    tell the spacing in any units, as their digits would not.
    """
    values = np.unique(column)
    largest = np.sort(values[np.argsort(np.abs(values))[-20:]])
    error = 8 * np.spacing(np.abs(largest).max())
    gaps = np.sort(np.diff(largest))
    if not len(gaps := gaps[gaps > 1e3 * error][:8]):
        return 0.0
    step = gaps[0]
    for gap in gaps[1:]:
        # Fractions with denominators up to `most` lie farther apart than the ratio is uncertain.
        most = max(int(np.sqrt(step * gaps[0] / (gap * error))), 1)
        step /= Fraction(gap / step).limit_denominator(most).denominator
    return float(step) if step > 1e6 * error else 0.0
