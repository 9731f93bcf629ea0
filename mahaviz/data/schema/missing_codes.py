"""Find numbers such as -99 and 999 that stand for a missing value."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.data.cells import float_matrix

Codes = Mapping[str, tuple[float, ...]]  # by column name

# What codebooks use: 9, 99, 999..., their neighbours 98 and 97, 88 and 77, and the negatives.
_NINES = [10**digits - 1 for digits in range(1, 10)]
_WHOLE = {n - less for n in _NINES for less in (0, 1, 2)} | {
    n // 9 * d for n in _NINES for d in (7, 8)
}
_FRACTIONS = {99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99}
_USUAL = np.array(
    sorted(
        ({sign * code for code in _WHOLE | _FRACTIONS for sign in (1, -1)} - {7, 8, 9})
        | {-1, -9.99, -999.25}
    )
)
_FEWEST_OTHERS = 10
_SAMPLE_ROWS = 5000


def find_codes(frame: pd.DataFrame, columns: Sequence[str]) -> Codes:
    """The usual codes that stand apart from the other values of their column.

    A code that occurs once in the whole table is more likely an outlier, unless it is like -999.
    """
    if len(frame) <= _SAMPLE_ROWS:  # one look at a wide table spares thousands
        matrix = float_matrix(frame, columns)
        lowest = np.fmin.reduce(matrix, axis=0, initial=np.inf).clip(max=0)
        possible = np.isin(matrix, [9, *_USUAL]).any(axis=0) | (lowest == np.ceil(lowest)) & (
            lowest < 0
        )
        columns = list(compress(columns, possible))
    found = {name: _codes_in(frame[name].to_numpy(dtype=float)) for name in columns}
    totals = sum(map(Counter, found.values()), Counter[float]())
    kept = {
        name: tuple(
            code
            for code, count in counts.items()
            if code <= -99 or (totals[code] > 1 and (count > 1 or abs(code) > 90))
        )
        for name, counts in found.items()
    }
    return {name: codes for name, codes in kept.items() if codes}


def _codes_in(values: NDArray[np.float64]) -> dict[float, int]:
    """The codes of one column, with their counts."""
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    within = _USUAL[(low <= _USUAL) & (high >= _USUAL)]
    floor = _floor_code(values, float(low)) if low < 0 and low == np.ceil(low) else {}
    if not len(within) and high != 9:
        return floor
    sample = values[:: len(values) // _SAMPLE_ROWS + 1]
    others = sample[~np.isnan(sample) & ~np.isin(sample, within)]
    if len(others) < _FEWEST_OTHERS:
        return floor
    lower, middle, upper = np.quantile(others, [0.05, 0.5, 0.95])
    codes = _rating_codes(values) if others.max() == 9 and others.min() >= 0 else {}
    for sign, edge in ((1, upper), (-1, lower)):
        # On this side, a code lies at least as far beyond the bulk's edge as half the bulk is wide.
        reach = max(abs(edge - middle) * (0.5 if abs(edge - middle) > 9 else 1), 1.5)
        for code in within[sign * (within - edge) > reach].tolist():
            if count := np.count_nonzero(values == code):
                near = values[sign * values > sign * (code + edge) / 2]
                if _stands_apart(code, int(count), near[~np.isin(near, within)], others):
                    codes[code] = int(count)
    return codes | floor


def _floor_code(values: NDArray[np.float64], low: float) -> dict[float, int]:
    """The lowest value, if it is negative, repeats, and lies far below others that vary.

    Far means several steps below values that are never negative. Where some are, the code must be
    a round number, and further from them than they range.
    """
    if (count := int(np.count_nonzero(values == low))) < 3:
        return {}
    others = np.unique(values[values > low])
    if len(others) <= _FEWEST_OTHERS:
        return {}
    gap = others[0] - low
    if others[0] >= 0:
        apart = gap > 3 * np.median(np.diff(others[:50]))
    else:
        apart = low % 100 == 0 and gap > np.ptp(others) and others[0] > low / 5
    return {low: count} if apart else {}


def _stands_apart(
    code: float, count: int, near: NDArray[np.float64], others: NDArray[np.float64]
) -> bool:
    """Whether a code outnumbers the other values that lie more than half way out to it."""
    if abs(code) > 900 or code <= -99:
        return count > len(near) or len(near) < len(others) / 50
    if code < 0:
        return not len(near) and others.min() >= 0
    return count > len(near) and not np.any(near > code - 4)


def _rating_codes(values: NDArray[np.float64]) -> dict[float, int]:
    """The 9, and an 8 beside it, above a scale that ends abruptly at 7 or before."""
    digits = values[(values >= 0) & (values <= 9)]
    counts = np.bincount(digits.astype(int), minlength=10)
    if np.any(digits % 1) or not counts[:8].any() or (counts[7] and counts[8]):
        return {}
    top = np.flatnonzero(counts[:8])[-1]
    abrupt = counts[top] >= max(3, len(digits) / 50) and counts[8:].sum() < len(digits) / 2
    return {float(c): int(counts[c]) for c in (8, 9) if counts[c]} if abrupt else {}
