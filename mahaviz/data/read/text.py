"""Cut delimited text into a grid of cells."""

import codecs
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from chardetng_py import EncodingDetector  # type: ignore[import-untyped]
from numpy.typing import NDArray

from mahaviz.data.cells import Cells
from mahaviz.data.grid import Grid
from mahaviz.data.origin import ReadError, Reading
from mahaviz.data.read.formats import SAVE_AS
from mahaviz.data.read.separator import (
    all_numbers,
    find_separator,
    is_prose,
    known_separator,
    spaces_are_padding,
    split_rows,
)
from mahaviz.data.schema.numbers import are_numbers, matches
from mahaviz.data.schema.records import Schema
from mahaviz.data.sizes import check_rows, check_shape
from mahaviz.errors import DataError
from mahaviz.notices import Notice
from mahaviz.notices import reading_layout as say
from mahaviz.spec import SEPARATORS, Limits, ReadOptions

_SAMPLE_BYTES = 100_000
_ASCII_STEP = 8192
_BLOCK_BYTES = 2**20
_NO_SEPARATOR = "\x1f"
_SEP_LINE = re.compile(r'"?sep=(.)"?[\r\n]')  # Excel's way to name the separator
_SEPARATOR_NAMES = {character: name for name, character in SEPARATORS.items()}
# A line that starts with two cells in single quotes, or a cell in them that holds a separator.
_SINGLE_QUOTED = re.compile(
    r"(?m)\A'[^'\n]*'[,;\t|]'[^'\n]*'|(?:^|[,;])'[^'\n]*, [^'\n]*'(?:[,;]|\r?$)"
)
_SWAP_QUOTES = bytes.maketrans(b"'\"", b"\"'")
_LINE_END = r"\r\n?|\n"
_LONG_CELL = re.compile(rb'"(?:[^"]++|"")*+"|[^"\r\n,;\t|]++')


def text_grid(data: bytes, options: ReadOptions, limits: Limits, schema: Schema | None) -> Grid:
    encoding = options.encoding or find_encoding(data)
    return utf8_grid(Decoder(encoding).to_utf8(data, final=True), encoding, options, limits, schema)


