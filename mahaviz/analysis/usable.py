"""Leave out the rows and the columns that cannot be scored, and say which."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.analysis.wording import TOLD_APART, choices, leave_out, names
from mahaviz.errors import DataError
from mahaviz.notices import Notice, Remedy, Worded
from mahaviz.notices.phrases import counted, numbered, quoted
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.estimates import Floats, Mask

# Squares and sums of values within these bounds neither overflow nor vanish.
_LARGEST, _SMALLEST = 1e140, 1e-140


@dataclass(frozen=True, eq=False)
class Usable:
    values: Floats  # a copy of the scored rows of `columns`
    columns: tuple[str, ...]
    considered: tuple[str, ...]  # every column that could cost a row its score
    scored: Mask
    notices: tuple[Notice, ...]


def usable_part(columns: dict[str, Floats], wanted: Mask, log: Sequence[str]) -> Usable:
    columns = dict(columns)
    notices = _drop_idle(columns, wanted)
    considered = tuple(columns)
    scored = wanted.copy()
    notices += _skip_missing(columns, scored)
    notices += _take_logs(columns, scored, log)
    if not np.array_equal(scored, wanted):
        _need_rows(scored, len(columns), notices)
        notices += _drop_idle(columns, scored)
    _need_rows(scored, len(columns), notices)
    values = np.empty((np.count_nonzero(scored), len(columns)), order="F")
    for j, (name, column) in enumerate(columns.items()):
        values[:, j] = _among(column, scored)
        _check_size(name, values[:, j])
    return Usable(values, tuple(columns), considered, scored, tuple(notices))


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
        Worded(
            "constant_column", f"Column {quoted(n)} is {v:.12g} in every row, so it is left out."
        )
        for n, v in constant.items()
    ]
    if len(constant) > TOLD_APART:
        message = f"{len(constant)} columns are left out, as they never vary:"
        notices = [Worded("constant_column", f"{message} {choices(list(constant))}.")]
    if empty:
        notices.append(Worded("missing_values", f"Left out for being empty: {choices(empty)}."))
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
    return [Worded("missing_values", message, remedies)]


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
            notices.append(Worded("not_positive", message, (undo,)))
        columns[name] = np.log(np.where(positive, columns[name], np.nan))
        scored &= positive
    return notices


def _need_rows(scored: Mask, p: int, notices: Sequence[Notice]) -> None:
    n = int(np.count_nonzero(scored))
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
        f" rows are needed, and {enough_rows(p):,} for reliable flags.{causes} {remedy}"
    )


def _check_size(name: str, values: Floats) -> None:
    size = max(values.max(), -values.min())
    if not _SMALLEST < size < _LARGEST:
        raise DataError(
            f"Column {quoted(name)} has values of size {size:.3g}, whose squares cannot be"
            " computed. Change its unit or, if that is a code for a missing value, empty the cell."
        )
