"""From a table and a selection to the numbers to analyse."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mahaviz.analysis.wording import TOLD_APART, choices, leave_out, names
from mahaviz.data.phrases import counted, numbered, quoted
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices import Notice, Remedy
from mahaviz.spec import Limits, Selection
from mahaviz.stats.estimates import Floats, Mask

_OUTLIER_WORDS = ("outlier", "anomaly", "fraud", "defect", "bad", "true", "yes", "y", "-1", "1")
# Squares and sums of values within these bounds neither overflow nor vanish.
_LARGEST, _SMALLEST = 1e140, 1e-140


@dataclass(frozen=True, eq=False)
class Chosen:
    """The scored rows of the usable columns, which `selection.columns` names."""

    selection: Selection
    considered: Selection  # with every column that could cost a row its score
    values: Floats
    scored: Mask
    truth: Mask | None
    notices: tuple[Notice, ...]


def choose(table: Table, selection: Selection, limits: Limits) -> Chosen:
    selection = _resolved(table, selection, limits)
    frame, wanted = table.frame, np.ones(len(table.frame), dtype=bool)
    if selection.group is not None and selection.level is not None:
        wanted = rows_with(frame[selection.group], selection.level)
    columns = {name: frame[name].to_numpy(dtype=float) for name in selection.columns}
    notices = _drop_idle(columns, wanted)
    selection = replace(selection, columns=tuple(columns))
    scored = wanted.copy()
    notices += _skip_missing(columns, scored)
    notices += _take_logs(columns, scored, selection.log)
    if not np.array_equal(scored, wanted):
        _need_rows(scored, len(columns), notices)
        notices += _drop_idle(columns, scored)
    _need_rows(scored, len(columns), notices)
    values = np.empty((np.count_nonzero(scored), len(columns)), order="F")
    for j, (name, column) in enumerate(columns.items()):
        values[:, j] = _among(column, scored)
        _check_size(name, values[:, j])
    truth = None
    if selection.truth is not None and selection.outlier_value is not None:
        truth = _truth(frame[selection.truth], selection.outlier_value) & scored
    usable = replace(selection, columns=tuple(columns))
    return Chosen(usable, selection, values, scored, truth, tuple(notices))


def cell_texts(cells: pd.Series | pd.Index) -> list[str]:
    """Cells as people read them: 3 and not 3.0, and nothing for a missing one."""
    write = "{:.15g}".format if cells.dtype.kind == "f" else str
    pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
    return ["" if missing else write(cell) for cell, missing in pairs]


def levels(column: pd.Series) -> dict[str, int]:
    """The texts of a column's values with their counts, the most common first."""
    codes, values = pd.factorize(column.array)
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


def _resolved(table: Table, selection: Selection, limits: Limits) -> Selection:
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
            f"No column is called {names(unknown)}. Choose from {choices(list(frame))}."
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


def _truth(column: pd.Series, outlier_value: str) -> Mask:
    try:
        return rows_with(column, outlier_value)
    except DataError:
        if column.nunique() > 1:
            raise
        return np.zeros(len(column), dtype=bool)  # a table that is known to be clean


def _among(column: Floats, rows: Mask) -> Floats:
    return column if rows.all() else column[rows]


def _drop_idle(columns: dict[str, Floats], rows: Mask) -> list[Notice]:
    """Remove the columns that are empty or constant in those rows."""
    empty, constant = [], {}
    for name, column in list(columns.items()):
        values = _among(column, rows)
        if len(values) < 2 or _varies(values[:100]) or _varies(values):
            continue
        del columns[name]
        if np.isnan(value := np.fmax.reduce(values)):
            empty.append(name)
        else:
            constant[name] = value
    notices = [
        Notice(
            "constant_column", f"Column {quoted(n)} is {v:.12g} in every row, so it is left out."
        )
        for n, v in constant.items()
    ]
    if len(constant) > TOLD_APART:
        message = f"{len(constant)} columns are left out, as they never vary:"
        notices = [Notice("constant_column", f"{message} {choices(list(constant))}.")]
    if empty:
        notices.append(Notice("missing_values", f"Left out for being empty: {choices(empty)}."))
    if not columns:
        causes = " ".join(notice.message for notice in notices[:3])
        raise DataError(f"No column varies. {causes} Choose columns whose values differ.")
    return notices


def _varies(values: Floats) -> bool:
    """By more than arithmetic leaves behind, as between 0.3 and 0.1 + 0.2."""
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    return high - low > 2e-15 * max(abs(low), abs(high))


def _skip_missing(columns: dict[str, Floats], scored: Mask) -> list[Notice]:
    """Clear in `scored` the rows with an empty cell."""
    gaps = {n: rows for n, column in columns.items() if (rows := np.isnan(column) & scored).any()}
    if not gaps:
        return []
    lost = np.logical_or.reduce(list(gaps.values()))
    total, count = np.count_nonzero(scored), np.count_nonzero(lost)
    scored &= ~lost
    order = sorted(gaps, key=lambda name: -np.count_nonzero(gaps[name]))
    message = (
        f"{count:,} of {total:,} rows {'is' if count == 1 else 'are'} not scored, for a missing"
        f" value in {names(order)}: {numbered(lost)}."
    )
    remedies: tuple[Remedy, ...] = ()
    if len(columns) > 1 and np.count_nonzero(gaps[order[0]]) > 0.1 * total:
        message += f" Leave out {quoted(order[0])}, which lacks the most, to score more rows."
        remedies = leave_out(order[:1], list(columns))
    return [Notice("missing_values", message, remedies)]


def _take_logs(columns: dict[str, Floats], scored: Mask, log: Sequence[str]) -> list[Notice]:
    """Replace columns by their logarithms, and clear in `scored` the rows that have none."""
    notices = []
    for name in filter(columns.__contains__, log):
        positive = columns[name] > 0
        if (lost := scored & ~positive).any():
            message = (
                f"Column {quoted(name)} is zero or negative in {numbered(lost)}. Such values"
                " have no logarithm, so their rows are not scored."
            )
            undo = Remedy(f"No log scale for {name}", {"log": tuple(n for n in log if n != name)})
            notices.append(Notice("not_positive", message, (undo,)))
        columns[name] = np.log(np.where(positive, columns[name], np.nan))
        scored &= positive
    return notices


def _need_rows(scored: Mask, p: int, notices: Sequence[Notice]) -> None:
    n = np.count_nonzero(scored)
    if n >= p + 2:
        return
    causes = "".join(f" {notice.message}" for notice in notices[:3])
    remedy = "Add rows."
    if n >= 3:
        remedy = (
            f"Choose fewer columns (at most {n - 2:,}, better {max(n // 5, 1):,}), or add rows."
        )
    raise DataError(
        f"Too few rows: {counted(n, 'usable row')} for {counted(p, 'column')}. At least {p + 2:,}"
        f" rows are needed, and {max(20, 5 * p):,} for reliable flags.{causes} {remedy}"
    )


def _check_size(name: str, values: Floats) -> None:
    size = max(values.max(), -values.min())
    if not _SMALLEST < size < _LARGEST:
        raise DataError(
            f"Column {quoted(name)} has values of size {size:.3g}, whose squares cannot be"
            " computed. Change its unit or, if that is a code for a missing value, empty the cell."
        )
