"""From a table to a model. This is the slow step, and no threshold enters it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mahaviz.data.table import Table
from mahaviz.model.exact_fit.estimate import classical_of, robust_of, unbroken
from mahaviz.model.exact_fit.reporting import structure_notices
from mahaviz.model.exact_fit.structure import Structure, find_structure
from mahaviz.model.model import Metrics, Model, axis_names
from mahaviz.model.selecting import resolved, wanted_rows
from mahaviz.model.transformations import Logarithm
from mahaviz.model.usable import usable_part
from mahaviz.notices import Notice
from mahaviz.spec import ESTIMATORS, Limits, Method, Selection
from mahaviz.stats.estimates import Estimate, Mask
from mahaviz.stats.reweighting import CALIBRATED, REWEIGHTINGS


@dataclass(frozen=True, eq=False)
class Training:
    """The part that each row of a table played in a fit. Masks have the table's length."""

    counted: Mask  # the rows that the estimator was given; copies of a row count once
    free: tuple[int, ...]  # the model's columns that it was given; the others are under a relation
    support: Mask | None  # the raw estimate's rows; None if no column is free
    raw: Estimate | None  # of the free columns
    kept: Mapping[str, Mask]  # the final estimate's rows, by the name of a reweighting
    notices: tuple[Notice, ...]


def fit_model(
    table: Table, selection: Selection, method: Method, limits: Limits | None = None
) -> tuple[Model, Training]:
    """Choose the rows and columns, and fit the classical and the robust estimate to them."""
    selection = resolved(table, selection, method, limits or Limits.from_environment())
    transformations = {name: Logarithm() for name in selection.log}
    usable = usable_part(
        {name: table.frame[name].to_numpy(dtype=float) for name in selection.columns},
        wanted_rows(table, selection),
        transformations,
        ESTIMATORS[method.method],
    )
    structure, centred = (
        find_structure(usable.values, usable.columns, method),
        method.assume_centered,
    )
    metrics = {
        each.name: Metrics(
            classical_of(structure, each, centred), robust_of(structure, each, centred)
        )
        for each in REWEIGHTINGS
    }
    columns, law = (
        tuple(usable.columns[j] for j in structure.kept),
        metrics[CALIBRATED.name].robust.law,
    )
    model = Model(
        selection=replace(
            selection, columns=columns, log=tuple(n for n in selection.log if n in columns)
        ),
        method=method,
        inputs=usable.inputs,
        constants=usable.constants,
        missing_codes=table.missing_codes or {},
        transformations={n: t for n, t in transformations.items() if n in usable.inputs},
        dependent=tuple(unbroken(found.relation, law) for found in structure.dependent),
        metrics=metrics,
        row_count=len(usable.values),
        h=structure.h,
    )
    axes, rows = axis_names(usable.columns, transformations), np.flatnonzero(usable.scored)
    notices = (*usable.notices, *structure_notices(structure, usable.columns, axes, rows))
    return model, _training(structure, usable.scored, notices)


def _training(structure: Structure, scored: Mask, notices: tuple[Notice, ...]) -> Training:
    counted, fit = _within(scored, structure.counted), structure.fit
    if fit is None:
        return Training(counted, (), None, None, {r.name: counted for r in REWEIGHTINGS}, notices)
    kept = {each.name: _within(counted, fit.kept(each)) for each in REWEIGHTINGS}
    return Training(counted, structure.free, _within(counted, fit.support), fit.raw, kept, notices)


def _within(rows: Mask, chosen: Mask) -> Mask:
    """A mask over some rows of a table, as a mask over all of them."""
    if len(chosen) == len(rows):
        return chosen
    whole = np.zeros(len(rows), dtype=bool)
    whole[rows] = chosen
    return whole
