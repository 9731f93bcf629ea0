"""Quick looks at a table of any size."""

import numpy as np
from numpy.typing import NDArray

from mahaviz.stats.estimates import Floats

Rows = NDArray[np.intp]

SAMPLE_ROWS = 2000
_GAUSSIAN_MEDIAN_GAP = 0.6745


def sample_rows(n: int, most: int = SAMPLE_ROWS) -> Rows:
    """All rows of a small table; of a large one, always the same random choice, in order."""
    if n <= most:
        return np.arange(n)
    return np.sort(np.random.default_rng(0).choice(n, most, replace=False))


def typical_gap(gaps: Floats) -> Floats:
    """A robust standard deviation of each column's non-zero gaps; 0 if it has none."""
    sizes = [column[column > 0] for column in np.abs(gaps).T]
    return np.array([np.median(s) / _GAUSSIAN_MEDIAN_GAP if len(s) else 0.0 for s in sizes])


def rounding_step(column: Floats) -> float:
    """The last digit to which a column's largest values were kept; 0 at full precision.

    The largest values serve for fixed decimals and for fixed significant digits alike.
    """
    largest = np.unique(np.abs(column))[-20:]
    size = float(np.median(largest))
    if not size:
        return 0.0
    for step in 10.0 ** (np.floor(np.log10(size)) - np.arange(11)):
        if np.all(np.abs(largest / step - np.round(largest / step)) < 1e-4):
            return float(step)
    single = largest[-1] < 1e38 and np.array_equal(largest, largest.astype(np.float32))
    return float(largest[-1] * np.finfo(np.float32).eps) if single else 0.0
