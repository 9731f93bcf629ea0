"""Apply a model to a table. A row's distances depend on the model and on that row alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.model.exact_fit.estimate import strict_relations
from mahaviz.model.exact_fit.relation import Relation
from mahaviz.model.groups import group_codes
from mahaviz.model.model import Model, axis_names
from mahaviz.model.selecting import cell_texts, wanted_rows
from mahaviz.model.usable import usable_rows
from mahaviz.notices import Notice, RowList
from mahaviz.notices.adaptive import NoGroup
from mahaviz.notices.columns import ConstantChanged
from mahaviz.notices.exact_fit import BrokenInNewRows
from mahaviz.notices.phrases import choices, names
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.gaps import observed_distances
from mahaviz.stats.laws import Law, ScaledFLaw, converted
from mahaviz.stats.reweighting import CALIBRATED
from mahaviz.stats.sampling import Rows
from mahaviz.stats.tails import GAUSSIAN_FREEDOM


@dataclass(frozen=True, eq=False)
class Break:
    """The rows that break a strict relation, and the distance that this adds to each."""

    relation: Relation
    columns: Sequence[str]  # to which the relation's places refer
    rows: RowList
    cells: Floats  # of those rows and columns, in the model's units
    distances: Floats


@dataclass(frozen=True, eq=False)
class GrossErrors:
    """The rows that fail a column's range check, and the distance that this adds to each."""

    column: str
    rows: RowList
    distances: Floats


@dataclass(frozen=True, eq=False)
class Inputs:
    """A table as a model sees it. Arrays have the table's length."""

    values: Floats  # of the model's columns, in its units; NaN in a gap, or a row not scored
    wanted: Mask  # the rows of the model's level, or all
    scored: Mask
    groups: Rows | None  # each row's index among the model's groups; -1 if it is in none
    breaks: tuple[Break, ...]
    gross: tuple[GrossErrors, ...]
    notices: tuple[Notice, ...]  # for a table to which the model was not fitted


@dataclass(frozen=True, eq=False)
class Part:
    """Rows that one estimate measures: a group, the rows in no group, or the whole table."""

    level: str | None
    rows: Mask
    estimate: Estimate
    laws: tuple[Law, Law] | None  # of its own distances, and of those reported, if they differ

    def reported(self, distances: ArrayLike) -> Floats:
        """Distances from its estimate, on the scale that all parts share."""
        return converted(distances, *self.laws) if self.laws else np.asarray(distances, float)

    def radius(self, distance: float) -> float:
        """The distance from its estimate at which a complete row is reported at `distance`."""
        return float(converted(distance, *self.laws[::-1])) if self.laws else distance


def model_inputs(model: Model, table: Table) -> Inputs:
    """Match the columns by name, transform them, and check the model's relations and ranges."""
    _check_columns(model, table)
    frame, wanted = table.frame, wanted_rows(table, model.selection)
    columns = {n: frame[n].to_numpy(dtype=float, na_value=np.nan) for n in model.inputs}
    usable = usable_rows(columns, wanted, model.transformations, model.gap_law is not None)
    scored = usable.scored
    values = _matrix([usable.columns[name] for name in model.columns], scored)
    # The model's own transformations would bend its relations, and its checks need none.
    plain = {n: usable.columns[n] if n in model.logs else columns[n] for n in model.varying}
    groups = None
    if model.grouping:
        groups = group_codes(frame[model.selection.group], model.grouping.levels)
    inputs = Inputs(values, wanted, scored, groups, (), tuple(_gross(model, plain, scored)), ())
    breaks = tuple(_breaks(model, inputs, plain))
    notices = [
        *usable.notices,
        *_changed_constants(model, table, scored),
        *_no_group(model, table, inputs),
        *(
            BrokenInNewRows(b.relation.equation(axis_names(b.columns, model.logs)), b.rows)
            for b in breaks
        ),
    ]
    return replace(inputs, breaks=breaks, notices=tuple(notices))


def parts(model: Model, inputs: Inputs, reweighting: str, side: str, seen: bool) -> list[Part]:
    """The parts that have rows. `seen` says whether the model was fitted to these rows."""
    if model.grouping is None or inputs.groups is None:
        return [Part(None, inputs.scored, getattr(model.metrics[reweighting], side).estimate, None)]
    grouping, law = model.grouping, "law" if seen else "new_row_law"
    common, found = getattr(getattr(grouping.common[reweighting], side), law), []
    for k in np.unique(inputs.groups[inputs.scored]).tolist():
        group = grouping.groups[k] if k >= 0 else None
        metric = getattr((group.metrics if group else grouping.whole)[reweighting], side)
        rows, laws = inputs.scored & (inputs.groups == k), (getattr(metric, law), common)
        found.append(Part(group.level if group else None, rows, metric.estimate, laws))
    return found


