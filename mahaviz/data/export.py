"""Write a frame for a spreadsheet to open, with nothing in it that would run as a formula."""

import codecs
import math
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import xlsxwriter

from mahaviz.errors import DataError

# A workbook is written cell by cell, so a larger one would keep the user waiting for minutes.
XLSX_CELLS = 5_000_000
_SHEET_ROWS = 1_048_576
_BATCH_ROWS = 10_000
# A spreadsheet runs a CSV cell that starts with one of these, or with its full-width form.
_FORMULA = r"^(?:[\t\r\n]|\s*[-+=@\x{FF0B}\x{FF0D}\x{FF1D}\x{FF20}])"
_NUMBER = r"^[-+](?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$"


def write_csv(frame: pd.DataFrame, file: IO[bytes], mark_ascii: bool = True) -> None:
    """Write UTF-8 with the byte order mark that Excel needs to show Hangul.

    Without `mark_ascii`, a table of plain ASCII goes unmarked, as other programs prefer.
    """
    names = _defused(pa.array(map(str, frame.columns), pa.string())).to_pylist()
    columns = [_defused(c) if pa.types.is_large_string(c.type) else c for c in _columns(frame)]
    table = pa.table(columns, names=names)
    texts = [pa.array(names), *(c for c in columns if pa.types.is_large_string(c.type))]
    if mark_ascii or not all(pc.all(pc.string_is_ascii(t), min_count=0).as_py() for t in texts):
        file.write(codecs.BOM_UTF8)
    for start in range(0, max(len(table), 1), _BATCH_ROWS):
        text = pa.BufferOutputStream()
        options = pyarrow.csv.WriteOptions(include_header=start == 0)
        pyarrow.csv.write_csv(table.slice(start, _BATCH_ROWS), text, options)
        file.write(text.getvalue())


def write_xlsx(frame: pd.DataFrame, file: IO[bytes]) -> None:
    """Write one sheet, in which every text is a text cell."""
    most = min(_SHEET_ROWS - 1, XLSX_CELLS // frame.shape[1])
    if len(frame) > most:
        raise DataError(
            f"The table has {len(frame):,} rows, and the limit for a workbook of "
            f"{frame.shape[1]:,} columns is {most:,}. Download it as CSV, which has no limit."
        )
    names = list(map(str, frame.columns))
    table = pa.table(_columns(frame.replace([math.inf, -math.inf], math.nan)), names=names)
    rows = (
        row
        for batch in table.to_batches(_BATCH_ROWS)
        for row in zip(*(column.to_pylist() for column in batch), strict=True)
    )
    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet("rows")
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(names) - 1, 16)
        sheet.write_row(0, 0, names, book.add_format({"bold": True}))
        for place, row in enumerate(rows, 1):
            sheet.write_row(place, 0, row)


def _columns(frame: pd.DataFrame) -> list[pa.Array]:
    """Numbers and booleans as they are, all else as text, and null for what is missing."""
    return [
        pa.array(column, from_pandas=True)
        if pd.api.types.is_numeric_dtype(column)
        else pa.array(column.astype("string[pyarrow]")).cast(pa.large_string())
        for _, column in frame.items()
    ]


def _defused(texts: pa.Array) -> pa.Array:
    """Put an apostrophe before each text that would run. A signed number does not."""
    runs = pc.match_substring_regex(texts, _FORMULA)
    if not pc.any(runs).as_py():
        return texts
    runs = pc.and_not(runs, pc.match_substring_regex(texts, _NUMBER))
    return pc.if_else(runs, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)
