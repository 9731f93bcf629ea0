"""Samples of rows, and measures of a column that are cheap on a table of any size."""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.kernels.jit import in_parts

Rows = NDArray[np.intp]

SAMPLE_ROWS = 2000
_GAUSSIAN_MEDIAN_GAP = 0.6745
_GOLDEN = (5**0.5 - 1) / 2
_HASH_FACTOR = 1e3 * np.pi
_PART_CELLS = 50_000  # that are hashed at a time, so that they stay in the cache
_SAME_KEY = 1e-9  # more than rounding, and less than the gaps between the keys of other rows
_OUTERMOST = 3  # values at each end of a column


def sample_rows(n: int, most: int = SAMPLE_ROWS) -> Rows:
    """All rows of a small table; of a large one, always the same random choice, in order."""
    if n <= most:
        return np.arange(n)
    return np.sort(np.random.default_rng(0).choice(n, most, replace=False))


def sample_among(chosen: Mask, most: int = SAMPLE_ROWS) -> Rows:
    rows = np.flatnonzero(chosen)
    return rows[sample_rows(len(rows), most)]


def stable_shuffle(values: Floats) -> Rows:
    """The rows in a random-looking order, by a hash of each row's place within the columns' ranges.

    So the order hardly changes with that of the rows or columns, with units, or with a row dropped.
    """
    n, key = len(values), np.empty(len(values))
    low, high = np.transpose([_inner_ends(column) for column in values.T])
    factors = 1 / np.where(high > low, high - low, 1)

    def hashed(part: slice) -> None:
        places = ((values[part] - low) * factors).clip(-1e3, 1e3)
        places *= places + np.e
        sums = np.fmax(places, -np.pi, out=places).sum(axis=1)  # a gap is a value of its own
        key[part] = (sums * _HASH_FACTOR + _GOLDEN) % 1

    in_parts(hashed, n, max(_PART_CELLS // values.shape[1], 1))
    order: Rows = np.argsort(key)
    key = key[order]
    if (repeats := np.diff(key, prepend=-1) < _SAME_KEY).mean() > 0.01:  # spread the copies out
        places = np.arange(n)
        key += (places - np.maximum.accumulate(np.where(repeats, 0, places))) * _GOLDEN
        order = order[np.argsort(key % 1)]
    return order


def _inner_ends(column: Floats) -> Floats:
    """A column's range, but for a few gross errors at either end."""
    if len(column) > SAMPLE_ROWS:  # only the outer values need sorting
        outer = np.sort(column[sample_rows(len(column))])
        if len(outer := outer[~np.isnan(outer)]) > 4 * _OUTERMOST:
            column = column[(column <= outer[_OUTERMOST]) | (column >= outer[-1 - _OUTERMOST])]
    ordered = np.sort(column[~np.isnan(column)])
    k = _OUTERMOST if len(ordered) > 2 * _OUTERMOST + 1 else 0
    return ordered[[k, -1 - k]] if len(ordered) else np.zeros(2)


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
