"""The top of a table: where its names and its data start, by the user's word or by detection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mahaviz.data.grid import Grid, with_preview
from mahaviz.data.layout.head import Head
from mahaviz.data.layout.header import Header, column_names, find_header, given_header, known_header
from mahaviz.data.layout.ragged import align_names
from mahaviz.data.origin import ReadError, Reading, SkippedLines
from mahaviz.data.schema.records import Schema
from mahaviz.notices import Notice
from mahaviz.notices.phrases import counted
from mahaviz.spec import ReadOptions

_HEAD_ROWS, _HEAD_CELLS = 500, 200_000


@dataclass(frozen=True)
class Top:
    """The sequences have an entry for each column of the grid; "" where there is nothing."""

    names: Sequence[str]
    headings: Sequence[str]  # as written
    descriptions: Sequence[str]
    width: int  # the number of cells due in a row
    first_data: int  # a row of the grid
    reading: Reading
    repeats: Sequence[Sequence[str]] = ()  # the header's rows, which joined files repeat
    skipped: tuple[SkippedLines, ...] = ()
    notices: tuple[Notice, ...] = ()


def find_top(grid: Grid, options: ReadOptions, schema: Schema | None = None) -> Top:
    count = min(_HEAD_ROWS, max(20, _HEAD_CELLS // max(len(grid.columns), 1)))
    rows = grid.head(count + grid.row_at(options.header_row or 0))
    lines = grid.lines[: len(rows)].tolist()
    if not any(map(any, rows)):
        raise ReadError("It is empty. Save or export the table again.", grid.reading)
    for line, what in ((options.header_row, "header row"), (options.first_row, "first row")):
        if (line or 0) > grid.lines[-1]:
            problem = f"It has only {counted(int(grid.lines[-1]), 'line')}. Choose another {what}."
            raise ReadError(problem, with_preview(grid.reading, rows, lines))
    head = Head(rows)
    header = _header(head, grid, options, schema)
    named, first = header.name_rows, header.first_data
    reading = replace(
        with_preview(grid.reading, rows, lines, named.stop),
        header_row=lines[named.start] if named else 0,
        header_rows=len(named),
    )
    data = rows[first:]
    widths = [int(w) for w, row in zip(grid.widths[first:], data, strict=False) if any(row)]
    blanks = [""] * len(grid.columns)
    names, width, misfit = blanks, int(np.median(widths or 1)), list[Notice]()
    if named:
        given, width = column_names(head, grid.spans, named), int(grid.widths[named].max())
        names, width, misfit = align_names(given, width, data, widths, reading.separator)
    plain = len(named) == 1 and names == given
    between = range(named.stop, first) if named else range(0)
    described = [row for row in between if row < len(rows) and _describes(head, row, options)]
    texts = [rows[row] for row in described if not head.holds_json(row)]
    skipped = (
        *grid.skipped,
        *grid.skip(
            "by_hand" if options.first_row and not named else "title",
            np.arange(named.start if named else first),
        ),
        *grid.skip("names", np.array(named, dtype=np.intp)),
        *grid.skip("description", np.array(described, dtype=np.intp)),
        *grid.skip(
            "by_hand", np.setdiff1d(np.array(between, dtype=np.intp), described).astype(np.intp)
        ),
    )
    return Top(
        names,
        rows[named.start] if plain else names,
        [" ".join(filter(None, cells)) for cells in zip(*texts, strict=True)] or blanks,
        width,
        first,
        reading,
        [rows[row] for row in (*named, *described) if not head.numbers[row]],
        skipped,
        (*grid.notices, *header.notices, *misfit),
    )


def _header(head: Head, grid: Grid, options: ReadOptions, schema: Schema | None) -> Header:
    if options.header_row == 0:
        header = Header(range(0), 0)
    elif options.header_row:
        header = given_header(head, grid.row_at(options.header_row), options.header_rows or 1)
    else:
        header = (schema and known_header(head, grid, schema)) or find_header(head, grid)
        if options.header_rows and header.name_rows:
            start = max(header.name_rows.stop - options.header_rows, 0)
            header = given_header(head, start, options.header_rows)
    if options.first_row is None:
        return header
    first, named = grid.row_at(options.first_row), header.name_rows
    if first >= named.stop:
        return Header(named, first, header.notices if named else ())
    # The data starts in what was taken for the header, so any names stand above it.
    above = [row for row in range(first) if head.named[row] and not head.describes_columns(row)]
    return Header(range(above[-1], above[-1] + 1) if above else range(0), first)


def _describes(head: Head, row: int, options: ReadOptions) -> bool:
    """Whether a row between the names and the data belongs to the header."""
    return options.first_row is None or head.describes_columns(row)
