"""The cells to review in order of urgency, and the ordinary rows to compare one with."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from mahaviz.analysis.cells import CELL_CUTOFF, SuspectCells, cell_grid
from mahaviz.analysis.result import Analysis
from mahaviz.caching import cached_property
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows, largest

_FEWEST_ORDINARY = 10
_SCALING_SAMPLE_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Ranking:
    """The suspect cells of an analysis, with the orders that the queue and the cell map take."""

    analysis: Analysis
    cells: SuspectCells

    @cached_property
    def cell_order(self) -> Rows:
        """Positions in `cells`, from the largest residual in size."""
        return np.argsort(-np.abs(self.cells.residual), kind="stable")

    @cached_property
    def suspect_rows(self) -> Mask:
        return np.bincount(self.cells.row, minlength=len(self.analysis.scored)) > 0

    @cached_property
    def row_order(self) -> Rows:
        """All rows: by their worst suspect cell, and those with none by their robust distance."""
        worst = np.zeros(len(self.suspect_rows))
        np.maximum.at(worst, self.cells.row, np.abs(self.cells.residual))
        distances = np.nan_to_num(self.analysis.robust.distances)
        return np.lexsort((-distances, -worst))

    @cached_property
    def ranks(self) -> Rows:
        """Each row's place in `row_order`."""
        ranks = np.empty_like(self.row_order)
        ranks[self.row_order] = np.arange(len(ranks))
        return ranks

    @property
    def nbytes(self) -> int:
        """Its size once everything is computed, without the analysis."""
        return self.cells.nbytes + 8 * len(self.cells) + 18 * len(self.analysis.scored)

    @cached_property
    def flagged_rows(self) -> tuple[Rows, Rows, Floats]:
        """Flagged rows with no suspect cell, farthest first: each row, and the column and residual
        of its least expected cell."""
        rows = self.row_order[(self.analysis.robust.flagged & ~self.suspect_rows)[self.row_order]]
        if not len(rows):
            return rows, rows, np.empty(0)
        residuals = np.nan_to_num(cell_grid(self.analysis, rows).residual)
        columns = np.abs(residuals).argmax(axis=1)
        return rows, columns, residuals[np.arange(len(rows)), columns]

    @cached_property
    def expected_by_chance(self) -> float:
        """How many suspect cells a table of this size has with no error in it."""
        frame = self.analysis.table.frame
        judged = self.analysis.scored | self.suspect_rows
        filled = sum(int(frame[name].notna()[judged].sum()) for name in self.cells.columns)
        return float(filled * 2 * norm.sf(CELL_CUTOFF))

    @cached_property
    def _ordinary(self) -> Mask:
        unflagged = self.analysis.scored & ~self.analysis.robust.flagged
        spotless = unflagged & ~self.suspect_rows
        # With hundreds of columns, nearly every row has a suspect cell by chance.
        return spotless if np.count_nonzero(spotless) >= _FEWEST_ORDINARY else unflagged

    @cached_property
    def _scales(self) -> dict[str, float]:
        """Each column's interquartile range, or its SD where that is zero."""
        frame = self.analysis.table.frame
        sample = frame[list(self.cells.columns)].iloc[:: len(frame) // _SCALING_SAMPLE_ROWS + 1]
        ranges = sample.quantile(0.75) - sample.quantile(0.25)
        return {str(k): v for k, v in ranges.where(ranges > 0, sample.std()).items() if v > 0}

    def similar_rows(self, row: int, column: str, count: int) -> Rows:
        """The ordinary rows of the same group that are nearest to a row, and have this column.

        They are compared on the row's other cells that are neither suspect nor missing, each in
        units of its column's interquartile range. A gap in the other row counts as one unit.
        """
        frame, group = self.analysis.table.frame, self.analysis.selection.group
        candidates = self._ordinary & frame[column].notna().to_numpy()
        if group is not None and frame[group].notna().iloc[row]:
            candidates &= (frame[group] == frame[group].iloc[row]).to_numpy(bool, na_value=False)
        candidates[row] = False
        rows = np.flatnonzero(candidates)
        own = slice(*np.searchsorted(self.cells.row, [row, row + 1]))
        doubted = {column, *(self.cells.columns[j] for j in self.cells.column[own])}
        squares = np.zeros(len(rows))
        for name, scale in self._scales.items():
            values = frame[name].to_numpy()
            if name not in doubted and not np.isnan(values[row]):
                steps = np.abs(values[rows] - float(values[row])) / scale
                steps[np.isnan(steps)] = 1
                squares += np.minimum(steps, 1e100) ** 2
        return rows[largest(-squares, min(count, len(rows)))] if len(rows) else rows
