"""The columns of a table that is already in memory. It keeps every row, in its order."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from mahaviz.data.cells import Cells, cell_text, cells_of
from mahaviz.data.names import unique_names
from mahaviz.data.origin import Origin
from mahaviz.data.schema.decimal_mark import decide_marks
from mahaviz.data.schema.infer import Untyped
from mahaviz.data.schema.parsed import ParsedCells, parse_columns
from mahaviz.data.schema.ratings import is_rating
from mahaviz.data.schema.records import Schema
from mahaviz.errors import DataError
from mahaviz.spec import ReadOptions


def as_frame(data: Any) -> pd.DataFrame:
    """A frame of a Series, an array, a nested list or a dict of columns."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame("x1" if data.name is None else data.name)
    if isinstance(data, list | tuple) and len({_length(row) for row in data}) > 1:
        raise DataError("The rows have different lengths. Give every row one value per column.")
    try:
        frame = pd.DataFrame(np.asarray(data) if _is_foreign(data) else data)
    except (ValueError, TypeError) as error:
        raise DataError(
            f"This {type(data).__name__} is not a table of rows and columns ({error}). "
            "Pass a DataFrame, an array of one or two dimensions, or the path of a file."
        ) from error
    if isinstance(frame.columns, pd.RangeIndex):
        frame.columns = pd.Index([f"x{j + 1}" for j in range(frame.shape[1])])
    return frame


def is_bare(data: Any) -> bool:
    """Whether data comes without column names."""
    if isinstance(data, pd.DataFrame):
        return isinstance(data.columns, pd.RangeIndex)
    if isinstance(data, pd.Series):
        return data.name is None
    records = isinstance(data, list | tuple) and any(isinstance(row, Mapping) for row in data[:1])
    fields = getattr(getattr(data, "dtype", None), "names", None)
    return not (isinstance(data, Mapping) or records or fields or hasattr(data, "columns"))


def finite_floats(frame: pd.DataFrame) -> pd.DataFrame | None:
    """The frame as a table has it, if it holds only floats that need no look at each column."""
    if set(frame.dtypes) != {np.dtype(float)} or _index_columns(frame.index):
        return None
    if np.isinf(frame.to_numpy()).any():
        return None
    return frame.reset_index(drop=True).set_axis(unique_names(_names(frame)), axis=1)


def frame_columns(
    frame: pd.DataFrame, origin: Origin, options: ReadOptions, schema: Schema | None
) -> Untyped:
    """The index, if it names the rows, and the columns. Only text is still to be parsed."""
    labels = _index_columns(frame.index)
    given = _names(frame)
    names = unique_names([*given, *(name for name, _ in labels)])
    columns: dict[str, ParsedCells | pd.Series] = {
        name: c if c.dtype.kind == "M" else c.astype(str).where(c.notna())
        for name, (_, c) in zip(names[len(given) :], labels, strict=True)
    }
    undecided: dict[str, Cells] = {}
    for name, (_, column) in zip(names, frame.reset_index(drop=True).items(), strict=False):
        if types.is_complex_dtype(column):
            raise DataError(f"Column {name!r} holds complex numbers. Split it into real columns.")
        columns[name] = column
        if column.dtype.kind not in "iufbM" and not _is_category(column):
            undecided[name] = cells_of(column)
    texts = [cells.texts for cells in undecided.values()]
    marks = decide_marks(list(undecided), texts, None, options.decimal, schema)
    parsed = parse_columns(list(undecided.values()), marks.columns)
    columns |= dict(zip(undecided, parsed, strict=True))
    return Untyped(columns, origin, marks.notices, None, marks.table if marks.shown else None)


def _is_category(column: pd.Series) -> bool:
    """A category stays one, even of numbers, unless its levels are rating words."""
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    return declared and not any(is_rating(str(level)) for level in column.cat.categories[:30])


def _names(frame: pd.DataFrame) -> list[str]:
    return [" ".join(map(str, n)).strip() if isinstance(n, tuple) else str(n) for n in frame]


def _length(row: Any) -> int | None:
    return len(row) if isinstance(row, list | tuple | np.ndarray) else None


def _is_foreign(data: Any) -> bool:
    """Another library's table, which pandas would read column by column as if they were rows."""
    return hasattr(data, "__array__") and not isinstance(data, np.ndarray)


def _index_columns(index: pd.Index) -> list[tuple[str, pd.Series]]:
    """The index as columns to label rows by, unless it merely numbers them."""
    if index.names == [None] and (types.is_integer_dtype(index) or index.empty):
        return []
    return [
        (cell_text(name) or "index", pd.Series(index.get_level_values(level)))
        for level, name in enumerate(index.names)
    ]
