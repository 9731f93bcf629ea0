"""Tidy a table that is already in memory. It keeps every row, in its order."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from mahaviz.data.cells import Cells, cell_text, cells_from
from mahaviz.data.columns import parse_columns, settle, unique_names, without_infinities
from mahaviz.errors import DataError
from mahaviz.notices import Notice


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


def tidy_frame(
    frame: pd.DataFrame, decimal: str | None = None
) -> tuple[pd.DataFrame, list[Notice]]:
    """Unique names, a plain index, and columns of finite numbers or of text."""
    labels = _index_columns(frame.index)
    given = [" ".join(map(str, n)).strip() if isinstance(n, tuple) else str(n) for n in frame]
    names = unique_names([*given, *(name for name, _ in labels)])
    columns = {n: c for n, (_, c) in zip(names[len(given) :], labels, strict=True)}
    notices: list[Notice] = []
    undecided: dict[str, Cells] = {}
    for name, (_, column) in zip(names, frame.reset_index(drop=True).items(), strict=False):
        if types.is_complex_dtype(column):
            raise DataError(f"Column {name!r} holds complex numbers. Split it into real columns.")
        columns[name] = column
        if types.is_any_real_numeric_dtype(column):
            columns[name], found = _numbers(name, column)
            notices += found
        elif types.is_object_dtype(column):
            undecided[name] = cells_from(column)
        elif isinstance(column.dtype, pd.StringDtype | pd.ArrowDtype) and column.dtype.type is str:
            undecided[name] = Cells(pa.chunked_array(pa.array(column).cast(pa.string())))
        else:
            columns[name] = _text(column)  # dates, categories and booleans
    parsed, marks = parse_columns(list(undecided), list(undecided.values()), decimal)
    for each in parsed:
        columns[each.name], found = settle(each)
        notices += found
    tidy = pd.DataFrame(columns, index=pd.RangeIndex(len(frame)), copy=False)
    return tidy, [*marks.notices, *notices]


def _length(row: Any) -> int | None:
    return len(row) if isinstance(row, list | tuple | np.ndarray) else None


def _is_foreign(data: Any) -> bool:
    """Another library's table, which pandas would read column by column as if they were rows."""
    return hasattr(data, "__array__") and not isinstance(data, np.ndarray)


def _index_columns(index: pd.Index) -> list[tuple[str, pd.Series]]:
    """The index as text columns to label rows by, unless it merely numbers them."""
    if index.names == [None] and (types.is_integer_dtype(index) or index.empty):
        return []
    return [
        (cell_text(name) or "index", _text(pd.Series(index.get_level_values(level))))
        for level, name in enumerate(index.names)
    ]


def _numbers(name: str, column: pd.Series) -> tuple[pd.Series, list[Notice]]:
    if types.is_integer_dtype(column) and not column.hasnans:
        return pd.Series(column.to_numpy()), []
    values, notices = without_infinities(name, column.to_numpy(dtype=float, na_value=np.nan))
    return pd.Series(values, copy=False), notices


def _text(column: pd.Series) -> pd.Series:
    return column.astype(str).where(column.notna())
