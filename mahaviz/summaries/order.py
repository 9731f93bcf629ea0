"""The order of the rows in a table of results, and one page of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mahaviz.analysis import Analysis
from mahaviz.spec.view import Display
from mahaviz.summaries.points import Rows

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
    order = _order(analysis, display.sort, display.reverse)
    if selected:
        order = order[np.isin(order + 1, selected)]
    places = np.flatnonzero(order == (-1 if chosen is None else chosen))
    number = display.page or (int(places[0]) // PAGE_ROWS + 1 if len(places) else 1)
    number = min(number, max(1, -(-len(order) // PAGE_ROWS)))
    return RowPage(order[(number - 1) * PAGE_ROWS :][:PAGE_ROWS], number, len(order))


def _order(analysis: Analysis, sort: str, reverse: bool) -> Rows:
    """Distances fall and the others rise, unless reversed. Rows without a distance come last."""
    if sort in ("robust", "classical"):
        distances = analysis.side(sort).distances
        return np.argsort(distances if reverse else -distances)
    order = np.arange(len(analysis.scored))
    if sort == "label" and analysis.label_column is not None:
        labels: pd.Series = analysis.table.frame[analysis.label_column]
        order = labels.sort_values(kind="stable").index.to_numpy()
    return order[::-1] if reverse else order
