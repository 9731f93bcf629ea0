"""The order of the rows in a table of results, and one page of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.spec.view import Display
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

PAGE_ROWS = 10


@dataclass(frozen=True, eq=False)
class RowPage:
    rows: Rows
    number: int  # from 1
    total: int  # rows on all pages

    @property
    def pages(self) -> int:
        return max(1, -(-self.total // PAGE_ROWS))


def row_page(
    analysis: Analysis, display: Display, chosen: int | None, selected: Sequence[int] = ()
) -> RowPage:
    """The page asked for, or else the chosen row's. `selected` keeps only those row numbers."""
    keys = _keys(analysis, display.sort, display.reverse)
    rows = np.arange(len(keys))
    if selected:
        rows = rows[np.isin(rows + 1, selected)]
    place = 0
    if chosen is not None and chosen in rows:
        tied_above = (keys[rows] == keys[chosen]) & (rows < chosen)
        place = int(np.count_nonzero((keys[rows] < keys[chosen]) | tied_above))
    number = min(display.page or place // PAGE_ROWS + 1, max(1, -(-len(rows) // PAGE_ROWS)))
    return RowPage(rows[_ranked(keys[rows], (number - 1) * PAGE_ROWS)], number, len(rows))


def _ranked(keys: Floats, first: int) -> Rows:
    """One page of a stable sort, without sorting the rest."""
    if not len(keys):
        return np.arange(0)
    ends = [first, min(first + PAGE_ROWS, len(keys)) - 1]
    low, high = np.partition(keys, ends)[ends]
    near = np.flatnonzero((keys >= low) & (keys <= high))
    skip = first - np.count_nonzero(keys < low)
    return near[np.argsort(keys[near], kind="stable")][skip : skip + PAGE_ROWS]


def _keys(analysis: Analysis, sort: str, reverse: bool) -> Floats:
    """Distances fall and the others rise, unless reversed. Rows without a value come last."""
    keys: Floats = np.arange(len(analysis.scored), dtype=np.float64)
    if sort in ("robust", "classical"):
        keys = -analysis.side(sort).distances
    elif sort == "label" and analysis.label_column is not None:
        ranks = analysis.table.frame[analysis.label_column].rank()
        keys = np.asarray(ranks.to_numpy(float, na_value=np.nan), np.float64)
    return np.where(np.isnan(keys), np.inf, -keys if reverse else keys)
