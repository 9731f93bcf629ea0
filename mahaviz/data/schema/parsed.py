"""Read each cell of some columns, once, as a number, as missing, or as a word."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mahaviz.caching import cached_property
from mahaviz.data.cells import Cells
from mahaviz.data.schema.numbers import parse_numbers

_THREADED_ROWS = 20_000  # below this, starting threads costs more than it saves


@dataclass(frozen=True)
class ParsedCells:
    """A cell whose value is NaN and that is not missing is a word."""

    cells: Cells
    values: NDArray[np.float64]
    missing: NDArray[np.bool_]
    decimal: str = "point"
    units: frozenset[str] = frozenset()
    numeric: bool | None = None  # whether the column is one of numbers, if a schema says

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> "ParsedCells":
        return replace(
            self, cells=self.cells[rows], values=self.values[rows], missing=self.missing[rows]
        )

    @cached_property
    def numbers(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.values)

    @cached_property
    def words(self) -> NDArray[np.bool_]:
        return ~(self.numbers | self.missing)

    @cached_property
    def mostly_numbers(self) -> bool:
        if self.numeric is not None:
            return self.numeric
        return bool(np.count_nonzero(self.numbers) > np.count_nonzero(self.words))

    def text(self, row: int) -> str:
        return self.cells[row : row + 1].strings()[0]


def parse_columns(columns: Sequence[Cells], marks: Sequence[str]) -> list[ParsedCells]:
    """Read each column under its decimal mark."""
    if not columns or len(columns[0]) < _THREADED_ROWS:
        return list(map(parse_cells, columns, marks))
    with ThreadPoolExecutor(min(4, pa.cpu_count())) as pool:
        return list(pool.map(parse_cells, columns, marks))


def parse_cells(cells: Cells, decimal: str) -> ParsedCells:
    if cells.stored is None:
        read = parse_numbers(cells.texts, decimal)
        return ParsedCells(cells, read.values, read.missing, decimal, read.units)
    values, missing = cells.stored.astype(float), np.zeros(len(cells), dtype=bool)
    if not len(rest := np.flatnonzero(np.isnan(values))):
        return ParsedCells(cells, values, missing, decimal)
    read = parse_numbers(cells.texts.take(rest), decimal)
    values[rest], missing[rest] = read.values, read.missing
    return ParsedCells(cells, values, missing, decimal, read.units)
