"""A table, and the record of how it was read."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from mahaviz.caching import cached_property
from mahaviz.data.frames import as_frame, tidy_frame
from mahaviz.data.roles import Roles, column_roles
from mahaviz.errors import DataError
from mahaviz.notices import Notice


@dataclass(frozen=True)
class Reading:
    """How a file was read, in the words of ReadOptions. None: unknown, or it does not apply."""

    format: str  # "text", "xlsx", "xls", "ods" or "parquet"
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    # The first lines or sheet rows as they stand in the file: preview[0] is header_row 1.
    preview: tuple[tuple[str, ...], ...] = ()


class ReadError(DataError):
    """A refusal that other reading options may cure."""

    def __init__(self, message: str, reading: Reading | None = None) -> None:
        super().__init__(message)
        self.reading = reading


@dataclass(frozen=True, eq=False)
class Table:
    """A frame with unique names and a RangeIndex. Columns hold numbers (NaN: missing) or text."""

    frame: pd.DataFrame
    name: str
    notices: tuple[Notice, ...] = ()
    reading: Reading | None = None

    @cached_property
    def roles(self) -> Roles:
        return column_roles(self.frame)


def table_from(data: Any) -> Table:
    """The table in a DataFrame, a Series, an array or a nested list."""
    frame, notices = tidy_frame(as_frame(data))
    return Table(frame, "the table", tuple(notices))