def distances(
    model: Model, inputs: Inputs, reweighting: str, side: str, seen: bool = False
) -> Floats:
    """Each row's "classical" or "robust" distance; NaN for a row that is not scored."""
    law, found = model.gap_law, np.full(len(inputs.scored), np.nan)
    if law and (side == "classical" or reweighting != CALIBRATED.name):
        law = ScaledFLaw(law.p, GAUSSIAN_FREEDOM)
    for part in parts(model, inputs, reweighting, side, seen):
        rows = slice(None) if part.rows.all() or not (law or part.laws) else part.rows
        cells, estimate = inputs.values[rows], part.estimate
        own = observed_distances(cells, estimate, law) if law else estimate.distances(cells)
        found[rows] = part.reported(own)
    found[~inputs.scored] = np.nan
    # No estimate holds a dependent or a checked column, so they are added here, to both distances.
    outside = [b for b in inputs.breaks if b.columns[b.relation.target] not in model.columns]
    checked: list[Break | GrossErrors] = [*outside, *inputs.gross]
    for each in checked:
        found[each.rows.positions] = np.hypot(found[each.rows.positions], each.distances)
    return found


def _matrix(columns: Sequence[Floats], scored: Mask) -> Floats:
    values = np.empty((len(scored), len(columns)), order="F")
    for j, column in enumerate(columns):
        values[:, j] = column
    values[~scored] = np.nan
    return values


def _check_columns(model: Model, table: Table) -> None:
    frame, selection = table.frame, model.selection
    needed = [*model.inputs, *([selection.group] if selection.group else [])]
    if absent := [name for name in needed if name not in frame]:
        raise DataError(
            f"The model needs {names(absent)}, which {table.name} lacks. It has"
            f" {choices(list(frame.columns))}. Add or rename the missing columns, or fit a model"
            " without them."
        )
    others = (name for name in model.inputs if frame[name].dtype.kind not in "iuf")
    if text := [name for name in others if frame[name].notna().any()]:
        raise DataError(
            f"The model needs numbers in {names(text)}, where {table.name} has text. Correct those"
            " cells, or check the decimal mark."
        )


def _breaks(model: Model, inputs: Inputs, plain: Mapping[str, Floats]) -> Iterator[Break]:
    checks = [
        (strict, inputs.values, model.columns, part.rows)
        for part in parts(model, inputs, CALIBRATED.name, "robust", seen=False)
        for strict in strict_relations(part.estimate)
    ]
    if model.dependent:
        every = _matrix(list(plain.values()), inputs.scored)
        checks += [(strict, every, model.varying, inputs.scored) for strict in model.dependent]
    for strict, cells, columns, among in checks:
        added = strict.distances(cells)
        if len(rows := np.flatnonzero(added * among)):
            yield Break(strict.relation, columns, RowList(rows), cells[rows], added[rows])


def _gross(model: Model, plain: Mapping[str, Floats], scored: Mask) -> Iterator[GrossErrors]:
    for name, check in model.checked.items():
        excess = check.excess(plain[name])
        if len(rows := np.flatnonzero(excess * scored)):
            yield GrossErrors(name, RowList(rows), model.gross_distance * excess[rows])


def _no_group(model: Model, table: Table, inputs: Inputs) -> Iterator[Notice]:
    if inputs.groups is not None and len(
        rows := np.flatnonzero((inputs.groups < 0) & inputs.scored)
    ):
        column = table.frame[model.selection.group].iloc[rows]
        levels = tuple(cell_texts(column.drop_duplicates()))
        yield NoGroup(str(column.name), levels, RowList(rows), new_rows=True)


def _changed_constants(model: Model, table: Table, scored: Mask) -> Iterator[Notice]:
    for name, value in model.constants.items():
        if name in table.frame and table.frame[name].dtype.kind in "iuf":
            differs = np.abs(table.frame[name].to_numpy(dtype=float) - value) > 1e-14 * abs(value)
            if len(rows := np.flatnonzero(differs & scored)):
                yield ConstantChanged(name, value, RowList(rows))
