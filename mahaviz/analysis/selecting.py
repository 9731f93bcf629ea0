"""Check a selection against its table, and take out the numbers to analyse."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mahaviz.analysis.usable import Usable, usable_part
from mahaviz.analysis.wording import choices, names
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices.phrases import counted, quoted
from mahaviz.spec import Limits, Selection
from mahaviz.stats.estimates import Mask

_OUTLIER_WORDS = ("outlier", "anomaly", "fraud", "defect", "bad", "true", "yes", "y", "-1", "1")


def choose(table: Table, selection: Selection) -> Usable:
    """The usable part of a resolved selection."""
    frame, wanted = table.frame, np.ones(len(table.frame), dtype=bool)
    if selection.group is not None and selection.level is not None:
        wanted = rows_with(frame[selection.group], selection.level)
    columns = {name: frame[name].to_numpy(dtype=float) for name in selection.columns}
    return usable_part(columns, wanted, selection.log)


def true_outliers(table: Table, selection: Selection) -> Mask | None:
    if selection.truth is None or selection.outlier_value is None:
        return None
    column = table.frame[selection.truth]
    try:
        return rows_with(column, selection.outlier_value)
    except DataError:
        if column.nunique() > 1:
            raise
        return np.zeros(len(column), dtype=bool)  # a table that is known to be clean


def cell_texts(cells: pd.Series | pd.Index) -> list[str]:
    """Cells as people read them: 3 and not 3.0, and nothing for a missing one."""
    write = "{:.15g}".format if cells.dtype.kind == "f" else str
    pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
    return ["" if missing else write(cell) for cell, missing in pairs]


def levels(column: pd.Series) -> dict[str, int]:
    """The texts of a column's values with their counts, the most common first."""
    codes, values = pd.factorize(column)
    counts = np.bincount(codes[codes >= 0]).tolist()
    found = zip(cell_texts(pd.Index(values)), counts, strict=True)
    return dict(sorted(found, key=lambda level: -level[1]))


def rows_with(column: pd.Series, text: str) -> Mask:
    """The rows that hold a value, given as text."""
    value = pd.to_numeric(text, errors="coerce") if column.dtype.kind in "iuf" else text
    rows = (column == value).to_numpy(dtype=bool, na_value=False)
    if not rows.any():
        raise DataError(
            f"No row has {quoted(text)} in column {quoted(str(column.name))}."
            f" Choose from {choices(list(levels(column)))}."
        )
    return rows


def resolved(table: Table, selection: Selection, limits: Limits) -> Selection:
    """The selection with its names checked and its defaults filled in."""
    frame, roles = table.frame, table.roles
    if frame.empty:
        raise DataError("The table is empty. Give it rows of numbers.")
    if len(frame) > limits.max_rows:
        raise DataError(
            f"The table has {len(frame):,} rows, and the limit is {limits.max_rows:,}."
            " Take a sample, or raise MAHAVIZ_MAX_ROWS."
        )
    others = [n for n in (selection.label, selection.group, selection.truth) if n is not None]
    if unknown := [n for n in (*selection.columns, *selection.log, *others) if n not in frame]:
        raise DataError(
            f"No column is called {names(unknown)}. Choose from {choices(list(frame.columns))}."
        )
    if selection.level is not None and selection.group is None:
        offer = f", such as {names(roles.groups)}" if roles.groups else ""
        raise DataError(f"Level {quoted(selection.level)} needs a group column{offer}.")
    columns = tuple(dict.fromkeys(selection.columns)) or tuple(
        name for name in roles.measurements if name not in others
    )
    _check_columns(table, columns, limits)
    outlier_value = selection.outlier_value
    if selection.truth is not None and outlier_value is None:
        outlier_value = _outlier_value(frame[selection.truth])
    return replace(
        selection,
        columns=columns,
        log=tuple(name for name in columns if name in selection.log),
        label=selection.label or next((n for n in roles.labels if n not in columns), None),
        outlier_value=outlier_value,
    )


def _check_columns(table: Table, columns: Sequence[str], limits: Limits) -> None:
    numeric = table.roles.numeric
    remedy = f"Choose from {choices(numeric)}." if numeric else "No column holds numbers."
    if not columns and numeric:
        raise DataError(
            "No column looks like a measurement: the numbers are ids, dates or just two values"
            f" that repeat. Name the columns to analyse all the same. {remedy}"
        )
    if not columns:
        raise DataError(f"{remedy} Check the header row, the separator and the decimal mark.")
    if text := [n for n in columns if n not in numeric and table.frame[n].notna().any()]:
        raise DataError(
            f"Only numbers can be analysed, and there is text in {names(text)}. {remedy}"
        )
    if len(columns) > limits.max_columns:
        raise DataError(
            f"There are {len(columns):,} columns to analyse, and the limit is"
            f" {limits.max_columns:,}. Choose fewer columns, or raise MAHAVIZ_MAX_COLUMNS."
        )


def _outlier_value(column: pd.Series) -> str:
    """Of two values, the one that says "outlier", or else the rarer."""
    counts = levels(column)
    spelled = {text.lower(): text for text in counts}
    if not 0 < len(counts) <= 2:
        raise DataError(
            f"The truth column {quoted(str(column.name))} has {counted(len(counts), 'value')}"
            f" and not two. Say which marks an outlier: {choices(list(counts))}."
        )
    if len(counts) == 1:
        return "outlier"
    return next((spelled[word] for word in _OUTLIER_WORDS if word in spelled), list(counts)[-1])
