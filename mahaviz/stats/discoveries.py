"""Many rows tested at once: the false discovery rate, and how many of the flags are real.

Rows whose distance is NaN do not count.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.stats.estimates import Floats
from mahaviz.stats.laws import Law

STANDS_OUT = 0.05  # the false discovery rate of the rows that are said to stand out
_TAIL = 0.1  # no real outlier is sought among rows with a larger p-value
_SURE = 2.5  # standard deviations of a count by chance, by which an excess is discounted
_KNOTS = 300


def fdr_cutoff(distances: Floats, law: Law, rate: float) -> float:
    """The cut-off of Benjamini and Hochberg (1995), found without a p-value for every row."""
    beyond = distances[~np.isnan(distances)]
    n = max(len(beyond), 1)
    while True:
        cutoff, count = law.cutoff(rate * max(len(beyond), 1) / n), len(beyond)
        if len(beyond := beyond[beyond > cutoff]) == count:
            return cutoff


def q_values(p_values: Floats) -> Floats:
    """For each row, the lowest false discovery rate at which it is flagged."""
    n = int(np.count_nonzero(~np.isnan(p_values)))
    falling = np.argsort(p_values)[:n][::-1]
    found = np.full(len(p_values), np.nan)
    found[falling] = np.minimum.accumulate(p_values[falling] * n / np.arange(n, 0, -1))
    return found


@dataclass(frozen=True, eq=False)
class Finds:
    """The estimated number of real outliers among the k farthest rows, for rising k.

    It is their excess over the number that chance puts so far out. Further in, that number is
    large and noisy, so the count stops where the excess is surest. One standard deviation of the
    chance count there is added over the rows that follow, for the outliers that it hides.
    """

    rows: Floats
    real: Floats

    @classmethod
    def of(cls, distances: Floats, law: Law) -> Self:
        n = int(np.count_nonzero(~np.isnan(distances)))
        tail = np.sort(distances[distances > law.cutoff(_TAIL)])[::-1]
        sure = np.count_nonzero(tail > fdr_cutoff(distances, law, STANDS_OUT))
        k = np.unique(np.append(np.geomspace(1, max(len(tail), 1), _KNOTS).round(), [0, sure]))
        k = k[k <= len(tail)].astype(np.intp)
        p = np.append(0, law.p_values(tail[k[1:] - 1]))
        excess = (k - n * p) / (1 - p)  # as only the clean rows are there by chance
        last = max(int(np.argmax(excess - _SURE * np.sqrt(n * p))), int(np.searchsorted(k, sure)))
        real, chance = np.maximum.accumulate(excess[: last + 1]), n * p[last]
        more = np.unique(np.geomspace(1, max(n - k[last], 1), _KNOTS).round())
        hidden = np.sqrt(chance) * more / (more + max(chance, 1))
        return cls(np.append(k[: last + 1], k[last] + more), np.append(real, real[-1] + hidden))

    def among(self, rows: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(rows, dtype=float), self.rows, self.real))

    @property
    def total(self) -> float:
        return float(self.real[-1])
