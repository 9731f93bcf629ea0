"""Where a table's rows, columns and cells stand in their file, and what was left out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mahaviz.data.cells import Cells
from mahaviz.errors import DataError

# The ways to write a number that take an assumption.
Notation = Literal["unit", "suffix", "duration", "rating", "limit", "mark"]


@dataclass(frozen=True)
class Assumed:
    """How many cells of a column are in a notation, and the first of them with its value."""

    count: int
    text: str
    value: float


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
    quote: str = '"'
    padded: bool = False  # a run of spaces and tabs is one separator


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
    assumed: Mapping[str, Mapping[Notation, Assumed]] = field(default_factory=dict)
    coded: Mapping[str, Mapping[float, int]] = field(default_factory=dict)  # cells of missing codes
    # The lines that the file makes missing in a column: by a declaration, or by too many cells.
    gaps: Mapping[str, NDArray[np.intp]] = field(default_factory=dict)
    side_notes: frozenset[str] = frozenset()  # nameless columns with only a few cells
    percentages: frozenset[str] = frozenset()  # fractions that a workbook shows as percentages
    codes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # behind value labels
    decimal_commas: frozenset[str] = frozenset()
    skipped: tuple[SkippedLines, ...] = ()
    bare: bool = False  # an array without names, whose columns are all measurements

    def gaps_in(self, column: str) -> NDArray[np.intp]:
        """The rows of `gaps`."""
        if column not in self.gaps or self.lines is None:
            return np.arange(0)
        return np.flatnonzero(np.isin(self.lines, self.gaps[column]))

    def renamed(self, names: Mapping[str, str]) -> "Origin":
        """With other names for some columns. Their headings stay as they were written."""
        if all(old == new for old, new in names.items()):
            return self
        changes: dict[str, Any] = {}
        for key, part in vars(self).items():
            if isinstance(part, frozenset):
                changes[key] = frozenset(names.get(name, name) for name in part)
            elif isinstance(part, Mapping):
                changes[key] = {names.get(name, name): value for name, value in part.items()}
        return replace(self, **changes)
