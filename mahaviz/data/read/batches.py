"""Read a large file, or standard input, some rows at a time and in constant memory."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from mahaviz.data.build import check_numbers, chosen_rows, layout_table, typed_table
from mahaviz.data.columns import type_columns
from mahaviz.data.frames import frame_columns
from mahaviz.data.layout import find_body, find_top
from mahaviz.data.read import naming_the_file, table_in
from mahaviz.data.read.formats import is_parquet, is_text
from mahaviz.data.read.text import Decoder, count_lines, find_encoding, split_text, utf8_grid
from mahaviz.data.sizes import MB, check_file, unreadable
from mahaviz.data.table import Table
from mahaviz.spec import Limits, ReadOptions

BATCH_BYTES = 8 * MB
_DETECT = ReadOptions()


def read_batches(
    path: str | PathLike[str],
    options: ReadOptions = _DETECT,
    limits: Limits | None = None,
    batch_bytes: int = BATCH_BYTES,
) -> Iterator[Table]:
    """The rows of a file, or of standard input for "-", as one table after another.

    Text and Parquet may be of any size; the limits apply to each batch. Later batches have the
    first one's columns, types and decimal marks, and `Table.lines` runs on. Other formats, and a
    transposed table, come as one batch.
    """
    limits = limits or Limits.from_environment()
    name = "standard input" if path == "-" else Path(path).name or str(path)
    with naming_the_file(name), ExitStack() as stack:
        try:
            file = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise unreadable(path, error) from error
        start = file.read(batch_bytes)
        whole = len(start) < batch_bytes
        if is_parquet(start):
            if not file.seekable():  # its index is at the end
                file, pipe = stack.enter_context(TemporaryFile()), file
                file.write(start)
                shutil.copyfileobj(pipe, file)
            yield from _parquet_tables(file, name, options, limits)
        elif is_text(start) and not (whole or options.transpose):
            yield from _text_tables(
                _pieces(file, start, options.encoding, limits), name, options, limits
            )
        else:
            data = start if whole else start + file.read(limits.max_file_mb * MB)
            check_file(len(data), limits)
            yield table_in(data, name, options, limits)


def _parquet_tables(
    file: IO[bytes], name: str, options: ReadOptions, limits: Limits
) -> Iterator[Table]:
    from mahaviz.data.read.parquet import parquet_frames

    before, first = 0, None
    for stored, more in parquet_frames(file, limits):
        kept, origin, notices = chosen_rows(stored, options, before, more)
        before += len(stored)
        if len(kept):
            columns, marks = frame_columns(kept, options, first)
            first = first or columns
            yield typed_table(columns, origin, [*notices, *marks], "parquet", name, options)


def _text_tables(
    pieces: Iterator[tuple[bytes, str, bool]], name: str, options: ReadOptions, limits: Limits
) -> Iterator[Table]:
    data, encoding, more = next(pieces)
    grid = utf8_grid(data, encoding, options, limits)
    top = find_top(grid, options)
    first = find_body(grid, top, options, limits, more=more)
    types = type_columns(first.columns, options)
    check_numbers(types, top)
    yield layout_table(top, first, types, name, options)
    line, width = 1 + count_lines(data), len(grid.columns)
    for data, _, more in pieces:
        if options.last_row is not None and line > options.last_row:
            return
        grid = split_text(data, top.reading, limits, line, width)
        line += count_lines(data)
        later = replace(top, first_data=0, skipped=(), notices=grid.notices)
        layout = find_body(grid, later, options, limits, first, more)
        if len(layout.origin.lines if layout.origin.lines is not None else ()):
            yield layout_table(
                later, layout, type_columns(layout.columns, options, types), name, options
            )


def _pieces(
    file: IO[bytes], block: bytes, encoding: str | None, limits: Limits
) -> Iterator[tuple[bytes, str, bool]]:
    """Whole rows in UTF-8, the encoding as far as it is known, and whether more follow."""
    size, rest, decoder = len(block), b"", Decoder(encoding) if encoding else None
    while block:
        following = file.read(size)
        if len(following) < size:  # closing notes and totals need the rows above them
            block, following = block + following, b""
        if decoder is None and not block.isascii():
            encoding = find_encoding(block + following)
            decoder = Decoder(encoding)
        data = rest + (decoder.to_utf8(block, final=not following) if decoder else block)
        end = _end_of_rows(data) if following else len(data)
        block, rest = following, data[end:]
        check_file(len(rest), limits)
        if end:
            yield data[:end], encoding or "utf-8", bool(following)


def _end_of_rows(data: bytes) -> int:
    """Where the last whole row ends, outside any quoted cell. 0 if none does."""
    last = end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
    inside = data.count(b'"', 0, end) % 2
    while inside and end:
        quote = data.rfind(b'"', 0, end)
        start = max(data.rfind(mark, 0, quote) for mark in (b"\n", b"\r")) + 1
        if (
            quote > start
            and data[quote - 1 : quote].isalnum()
            and data.count(b'"', start, end) == 1
            and not data.count(b'"', 0, start)
        ):
            return last  # a lone inch mark opens nothing
        inside ^= data.count(b'"', start, end) % 2
        end = start
    return end
