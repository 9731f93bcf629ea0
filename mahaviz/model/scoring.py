"""Apply a model to a table. A row's distances depend on the model and on that row alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.model.components.ellipses import Part
from mahaviz.model.components.relation_check import RelationCheck
from mahaviz.model.exact_fit.estimate import strict_relations
from mahaviz.model.groups import group_codes
from mahaviz.model.model import Model
from mahaviz.model.parts import ALL, Adjustment, Check, CheckedRows, Where
from mahaviz.model.selecting import cell_texts, wanted_rows
from mahaviz.model.usable import usable_rows
from mahaviz.model.walk import Carried, Walk
from mahaviz.notices import Notice, RowList
from mahaviz.notices.adaptive import NoGroup
from mahaviz.notices.columns import ConstantChanged
from mahaviz.notices.phrases import choices, names
from mahaviz.spec import ESTIMATORS
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.gaps import filled
from mahaviz.stats.reweighting import CALIBRATED, Reweighting
from mahaviz.stats.sampling import Rows


@dataclass(frozen=True, eq=False)
class Violation:
    """The rows that fail a check, and how far each does."""

    check: Check
    rows: RowList
    distances: Floats
    in_estimate: bool = False  # the robust estimate's distances already hold these


@dataclass(frozen=True, eq=False)
class Inputs:
    """A table as a model sees it. Arrays have the table's length."""

    values: Floats  # of the model's columns, on its scale; NaN in a gap, or a row not scored
    wanted: Mask  # the rows of the model's level, or all
    scored: Mask
    groups: Rows | None  # each row's index among the model's groups; -1 if it is in none
    adjustments: tuple[Adjustment, ...]
    checked: CheckedRows
    walk: Walk
    violations: tuple[Violation, ...] = ()
    notices: tuple[Notice, ...] = ()  # for a table to which the model was not fitted

    def forward(self, column: str, cells: Floats, rows: Where) -> Floats:
        """Values of a column in some rows, from its own units to the model's scale."""
        for adjustment in self.adjustments:
            cells = adjustment.forward(column, cells, rows)
        return cells

    def inverse(self, column: str, cells: Floats, rows: Where) -> Floats:
        """Values of a column in some rows, from the model's scale to its own units."""
        for adjustment in reversed(self.adjustments):
            cells = adjustment.inverse(column, cells, rows)
        return cells

    def context(self, column: str, rows: Rows) -> list[str]:
        """What each row's cell is compared with, such as "for this size"; or else ""."""
        said = [[""] * len(rows), *(each.context(column, rows) for each in self.adjustments)]
        return [" and ".join(filter(None, words)) for words in zip(*said, strict=True)]


def model_inputs(
    model: Model, table: Table, seen: bool = False, before: Carried | None = None
) -> Inputs:
    """Match the columns by name, take the steps and run the checks.

    `seen` says that the model was fitted to this table. `before` is what an earlier batch of the
    same stream handed on.
    """
    _check_columns(model, table)
    frame, wanted, ellipses = table.frame, wanted_rows(table, model.selection), model.ellipses
    columns = {n: frame[n].to_numpy(dtype=float, na_value=np.nan) for n in model.inputs}
    usable = usable_rows(columns, wanted, model.transformations, ellipses.gap_law is not None)
    grouping = ellipses.grouping
    by_column = grouping and not grouping.by_nearest
    known = tuple(grouping.levels if grouping else ())
    walk = Walk(table, model.selection, before or {}, known, needs_times=seen or before is not None)
    adjustments = []
    for step in model.steps:
        adjustments.append(step.on(walk))
        walk.adjustments.append(adjustments[-1])
    inputs = Inputs(
        np.empty((len(frame), len(model.columns)), order="F"),
        wanted,
        usable.scored,
        group_codes(frame[model.selection.group], grouping.levels)
        if grouping and by_column
        else None,
        tuple(adjustments),
        CheckedRows(table, model.logs, seen),
        walk,
    )
    for j, name in enumerate(model.columns):
        inputs.values[:, j] = inputs.forward(name, columns[name], ALL)
    inputs.values[~usable.scored] = np.nan
    if grouping and grouping.by_nearest:
        inputs = replace(inputs, groups=ellipses.nearest_groups(inputs.values))
    violations = tuple(_violations(model, inputs))
    notices = (
        *usable.notices,
        *_changed_constants(model, table, usable.scored),
        *_no_group(model, table, inputs),
        *(notice for each in inputs.adjustments for notice in each.notices()),
        *(n for each in violations for n in each.check.notices(inputs.checked, each.rows)),
    )
    return replace(inputs, violations=violations, notices=notices)


def parts(
    model: Model, inputs: Inputs, side: str, reweighting: Reweighting = CALIBRATED
) -> list[Part]:
    """The groups that have scored rows, each with its estimate; or else the whole table."""
    return model.ellipses.parts(
        inputs.scored, inputs.groups, side, reweighting, inputs.checked.seen
    )


def distances(
    model: Model, inputs: Inputs, side: str, reweighting: Reweighting = CALIBRATED
) -> Floats:
    """Each row's "classical" or "robust" distance; NaN for a row that is not scored."""
    measured = parts(model, inputs, side, reweighting)
    found = model.ellipses.distances(inputs.values, measured, side, reweighting)
    found[~inputs.scored] = np.nan
    for each in inputs.violations:
        if not each.in_estimate:
            rows = each.rows.positions
            found[rows] = each.check.combined(found[rows], each.distances)
    return found


def filled_values(model: Model, inputs: Inputs) -> Floats:
    """The model's columns on its scale. A scored row's gaps hold their robust expectations."""
    gaps = np.isnan(inputs.values.sum(axis=1)) & inputs.scored
    if not gaps.any():
        return inputs.values
    values = inputs.values.copy(order="F")
    for part in parts(model, inputs, "robust"):
        cells = values[rows := part.rows & gaps]
        if ESTIMATORS[model.method.method].wide:
            values[rows] = np.where(np.isnan(cells), part.estimate.expected_values(cells), cells)
        else:
            values[rows] = filled(cells, part.estimate)
    return values


def own_checks(model: Model, part: Part) -> list[Check]:
    """The relations that a part's estimate holds itself, as the textbook MCD's exact fit does."""
    relations = strict_relations(part.estimate)
    return [RelationCheck.among(model.columns, strict, model.logs) for strict in relations]


def _violations(model: Model, inputs: Inputs) -> Iterator[Violation]:
    checks = [
        (check, part.rows, True)
        for part in parts(model, inputs, "robust")
        for check in own_checks(model, part)
    ]
    checks += [(check, inputs.scored, False) for check in model.checks]
    for check, among, in_estimate in checks:
        sizes = check.distances(inputs.checked)
        if len(rows := np.flatnonzero(sizes * among)):
            yield Violation(check, RowList(rows), sizes[rows], in_estimate)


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
    if text := [name for name in others if frame[name].notna().any()]:  # only without a schema
        raise DataError(
            f"The model needs numbers in {names(text)}, where {table.name} has text. Correct those"
            " cells, or check the decimal mark."
        )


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
