"""FastMCD (Rousseeuw and Van Driessen 1999), with row exchanges and restarts near the best."""

from typing import NamedTuple

import numpy as np

from mahaviz.stats.design import SCALING_SAMPLE_ROWS, Design, median_units
from mahaviz.stats.kernels.algebra import Floats
from mahaviz.stats.kernels.descent import TIE, first_of_ties
from mahaviz.stats.kernels.subsets import Bits, draw, pack, unpack
from mahaviz.stats.search.samples import (
    UNTIL_SETTLED,
    Found,
    Sample,
    scaled_support,
    shuffled,
    widen,
)

_FIRST_STEPS = 3  # C-steps before subsets are first compared
_GROUPS = 4
_LARGEST_SAMPLE = 12_000
_POOL = 10  # subsets that restarts draw from
_IDLE_ROUNDS = 2  # of restarts that find nothing better, before giving up


class _Ranked(NamedTuple):
    """Different subsets, best first."""

    subsets: Bits
    values: Floats


def fast_search(design: Design, h: int, seed: int) -> Found:
    """Many random starts on few rows, then ever fewer of the best on ever more rows."""
    return _Search(design, h, seed).run()


class _Search:
    def __init__(self, design: Design, h: int, seed: int) -> None:
        self.design, self.h, self.rng = design, h, np.random.default_rng(seed)
        self.order = shuffled(design, _LARGEST_SAMPLE, self.rng)
        self.samples: list[Sample] = []
        q = design.q
        self.group = max(256, 4 * q)
        # A step costs q squared, while random starts help less and less: wide tables get fewer.
        self.effort = min(1.0, (16 / q) ** 1.5)
        # With half the rows outlying, one start in 2 ** q is free of them.
        self.starts = self._scaled(min(500, max(64, 5 * 2**q)), 16)
        self.moves = self._scaled(UNTIL_SETTLED, 10)

    def run(self) -> Found:
        n = len(self.order)
        sample = self._sample(0, n if n <= 8 * self.group else 6 * self.group)
        if n <= 2 * self.group:
            subsets = self._random_starts(sample, self.starts, self._scaled(30, 4))
        else:
            subsets = self._from_groups(sample)
        best = _improve(sample, subsets, self.moves, sample.n == n, self._scaled(_POOL, 2))
        if sample.n == n:
            best = self._restarts(sample, best)
        subsets = self._with_median_start(sample, best)
        if sample.n < n:
            subsets, sample = pack(unpack(subsets, sample.n), n), self._sample(0, n)
            subsets = _improve(sample, subsets[:6], _FIRST_STEPS, False, 2).subsets
            subsets = _improve(sample, subsets, self.moves, n == self.design.n, 1).subsets
        sample.descend(subsets[:1], UNTIL_SETTLED)  # in case the moves ran out
        tried = sum(each.tried for each in self.samples)
        return widen(self.design, self.h, sample, subsets[0], tried)

    def _scaled(self, count: float, least: int) -> int:
        return max(least, round(count * self.effort))

    def _sample(self, first: int, size: int) -> Sample:
        rows = self.order[first : first + size]
        self.samples.append(Sample(self.design, rows, scaled_support(self.design, self.h, size)))
        return self.samples[-1]

    def _random_starts(self, sample: Sample, count: int, keep: int) -> Bits:
        everyone, q = pack(np.ones((1, sample.n), dtype=bool), sample.n), self.design.q
        subsets = draw(everyone, q, self.rng.random((count, q)))
        return _improve(sample, subsets, _FIRST_STEPS, False, keep).subsets

    def _from_groups(self, sample: Sample) -> Bits:
        """The best starts of several small groups, so that one unlucky group does no harm."""
        groups, found = min(_GROUPS, sample.n // self.group), []
        for first in range(0, groups * self.group, self.group):
            group = self._sample(first, self.group)
            best = self._random_starts(group, self.starts // groups, self._scaled(24 / groups, 1))
            found.append(np.zeros((len(best), sample.n), dtype=bool))
            found[-1][:, first : first + group.n] = unpack(best, group.n)
        subsets = pack(np.concatenate(found), sample.n)
        return _improve(sample, subsets, _FIRST_STEPS, False, self._scaled(10, 2)).subsets

    def _restarts(self, sample: Sample, best: _Ranked) -> _Ranked:
        """Start afresh from small parts of the best subsets, while that finds better ones."""
        q, idle = self.design.q, 0
        size = q + (sample.h - q) // 10
        count = self._scaled(min(30, 6000 / sample.n), 4)
        for _ in range(self._scaled(10, 0)):
            fresh = draw(best.subsets, size, self.rng.random((count, size)))
            values, least = sample.descend(fresh, self.moves, True), best.values[0]
            both = np.concatenate([best.subsets, fresh]), np.concatenate([best.values, values])
            best = _rank(*both, _POOL)
            idle = 0 if best.values[0] < least - TIE else idle + 1
            if idle == _IDLE_ROUNDS:
                break
        return best

    def _with_median_start(self, sample: Sample, best: _Ranked) -> Bits:
        """Put first the subset reached from the rows nearest the medians, if it beats the rest.

        With many columns and many outliers, no random start is free of them. This start alone
        depends on the choice of axes, so it has to win before it is polished.
        """
        rows = self.design.standard(sample.rows)
        if self.design.n > SCALING_SAMPLE_ROWS:  # the design's own medians are those of a few rows
            centre, scale, _ = median_units(rows, not self.design.lead)
            rows = (rows - centre) / np.maximum(scale, 1e-30)
        gaps = np.einsum("ij,ij->i", rows, rows)
        half = (sample.n + self.design.q) // 2
        start = pack(gaps[None] <= np.partition(gaps, half - 1)[half - 1] + 1e-9, sample.n)
        if sample.descend(start, self.moves)[0] >= best.values[0] - TIE:
            return best.subsets
        sample.descend(start, self.moves, True)
        return np.concatenate([start, best.subsets])


def _improve(sample: Sample, subsets: Bits, moves: int, exchanges: bool, keep: int) -> _Ranked:
    return _rank(subsets, sample.descend(subsets, moves, exchanges), keep)


def _rank(subsets: Bits, values: Floats, keep: int) -> _Ranked:
    """Of several subsets that tie, the first is kept, so that rounding decides nothing."""
    chosen = first_of_ties(values, values.argsort(), keep)
    return _Ranked(subsets[chosen], values[chosen])
