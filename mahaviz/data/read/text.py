"""Cut delimited text into cells."""

import codecs
import re
from dataclasses import replace

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from mahaviz.data.cells import Cells
from mahaviz.data.numbers import matches
from mahaviz.data.read.formats import SAVE_AS
from mahaviz.data.read.grid import Grid
from mahaviz.data.read.separator import all_numbers, find_separator, spaces_are_padding, split_rows
from mahaviz.data.read.sizes import check_rows, check_shape
from mahaviz.data.table import ReadError, Reading
from mahaviz.errors import DataError
from mahaviz.notices import Notice, Remedy, Worded
from mahaviz.spec import SEPARATORS, Limits, ReadOptions

_SAMPLE_BYTES = 100_000
_ENCODINGS = ["utf_8", "utf_16", "cp949", "cp1252"]
_NO_SEPARATOR = "\x1f"
_SEP_LINE = re.compile(r'"?sep=(.)"?[\r\n]')  # Excel's way to name the separator
_SEPARATOR_NAMES = {character: name for name, character in SEPARATORS.items()}


def text_grid(data: bytes, options: ReadOptions, limits: Limits) -> Grid:
    data, encoding = _to_utf8(data, options.encoding)
    data = data.removeprefix(codecs.BOM_UTF8)
    reading = Reading("text", encoding)
    sample = _sample(data, options.header_row or 0)
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", sample)) > len(sample) / 20:
        raise _not_text(reading)
    lines = max(_count(data, b"\n"), _count(data, b"\r") if b"\r" in data else 0)
    check_rows(lines // 4, limits)  # spares the parsing; rows are counted exactly after it

    declared = _SEP_LINE.match(sample)
    separator = options.separator or (declared and _SEPARATOR_NAMES.get(declared[1]))
    separator = separator or find_separator(sample)
    character = SEPARATORS[separator] if separator else _NO_SEPARATOR
    if separator == "space" and spaces_are_padding(sample):
        data = _without_padding(data)
    elif separator != "space" and f'{character} "' in sample:
        # A quote opens a cell only straight after the separator. A doubled one is inside a cell.
        data = re.sub(f'[{character}] "(?!")'.encode(), f'{character}"'.encode(), data)
    width = max(map(len, split_rows(sample, separator)), default=1) if separator else 1
    table = _parse(data, character, width, lines, limits)
    if len(table) < lines:
        _check_quotes(table, character)

    widths = np.full(len(table), table.num_columns, dtype=np.int32)
    for column in table.columns:
        if column.null_count:
            widths -= np.asarray(column.is_null())
    return Grid(
        [Cells(c.fill_null("") if c.null_count else c) for c in table.columns],
        replace(reading, separator=separator),
        widths,
        ends_midline=not data.endswith((b"\n", b"\r")),
        notices=() if options.separator else _separator_doubt(sample, separator),
    )


def _to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8, and the name of the encoding that it came in."""
    match = (
        None if encoding else charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS).best()
    )
    if match:
        encoding = match.encoding
    if not encoding:
        raise _not_text(Reading("text"))
    try:
        encoding = codecs.lookup(encoding).name
        text = str(match) if match else data.decode(encoding)
        return data if encoding == "utf-8" else text.encode(), encoding
    except UnicodeError:
        problem = f"The file is truncated, or its encoding is not {encoding}."
    except (LookupError, ValueError):
        problem = f"There is no text encoding called {encoding!r}."
    raise ReadError(f"{problem} Choose an encoding such as utf-8 or cp949.", Reading("text"))


def _count(data: bytes, letter: bytes) -> int:
    """As `data.count`, at several times the speed."""
    parts = np.array_split(np.frombuffer(data, np.uint8), len(data) // _SAMPLE_BYTES + 1)
    return sum(int(np.count_nonzero(part == ord(letter))) for part in parts)


def _not_text(reading: Reading) -> ReadError:
    return ReadError(
        "The file is not a table, or it is truncated, or its text is in an encoding other than "
        f"UTF-8, UTF-16, CP1252 and CP949. {SAVE_AS} If it is a text file, choose its encoding.",
        reading,
    )


def _sample(data: bytes, header_row: int) -> str:
    """Whole lines from the header row on: at least a few, however long they are."""
    line = rb"(?:[^\r\n]*+(?:\r\n?|\n))"
    found = re.match(rb"%b{0,%d}(%b{0,8})" % (line, max(header_row - 1, 0), line), data)
    assert found  # the pattern matches the empty text too
    start = found.start(1)
    end = min(max(found.end(), start + _SAMPLE_BYTES), start + 10 * _SAMPLE_BYTES)
    if end < len(data) and (cut := max(data.rfind(c, start, end) for c in b"\r\n")) > 0:
        end = cut
    return data[start:end].decode(errors="ignore")


def _without_padding(data: bytes) -> bytes:
    data = data.replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    for end in (b"\n", b"\r"):
        data = data.replace(b" " + end, end).replace(end + b" ", end)
    return data.strip(b" ")


def _parse(data: bytes, separator: str, width: int, lines: int, limits: Limits) -> pa.Table:
    """Every cell as text, and null past the end of a short row."""
    check_shape(lines, width, limits)
    widest = {width}

    def note_width(row: pyarrow.csv.InvalidRow) -> str:
        widest.add(row.actual_columns)
        return "skip"

    names = list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data or b"\n"),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                pad_short_rows=True,
                invalid_row_handler=note_width,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        raise DataError(
            "A row runs on for megabytes, so a quote is not closed or this is not a table. "
            f"{SAVE_AS}"
        ) from error
    return table if len(widest) == 1 else _parse(data, separator, max(widest), lines, limits)


def _check_quotes(table: pa.Table, separator: str) -> None:
    """Refuse a cell that has swallowed whole rows of numbers."""
    mark = rf"\x{ord(separator):02x}"
    cells = rf"(?:[^\r\n{mark}]*{mark}){{{min(table.num_columns - 1, 1000)}}}"
    number = rf"(?:[\r\n]|{mark}) ?-?\d[\d.,]*(?:{mark}|[\r\n]|$)"
    for column in table.columns:
        rows = np.flatnonzero(matches(column, rf"[\r\n]{cells}") & matches(column, number))
        if len(rows):
            raise DataError(
                f'Line {rows[0] + 1:,} opens a quote (") that is not closed, so the rows after '
                "it would be lost. Close or remove that quote."
            )


def _separator_doubt(sample: str, separator: str | None) -> tuple[Notice, ...]:
    """Lines like 1,5 with no header may be two whole numbers or one with a decimal comma."""
    lines = sample.split()[:100]
    if separator != "comma" or not all_numbers(lines) or "." in sample:
        return ()
    message = (
        f"Lines such as {lines[0][:40]} were read as two columns. If they are one column with a "
        "decimal comma, set the separator to semicolon."
    )
    return (Worded("separator", message, (Remedy("Read one column", {"separator": "semicolon"}),)),)
