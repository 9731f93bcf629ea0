"""What tells numbers that were handed out from numbers that were measured.

No answer depends on the order of the values.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def is_flat(values: Floats) -> bool:
    """The middle half of uniform values spans half their range; of 60 normal ones, 0.29 of it."""
    lower, upper = np.quantile(values, [0.25, 0.75])
    return bool(upper - lower > 0.37 * np.ptp(values))


def is_regular(values: Floats) -> bool:
    """Whether values lie at even steps and occur equally often, as a logger's times do."""
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 3:
        return False
    steps, usual = np.diff(levels), np.median(counts)
    even = np.mean(np.abs(steps / np.median(steps) - 1) < 0.2) > 0.8
    alike = np.mean(np.abs(counts - usual) <= max(1, usual / 20)) > 0.9
    return bool(even and alike and np.mean(counts[1:] == counts[:-1]) > 0.6)


def counts_rows(whole: Floats) -> bool:
    """Whether the values number the rows, with a few taken out, or several tables end to end.

    A short run must start at 0 or 1: the heights 58, 59, ... 72 are measurements.
    """
    n, low = len(whole), whole.min()
    span = whole.max() - low + 1
    if span > 1.25 * n:
        return False
    counts = np.bincount((whole - low).astype(np.intp))
    if counts.max() == 1:
        return bool(n >= 30 or (span == n >= 5 and (low in (0, 1) or low >= 1000)))
    # Each table that ends lowers the count by a step. A measured count varies at every value.
    changes = np.count_nonzero(np.diff(counts))
    return bool(
        n >= 30 and span >= 13 and changes <= span / 10 and counts.max() < 10 * np.median(counts)
    )


def are_repeating_codes(whole: Floats) -> bool:
    """Whether long numbers recur as those of vendors or postal districts do.

    A measurement that recurs has neighbours about as common, on the grid of its rounding. Codes
    are scattered, or some are far more common than the next, or they fill a narrow range evenly.
    """
    levels, counts = np.unique(whole, return_counts=True)
    rest = np.delete(counts, counts.argmax()).astype(float)  # which may be a cap, or no value
    if (
        len(levels) < 20
        or levels[0] <= 0
        or np.median(levels) < 2200
        or 2 * counts.max() > len(whole)
    ):
        return False
    if rest[rest > 1].sum() < 0.6 * rest.sum():
        return False
    if max(np.mean(levels % 5 == 0), np.mean(levels % 10 >= 8)) > 0.5:  # round, or like prices
        return False
    steps = np.diff(levels)
    step = np.median(steps)
    if step > 5:
        return bool(np.mean(np.abs(steps - step) <= max(1, step / 10)) < 0.35)
    uneven = rest @ (rest - 1) > 3 * (rest[1:] @ rest[:-1])
    narrow = len(levels) >= 30 and np.ptp(levels) < 0.2 * levels[0] and is_flat(whole)
    return bool(uneven or narrow)
