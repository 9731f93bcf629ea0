"""Check a selection against its table, and fill in its defaults."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from mahaviz.data.cells import cell_text
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices.phrases import choices, counted, names, quoted
from mahaviz.spec import ESTIMATORS, Limits, Method, Selection
from mahaviz.stats.estimates import Mask

_OUTLIER_WORDS = ("outlier", "anomaly", "fraud", "defect", "bad", "true", "yes", "y", "-1", "1")


def wanted_rows(table: Table, selection: Selection) -> Mask:
    """The rows of the chosen level, or all."""
    if selection.group is None or selection.level is None:
        return np.ones(len(table.frame), dtype=bool)
    return rows_with(table.frame[selection.group], selection.level)


def true_outliers(table: Table, selection: Selection) -> Mask | None:
    """The rows that the truth column calls outliers, if the table has that column."""
    if selection.truth not in table.frame or selection.outlier_value is None:
        return None
    return rows_with(table.frame[selection.truth], selection.outlier_value)


def cell_texts(cells: pd.Series | pd.Index) -> list[str]:
    """Cells as people read them: 3 and not 3.0, and nothing for a missing one."""
    write = "{:.15g}".format if cells.dtype.kind == "f" else cell_text
    pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
    return ["" if missing else write(cell) for cell, missing in pairs]


def levels(column: pd.Series) -> dict[str, int]:
    """The texts of a column's values with their counts, the most common first."""
    codes, values = pd.factorize(column)
    counts = np.bincount(codes[codes >= 0]).tolist()
    found = zip(cell_texts(pd.Index(values)), counts, strict=True)
    return dict(sorted(found, key=lambda level: -level[1]))


def expand_ranges(given: Sequence[str], table: Table) -> tuple[str, ...]:
    """Names, with each range such as `A1:O5` replaced by the columns of numbers in it.

    A name that is neither a column nor a range stays as it is.
    """
    places = {name: j for j, name in enumerate(table.frame.columns)}
    found: list[str] = []
    for name in given:
        splits = ((name[:k], name[k + 1 :]) for k, letter in enumerate(name) if letter == ":")
        ends = next((pair for pair in splits if set(pair) <= places.keys()), None)
        if name in places or ends is None:
            found.append(name)
        else:
            first, last = sorted(places[end] for end in ends)
            usable = {*table.roles.numeric, *ends}
            found += [n for n in table.frame.columns[first : last + 1] if n in usable]
    return tuple(dict.fromkeys(found))


def resolved(table: Table, selection: Selection, method: Method, limits: Limits) -> Selection:
    """The selection with its names checked and its defaults filled in."""
    frame, roles = table.frame, table.roles
    check_rows(table, limits)
    columns, log = expand_ranges(selection.columns, table), expand_ranges(selection.log, table)
    overruled = {
        key: expand_ranges(getattr(selection, key), table)
        for key in ("untransformed", "in_ellipse", "checked_only", "given", "ignore")
    }
    given = selection.label, selection.group, selection.time, selection.truth
    others = [name for name in given if name is not None]
    if unknown := [n for n in chain(columns, log, others, *overruled.values()) if n not in frame]:
        raise DataError(
            f"No column is called {names(unknown)}. Choose from {choices(list(frame.columns))}."
        )
    if selection.level is not None:
        if selection.group is None:
            offer = f", such as {names(roles.groups)}" if roles.groups else ""
            raise DataError(f"Level {quoted(selection.level)} needs a group column{offer}.")
        _check_value(frame[selection.group], selection.level)
    if both := [name for name in overruled["in_ellipse"] if name in overruled["checked_only"]]:
        raise DataError(
            f"Both in_ellipse and checked_only name {names(both)}. Take it out of one of them."
        )
    usual = columns or [name for name in roles.measurements if name not in others]
    named = [*overruled["in_ellipse"], *overruled["checked_only"], *(() if columns else log)]
    columns = tuple(n for n in dict.fromkeys([*usual, *named]) if n not in overruled["given"])
    if usual and not columns:
        raise DataError("Every measurement is given, so none is left to judge. Give fewer columns.")
    _check_columns(table, columns, method, limits)
    outlier_value = selection.outlier_value
    if selection.truth is not None:
        truth = frame[selection.truth]
        outlier_value = _outlier_value(truth) if outlier_value is None else outlier_value
        if truth.nunique() > 1:  # otherwise the table may be known to be clean
            _check_value(truth, outlier_value)
    return replace(
        replace(selection, **overruled),  # type: ignore[arg-type]
        columns=columns,
        log=tuple(name for name in (*columns, *overruled["given"]) if name in log),
        label=selection.label or next((n for n in roles.labels if n not in columns), None),
        outlier_value=outlier_value,
    )


def check_rows(table: Table, limits: Limits) -> None:
    if table.frame.empty:
        raise DataError("The table is empty. Give it rows of numbers.")
    if len(table.frame) > limits.max_rows:
        raise DataError(
            f"The table has {len(table.frame):,} rows, and the limit is {limits.max_rows:,}."
            " Take a sample, or raise MAHAVIZ_MAX_ROWS."
        )


def rows_with(column: pd.Series, text: str) -> Mask:
    """The rows that hold a value, given as text."""
    value = pd.to_numeric(text, errors="coerce") if column.dtype.kind in "iuf" else text
    rows = (column == value).to_numpy(dtype=bool, na_value=False)
    if rows.any() or column.dtype.kind in "iufM":
        return rows
    # A program may ask for level 1 where the file writes 01 or 1.0.
    number = pd.to_numeric(text, errors="coerce")
    alike = [
        label for label in column.dropna().unique() if pd.to_numeric(label, "coerce") == number
    ]
    return column.isin(alike).to_numpy() if len(alike) == 1 and text == f"{number:.15g}" else rows


def _check_value(column: pd.Series, text: str) -> None:
    if not rows_with(column, text).any():
        raise DataError(
            f"No row has {quoted(text)} in column {quoted(str(column.name))}."
            f" Choose from {choices(list(levels(column)))}."
        )


def _check_columns(table: Table, columns: Sequence[str], method: Method, limits: Limits) -> None:
    numeric = table.roles.numeric
    remedy = f"Choose from {choices(numeric)}." if numeric else "No column holds numbers."
    if not columns and numeric:
        raise DataError(
            "No column looks like a measurement: the numbers are ids, dates or just two values"
            f" that repeat. Name the columns to analyse all the same. {remedy}"
        )
    if not columns:
        raise DataError(f"{remedy} Check the header row, the separator and the decimal mark.")
    others = set(columns) - set(numeric)
    if text := [n for n in columns if n in others and table.frame[n].notna().any()]:
        raise DataError(
            f"Only numbers can be analysed, and there is text in {names(text)}. {remedy}"
        )
    # An estimator for wide tables has a limit of its own, and the adaptive model turns to one.
    takes_wide = ESTIMATORS[method.method].wide or method.adaptive
    if len(columns) > limits.max_columns and not takes_wide:
        enough = len(table.frame) >= len(columns) + 2
        raise DataError(
            f"There are {len(columns):,} columns to analyse, and the limit is"
            f" {limits.max_columns:,}. {wide_advice()} Or choose fewer columns"
            f"{', or raise MAHAVIZ_MAX_COLUMNS' * enough}."
        )


def wide_advice() -> str:
    """What a refusal says to someone whose table has too many columns for the MCD."""
    methods = "".join(f", or method {n!r}" for n, each in ESTIMATORS.items() if each.wide)
    return f"For a wide table, use the default model{methods}."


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
