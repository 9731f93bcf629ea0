"""From the cells of a text file or a sheet to the table that lies among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.data.cells import Cells
from mahaviz.data.columns import Column, parse_columns, settle, unique_names
from mahaviz.data.origin import Origin
from mahaviz.data.read.footer import row_label, rows_above_notes, summary_rows
from mahaviz.data.read.header import Header, find_header
from mahaviz.data.read.ragged import align_names, check_last_row, mend_ragged
from mahaviz.data.read.sizes import check_rows
from mahaviz.data.table import ReadError, Reading, Table
from mahaviz.errors import DataError
from mahaviz.notices import Notice, Worded
from mahaviz.notices.phrases import counted, quoted
from mahaviz.spec import Limits, ReadOptions

_HEAD_ROWS, _HEAD_CELLS = 500, 200_000
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_LETTERS = 15, 30, 80


@dataclass(frozen=True)
class Grid:
    """All the cells as they stand, titles and notes included."""

    columns: Sequence[Cells]
    reading: Reading
    widths: NDArray[np.int32]  # of each line, in cells
    ends_midline: bool = False
    notices: tuple[Notice, ...] = ()


def preview_of(rows: Sequence[Sequence[str]], header_row: int) -> tuple[tuple[str, ...], ...]:
    shown = rows[: _PREVIEW_ROWS + min(header_row, 100)]
    return tuple(tuple(c[:_PREVIEW_LETTERS] for c in row[:_PREVIEW_COLUMNS]) for row in shown)


def grid_table(grid: Grid, name: str, options: ReadOptions, limits: Limits) -> Table:
    """A refusal carries the reading so far, so that the user can see and correct it."""
    count = min(_HEAD_ROWS, max(20, _HEAD_CELLS // max(len(grid.columns), 1)))
    count += options.header_row or 0
    head = list(zip(*(cells[:count].strings() for cells in grid.columns), strict=True))
    reading = replace(grid.reading, preview=preview_of(head, 0))
    try:
        if not any(map(any, head)):
            raise DataError("It is empty. Save or export the table again.")
        if (options.header_row or 0) > len(head):
            raise DataError(f"It has only {counted(len(head), 'line')}. Choose another header row.")
        header = find_header(head, options.header_row)
        line = 0 if header.row is None else header.row + 1
        reading = replace(reading, header_row=line, preview=preview_of(head, line))
        frame, decimal, notices, origin = _body(grid, head, header, options.decimal, limits)
    except DataError as error:
        raise ReadError(str(error), reading) from None
    notices = [*grid.notices, *header.notices, *notices]
    return Table(frame, name, tuple(notices), replace(reading, decimal=decimal), origin, options)


def _body(
    grid: Grid, head: Sequence[Sequence[str]], header: Header, decimal: str | None, limits: Limits
) -> tuple[pd.DataFrame, str, list[Notice], Origin]:
    start = header.first_data
    cells = [column[start:] for column in grid.columns]
    widths = grid.widths[start:]
    given, width, misfit = align_names(head, grid.widths, header, grid.reading.separator)
    check_rows(len(widths) // 4, limits)
    columns, marks = parse_columns(unique_names(given), cells, decimal, grid.reading.separator)

    rows = _rows_with_content(columns, given)
    if not any(column.mostly_numbers for column in columns):
        raise _no_numbers(head)
    needed = max(j + 1 for j, c in enumerate(columns[:width]) if j == 0 or not c.missing.all())
    if grid.ends_midline:
        check_last_row(columns, widths, width, start)
    end = rows_above_notes(columns, rows, widths < needed)
    notices = [*misfit, *marks.notices, *_skipped_below(columns, rows[end:], start)]
    numeric = [column.values for column in columns if column.mostly_numbers]
    end, totals = summary_rows(numeric, lambda row: row_label(columns, row), rows[:end])
    check_rows(end, limits)

    kept = np.zeros(len(widths), dtype=bool)
    kept[rows[:end]] = True
    if not kept.all():
        columns, widths = [column.only(kept) for column in columns], widths[kept]
    columns, ragged = mend_ragged(columns, widths, needed, width)
    places = {id(column.texts): j for j, column in enumerate(columns)}
    columns, aside = _without_margins(columns, given, header.row is not None)
    at = {column.name: places[id(column.texts)] for column in columns}
    chosen = slice(end) if kept[:end].all() else rows[:end]
    origin = Origin(
        rows[:end] + start + 1,
        {name: j + 1 for name, j in at.items()},
        {name: cells[j][chosen] for name, j in at.items()},
        decimal_commas=frozenset(
            c.name for c in columns if c.mostly_numbers and marks.columns[at[c.name]] == "comma"
        ),
    )
    series = {}
    for column in columns:
        series[column.name], found = settle(column)
        notices += found
    return (
        pd.DataFrame(series, copy=False),
        marks.table,
        [*notices, *totals, *ragged, *aside],
        origin,
    )


def _rows_with_content(columns: Sequence[Column], names: Sequence[str]) -> NDArray[np.intp]:
    """All but the empty rows and the repeats of the header, which joined files have."""
    rows = np.flatnonzero(~np.logical_or.reduce([column.numbers for column in columns]))
    empty = repeat = np.ones(len(rows), dtype=bool)
    for column, name in zip(columns, names, strict=True):
        if empty.any() or repeat.any():
            empty = empty & column.equals(rows, "")
            repeat = repeat & column.equals(rows, name)
    return np.delete(np.arange(len(columns[0].values)), rows[empty | repeat])


def _no_numbers(head: Sequence[Sequence[str]]) -> DataError:
    if sum(map(any, head)) == 1:
        return DataError("It has a header but no rows of data. Save the table with its rows.")
    return DataError(
        "No rows of data with a column of numbers were found. If this is a table of "
        "measurements, check the separator, the decimal mark and the header row."
    )


def _skipped_below(columns: Sequence[Column], rows: NDArray[np.intp], start: int) -> list[Notice]:
    """Notes go without a word, but not what could be data."""
    if not any(column.numbers[rows].any() for column in columns):
        return []
    message = (
        f"Line {start + rows[0] + 1:,} ({quoted(row_label(columns, rows[0]))}) and all below it "
        "were left out as notes or another table. To analyse them, save them on their own."
    )
    return [Worded("skipped_lines", message)]


def _without_margins(
    columns: Sequence[Column], given: Sequence[str], has_header: bool
) -> tuple[list[Column], list[Notice]]:
    """Drop the nameless columns that are empty or hold a few side notes, and name the others."""
    kept, notices = [], []
    for column, name in zip(columns, given, strict=False):
        filled = np.count_nonzero(~column.missing)
        if name or filled > len(column.values) / 5:
            kept.append((column, name))
        elif column.numbers.any():
            message = (
                f"{column.name.capitalize()} was left out as a note beside the table: it has no "
                f"name and only {counted(int(filled), 'cell')}. To keep it, give it a name."
            )
            notices.append(Worded("skipped_column", message))
    if not kept:
        raise _no_numbers([])
    names = unique_names(n if has_header else f"x{j}" for j, (_, n) in enumerate(kept, 1))
    pairs = zip(kept, names, strict=True)
    return [c if c.name == name else replace(c, name=name) for (c, _), name in pairs], notices
