"""The order of the rows in a table of results, and one page of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.spec.view import Display
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows

PAGE_ROWS = 10


@dataclass(frozen=True, eq=False)
class RowPage:
    rows: Rows
    number: int  # from 1
    total: int  # rows on all pages
    lists_chosen: bool  # the chosen row is on one of them

    @property
    def pages(self) -> int:
        return max(1, -(-self.total // PAGE_ROWS))


def row_page(
    analysis: Analysis,
    display: Display,
    chosen: int | None,
    listed: Mask | None = None,
    first: Sequence[Mask] = (),
) -> RowPage:
    """The page asked for, or else the chosen row's, of the `listed` rows. `first` come first."""
    keys = _keys(analysis, display)
    for place, mask in reversed(list(enumerate(first, 1))):
        keys[mask] = np.finfo(float).min / place
    rows = np.arange(len(keys)) if listed is None else np.flatnonzero(listed)
    keys_listed, place = keys[rows], 0
    lists_chosen = chosen is not None and chosen in rows
    if chosen is not None and lists_chosen:
        tied_above = (keys_listed == keys[chosen]) & (rows < chosen)
        place = int(np.count_nonzero((keys_listed < keys[chosen]) | tied_above))
    number = min(display.page or place // PAGE_ROWS + 1, max(1, -(-len(rows) // PAGE_ROWS)))
    page = rows[_ranked(keys_listed, (number - 1) * PAGE_ROWS)]
    return RowPage(page, number, len(rows), lists_chosen)


def _ranked(keys: Floats, first: int) -> Rows:
    """One page of a stable sort, without sorting the rest."""
    if not len(keys):
        return np.arange(0)
    ends = [first, min(first + PAGE_ROWS, len(keys)) - 1]
    low, high = np.partition(keys, ends)[ends]
    near = np.flatnonzero((keys >= low) & (keys <= high))
    skip = first - np.count_nonzero(keys < low)
    return near[np.argsort(keys[near], kind="stable")][skip : skip + PAGE_ROWS]


def _keys(analysis: Analysis, display: Display) -> Floats:
    """Distances and values fall, the rest rise, unless reversed. Rows without one come last."""
    sort, reverse = display.sort, display.reverse
    keys: Floats = np.arange(len(analysis.scored), dtype=np.float64)
    if sort in ("robust", "classical"):
        keys = -analysis.side(sort).distances
    elif sort == "column" and display.sort_column in analysis.scored_table.model.inputs:
        keys = -analysis.table.frame[display.sort_column].to_numpy(dtype=float)
    elif sort == "label" and analysis.label_column is not None:
        ranks = analysis.table.frame[analysis.label_column].rank()
        keys = np.asarray(ranks.to_numpy(float, na_value=np.nan), np.float64)
    return np.where(np.isnan(keys), np.inf, -keys if reverse else keys)
