"""What the searches share: a sample of the rows to work on, and the way from it to all rows."""

import math
from typing import NamedTuple

import numpy as np

from mahaviz.stats.design import Design
from mahaviz.stats.kernels.algebra import Floats, Ints, aligned, width
from mahaviz.stats.kernels.descent import descend
from mahaviz.stats.kernels.lanes import TILE
from mahaviz.stats.kernels.subsets import Bits, Mask, nearest, pack, unpack

UNTIL_SETTLED = 300  # moves
# Beyond this many median gaps, a cell would drown the digits of the others.
_GROSS = 1e4
_NARROWEST_BAND, _MOST_PASSES = 4096, 20


class Found(NamedTuple):
    support: Mask
    subsets_tried: int  # every subset whose determinant was computed, repeats included


class Sample:
    """Some rows of a design, laid out for the kernels, of which a subset takes h."""

    def __init__(self, design: Design, rows: Ints, h: int, base: Floats | None = None) -> None:
        self.rows, self.n, self.h = rows, len(rows), h
        self.tried = 0
        self._q, self._layouts = design.q, design.lay_out(rows)
        self._base = aligned(width(design.q) ** 2) if base is None else base

    def descend(self, subsets: Bits, moves: int, exchanges: bool = False) -> Floats:
        """Improve the subsets in place; return their log-determinants, up to a constant."""
        shape = self.n, self._q, self.h
        values, tried = descend(*self._layouts, *shape, self._base, subsets, moves, exchanges)
        self.tried += tried
        return values


def scaled_support(design: Design, h: int, size: int) -> int:
    """What h of all rows comes to in a sample."""
    return min(size, max(math.ceil(h * size / design.n), design.q + 1 if size < design.n else 0))


def shuffled(design: Design, size: int, rng: np.random.Generator) -> Ints:
    """Up to `size` random rows, the same whatever the order of the rows and the choice of axes.

    The draw is of ranks by classical distance, which neither of those changes.
    """
    n = design.n
    moments = design.moments(np.ones(n, dtype=bool))
    if design.square(moments).max() > _GROSS**2 * n:
        # Exact medians, since the rows that set the units of a large table depend on its order.
        design = Design.exact(design.X, not design.lead)
        moments = design.moments(np.ones(n, dtype=bool), _GROSS)
    leverage = design.leverages(moments)[:n]
    if n <= size:
        return np.argsort(leverage)[rng.permutation(n)]
    return _rows_at_ranks(leverage, rng.choice(n, size, replace=False))


def _rows_at_ranks(leverage: Floats, ranks: Ints) -> Ints:
    """`argsort(leverage)[ranks]` in linear time: only the bins that hold a rank are sorted."""
    n = len(leverage)
    # The leading bits of a positive number rise with it, so they serve as its bin.
    bins = leverage.clip(1 / n, 1).view(np.int64)
    bins >>= 52 - max(n.bit_length() - 4, 0)
    bins -= bins.min()
    counts = np.bincount(bins)
    holding = np.arange(len(counts), dtype=np.int32).repeat(counts)[ranks]
    wanted = np.zeros(len(counts), dtype=bool)
    wanted[holding] = True
    rows = np.flatnonzero(wanted[bins])
    counts[wanted] = 0
    places = ranks - counts.cumsum()[holding]
    return np.asarray(rows[np.argsort(leverage[rows])[places]])


def widen(design: Design, h: int, sample: Sample, subset: Bits, tried: int) -> Found:
    """C-steps on all rows from a sample's subset, until a pass over them changes nothing.

    Only rows near the boundary change sides. So each pass picks a band of those, narrower every
    time, and the steps run on the band while the rows within it stay in the subset.
    """
    n = design.n
    support = np.zeros(n, dtype=bool)
    support[sample.rows] = unpack(subset, sample.n)
    if sample.n == n:
        return Found(support, tried)
    band, guess = n // 12, design.q / sample.h
    moments = design.moments(support)
    for _ in range(_MOST_PASSES):
        leverage = design.leverages(moments)
        following, guess = nearest_rows(leverage, n, h, guess)
        tried += 1
        if np.array_equal(following, support):
            break
        band = max(band, _NARROWEST_BAND)
        core = following & nearest_rows(leverage, n, max(h - band // 2, 1), guess)[0]
        rim = (following | nearest_rows(leverage, n, min(h + band // 2, n), guess)[0]) & ~core
        del leverage
        rows, base = np.flatnonzero(rim), design.moments(core)
        sample = Sample(design, rows, h - int(np.count_nonzero(core)), base)
        subset = pack(following[None, rows], sample.n)
        sample.descend(subset, UNTIL_SETTLED)
        previous, support = support, core
        support[rows] = rim[rows] = unpack(subset, sample.n)[0]
        moments, tried, band = base + design.moments(rim), tried + sample.tried, band * 2 // 3
        if np.array_equal(previous, support):  # the pass only exchanged rows that tie
            break
    return Found(support, tried)


def nearest_rows(leverage: Floats, n: int, count: int, guess: float) -> tuple[Mask, float]:
    """The `count` rows of least leverage, and about the largest leverage among them."""
    bits = np.zeros(len(leverage) // TILE, np.uint32)
    limit = nearest(leverage, n, count, guess, bits, np.empty(n, np.int64))
    return unpack(bits, n), limit
