"""One request's view of a review: the queue of cells, and the decisions made on them.

Rows are numbered as in the table as it came, even when the fit is of the cleaned one.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from mahaviz.analysis.cell_ranking import Ranking
from mahaviz.analysis.cells import CellGrid, SuspectCells, cell_grid, suspect_cells
from mahaviz.caching import cached_property
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices.links import bad_setting
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows
from mahaviz.web.shared import costs
from mahaviz.web.shared.placed_decisions import Ledger, ledger
from mahaviz.web.shared.view import View
from mahaviz.web.shared.workbench import Loaded

_FINEST_DECIMALS = 10  # of a value that an exact relation gives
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
        return later

    @cached_property
    def _original(self) -> Loaded:
        return self.view.bench.load(self.view.spec)

    @property
    def table(self) -> Table:
        """The table as it came."""
        return self._original.table

    @cached_property
    def names(self) -> list[str]:
        return list(self.table.frame.columns)

    @cached_property
    def ledger(self) -> Ledger:
        return ledger(self.view.bench, self.view.spec, self._original)

    @cached_property
    def applied(self) -> Ledger | None:
        """The decisions that the fit includes; None if it is of the table as it came."""
        if self.view.loaded.key == self._original.key:
            return None
        return ledger(
            self.view.bench, self.view.spec, self._original, self.view.spec.source.cleaned
        )

    @cached_property
    def ranking(self) -> Ranking:
        return _ranking(self.view)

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

    def named_cell(self, name: str) -> int | None:
        """The cell of "ROW:COLUMN", or the worst of "ROW"; None if the table has no such cell."""
        number, _, column = name.partition(":")
        row = int(number) - 1 if number.isdecimal() and len(number) < 12 else -1
        if not 0 <= row < len(self.table.frame):
            return None
        if column:
            numeric = column in self.names and self.table.frame[column].dtype.kind in "iuf"
            return self.cell(row, column) if numeric else None
        queued = self.queue[self.queue // len(self.names) == row]
        return int(queued[0]) if len(queued) else self.cell(row, self.ranking.cells.columns[0])

    @cached_property
    def _places(self) -> Rows:
        """The position in the table of each analysed column."""
        return np.array([self.names.index(name) for name in self.ranking.cells.columns], np.intp)

    def _from_fit(self, rows: Rows, columns: Rows) -> Cells:
        return self.kept[rows] * len(self.names) + self._places[columns]

    @cached_property
    def suspects(self) -> Cells:
        """In the order of `ranking.cells`."""
        return self._from_fit(self.ranking.cells.row, self.ranking.cells.column)

    @cached_property
    def _decided(self) -> "pd.Index[int]":
        frame = self.ledger.decisions.frame
        columns = pd.Index(self.names).get_indexer(pd.Index(frame["column"]))
        cells: Cells = frame["row"].to_numpy(np.intp) * len(self.names) + columns
        return pd.Index(cells)

    def decision_of(self, cells: Cells) -> Rows:
        """Each cell's position in the ledger's decisions, or -1."""
        return self._decided.get_indexer(pd.Index(cells))

    def is_excluded(self, cells: Cells) -> Mask:
        return np.isin(cells // len(self.names), self.ledger.decisions.excluded, kind="table")

    @property
    def _order(self) -> Rows:
        by_residual = self.view.spec.review_page.queue_order == "residual"
        return self.ranking.by_residual if by_residual else self.ranking.by_urgency

    @cached_property
    def queue(self) -> Cells:
        """The suspect cells, worst first; one cell of each other flagged row; then the other cells
        that have a decision."""
        rows, columns, _ = self.ranking.flagged_rows
        found = np.concatenate([self.suspects[self._order], self._from_fit(rows, columns)])
        at = self.decision_of(found)
        return np.concatenate([found, np.delete(self._decided.to_numpy(), at[at >= 0])])

    @cached_property
    def residuals(self) -> Floats:
        """Of the cells of the queue; NaN for those that only a decision put there."""
        ranking = self.ranking
        found = [ranking.cells.residual[self._order], ranking.flagged_rows[2]]
        return np.concatenate([*found, np.full(len(self.queue) - sum(map(len, found)), np.nan)])

    @cached_property
    def is_open(self) -> Mask:
        return (self.decision_of(self.queue) < 0) & ~self.is_excluded(self.queue)

    @cached_property
    def listed(self) -> Rows:
        """The places in the queue that pass the page's filters."""
        page, chosen = self.view.spec.review_page, np.ones(len(self.queue), bool)
        if page.queue != "all":
            chosen &= self.is_open == (page.queue == "open")
        if page.queue_column in self.names:
            chosen &= self.queue % len(self.names) == self.names.index(page.queue_column)
        return np.flatnonzero(chosen)

    @cached_property
    def current(self) -> int:
        """The cell that the link names, or else the first listed one that is open."""
        if name := self.view.spec.review_page.cell:
            if (cell := self.named_cell(name)) is not None:
                return cell
            allowed = "a row's number, a colon and a column of numbers"
            self.view.link_notices.append(bad_setting("cell", name, allowed))
        for places in (self.listed[self.is_open[self.listed]], self.listed, range(len(self.queue))):
            if len(places):
                return int(self.queue[places[0]])
        return self.cell(int(self.kept[self.ranking.row_order[0]]), self.ranking.cells.columns[0])

    def place(self, cell: int) -> int:
        """A cell's place in the queue. One reached along its row takes that row's place."""
        found = self.queue[: len(self.suspects) + len(self.ranking.flagged_rows[0])]
        for same in (found == cell, found // len(self.names) == cell // len(self.names)):
            if same.any():
                return int(same.argmax())
        return 0

    def next_open(self, cell: int) -> int:
        """The first listed open cell from a cell's place on, wrapping round; or else the cell."""
        places = self.listed[self.is_open[self.listed]]
        later = places[places >= self.place(cell)]
        return int(self.queue[(later if len(later) else places)[0]]) if len(places) else cell

    def scopes(self, cell: int) -> dict[str, Cells]:
        """The sets of open cells that can be decided along with a cell."""
        row, column = self.split(cell)
        cells = self.queue[self.is_open]
        rows, columns = np.divmod(cells, len(self.names))
        values = self.table.frame[column].to_numpy()
        in_column = cells[columns == self.names.index(column)]
        return {
            "value": in_column[values[in_column // len(self.names)] == values[row]],
            "row": cells[rows == row],
            "column": in_column,
            "all": cells,
        }

    def suggestions(self, cells: Cells) -> "pd.Series[float]":
        """A new value by cell: the one without the slip that would explain it, or else the
        expected one. A swap brings its other cell along, and a cell with neither is left out."""
        found = self.ranking.cells
        at = pd.Index(self.suspects).get_indexer(pd.Index(cells))
        slips = at[at >= 0][found.slip[at[at >= 0]] != 0]
        swaps = slips[found.swapped_with[slips] >= 0]
        partners = self._from_fit(found.row[swaps], found.swapped_with[swaps])
        values: pd.Series[float] = pd.concat(
            [
                pd.Series(found.suggested[slips], self.suspects[slips]),
                pd.Series(found.value[swaps], partners),
                self._expected(cells),
            ]
        )
        return values[~values.index.duplicated()].dropna()

    def _expected(self, cells: Cells) -> "pd.Series[float]":
        """Of those cells that the fit has an expectation of."""
        rows, places = np.divmod(cells, len(self.names))
        fitted = np.searchsorted(self.kept, rows).clip(max=len(self.kept) - 1)
        columns = pd.Index(self._places).get_indexer(pd.Index(places))
        known = (self.kept[fitted] == rows) & (columns >= 0)
        if not known.any():
            return pd.Series([], cells[known], float)
        unique, inverse = np.unique(fitted[known], return_inverse=True)
        grid, at = cell_grid(self.ranking.analysis, unique), (inverse, columns[known])
        values, steps = grid.expected[at], resolutions(grid)[at]
        for place in np.unique(places[known]).tolist():
            chosen = places[known] == place
            values[chosen] = self.rounded(self.names[place], values[chosen], steps[chosen])
        return pd.Series(np.where(np.isfinite(values), values, np.nan), cells[known])

    def rounded(self, column: str, values: ArrayLike, steps: ArrayLike) -> list[float]:
        """Computed values to a power of ten at or below their steps, and whole if the column's
        first values are."""
        with np.errstate(all="ignore"):
            decimals = np.ceil(-np.log10(np.asarray(steps, float)))
        decimals = np.where(np.isfinite(decimals), decimals, _FINEST_DECIMALS).astype(int)
        first = self.table.frame[column].to_numpy()[:1000]
        if not (first % 1 > 0).any():
            decimals = decimals.clip(max=0)
        pairs = zip(np.asarray(values, float).tolist(), decimals.tolist(), strict=True)
        return [round(value, digits) + 0.0 for value, digits in pairs]


def resolutions(grid: CellGrid) -> Floats:
    """How finely an expected value is known: a tenth of the way to the end of its range."""
    with np.errstate(invalid="ignore"):
        return np.minimum(grid.high - grid.expected, grid.expected - grid.low) / 10


def _ranking(view: View) -> Ranking:
    analysis = view.analysis

    def find() -> SuspectCells:
        view.bench.charge(_PASSES * costs.passing(len(analysis.scored), len(analysis.columns)))
        return suspect_cells(analysis)

    key = (*view.fit_key, analysis.reweighting.name, "suspect cells")
    return Ranking(analysis, view.bench.cache.get(key, find, lambda found: found.nbytes))
