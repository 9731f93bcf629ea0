"""One request's view of a review: its table, the fit of it, and the decisions made.

Rows are numbered as in the table as it came, even when the fit is of the cleaned one.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.analysis.cell_ranking import Ranking
from mahaviz.analysis.cells import SuspectCells, suspect_cells
from mahaviz.analysis.plain_errors import PlainErrors, plain_errors
from mahaviz.analysis.worklist import Worklist
from mahaviz.caching import cached_property
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.stats.estimates import Mask
from mahaviz.stats.sampling import Rows
from mahaviz.web.shared import costs
from mahaviz.web.shared.placed_decisions import Ledger, ledger
from mahaviz.web.shared.view import View
from mahaviz.web.shared.workbench import Loaded

_PASSES = 4  # over the table, to find its suspect cells and rank them

# A cell is one number: its row's position times the table's width, plus its column's position.
Cells = NDArray[np.intp]


@dataclass(eq=False)
class Review:
    view: View

    def __post_init__(self) -> None:
        if self.view.edited:
            raise DataError(
                "Points of this table were moved by hand, and a review is of the table as it came."
                " Undo the edits to review it."
            )

    def with_later_decisions(self) -> "Review":
        """A review that reads the decisions anew when first asked, and has no slow work left.

        Slow work may refuse a request or have it repeated, which must not follow a stored step.
        """
        later = Review(self.view)
        later._original, later.ranking = self._original, self.ranking
        later.worklist, later.plain_errors = self.worklist, self.plain_errors
        return later

    @cached_property
    def _original(self) -> Loaded:
        return self.view.bench.load(self.view.spec)

    @property
    def table(self) -> Table:
        """The table as it came."""
        return self._original.table

    @property
    def key(self) -> tuple[Hashable, ...]:
        """The start of the cache key of anything that is computed from that table."""
        return self._original.key

    @property
    def label(self) -> str | None:
        return self.ranking.analysis.label_column

    @cached_property
    def names(self) -> list[str]:
        return list(self.table.frame.columns)

    @cached_property
    def ledger(self) -> Ledger:
        return self.ledger_at(None)

    def ledger_at(self, step: int | None) -> Ledger:
        return ledger(self.view.bench, self.view.spec, self._original, step)

    @cached_property
    def applied(self) -> Ledger | None:
        """The decisions that the fit includes; None if it is of the table as it came."""
        if self.view.loaded.key == self._original.key:
            return None
        return self.ledger_at(self.view.spec.source.cleaned)

    @cached_property
    def ranking(self) -> Ranking:
        return _ranking(self.view)

    @cached_property
    def worklist(self) -> Worklist:
        return Worklist(self.ranking)

    @cached_property
    def plain_errors(self) -> PlainErrors:
        """Of the table as it came."""
        survey, selection = self.worklist.survey, self.ranking.analysis.selection
        key = (*self.key, survey and tuple(survey.scales.items()), selection, "plain errors")
        return self.view.bench.cache.get(
            key, lambda: plain_errors(self.table, survey, selection), lambda found: found.nbytes
        )

    @cached_property
    def first_ranking(self) -> Ranking:
        """The ranking under the fit of the table as it came."""
        return _ranking(View(self.view.bench, self.view.spec.changed(cleaned=None)))

    @cached_property
    def kept(self) -> Rows:
        """The position in `table` of each row of the fitted table."""
        rows = np.arange(len(self.table.frame))
        return np.delete(rows, self.applied.decisions.excluded) if self.applied else rows

    def fitted_row(self, row: int) -> int | None:
        """A row's position in the fitted table; None if it was excluded from that."""
        at = int(np.searchsorted(self.kept, row))
        return at if at < len(self.kept) and self.kept[at] == row else None

    def cell(self, row: int, column: str) -> int:
        return row * len(self.names) + self.names.index(column)

    def split(self, cell: int) -> tuple[int, str]:
        row, column = divmod(int(cell), len(self.names))
        return row, self.names[column]

    def cell_name(self, cell: int) -> str:
        """The value of the query key `cell`."""
        row, column = self.split(cell)
        return f"{row + 1}:{column}"

    @cached_property
    def places(self) -> Rows:
        """The position in the table of each analysed column."""
        return np.array([self.names.index(name) for name in self.ranking.cells.columns], np.intp)

    def from_fit(self, rows: Rows, columns: Rows) -> Cells:
        return self.kept[rows] * len(self.names) + self.places[columns]

    @cached_property
    def suspects(self) -> Cells:
        """In the order of `ranking.cells`."""
        return self.from_fit(self.ranking.cells.row, self.ranking.cells.column)

    @cached_property
    def decided(self) -> "pd.Index[int]":
        frame = self.ledger.decisions.frame
        columns = pd.Index(self.names).get_indexer(pd.Index(frame["column"]))
        cells: Cells = frame["row"].to_numpy(np.intp) * len(self.names) + columns
        return pd.Index(cells)

    def decision_of(self, cells: Cells) -> Rows:
        """Each cell's position in the ledger's decisions, or -1."""
        return self.decided.get_indexer(pd.Index(cells))

    def is_excluded(self, cells: Cells) -> Mask:
        return np.isin(cells // len(self.names), self.ledger.decisions.excluded, kind="table")


def label_column(view: View) -> str | None:
    """The log can be had even under settings that give no fit."""
    try:
        return view.analysis.label_column
    except DataError:
        return None


def _ranking(view: View) -> Ranking:
    analysis = view.analysis

    def find() -> SuspectCells:
        view.bench.charge(_PASSES * costs.passing(len(analysis.scored), len(analysis.columns)))
        return suspect_cells(analysis)

    key = (*view.fit_key, analysis.reweighting.name, "suspect cells")
    return Ranking(analysis, view.bench.cache.get(key, find, lambda found: found.nbytes))
