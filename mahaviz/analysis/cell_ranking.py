"""The cells to review in order of urgency, and the ordinary rows to compare one with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.stats import norm

from mahaviz.analysis.cells import CELL_CUTOFF, SuspectCells, cell_grid
from mahaviz.analysis.result import Analysis
from mahaviz.caching import cached_property
from mahaviz.stats.estimates import Mask
from mahaviz.stats.sampling import Rows, largest

_FEWEST_ORDINARY = 10
_SAMPLE_CELLS = 200_000  # for a column's quantiles
_TAIL = 0.9  # in benchmarks/review.py, lower quantiles do worse and 0.95 no better
# A column whose tail is wider still has a tenth of its cells grossly wrong, which must come early.
_WIDEST_TAIL = 20
_FEWEST_IN_TAIL = 10  # rows beyond the quantile, so that a few errors do not set it
_CLEAR_RESIDUAL = 3.5  # one clean cell in 2,000 has a larger one


T = TypeVar("T")


def _once_per_fit(compute: Callable[["Ranking"], T]) -> Callable[["Ranking"], T]:
    """Keep a result that does not depend on the threshold with the fit."""

    @wraps(compute)
    def remembered(ranking: "Ranking") -> T:
        key = compute.__qualname__, ranking.analysis.reweighting.name
        return ranking.analysis.scored_table.remember(key, lambda: compute(ranking))

    return remembered


@dataclass(frozen=True, eq=False)
class Ranking:
    """The suspect cells of an analysis, with the orders that the queue and the cell map take."""

    analysis: Analysis
    cells: SuspectCells

    @property
    @_once_per_fit
    def by_residual(self) -> Rows:
        """Positions in `cells`, from the largest residual in size."""
        return np.argsort(-np.abs(self.cells.residual), kind="stable")

    @property
    @_once_per_fit
    def by_urgency(self) -> Rows:
        return self.urgency_order(_TAIL)

    def urgency_order(self, tail: float) -> Rows:
        """Positions in `cells`, from the likeliest error.

        A large residual is less likely an error where the model fits a whole column badly, or a
        whole row. So it is divided by how much wider than normal its column's residuals are at the
        quantile `tail`, and by the root of its row's number of suspect cells. Cells that chance
        could explain come last. A value that is suspect wherever it occurs in its column, such as
        a 0 that stands for missing, has one cause, so its cells come together.
        """
        cells, sizes = self.cells, np.abs(self.cells.residual)
        residuals = pd.DataFrame(np.abs(cell_grid(self.analysis, self._sample).residual))
        tail = max(min(tail, 1 - _FEWEST_IN_TAIL / len(residuals)), 0.5)
        widths = residuals.clip(upper=1e100).quantile(tail).fillna(0) / norm.ppf((1 + tail) / 2)
        urgency = sizes / widths.clip(1, _WIDEST_TAIL).to_numpy()[cells.column]
        urgency /= np.sqrt(np.bincount(cells.row)[cells.row])
        clear = self.is_clear
        for j, name in enumerate(cells.columns):
            at = np.flatnonzero(cells.column == j)
            _, kinds, counts = np.unique(cells.value[at], return_inverse=True, return_counts=True)
            at = at[(counts[kinds] > 1) & clear[at]]
            if len(at):
                values = pd.Series(cells.value[at])
                column = self.analysis.table.frame[name]
                occurrences = values.map(column[column.isin(values)].value_counts())
                at = at[occurrences == values.map(values.value_counts())]
                urgency[at] = pd.Series(urgency[at]).groupby(cells.value[at]).transform("max")
        return np.lexsort((-sizes, -urgency, ~clear))

    @cached_property
    def _sample(self) -> Rows:
        rows = len(self.analysis.scored)
        return np.arange(0, rows, rows * len(self.cells.columns) // _SAMPLE_CELLS + 1)

    @property
    @_once_per_fit
    def suspect_rows(self) -> Mask:
        return np.bincount(self.cells.row, minlength=len(self.analysis.scored)) > 0

    @property
    @_once_per_fit
    def row_order(self) -> Rows:
        """All rows: by their worst suspect cell, and those with none by their robust distance."""
        worst = np.zeros(len(self.suspect_rows))
        np.maximum.at(worst, self.cells.row, np.abs(self.cells.residual))
        distances = np.nan_to_num(self.analysis.robust.distances)
        return np.lexsort((-distances, -worst))

    @property
    @_once_per_fit
    def ranks(self) -> Rows:
        """Each row's place in `row_order`."""
        ranks = np.empty_like(self.row_order)
        ranks[self.row_order] = np.arange(len(ranks))
        return ranks

    @cached_property
    def is_clear(self) -> Mask:
        """Of each suspect cell, whether its residual is more than chance is likely to give."""
        return np.abs(self.cells.residual) > _CLEAR_RESIDUAL

    @property
    @_once_per_fit
    def expected_by_chance(self) -> float:
        """How many suspect cells a table of this size has with no error in it."""
        frame = self.analysis.table.frame
        judged = self.analysis.scored | self.suspect_rows
        filled = sum(int(frame[name].notna()[judged].sum()) for name in self.cells.columns)
        return float(filled * 2 * norm.sf(CELL_CUTOFF))

    @property
    @_once_per_fit
    def share_with_far_value(self) -> float:
        """The share of rows with a value that is far out in its own column. Unlike the suspect
        cells, it shows widespread errors even when they have broken the fit."""
        sample = self.analysis.table.frame[self.analysis.columns].iloc[self._sample]
        gaps = (sample - sample.median()).abs()
        spreads = gaps.median() / norm.ppf(0.75)
        return float((gaps > _CLEAR_RESIDUAL * spreads.where(spreads > 0)).any(axis=1).mean())

    @cached_property
    def _ordinary(self) -> Mask:
        unflagged = self.analysis.scored & ~self.analysis.robust.flagged
        spotless = unflagged & ~self.suspect_rows
        # With hundreds of columns, nearly every row has a suspect cell by chance.
        return spotless if np.count_nonzero(spotless) >= _FEWEST_ORDINARY else unflagged

    @property
    @_once_per_fit
    def _scales(self) -> dict[str, float]:
        """Each column's interquartile range, or its SD where that is zero."""
        sample = self.analysis.table.frame[list(self.cells.columns)].iloc[self._sample]
        ranges = sample.quantile(0.75) - sample.quantile(0.25)
        return {str(k): v for k, v in ranges.where(ranges > 0, sample.std()).items() if v > 0}

    def similar_rows(self, row: int, column: str, count: int) -> Rows:
        """The ordinary rows of the same group that are nearest to a row, and have this column.

        They are compared on the row's other cells that are neither suspect nor missing, each in
        units of its column's interquartile range. A gap in the other row counts as one unit. If
        most of the row's cells are suspect, it is unusual as a whole, and those are used too.
        """
        frame, group = self.analysis.table.frame, self.analysis.selection.group
        candidates = self._ordinary & frame[column].notna().to_numpy()
        if group is not None and frame[group].notna().iloc[row]:
            candidates &= (frame[group] == frame[group].iloc[row]).to_numpy(bool, na_value=False)
        candidates[row] = False
        rows = np.flatnonzero(candidates)
        own = slice(*np.searchsorted(self.cells.row, [row, row + 1]))
        doubted = {column, *(self.cells.columns[j] for j in self.cells.column[own])}
        if len(doubted) > len(self.cells.columns) / 2:
            doubted = {column}
        squares = np.zeros(len(frame))
        for name, scale in self._scales.items():
            values = frame[name].to_numpy()
            if name not in doubted and not np.isnan(values[row]):
                with np.errstate(over="ignore"):
                    steps = np.square((values - float(values[row])) / scale)
                steps[np.isnan(steps)] = 1
                squares += steps
        return rows[largest(-squares[rows], count)] if len(rows) else rows
