"""Take out the numbers that a model can use, and say which rows and columns it cannot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.errors import DataError
from mahaviz.model.selecting import wide_advice
from mahaviz.model.transformations import Transformation
from mahaviz.notices import Notice, RowList
from mahaviz.notices import columns as kinds
from mahaviz.notices.adaptive import EmptyRows, OutsideRange, ScoredWithGaps
from mahaviz.notices.phrases import counted, quoted
from mahaviz.spec.estimators import Estimator
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.estimates import Floats, Mask

# Squares and sums of values within these bounds neither overflow nor vanish.
_LARGEST, _SMALLEST = 1e140, 1e-140
_FEWEST_WIDE_ROWS = 3


@dataclass(frozen=True, eq=False)
class UsableRows:
    """The rows that can be scored, and why the others cannot."""

    columns: dict[str, Floats]  # with a gap for each value that its transformation cannot take
    scored: Mask
    notices: tuple[Notice, ...]


@dataclass(frozen=True, eq=False)
class Usable:
    """The part of a table to fit."""

    values: Floats  # the scored rows of `columns`
    columns: tuple[str, ...]
    inputs: tuple[str, ...]  # every column that could cost a row its score
    constants: dict[str, float]
    scored: Mask
    notices: tuple[Notice, ...]


def usable_rows(
    columns: Mapping[str, Floats],
    wanted: Mask,
    transformations: Mapping[str, Transformation],
    gaps: bool,
) -> UsableRows:
    """Of the wanted rows, those with no gap or, if `gaps` are allowed, with any value.

    A value that its transformation cannot take counts as a gap.
    """
    columns, scored = dict(columns), wanted.copy()
    notices = _note_missing(columns, scored) if gaps else _skip_missing(columns, scored)
    for name in filter(columns.__contains__, transformations):
        transformation = transformations[name]
        outside = np.flatnonzero(transformation.outside(columns[name]) & scored)
        if not len(outside):
            continue
        if lost := bool(np.isnan(transformation.forward(columns[name][outside[:1]]))[0]):
            columns[name] = np.where(transformation.outside(columns[name]), np.nan, columns[name])
        if lost and not gaps:
            logged = [n for n, each in transformations.items() if each == transformation]
            undo = kinds.no_log(name, logged)
            notices.append(kinds.NotPositive(name, RowList(outside), remedies=undo))
            scored[outside] = False
        else:
            axis = transformation.axis_name(name)
            notices.append(OutsideRange(name, axis, RowList(outside), as_gaps=lost))
            scored[outside] = np.any([~np.isnan(c[outside]) for c in columns.values()], axis=0)
    return UsableRows(columns, scored, tuple(notices))


def usable_part(
    columns: Mapping[str, Floats],
    wanted: Mask,
    transformations: Mapping[str, Transformation],
    estimator: Estimator,
    gaps: bool,
) -> Usable:
    """The usable rows of the columns that vary in them. Refuses too few rows."""
    varying, constants, notices = _varying(columns, wanted)
    inputs, rows = tuple(varying), usable_rows(varying, wanted, transformations, gaps)
    notices += rows.notices
    if not np.array_equal(rows.scored, wanted) or (gaps and transformations):
        _need_rows(rows.scored, len(varying), estimator, notices)
        varying, more, found = _varying(rows.columns, rows.scored)
        constants, notices = constants | more, notices + found
    _need_rows(rows.scored, len(varying), estimator, notices)
    values = np.empty((np.count_nonzero(rows.scored), len(varying)), order="F")
    for j, (name, column) in enumerate(varying.items()):
        cells = _among(column, rows.scored)
        values[:, j] = transformations[name].forward(cells) if name in transformations else cells
        _check_size(name, values[:, j])
    return Usable(values, tuple(varying), inputs, constants, rows.scored, tuple(notices))


def _among(column: Floats, rows: Mask) -> Floats:
    return column if rows.all() else column[rows]


def _varying(
    columns: Mapping[str, Floats], rows: Mask
) -> tuple[dict[str, Floats], dict[str, float], list[Notice]]:
    """The columns that vary in those rows, the values of the constant ones, and notices."""
    varying, constants, empty = {}, {}, []
    for name, column in columns.items():
        values = _among(column, rows)
        if len(values) < 2 or _varies(values[:100]) or _varies(values):
            varying[name] = column
        elif np.isnan(value := np.fmax.reduce(values)):
            empty.append(name)
        else:
            constants[name] = float(value)
    notices: list[Notice] = [kinds.ConstantColumn(*pair) for pair in constants.items()]
    if len(constants) > kinds.TOLD_APART:
        notices = [kinds.ConstantColumns(tuple(constants))]
    if empty:
        notices.append(kinds.EmptyColumns(tuple(empty)))
    if not varying:
        raise DataError(f"No column varies.{_causes(notices)} Choose columns whose values differ.")
    return varying, constants, notices


def _varies(values: Floats) -> bool:
    """By more than arithmetic leaves behind, as between 0.3 and 0.1 + 0.2."""
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    return high - low > 2e-15 * max(abs(low), abs(high))


def _note_missing(columns: Mapping[str, Floats], scored: Mask) -> list[Notice]:
    """Clear in `scored` the rows with no cell at all."""
    gaps = _gaps(columns, scored)
    if not gaps:
        return []
    notices: list[Notice] = []
    total = int(np.count_nonzero(scored))
    if len(gaps) == len(columns) and (empty := np.logical_and.reduce(list(gaps.values()))).any():
        scored &= ~empty
        notices.append(EmptyRows(RowList(np.flatnonzero(empty))))
        gaps = _gaps(columns, scored)
    if gaps:
        rows = RowList(np.flatnonzero(np.logical_or.reduce(list(gaps.values()))))
        notices.append(ScoredWithGaps(rows, total, tuple(gaps)))
    return notices


def _gaps(columns: Mapping[str, Floats], rows: Mask) -> dict[str, Mask]:
    """The rows that each column lacks, for those that lack any. The emptiest comes first."""
    gaps = {n: lacks for n, column in columns.items() if (lacks := np.isnan(column) & rows).any()}
    return dict(sorted(gaps.items(), key=lambda entry: -np.count_nonzero(entry[1])))


def _skip_missing(columns: Mapping[str, Floats], scored: Mask) -> list[Notice]:
    """Clear in `scored` the rows with an empty cell."""
    gaps = _gaps(columns, scored)
    if not gaps:
        return []
    lost, total = np.logical_or.reduce(list(gaps.values())), int(np.count_nonzero(scored))
    scored &= ~lost
    order = tuple(gaps)
    costly = np.count_nonzero(gaps[order[0]]) > 0.1 * total
    remedies = kinds.leave_out(order[:1], list(columns)) if costly else ()
    return [kinds.RowsWithGaps(RowList(np.flatnonzero(lost)), total, order, remedies=remedies)]


def _need_rows(scored: Mask, p: int, estimator: Estimator, notices: Sequence[Notice]) -> None:
    n = int(np.count_nonzero(scored))
    if n >= (needed := _FEWEST_WIDE_ROWS if estimator.wide else p + 2):
        return
    remedy = "Add rows."
    if n >= _FEWEST_WIDE_ROWS:
        remedy = (
            f"Choose fewer columns (at most {n - 2:,}, better {max(n // 5, 1):,}), or add rows."
            f" {wide_advice()}"
        )
    if any(isinstance(notice, kinds.RowsWithGaps) for notice in notices):
        remedy += " The default model scores rows with gaps too."
    reliable = "" if estimator.wide else f", and {enough_rows(p):,} for reliable flags"
    raise DataError(
        f"Too few rows: {counted(n, 'usable row')} for {counted(p, 'column')}. At least"
        f" {needed:,} rows are needed{reliable}.{_causes(notices)} {remedy}"
    )


def _causes(notices: Sequence[Notice]) -> str:
    return "".join(f" {notice}" for notice in notices[:3])


def _check_size(name: str, values: Floats) -> None:
    size = max(np.fmax.reduce(values), -np.fmin.reduce(values))
    if not _SMALLEST < size < _LARGEST:
        raise DataError(
            f"Column {quoted(name)} has values of size {size:.3g}, whose squares cannot be"
            " computed. Change its unit or, if that is a code for a missing value, empty the cell."
        )
