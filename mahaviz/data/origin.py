"""Where a table's rows, columns and cells stand in their file, and what was left out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mahaviz.data.cells import Cells
from mahaviz.errors import DataError

# How a column is written, if not as plain numbers or text.
Notation = Literal["suffix", "duration", "rating", "limit", "id", "clock", "side_note"]


@dataclass(frozen=True)
class Reading:
    """How a file was read, in the words of ReadOptions. None: unknown, or it does not apply."""

    format: str  # "text", "xlsx", "xls", "ods", "parquet", "spss" or "stata"
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    header_rows: int = 1  # how many rows the names were joined from
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    preview: tuple[tuple[str, ...], ...] = ()  # the first rows as they stand in the file
    preview_lines: tuple[int, ...] = ()  # the line in which each of them starts
    line_end: str = "\n"
    byte_order_mark: bool = False


class ReadError(DataError):
    """A refusal that other reading options may cure."""

    def __init__(self, message: str, reading: Reading | None = None) -> None:
        super().__init__(message)
        self.reading = reading


@dataclass(frozen=True, eq=False)
class SkippedLines:
    """Lines of a file that are not empty and are no rows of its table, all for one reason."""

    reason: str  # a key of notices.reading_account.LINE_REASONS
    lines: NDArray[np.intp]  # the file's own numbers, from 1
    columns: Sequence[Cells]  # their cells

    def cells(self, most: int | None = None) -> list[tuple[str, ...]]:
        """The cells of each line, or of the first `most` lines."""
        return list(zip(*(column[:most].strings() for column in self.columns), strict=True))


@dataclass(frozen=True, eq=False)
class Origin:
    """The mappings are by column name. A column that they leave out is as the frame has it."""

    lines: NDArray[np.intp] | None = None  # of each row, from 1; 0 for a row added since
    places: Mapping[str, int] = field(default_factory=dict)  # from 1
    cells: Mapping[str, Cells] = field(default_factory=dict)
    headings: Mapping[str, str] = field(default_factory=dict)  # the name as written
    descriptions: Mapping[str, str] = field(default_factory=dict)  # a unit, question or label
    notations: Mapping[str, Notation] = field(default_factory=dict)
    codes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # behind value labels
    decimal_commas: frozenset[str] = frozenset()
    skipped: tuple[SkippedLines, ...] = ()
    bare: bool = False  # an array without names, whose columns are all measurements
