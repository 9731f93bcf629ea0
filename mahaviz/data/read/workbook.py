"""Read a sheet of an xlsx, xls or ods workbook."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import python_calamine as calamine

from mahaviz.data.cells import cells_from
from mahaviz.data.read.formats import damaged
from mahaviz.data.read.grid import Grid, grid_table
from mahaviz.data.read.sizes import check_rows, check_shape
from mahaviz.data.table import ReadError, Reading, Table
from mahaviz.errors import DataError
from mahaviz.notices import Notice, Remedy, Worded
from mahaviz.notices.phrases import listed, quoted
from mahaviz.spec import Limits, ReadOptions

_COVER_ROWS = 10  # a sheet with fewer rows yields to a later one


def read_workbook(data: bytes, kind: str, name: str, options: ReadOptions, limits: Limits) -> Table:
    """The chosen sheet, or else the first visible one that holds a table."""
    with _refusals():
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    reading = Reading(kind, sheets=tuple(sheet.name for sheet in sheets))

    def read(sheet: str) -> Table:
        grid = _grid(book, replace(reading, sheet=sheet), limits)
        return grid_table(grid, name, options, limits)

    if options.sheet in reading.sheets:
        return read(options.sheet)
    if options.sheet is not None:
        names = listed(map(quoted, reading.sheets), len(sheets))
        raise ReadError(f"It has no sheet {quoted(options.sheet)}. Choose from {names}.", reading)
    visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
    tables, refusals = [], []
    for sheet in visible or reading.sheets:
        try:
            tables.append((read(sheet), sheet))
        except ReadError as refusal:
            refusals.append(refusal)
        if tables and len(tables[-1][0].frame) >= _COVER_ROWS:
            break
    if not tables:
        raise refusals[0] if refusals else DataError("The workbook has no sheet of cells.")
    table, chosen = max(tables, key=lambda pair: len(pair[0].frame))
    empty = {e.reading.sheet for e in refusals if e.reading and not e.reading.preview}
    others = [sheet for sheet in visible if sheet != chosen and sheet not in empty]
    with _refusals():
        if not any(book.get_sheet_by_name(sheet).height for sheet in others):
            return table
    return replace(table, notices=(_other_sheets(chosen, others), *table.notices))


def _grid(book: calamine.CalamineWorkbook, reading: Reading, limits: Limits) -> Grid:
    with _refusals():
        sheet = book.get_sheet_by_name(reading.sheet or "")
    last_row, last_column = sheet.end or (0, 0)
    check_shape(last_row + 1, last_column + 1, limits)
    check_rows(sheet.height // 4, limits)
    with _refusals():
        rows = sheet.to_python(skip_empty_area=False)
    columns = [cells_from(column) for column in zip(*rows, strict=True)]
    return Grid(columns, reading, np.full(len(rows), len(columns), dtype=np.int32))


def _other_sheets(chosen: str, others: list[str]) -> Notice:
    names = listed(map(quoted, others), len(others))
    remedies = (Remedy(f"Read {quoted(sheet)}", {"sheet": sheet}) for sheet in others[:3])
    message = f"Sheet {quoted(chosen)} was read. The workbook also has {names}."
    return Worded("other_sheets", message, tuple(remedies))


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError as error:
        raise DataError("The workbook has a password. Save a copy without one.") from error
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust reader is not an Exception
        if "limit" in str(error):
            raise DataError(
                "The sheet spans more cells than the limit. Delete stray cells far from the "
                "table, or save it as CSV."
            ) from error
        raise damaged("workbook") from error
