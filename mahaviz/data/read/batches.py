"""Read a large file, or standard input, some rows at a time and in constant memory."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from mahaviz.data.build import check_numbers, chosen_rows, layout_table
from mahaviz.data.layout import Layout, Top, find_body, find_top
from mahaviz.data.origin import Reading
from mahaviz.data.read import naming_the_file, table_in
from mahaviz.data.read.formats import is_parquet, is_text
from mahaviz.data.read.pieces import Source, end_of_rows
from mahaviz.data.read.text import Decoder, count_lines, find_encoding, split_text, utf8_grid
from mahaviz.data.schema.records import Schema
from mahaviz.data.sizes import MB, check_file, unreadable
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.spec import SEPARATORS, Limits, ReadOptions

BATCH_BYTES = 8 * MB
_HEAD_BYTES, _HEAD_LINES = 100_000, 200  # within these, the rows of data have begun
_DETECT = ReadOptions()


@dataclass(frozen=True)
class Batch:
    table: Table
    live: bool = False  # the rows came through a pipe that then paused


def read_batches(
    path: str | PathLike[str],
    options: ReadOptions = _DETECT,
    limits: Limits | None = None,
    schema: Schema | None = None,
    batch_bytes: int = BATCH_BYTES,
) -> Iterator[Batch]:
    """The rows of a file, or of standard input for "-", as one table after another.

    Text and Parquet may be of any size; the limits apply to each batch. Text from a pipe is given
    as it arrives. Columns that the schema lacks are read as in the first batch, and `Table.lines`
    runs on. Other formats, and a transposed table, come as one batch.
    """
    limits = limits or Limits.from_environment()
    name = "standard input" if path == "-" else Path(path).name or str(path)
    with naming_the_file(name), ExitStack() as stack:
        try:
            file = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise unreadable(path, error) from error
        source = Source(file, batch_bytes)
        start = source.read()
        while not source.ended and len(start) < batch_bytes and not count_lines(start):
            start += source.read()
        if is_parquet(start):
            if not file.seekable():  # its index is at the end
                file = stack.enter_context(TemporaryFile())
                file.writelines(block for block, _ in source.blocks(start))
            yield from map(Batch, _parquet_tables(file, name, options, limits, schema))
        elif is_text(start) and not (source.ended or options.transpose):
            yield from _TextStream(name, options, limits, schema).batches(source, start)
        else:
            data = bytearray()
            for block, _ in source.blocks(start):
                data += block
                check_file(len(data), limits)
            yield Batch(table_in(bytes(data), name, options, limits, schema))


def _parquet_tables(
    file: IO[bytes], name: str, options: ReadOptions, limits: Limits, schema: Schema | None
) -> Iterator[Table]:
    from mahaviz.data.read.parquet import parquet_frames, parquet_table

    before = 0
    for stored, more in parquet_frames(file, limits):
        kept, origin, notices = chosen_rows(stored, options, before, more)
        before += len(stored)
        if len(kept):
            table = parquet_table(kept, origin, notices, name, options, schema)
            schema = table.schema
            yield table


class _TextStream:
    """Turns the blocks of a text into tables. The first one settles the layout for the others."""

    def __init__(
        self, name: str, options: ReadOptions, limits: Limits, schema: Schema | None
    ) -> None:
        self._name, self._options, self._limits, self._schema = name, options, limits, schema
        self._encoding = options.encoding
        self._first: tuple[Top, Layout] | None = None
        self._line = 1

    def batches(self, source: Source, start: bytes) -> Iterator[Batch]:
        rest, decoder = b"", Decoder(self._encoding) if self._encoding else None
        for block, more in source.blocks(start):
            if self._first and self._line > (self._options.last_row or self._line):
                return
            if decoder is None and not block.isascii():
                self._encoding = find_encoding(block)
                decoder = Decoder(self._encoding)
            data = rest + (decoder.to_utf8(block, final=not more) if decoder else block)
            end = self._end_of_rows(data) if more else len(data)
            live = more and len(block) < source.size
            if self._first:
                table = self._later_table(data[:end], more) if end else None
            else:
                table = self._first_table(data[:end], more)
                end = end if table else 0
            rest = data[end:]
            check_file(len(rest), self._limits)
            self._line += count_lines(data[:end])
            if table:
                self._schema = table.schema
                yield Batch(table, live)

    def _end_of_rows(self, data: bytes) -> int:
        reading = self._first[0].reading if self._first else Reading("text")
        separators = SEPARATORS.get(reading.separator or "", ",;\t|")
        return end_of_rows(data, separators, reading.quote)

    def _first_table(self, data: bytes, more: bool) -> Table | None:
        """None if no row of data has come yet, but may still."""
        options, limits, schema = self._options, self._limits, self._schema
        patient = more and len(data) < _HEAD_BYTES
        if more and not data:
            return None
        try:
            grid = utf8_grid(data, self._encoding or "utf-8", options, limits, schema)
            top = find_top(grid, options, schema)
            layout = find_body(grid, top, options, limits, schema, more=more)
            table = layout_table(top, layout, self._name, options, schema)
            check_numbers(table, top, schema)
        except DataError:
            if patient:
                return None
            raise
        # Lines of settings above the names, or of units below them, may pass for a table.
        if patient and schema and len(grid.lines) < _HEAD_LINES:
            known = table.frame[[name for name in table.frame if name in schema.columns]]
            if not known.select_dtypes("number").count().any():
                return None
        self._first = top, layout
        return table

    def _later_table(self, data: bytes, more: bool) -> Table | None:
        assert self._first
        (top, first), options, limits = self._first, self._options, self._limits
        grid = split_text(data, top.reading, limits, self._line, len(top.names))
        later = replace(top, first_data=0, skipped=(), notices=grid.notices)
        layout = find_body(grid, later, options, limits, self._schema, first, more)
        if layout.origin.lines is None or not len(layout.origin.lines):
            return None
        self._first = top, replace(first, marks=layout.marks)
        return layout_table(later, layout, self._name, options, self._schema)
