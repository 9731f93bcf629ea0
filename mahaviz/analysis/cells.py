"""The suspect cells of an analysis, in the table's own units."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from mahaviz.analysis.cell_grid import CellGrid, cell_columns, cell_grid
from mahaviz.analysis.result import Analysis
from mahaviz.analysis.slips import Slip, find_slips
from mahaviz.stats.cells import CELL_CUTOFF
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.kernels.algebra import Ints
from mahaviz.stats.sampling import sample_rows

__all__ = ["CELL_CUTOFF", "CellGrid", "Slip", "SuspectCells", "cell_grid", "suspect_cells"]

_BLOCK_CELLS = 1_000_000  # scored at a time, which bounds the working memory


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


def suspect_cells(analysis: Analysis, rows: ArrayLike | None = None) -> SuspectCells:
    """The suspect cells of the rows at these positions, or of all rows."""
    chosen = np.arange(len(analysis.scored)) if rows is None else np.unique(np.asarray(rows, int))
    columns = cell_columns(analysis.scored_table.model)
    blocks: list[tuple[NDArray[Any], ...]] = []
    for block in np.array_split(chosen, len(chosen) * len(columns) // _BLOCK_CELLS + 1):
        grid = cell_grid(analysis, block)
        at = np.nonzero(grid.suspect)
        numbers = grid.value, grid.expected, grid.low, grid.high, grid.residual
        blocks.append((block[at[0]], at[1], *(array[at] for array in numbers)))
    row, column, value, expected, low, high, residual = map(
        np.concatenate, zip(*blocks, strict=True)
    )
    whole = _whole_columns(analysis.table.frame, columns)[column]
    slip, suggested, partner = find_slips(row, value, residual, low, high, whole, len(columns))
    swapped_with = np.where(partner < 0, -1, column[partner])
    numbers = value, expected, low, high, residual
    return SuspectCells(columns, row, column, *numbers, slip, suggested, swapped_with)


def _whole_columns(frame: pd.DataFrame, columns: tuple[str, ...]) -> Mask:
    """Which columns hold whole numbers, but for a few slips."""
    sample = frame.iloc[sample_rows(len(frame), 200)][list(columns)]
    cells = sample.to_numpy(dtype=float, na_value=np.nan)
    return np.asarray((np.abs(cells - cells.round()) > 0).sum(axis=0) <= 0.05 * len(cells))
