"""FastMCD (Rousseeuw and Van Driessen 1999), with row exchanges and restarts near the best."""

import numpy as np

from mahaviz.stats.design import Design, median_units
from mahaviz.stats.kernels.algebra import Floats, Ints
from mahaviz.stats.kernels.descent import TIE
from mahaviz.stats.kernels.subsets import Bits, Mask, draw, pack, unpack
from mahaviz.stats.search.samples import (
    UNTIL_SETTLED,
    Found,
    Sample,
    scaled_support,
    settle,
    shuffled,
)

_GROUPS = 4
_LARGEST_SAMPLE = 12_000
import os
T = dict(starts=1.0, steps=2, keep=30, rounds=2, kids=30, pool=5, frac=0.3, fin=10, mid=3)


def fast_search(design: Design, h: int, seed: int) -> Found:
    """Many random starts on few rows, then ever fewer of the best on ever more rows."""
    search = _Search(design, h, seed)
    rows = search.run()
    tried = sum(sample.tried for sample in search.samples)
    if len(search.order) < design.n:
        found = settle(design, h, rows)
        return Found(found.support, found.subsets_tried + tried)
    support = np.zeros(design.n, dtype=bool)
    support[rows] = True
    return Found(support, tried)


class _Search:
    def __init__(self, design: Design, h: int, seed: int) -> None:
        self.design, self.h, self.rng = design, h, np.random.default_rng(seed)
        self.order = shuffled(design, _LARGEST_SAMPLE, self.rng)
        self.samples: list[Sample] = []
        q = design.q
        self.group = max(256, 8 * q)
        self.effort = min(1.0, (16 / q) ** 1.5)
        self.starts = self._scaled(T["starts"] * min(500, 40 * q), 16)

    def run(self) -> Ints:
        """The rows of the best subset of the largest sample."""
        n = len(self.order)
        sample = self._sample(0, min(n, 6 * self.group))
        if n <= 2 * self.group:
            subsets = self._random_starts(sample, self.starts, self._scaled(T["keep"], 4))
        else:
            subsets = pack(self._from_groups(sample.n), sample.n)
            subsets = _best(subsets, sample.descend(subsets, T["mid"]), self._scaled(T["fin"], 2))[0]
        subsets, values = _best(subsets, sample.descend(subsets, UNTIL_SETTLED, sample.n == n), T["pool"])
        if n <= 2 * self.group:
            subsets, values = self._restarts(sample, subsets, values)
        subsets = self._with_median_start(sample, subsets, values)
        if sample.n < n:
            masks = unpack(subsets, sample.n)
            sample = self._sample(0, n)
            subsets = pack(masks, n)
            subsets = _best(subsets, sample.descend(subsets, 4), 2 if n == self.design.n else 1)[0]
            subsets = _best(subsets, sample.descend(subsets, UNTIL_SETTLED if n == self.design.n else 8, n == self.design.n), 1)[0]
        return sample.rows[unpack(subsets[0], n)]

    def _scaled(self, count: float, least: int) -> int:
        return max(least, round(count * self.effort))

    def _sample(self, first: int, size: int) -> Sample:
        rows = self.order[first : first + size]
        self.samples.append(Sample(self.design, rows, scaled_support(self.design, self.h, size)))
        return self.samples[-1]

    def _random_starts(self, sample: Sample, count: int, keep: int) -> Bits:
        everyone, q = pack(np.ones((1, sample.n), dtype=bool), sample.n), self.design.q
        subsets = draw(everyone, q, self.rng.random((count, q)))
        return _best(subsets, sample.descend(subsets, T["steps"] + 1), keep)[0]

    def _from_groups(self, n: int) -> Mask:
        """The best starts in each of several small groups, so that one unlucky draw does no harm."""
        groups, found = min(_GROUPS, n // self.group), []
        for first in range(0, groups * self.group, self.group):
            group = self._sample(first, self.group)
            best = self._random_starts(group, self.starts // groups, self._scaled(24 / groups, 2))
            found.append(np.zeros((len(best), n), dtype=bool))
            found[-1][:, first : first + group.n] = unpack(best, group.n)
        return np.concatenate(found)

    def _restarts(self, sample: Sample, subsets: Bits, values: Floats) -> tuple[Bits, Floats]:
        """Start afresh from parts of the best subsets, for as long as that finds a better one."""
        q = self.design.q
        size = q + int(T["frac"] * (sample.h - q))
        idle = 0
        for _ in range(10):
            fresh = draw(subsets, size, self.rng.random((self._scaled(T["kids"], 4), size)))
            found, least = sample.descend(fresh, UNTIL_SETTLED, True), values[0]
            subsets, values = _best(np.concatenate([subsets, fresh]), np.append(values, found), T["pool"])
            idle = 0 if values[0] < least - TIE else idle + 1
            if idle >= T["rounds"]:
                break
        return subsets, values

    def _with_median_start(self, sample: Sample, subsets: Bits, values: Floats) -> Bits:
        """Put first the subset reached from the rows nearest the medians, if it beats the rest.

        With many columns and many outliers, no random start is free of them.
        """
        rows = self.design.standard(sample.rows)
        centre, scale, _ = median_units(rows, not self.design.lead)
        gaps = np.square(((rows - centre) / scale).clip(-1e100, 1e100)).sum(axis=1)
        half = (sample.n + self.design.q) // 2
        start = pack(gaps[None] <= np.partition(gaps, half - 1)[half - 1], sample.n)
        if sample.descend(start, UNTIL_SETTLED)[0] >= values[0] - TIE:
            return subsets
        sample.descend(start, UNTIL_SETTLED, True)
        return np.concatenate([start, subsets])


def _best(subsets: Bits, values: Floats, count: int) -> tuple[Bits, Floats]:
    """The subsets of least value, best first. Of several that tie, only the first is kept."""
    order = values.argsort()
    ranked = values[order]
    fresh = np.ones(len(order), dtype=bool)
    fresh[1:] = ranked[1:] > ranked[:-1] + TIE
    chosen = np.minimum.reduceat(order, fresh.nonzero()[0])[:count]
    return subsets[chosen], values[chosen]
