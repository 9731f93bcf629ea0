"""Apply a model to a table. A row's distances depend on the model and on that row alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.model.exact_fit.estimate import strict_relations
from mahaviz.model.exact_fit.relation import Relation
from mahaviz.model.exact_fit.structure import columns_of
from mahaviz.model.model import Model, axis_names
from mahaviz.model.selecting import wanted_rows
from mahaviz.model.usable import usable_rows
from mahaviz.notices import Notice, RowList
from mahaviz.notices.columns import ConstantChanged
from mahaviz.notices.exact_fit import BrokenInNewRows
from mahaviz.notices.phrases import choices, names
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.reweighting import CALIBRATED


@dataclass(frozen=True, eq=False)
class Break:
    """The rows that break a strict relation, and the distance that this adds to each."""

    relation: Relation
    columns: Sequence[str]  # to which the relation's places refer
    rows: RowList
    cells: Floats  # of those rows and columns, in the model's units
    distances: Floats


@dataclass(frozen=True, eq=False)
class Inputs:
    """A table as a model sees it. Arrays have the table's length."""

    values: Floats  # of the model's columns, in its units; NaN in a row that is not scored
    wanted: Mask  # the rows of the model's level, or all
    scored: Mask
    breaks: tuple[Break, ...]
    notices: tuple[Notice, ...]  # for a table to which the model was not fitted


def model_inputs(model: Model, table: Table) -> Inputs:
    """Match the columns by name, transform them, and check the model's relations."""
    _check_columns(model, table)
    frame, wanted = table.frame, wanted_rows(table, model.selection)
    columns = {n: frame[n].to_numpy(dtype=float, na_value=np.nan) for n in model.inputs}
    usable, varying = usable_rows(columns, wanted, model.transformations), model.varying
    every = np.empty((len(frame), len(varying)), order="F")
    for j, name in enumerate(varying):
        every[:, j] = usable.columns[name]
    every[~usable.scored] = np.nan
    places = {name: j for j, name in enumerate(varying)}
    values = columns_of(every, [places[name] for name in model.columns])
    breaks = tuple(_breaks(model, values, every))
    notices = [
        *usable.notices,
        *_changed_constants(model, table, usable.scored),
        *(
            BrokenInNewRows(
                b.relation.equation(axis_names(b.columns, model.transformations)), b.rows
            )
            for b in breaks
        ),
    ]
    return Inputs(values, wanted, usable.scored, breaks, tuple(notices))


def distances(model: Model, inputs: Inputs, reweighting: str, side: str) -> Floats:
    """Each row's "classical" or "robust" distance; NaN for a row that is not scored."""
    found: Floats = getattr(model.metrics[reweighting], side).estimate.distances(inputs.values)
    for each in inputs.breaks:
        # No estimate holds a dependent column, so its breaks are added here, to both distances.
        if each.columns[each.relation.target] not in model.selection.columns:
            found[each.rows.positions] = np.hypot(found[each.rows.positions], each.distances)
    return found


def _check_columns(model: Model, table: Table) -> None:
    frame, selection = table.frame, model.selection
    needed = [*model.inputs, *([selection.group] if selection.group and selection.level else [])]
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


def _breaks(model: Model, values: Floats, every: Floats) -> Iterator[Break]:
    broken = strict_relations(model.metrics[CALIBRATED.name].robust.estimate)
    for relations, cells, columns in (
        (broken, values, model.columns),
        (model.dependent, every, model.varying),
    ):
        for strict in relations:
            added = strict.distances(cells)
            if len(rows := np.flatnonzero(added)):
                yield Break(strict.relation, columns, RowList(rows), cells[rows], added[rows])


def _changed_constants(model: Model, table: Table, scored: Mask) -> Iterator[Notice]:
    for name, value in model.constants.items():
        if name in table.frame and table.frame[name].dtype.kind in "iuf":
            differs = np.abs(table.frame[name].to_numpy(dtype=float) - value) > 1e-14 * abs(value)
            if len(rows := np.flatnonzero(differs & scored)):
                yield ConstantChanged(name, value, RowList(rows))
