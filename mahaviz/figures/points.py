"""Which rows a plot draws as points, within a budget, and a density map for the rest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mahaviz.analysis import Analysis
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows, largest, sample_rows

Span = tuple[float, float]

ALL_POINTS_UP_TO = 2000
# Of a larger table: the rows of largest robust and classical distance, and a random sample, which
# shows how far the flags reach into a large cluster.
_DRAWN = 600, 100, 400
# Beyond this size those would be a small part of the flags anyway, and fewer are quicker to draw.
_HUGE, _DRAWN_OF_HUGE = 100_000, (250, 50, 200)
_CELLS = 110


@dataclass(frozen=True, eq=False)
class Points:
    """The rows to draw, in the table's order."""

    analysis: Analysis
    rows: Rows
    total: int

    @property
    def thinned(self) -> bool:
        return len(self.rows) < self.total


@dataclass(frozen=True, eq=False)
class Density:
    """Rows per cell of an even grid, as counts[y, x], with the cells' centres."""

    x: Floats
    y: Floats
    counts: NDArray[np.intp]


def drawn_points(analysis: Analysis, chosen: int | None = None) -> Points:
    """Every scored row of a small table; of a large one, the worst, a sample and the chosen."""
    rows = np.flatnonzero(analysis.scored)
    total = len(rows)
    if total > ALL_POINTS_UP_TO:
        counts = _DRAWN_OF_HUGE if total > _HUGE else _DRAWN
        robust = largest(analysis.robust.distances, counts[0])
        classical = largest(analysis.classical.distances, counts[1])
        rows = np.unique(np.concatenate([robust, classical, rows[sample_rows(total, counts[2])]]))
        if chosen is not None:
            rows = np.union1d(rows, [chosen])
    return Points(analysis, rows, total)


def density(x: Floats, y: Floats, x_span: Span, y_span: Span) -> Density:
    """Count the points inside the spans. A point with a NaN is left out."""
    i, j = (
        (values - low) * (_CELLS / (high - low))
        for values, (low, high) in [(x, x_span), (y, y_span)]
    )
    inside = (i >= 0) & (i < _CELLS) & (j >= 0) & (j < _CELLS)
    cells = j[inside].astype(np.intp) * _CELLS + i[inside].astype(np.intp)
    counts = np.bincount(cells, minlength=_CELLS**2).reshape(_CELLS, _CELLS)
    centres = (np.arange(_CELLS) + 0.5) / _CELLS
    return Density(np.interp(centres, (0, 1), x_span), np.interp(centres, (0, 1), y_span), counts)
