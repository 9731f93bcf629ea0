"""Changes to a file, in the file's own lines and columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Position = tuple[int, int]  # a line or sheet row, and a column, both from 1


class NewCell(NamedTuple):
    old: str  # the cell as it was read
    text: str  # empty for a missing value
    number: float | None  # what a workbook stores; None where it stores the text


@dataclass(frozen=True)
class Patch:
    cells: Mapping[Position, NewCell]
    removed: Sequence[int]  # lines, rising; or columns, if the table's rows lie `across` the file
    across: bool = False
    table_lines: range = range(0)  # of a table that lies across
