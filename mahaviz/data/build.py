"""The steps from a grid, or from a file's typed columns, to a table. Each is taken once."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mahaviz.data.cells import cells_of, float_matrix
from mahaviz.data.grid import Grid, transposed, with_preview
from mahaviz.data.layout import Layout, Top, find_body, find_top
from mahaviz.data.layout.likeness import serial_pattern
from mahaviz.data.layout.totals import summary_rows
from mahaviz.data.names import Hint
from mahaviz.data.origin import Origin, ReadError, Reading, SkippedLines
from mahaviz.data.schema.infer import Untyped
from mahaviz.data.schema.records import Schema
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices import Notice
from mahaviz.notices import reading_layout as say
from mahaviz.spec import Limits, ReadOptions


def grid_table(
    grid: Grid, name: str, options: ReadOptions, limits: Limits, schema: Schema | None
) -> Table:
    """A refusal carries the reading so far, so that the user can see and correct it."""
    if options.transpose:
        grid = transposed(grid, limits)
    top = find_top(grid, options, schema)
    try:
        layout = find_body(grid, top, options, limits, schema)
        table = layout_table(top, layout, name, options, schema)
        check_numbers(table, top, schema)
    except DataError as error:
        raise ReadError(str(error), top.reading) from None
    if options.transpose or schema or not _looks_transposed(table):
        return table
    return replace(table, notices=(say.transposed(*table.frame.shape), *table.notices))


def layout_table(
    top: Top, layout: Layout, name: str, options: ReadOptions, schema: Schema | None
) -> Table:
    marks, separator = layout.marks, top.reading.separator
    shown = marks.table if marks.shown else None
    given = Untyped(layout.columns, layout.origin, layout.notices, separator, shown)
    return Table.of(given, name, replace(top.reading, decimal=marks.table), options, schema)


def check_numbers(table: Table, top: Top, schema: Schema | None) -> None:
    """Refuse a table in which no column holds numbers. Under a schema, any row is one of data."""
    frame, columns = table.frame, table.schema.columns.values()
    if schema and len(frame) and schema.columns.keys() & set(frame):
        return
    if any(
        frame[c.name].count()
        and (c.type == "number" or c.role in ("id", "date", "category", "row_number"))
        for c in columns
    ):
        return
    if sum(map(any, top.reading.preview)) == 1:
        raise DataError("It has a header but no rows of data. Save the table with its rows.")
    raise DataError(
        "No rows of data with a column of numbers were found. If this is a table of "
        "measurements, check the separator, the decimal mark, the header row and the encoding."
    )


def chosen_rows(
    stored: pd.DataFrame, options: ReadOptions, before: int = 0, more: bool = False
) -> tuple[pd.DataFrame, Origin, list[Notice]]:
    """The rows of a file with typed columns that are no totals and lie in the chosen range.

    In a file that is read in batches, `before` rows have gone by, and `more` follow.
    """
    lines = np.arange(len(stored)) + before + 1
    inside = (lines >= (options.first_row or 1)) & (lines <= (options.last_row or np.inf))
    left_out = {"by_hand": np.flatnonzero(~inside)}
    rows, totals = np.flatnonzero(inside), dict[int, str]()
    if options.totals != "keep":
        part = stored if inside.all() else stored.iloc[rows]
        values = [
            c.to_numpy(float, na_value=np.nan) for _, c in part.items() if c.dtype.kind in "iuf"
        ]
        words: list[pd.Index[Any] | pd.Series[Any]] = [
            part.index,
            *(column for _, column in part.items()),
        ]
        labels = [c for c in words if isinstance(c.dtype, pd.StringDtype | pd.CategoricalDtype)][:4]
        texts = [pa.chunked_array(cells_of(pd.Series(column)).texts) for column in labels]
        ends = options.first_row is None and not before, options.last_row is None and not more
        totals = summary_rows(values, texts, *ends)
    left_out["total"] = rows[list(totals)]
    rows = np.delete(rows, list(totals))
    skipped = tuple(
        SkippedLines(
            reason,
            lines[at],
            [
                cells_of(c)
                for _, c in stored.iloc[at]
                .reset_index(allow_duplicates=True, drop=isinstance(stored.index, pd.RangeIndex))
                .items()
            ],
        )
        for reason, at in left_out.items()
        if len(at)
    )
    notices = (
        [say.total_rows(lines[left_out["total"]].tolist(), list(totals.values()))] if totals else []
    )
    kept = stored if len(rows) == len(stored) else stored.iloc[rows]
    return kept, Origin(lines[rows], skipped=skipped), notices


def typed_table(
    given: Untyped, kind: str, name: str, options: ReadOptions, schema: Schema | None
) -> Table:
    """The table of a file whose columns come with names and types."""
    table = Table.of(given, name, None, options, schema)
    frame = table.frame
    first = range(min(len(frame), 20))
    rows = list(zip(*(table.written(column, first) for column in frame.columns[:30]), strict=True))
    lines = [0, *table.lines[: len(rows)].tolist()]
    return replace(table, reading=with_preview(Reading(kind), [list(frame), *rows], lines))


def _looks_transposed(table: Table) -> bool:
    """Whether a few named rows run across many columns, as variables across samples do."""
    count, width = table.frame.shape
    if width > 5 and count > 20 and _runs_along_a_spectrum(table):
        return True
    if count < 2 or width < max(10, count + 2):
        return False
    first = table.frame.iloc[:, 0]
    if first.dtype.kind in "iuf" or not first.is_unique:
        return False
    numbered_columns = serial_pattern(table.frame.columns) or width > 3 * count
    return bool(numbered_columns) and (count < 10 or not serial_pattern(first.dropna()))


def _runs_along_a_spectrum(table: Table) -> bool:
    """Whether the first column is an axis, such as wavelengths, and the others smooth along it."""
    first, *others = map(str, table.frame.columns)
    numeric = [name for name in others if name in table.roles.measurements][:20]
    if first not in table.roles.numeric or 2 * len(numeric) < min(len(others), 20):
        return False
    named = Hint.SPECTRAL.fits(first)
    if not named and (
        table.roles.kinds[first] == "date" or Hint.ELAPSED.fits(first) or not serial_pattern(others)
    ):
        return False
    axis, *columns = float_matrix(table.frame, [first, *numeric], slice(5000)).T
    if abs(np.sign(np.diff(axis)).sum()) != len(axis) - 1:
        return False
    with np.errstate(invalid="ignore"):
        smooth = np.mean([np.diff(c).var() < 0.1 * c.var() for c in columns]) > 0.8
    return named or bool(smooth and axis.min() > 100)
