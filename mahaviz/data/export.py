"""Write a table for a spreadsheet to open: cells as they came, and none that runs as a formula."""

from collections.abc import Collection
from dataclasses import replace
from typing import IO

import numpy as np
import pandas as pd

from mahaviz.data.names import unique_names
from mahaviz.data.table import Changes, Table
from mahaviz.data.write.text import write_text
from mahaviz.data.write.workbook import XLSX_CELLS, write_workbook
from mahaviz.notices import Notice

__all__ = ["XLSX_CELLS", "has_own_dialect", "write_csv", "write_table", "write_xlsx"]


def write_table(
    table: Table,
    file: IO[bytes],
    format: str = "csv",
    *,
    changes: Changes | None = None,
    dropped: Collection[int] = (),
    extra: pd.DataFrame | None = None,
    own_dialect: bool = False,
    mark_ascii: bool = True,
    header: bool = True,
) -> list[Notice]:
    """Write "csv" or "xlsx", and return a notice of anything that the format cannot hold.

    `changes` and `dropped` give rows by position. `extra` holds further columns, with a row for
    each row of the table. CSV has commas, decimal points and UTF-8, or under `own_dialect` the
    separator, decimal mark, encoding and line ends of the table's file. Without `mark_ascii`, plain
    ASCII gets no byte order mark, which Excel needs for other text and programs dislike. Without
    `header`, the rows continue a CSV file.
    """
    if changes:
        table = table.with_cells(changes)
    if extra is not None:
        table = _joined(table, extra)
    if len(dropped):
        table = table.take(np.delete(np.arange(len(table.frame)), list(dropped)))
    if format == "xlsx":
        return write_workbook(table, file)
    write_text(table, file, own_dialect, mark_ascii, header)
    return []


def has_own_dialect(table: Table) -> bool:
    """Whether the table came from text with another separator, decimal mark or encoding."""
    reading = table.reading
    if reading is None or reading.format != "text":
        return False
    usual = reading.separator in (None, "comma") and reading.encoding in ("utf-8", "utf-8-sig")
    return not usual or bool(table.origin.decimal_commas)


def write_csv(frame: pd.DataFrame, file: IO[bytes], mark_ascii: bool = True) -> None:
    """Write a DataFrame of results as CSV."""
    write_table(_table(frame), file, mark_ascii=mark_ascii)


def write_xlsx(frame: pd.DataFrame, file: IO[bytes]) -> None:
    """Write a DataFrame of results as a workbook."""
    write_table(_table(frame), file, "xlsx")


def _table(frame: pd.DataFrame) -> Table:
    return Table(frame.set_axis(unique_names(map(str, frame.columns)), axis=1), "the table")


def _joined(table: Table, extra: pd.DataFrame) -> Table:
    """The table and further columns. A name that is taken gets "mahaviz_" before it."""
    frame = table.frame.copy(deep=False)
    for label, column in extra.items():
        name = str(label)
        while name in frame:
            name = f"mahaviz_{name}"
        frame[name] = column.set_axis(frame.index)
    return replace(table, frame=frame)
