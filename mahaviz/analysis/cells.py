"""The suspect cells of an analysis, in the table's own units."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from mahaviz.analysis.slips import Slip, find_slips
from mahaviz.stats.cells import CELL_CUTOFF, CellPredictions, predict_cells
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.kernels.algebra import Ints
from mahaviz.stats.pca.estimate import PCAEstimate

if TYPE_CHECKING:
    from mahaviz.analysis.result import Analysis

__all__ = ["CELL_CUTOFF", "CellGrid", "Slip", "SuspectCells", "cell_grid", "suspect_cells"]

_BLOCK_CELLS = 1_000_000  # scored at a time, which bounds the working memory


@dataclass(frozen=True, eq=False)
class CellGrid:
    """Every cell of some rows, as arrays of rows by analysed columns. NaN where none applies."""

    columns: tuple[str, ...]
    value: Floats
    expected: Floats  # given the row's other cells that are neither suspect nor missing
    low: Floats  # the range in which the cell is not suspect
    high: Floats
    residual: Floats  # in conditional standard deviations, on the model's scale
    suspect: Mask


@dataclass(frozen=True, eq=False)
class SuspectCells:
    """One entry in each array for each suspect cell, by row and then by column."""

    columns: tuple[str, ...]
    row: Ints  # position in the table, from 0
    column: Ints  # position in `columns`
    value: Floats
    expected: Floats
    low: Floats
    high: Floats
    residual: Floats
    slip: NDArray[np.int8]  # a Slip
    suggested: Floats  # the value without the slip, or NaN
    swapped_with: Ints  # position in `columns`, or -1

    def __len__(self) -> int:
        return len(self.row)

    @property
    def nbytes(self) -> int:
        return sum(getattr(self, field.name).nbytes for field in fields(self)[1:])

    def suggestion(self, cell: int) -> str:
        """The slip that would explain a cell, in words; empty if there is none."""
        if self.slip[cell] == Slip.SWAP:
            return f"swapped with {self.columns[self.swapped_with[cell]]}"
        return ("", "misplaced decimal point", "wrong sign")[int(self.slip[cell])]

    def to_frame(self) -> pd.DataFrame:
        suggestions = np.full(len(self), "", object)
        slipped = np.flatnonzero(self.slip)
        suggestions[slipped] = [self.suggestion(cell) for cell in slipped.tolist()]
        return pd.DataFrame(
            {
                "row": self.row,
                "column": np.array(self.columns, object)[self.column],
                "value": self.value,
                "expected": self.expected,
                "residual": self.residual,
                "suggestion": suggestions,
                "suggested": self.suggested,
            }
        )


def cell_grid(analysis: "Analysis", rows: ArrayLike) -> CellGrid:
    """Score every cell of the rows at these positions. The threshold plays no part."""
    rows = np.asarray(rows, dtype=np.intp)
    columns, transformations = analysis.columns, analysis.fitted.model.transformations
    value = analysis.table.frame.iloc[rows][columns].to_numpy(dtype=float, na_value=np.nan)
    transformed = [(j, transformations[n]) for j, n in enumerate(columns) if n in transformations]
    modelled = value.copy()
    for j, transformation in transformed:
        modelled[:, j] = transformation.forward(value[:, j])
    modelled[~analysis.fitted.inputs.wanted[rows]] = np.nan
    found = _predict(analysis.robust.estimate, modelled)
    expected, reach = found.expected, CELL_CUTOFF * found.deviation
    expected[np.isnan(modelled).all(axis=1)] = np.nan
    with np.errstate(over="ignore"):
        residual = (modelled - expected) / found.deviation
    low, high = expected - reach, expected + reach
    for j, transformation in transformed:
        for array in expected, low, high:
            array[:, j] = transformation.inverse(array[:, j])
    return CellGrid(tuple(columns), value, expected, low, high, residual, found.suspect)


def _predict(estimate: Estimate, rows: Floats) -> CellPredictions:
    if isinstance(estimate, PCAEstimate):
        return estimate.predict_cells(rows)
    return predict_cells(rows, estimate.location, estimate.covariance)


def suspect_cells(analysis: "Analysis", rows: ArrayLike | None = None) -> SuspectCells:
    """The suspect cells of the rows at these positions, or of all rows."""
    chosen = np.arange(len(analysis.scored)) if rows is None else np.unique(np.asarray(rows, int))
    blocks: list[tuple[NDArray[Any], ...]] = []
    for block in np.array_split(chosen, len(chosen) * len(analysis.columns) // _BLOCK_CELLS + 1):
        grid = cell_grid(analysis, block)
        at = np.nonzero(grid.suspect)
        numbers = grid.value, grid.expected, grid.low, grid.high, grid.residual
        blocks.append((block[at[0]], at[1], *(array[at] for array in numbers)))
    row, column, value, expected, low, high, residual = map(
        np.concatenate, zip(*blocks, strict=True)
    )
    slip, suggested, partner = find_slips(row, value, residual, low, high, len(analysis.columns))
    swapped_with = np.where(partner < 0, -1, column[partner])
    numbers = value, expected, low, high, residual
    return SuspectCells(
        tuple(analysis.columns), row, column, *numbers, slip, suggested, swapped_with
    )