def find_encoding(data: bytes) -> str:
    """What a byte order mark declares, or else what Firefox's detector makes of the text.

    It is slow, so it gets a sample from where ASCII ends.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    starts = range(0, len(data), _ASCII_STEP)
    start = (
        0 if data.isascii() else next(k for k in starts if not data[k : k + _ASCII_STEP].isascii())
    )
    detector = EncodingDetector()
    detector.feed(data[max(start - 100, 0) : start + _SAMPLE_BYTES], last=False)
    return str(detector.guess(tld=None, allow_utf8=True))


class Decoder:
    """Turns a file into UTF-8, whole or piece by piece."""

    def __init__(self, encoding: str) -> None:
        try:
            "a".encode(encoding)  # refuses codecs such as base64 too
        except (LookupError, ValueError):
            problem = f"There is no text encoding called {encoding!r}."
            raise ReadError(
                f"{problem} Choose one such as utf-8 or cp949.", Reading("text")
            ) from None
        self._name = _codec_name(encoding)
        self._decoder = codecs.getincrementaldecoder(self._name)()

    def to_utf8(self, data: bytes, final: bool) -> bytes:
        as_it_is = self._name == "utf-8"
        if as_it_is and data.isascii() and not self._decoder.getstate()[0]:
            return data
        try:
            text = self._decoder.decode(data, final)
            return data if as_it_is else text.encode()
        except UnicodeError:
            raise ReadError(
                f"The file is not a table, or it is truncated, or its encoding is not "
                f"{self._name}. If it is text, choose its encoding, such as utf-8, cp949 or "
                f"shift_jis. {SAVE_AS}",
                Reading("text"),
            ) from None


def utf8_grid(
    data: bytes, encoding: str, options: ReadOptions, limits: Limits, schema: Schema | None
) -> Grid:
    """The grid of a text whose separator is still to be found."""
    marked = data.startswith(codecs.BOM_UTF8)
    data = data.removeprefix(codecs.BOM_UTF8)
    sample = _sample(data, options.header_row or 0)
    declared = _SEP_LINE.match(sample)
    separator = options.separator or (declared and _SEPARATOR_NAMES.get(declared[1]))
    quote = "'" if _SINGLE_QUOTED.search(sample) and '"' not in sample[:2000] else '"'
    if schema and not separator:
        separator = known_separator(sample, quote, schema)
    certain, separator = bool(separator), separator or find_separator(sample, quote)
    if not certain and is_prose(sample, separator):
        raise ReadError(f"The file is running text, not a table. {SAVE_AS}", Reading("text"))
    end = re.search(_LINE_END, sample)
    reading = Reading(
        "text",
        _codec_name(encoding),
        separator,
        line_end=end[0] if end else "\n",
        byte_order_mark=marked,
        quote=quote,
        padded=separator == "space" and spaces_are_padding(sample),
    )
    grid = split_text(data, reading, limits, sample=sample)
    doubts = () if certain else _separator_doubt(sample, separator)
    return replace(grid, notices=(*doubts, *grid.notices))


def split_text(
    data: bytes,
    reading: Reading,
    limits: Limits,
    first_line: int = 1,
    width: int = 1,
    sample: str = "",
) -> Grid:
    """The grid of some whole lines of UTF-8, with at least `width` columns."""
    separator, sample = reading.separator, sample or _sample(data, 0)
    ends_midline = not data.endswith((b"\n", b"\r"))
    count = count_lines(data) + ends_midline
    check_rows(count // 4, limits)  # spares the parsing; rows are counted exactly after it
    character = SEPARATORS[separator] if separator else _NO_SEPARATOR
    if reading.padded:
        data = _without_padding(data)
    elif separator != "space" and f'{character} "' in sample:
        # A quote opens a cell only straight after the separator. A doubled one is inside a cell.
        data = re.sub(f'[{character}] "(?!")'.encode(), f'{character}"'.encode(), data)
    if separator:
        width = max([width, *map(len, split_rows(sample, separator, quote=reading.quote))])
    table = _parse(data, character, reading.quote, width, count, limits)
    widths = np.full(len(table), table.num_columns, dtype=np.int32)
    for column in table.columns:
        if column.null_count:
            widths -= np.asarray(column.is_null())
    columns = [c.fill_null("") if c.null_count else c for c in table.columns]
    lines, notices = np.arange(len(table)) + first_line, list[Notice]()
    if len(table) < count:
        _check_quotes(
            data.translate(_SWAP_QUOTES) if reading.quote == "'" else data, character, first_line
        )
        breaks = [_line_breaks(column) for column in columns]
        lines[1:] += np.cumsum(np.sum(breaks, axis=0))[:-1]
        notices = _rows_in_cells(
            [c for c, b in zip(columns, breaks, strict=True) if b.any()],
            lines,
            character,
            int(np.median(widths)),
        )
    places = range(1, len(columns) + 1)
    cells = list(map(Cells, columns))
    return Grid(
        cells, reading, lines, places, widths, ends_midline=ends_midline, notices=tuple(notices)
    )


def count_lines(data: bytes) -> int:
    """The number of line ends, at several times the speed of `bytes.count`."""
    letters, count = np.frombuffer(data, np.uint8), 0
    has_returns = b"\r" in data
    for start in range(0, len(letters), _SAMPLE_BYTES):
        part = letters[start : start + _SAMPLE_BYTES + 1]
        feeds = part == ord("\n")
        count += int(np.count_nonzero(feeds[:_SAMPLE_BYTES]))
        if has_returns:
            count += int(np.count_nonzero((part[:-1] == ord("\r")) > feeds[1:]))
    return count + data.endswith(b"\r")


def _codec_name(encoding: str) -> str:
    return codecs.lookup(encoding).name.removesuffix("-sig")


def _sample(data: bytes, header_row: int) -> str:
    """Whole lines from the header row on: at least a few, however long their cells are."""
    line = rb"(?:[^\r\n]*+(?:\r\n?|\n))"
    found = re.match(rb"%b{0,%d}(%b{0,8})" % (line, max(header_row - 1, 0), line), data)
    assert found  # the pattern matches the empty text too
    start, end = found.span(1)
    if end - start > _SAMPLE_BYTES or data.count(b'"', start, start + _SAMPLE_BYTES) % 2:
        long = data[start : start + 300 * _SAMPLE_BYTES]
        data = _LONG_CELL.sub(lambda cell: cell[0] if len(cell[0]) < 1000 else b"x", long, 50_000)
        start, end = 0, end - start
    end = min(max(end, start + _SAMPLE_BYTES), start + 10 * _SAMPLE_BYTES)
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


def _parse(
    data: bytes,
    separator: str,
    quote: str,
    width: int,
    lines: int,
    limits: Limits,
    block: int = _BLOCK_BYTES,
) -> pa.Table:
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
            pyarrow.csv.ReadOptions(column_names=names, block_size=block),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=quote,
                newlines_in_values=quote.encode() in data,
                ignore_empty_lines=False,
                pad_short_rows=True,
                invalid_row_handler=note_width,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        if block < (whole := min(len(data) + 1, 2**30)):  # a row is longer than a block
            return _parse(data, separator, quote, width, lines, limits, whole)
        raise DataError(f"The text cannot be cut into rows and cells. {SAVE_AS}") from error
    return (
        table
        if len(widest) == 1
        else _parse(data, separator, quote, max(widest), lines, limits, block)
    )


def _check_quotes(data: bytes, separator: str, first_line: int) -> None:
    """Refuse a quote that runs past its line and does not close at the end of a cell."""
    edge = re.escape(separator) + r"\r\n"
    sound = (
        rf'(?:[^"]++|(?<=[^{edge}])"'  # plain text, and quotes inside it
        rf'|"(?:[^"]++|"")*+"(?= *(?:[{edge}]|\Z))'  # a quoted cell
        r'|"(?:[^"\r\n]++|"")*+")*+'  # quotes that close in their line
    )
    found = re.match(sound.encode(), data)
    if found and found.end() < len(data):
        line = first_line + count_lines(data[: found.end()])
        raise DataError(
            f'Line {line:,} opens a quote (") that is not closed, so the rows after it would be '
            "lost. Close or remove that quote."
        )


def _line_breaks(column: pa.ChunkedArray) -> NDArray[np.int32]:
    ends = (np.asarray(pc.count_substring(column, end)) for end in ("\n", "\r", "\r\n"))
    feeds, returns, both = ends
    return np.asarray(feeds + returns - both)


def _rows_in_cells(
    columns: list[pa.ChunkedArray], lines: NDArray[np.intp], separator: str, width: int
) -> list[Notice]:
    """Two stray quotes, such as ditto marks, make one valid cell of all the rows between them."""
    mark = rf"\x{ord(separator):02x}"
    whole_line = rf"\n(?:[^\r\n{mark}]*{mark}){{{min(width - 1, 1000)}}}[^\r\n{mark}]*\r?\n"
    for column in columns:
        for row in np.flatnonzero(matches(column, whole_line))[:20].tolist():
            inner = column[row].as_py().split("\n")[1:-1]
            if (
                are_numbers([cell for line in inner[:50] for cell in line.split(separator)]).mean()
                >= 0.5
            ):
                return [say.RowsInCell(int(lines[row]), len(inner))]
    return []


def _separator_doubt(sample: str, separator: str | None) -> tuple[Notice, ...]:
    """Lines like 1,5 with no header may be two whole numbers or one with a decimal comma."""
    lines = sample.split()[:100]
    if separator != "comma" or "." in sample or not all_numbers(lines):
        return ()
    return (say.separator_doubt(lines[0][:40]),)
