"""Write a table as an xlsx workbook."""

import datetime
import re
from collections import Counter
from contextlib import suppress
from typing import IO, Any

import numpy as np
import pyarrow.compute as pc

from mahaviz.data.cells import CELL_LETTERS
from mahaviz.data.schema.numbers import matches, parse_numbers
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices import Notice
from mahaviz.notices.reading_values import LongTexts

# A workbook is written cell by cell, so a larger one would keep the user waiting for minutes.
XLSX_CELLS = 5_000_000
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384
_BATCH_CELLS = 200_000
_CREATED = datetime.datetime(2000, 1, 1)  # so that one table always gives the same bytes
_EARLIEST = datetime.datetime(1900, 1, 2)  # XlsxWriter takes the day before for a time of day
_CUT = " … [cut]"
# What a number cell gives back: no unit or bound, no leading zero, at most 15 whole digits.
_NUMBER = r"^\s*[-+]?[\d.,' \p{Zs}]+(?:[eE][-+]?\d+)?\s*$"
_LOSES_DIGITS = r"^\s*(?:[-+]?0\d|\+\d{7,}$|[-+]?\d{16})"
_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
    int: "0",  # or else Excel shows a barcode as 4.28E+12
}


def write_workbook(table: Table, file: IO[bytes]) -> list[Notice]:
    """Write the sheet "rows", and the sheet "notices" if a text had to be cut."""
    import xlsxwriter

    count, width = table.frame.shape
    _check_size(count, width)
    names = list(table.frame.columns)
    cut: Counter[str] = Counter()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        sheet = book.add_worksheet("rows")
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, width - 1, 18)
        formats = {kind: book.add_format({"num_format": form}) for kind, form in _FORMATS.items()}
        bold = book.add_format({"bold": True})
        for j, name in enumerate(names):
            sheet.write_string(0, j, name, bold)
        size = _BATCH_CELLS // width + 1
        for start in range(0, count, size):
            columns = [_values(table, name, slice(start, start + size)) for name in names]
            for i, row in enumerate(zip(*columns, strict=True), start + 1):
                for j, cell in enumerate(row):
                    if type(cell) is float:
                        sheet.write_number(i, j, cell, formats[int] if _is_long(cell) else None)
                    elif type(cell) is not str:
                        sheet.write(i, j, cell, formats.get(type(cell)))
                    elif cell:
                        fitted = _fitted(cell)
                        cut[names[j]] += fitted is not cell
                        sheet.write_string(i, j, fitted)
        if not cut.total():
            return []
        notice = LongTexts(tuple(+cut), cut.total(), CELL_LETTERS)
        book.add_worksheet("notices").write_string(0, 0, notice.message)
    return [notice]


def _check_size(count: int, width: int) -> None:
    most = min(_SHEET_ROWS - 1, XLSX_CELLS // width) if width <= _SHEET_COLUMNS else 0
    if count > most:
        raise DataError(
            f"The table has {count:,} rows, and the limit for a workbook of "
            f"{width:,} columns is {most:,}. Download it as CSV, which has no limit."
        )


def _values(table: Table, name: str, rows: slice) -> list[Any]:
    """Each cell as a float, a text, or the date, time or boolean that it came as."""
    cells = table.cells(name, rows)
    values: list[Any] = cells.texts.to_pylist()
    if cells.stored is not None:
        # Through its shortest text, a single-precision 0.1 does not become 0.10000000149.
        numbers = (
            cells.stored if cells.stored.itemsize == 8 else cells.stored.astype(str).astype(float)
        )
    elif table.frame[name].dtype.kind in "iuf":
        mark = "comma" if name in table.origin.decimal_commas else "point"
        plain = matches(cells.texts, _NUMBER) & ~matches(cells.texts, _LOSES_DIGITS)
        numbers = parse_numbers(pc.if_else(plain, cells.texts, ""), mark).values
    else:
        numbers = np.empty(0)
    finite = np.flatnonzero(np.isfinite(numbers))
    for row, number in zip(finite.tolist(), numbers[finite].tolist(), strict=True):
        values[row] = number
    if cells.typed is not None:
        for row in np.flatnonzero(cells.typed).tolist():
            values[row] = _typed(values[row])
    return values


def _typed(text: str) -> Any:
    """The boolean, duration or date of a text. One that Excel cannot hold stays text."""
    if text in ("True", "False"):
        return text == "True"
    if found := re.fullmatch(r"(\d+):(\d\d):([\d.]+)", text):
        hours, minutes, seconds = map(float, found.groups())
        return datetime.timedelta(hours=hours, minutes=minutes, seconds=seconds)
    with suppress(ValueError):
        moment = datetime.datetime.fromisoformat(text)
        if moment.tzinfo is None and moment >= _EARLIEST:
            return moment if ":" in text else moment.date()
    return text


def _is_long(number: float) -> bool:
    return 1e11 <= number < 1e21 and number.is_integer()


def _fitted(text: str) -> str:
    """The text, cut to Excel's limit, which counts a letter such as an emoji twice."""
    if 2 * len(text) <= CELL_LETTERS or len(units := text.encode("utf-16-le")) <= 2 * CELL_LETTERS:
        return text
    return units[: 2 * (CELL_LETTERS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
