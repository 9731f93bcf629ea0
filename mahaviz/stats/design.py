"""A table in standard units, and the passes that the kernels make over it."""

from typing import Self

import numpy as np

from mahaviz.stats.kernels import tables
from mahaviz.stats.kernels.algebra import Floats, Ints, aligned, factorise, width
from mahaviz.stats.kernels.jit import in_parts
from mahaviz.stats.kernels.lanes import TILE
from mahaviz.stats.kernels.subsets import Mask

_PART = 25_600  # rows that a thread takes at a time
SCALING_SAMPLE_ROWS = 512  # rows that set the units of a larger table


class Design:
    """The design rows of X: `(row - centre) / scale`, after a leading 1 unless `centred`."""

    def __init__(self, X: Floats, centre: Floats, scale: Floats, centred: bool) -> None:
        self.X = X if X.flags.forc and X.flags.aligned else X.copy()
        self.centre, self.scale = centre, scale
        self.n, self.p = X.shape
        self.lead = int(not centred)
        self.q = self.p + self.lead
        self._cells = self.X.ravel(order="K").view()
        self._cells.flags.writeable = False
        self._down: int = self.p if self.X.flags.c_contiguous else 1
        self._across: int = 1 if self.X.flags.c_contiguous else self.n
        self._units = np.array([centre, 1 / scale])

    @classmethod
    def exact(cls, X: Floats, centred: bool) -> Self:
        """In units of the columns' medians and median gaps, which suit any majority of the rows."""
        return cls(X, *median_units(X, centred)[:2], centred)

    @classmethod
    def robust(cls, X: Floats, centred: bool) -> Self:
        """In nearly those units, taken from a few rows wherever that is safe."""
        n = len(X)
        if n <= SCALING_SAMPLE_ROWS:
            return cls.exact(X, centred)
        evenly = np.arange(SCALING_SAMPLE_ROWS) * (n * (5**0.5 - 1) / 2) % n
        centre, scale, doubtful = median_units(X[evenly.astype(np.int64)], centred)
        for j in np.flatnonzero(doubtful):
            (centre[j],), (scale[j],), _ = median_units(X[:, j : j + 1], centred)
        return cls(X, centre, scale, centred)

    def moments(self, chosen: Mask, reach: float = tables.FARTHEST) -> Floats:
        """The moment matrix of the chosen rows, in the kernels' layout."""

        def work(part: slice) -> Floats:
            return tables.moments(*self._from(part.start), chosen[part], reach)

        total, *others = in_parts(work, self.n, _PART)
        return sum(others, total)

    def square(self, moments: Floats) -> Floats:
        """A moment matrix as an ordinary symmetric one."""
        upper = moments.reshape(-1, width(self.q))[: self.q, : self.q]
        index = np.arange(self.q)
        return np.where(index[:, None] <= index, upper, upper.T)

    def leverages(self, moments: Floats) -> Floats:
        """Every row's leverage against a moment matrix, then infinity up to a whole tile."""
        factor = aligned(len(moments))
        factorise(moments, self.q, factor)
        out = np.empty(-(-self.n // TILE) * TILE)
        out[self.n :] = np.inf

        def work(part: slice) -> None:
            tables.table_leverages(*self._from(part.start), factor, out[: self.n][part])

        in_parts(work, self.n, _PART)
        return out

    def lay_out(self, rows: Ints) -> tuple[Floats, Floats]:
        """A copy of some design rows in the two layouts that the search needs."""
        return tables.lay_out(*self._from(0), rows)

    def standard(self, rows: Ints) -> Floats:
        """Some rows in standard units, without the leading 1."""
        return self.lay_out(rows)[0][: len(rows) * self.q].reshape(-1, self.q)[:, self.lead :]

    def _from(self, row: int) -> tuple[Floats, int, int, Floats, int]:
        return self._cells[row * self._down :], self._down, self._across, self._units, self.lead


def median_units(X: Floats, centred: bool) -> tuple[Floats, Floats, Mask]:
    """Each column's median, its median gap from that, and whether its majority is a narrow one.

    Where the median gap is 0, the least other gap stands in.
    """
    n = len(X)
    gaps = np.array(X.T, order="C")
    centre = np.zeros(len(gaps))
    if not centred:
        gaps.sort()
        centre = gaps[:, (n - 1) // 2] / 2 + gaps[:, n // 2] / 2
        with np.errstate(over="ignore"):
            gaps -= centre[:, None]
    np.abs(gaps, out=gaps).sort()
    scale = gaps[:, n // 2].copy()
    if not scale.all():
        for j in np.flatnonzero(scale == 0):
            scale[j] = gaps[j, np.argmax(gaps[j] > 0)] or 1
    return centre, scale.clip(1e-300, 1e300), gaps[:, n * 5 // 8] / 1000 > gaps[:, n * 3 // 8]
