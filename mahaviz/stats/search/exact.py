"""Searches that are sure to find the least determinant."""

import math

import numpy as np

from mahaviz.errors import DataError
from mahaviz.stats.design import Design
from mahaviz.stats.kernels.algebra import Floats
from mahaviz.stats.kernels.enumeration import best_to_leave_out
from mahaviz.stats.kernels.tables import FARTHEST
from mahaviz.stats.search.samples import Found, shuffled

_MOST_ROWS = 5000


def most_subsets(p: int) -> int:
    """How many subsets the exact method will try: a few seconds' work."""
    return min(10_000_000, 2_000_000_000 // (p + 1) ** 3)


def exhaustive_search(design: Design, h: int) -> Found:
    """Try all C(n, h) subsets."""
    n, limit = design.n, most_subsets(design.p)
    digits = (math.lgamma(n + 1) - math.lgamma(h + 1) - math.lgamma(n - h + 1)) / math.log(10)
    count = math.comb(n, h) if digits < 30 else None
    if count is None or count > limit or n > _MOST_ROWS:
        told = f"{count:,}" if count else f"about {10 ** (digits % 1):.1f}e{int(digits)}"
        raise DataError(
            f"The exact method would have to try {told} subsets of {h:,} rows out of {n:,}. At"
            f" this number of columns it stops at {limit:,} subsets and {_MOST_ROWS:,} rows."
            " Use method 'fast', or fewer rows."
        )
    order = shuffled(design, n, np.random.default_rng(0))  # so that ties always end the same way
    support = np.ones(n, dtype=bool)
    support[order[best_to_leave_out(design.lay_out(order)[0], n, design.q, n - h)]] = False
    return Found(support, count)


def line_search(design: Design, h: int) -> Found:
    """In one column, the best subset is a run of neighbours in sorted order."""
    x, n = design.X[:, 0], design.n
    if design.lead:
        ordered = np.sort(x)
        first = _least_varying_run(ordered, h, design.scale[0])
    else:
        x = np.abs(x)
        ordered, first = np.sort(x), 0
    low, high = ordered[first], ordered[first + h - 1]
    support = (low < x) & (x < high)
    for end in {low, high}:
        wanted = np.count_nonzero(ordered[first : first + h] == end)
        support[np.flatnonzero(x == end)[:wanted]] = True
    return Found(support, n - h + 1 if design.lead else 1)


def _least_varying_run(ordered: Floats, h: int, scale: float) -> int:
    """Every run holds place n - h. Sums grow outwards from there, so outliers spoil no others."""
    middle = len(ordered) - h

    def run_sums(power: int) -> Floats:
        sums = np.zeros(middle + 1)
        for side, values in (-1, ordered[:middle][::-1]), (1, ordered[middle:]):
            with np.errstate(over="ignore"):
                z = values - ordered[middle]
                z /= scale
            z.clip(-FARTHEST, FARTHEST, out=z)
            z **= power
            z.cumsum(out=z)
            if side < 0:
                sums[:middle] = z[::-1]
            else:
                sums += z[-middle - 1 :]
            del z
        return sums

    variation = run_sums(1)
    variation *= variation / -h
    variation += run_sums(2)
    return int(np.argmax(variation <= variation.min() + 1e-12 * abs(variation.min())))
