"""Fit the Gaussian model: one estimator on the columns as they are, for the table or each group."""

from dataclasses import replace

import numpy as np

from mahaviz.errors import DataError
from mahaviz.model.exact_fit.estimate import classical_of, robust_of, unbroken
from mahaviz.model.exact_fit.reporting import structure_notices
from mahaviz.model.exact_fit.structure import Structure, find_structure
from mahaviz.model.groups import (
    Membership,
    classical_metrics,
    group_metrics,
    ordered_sample,
    paired,
)
from mahaviz.model.model import Group, Grouping, Metrics, Model, axis_names
from mahaviz.model.training import Training, within
from mahaviz.spec import ESTIMATORS, Method
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.laws import ScaledFLaw
from mahaviz.stats.reweighting import CALIBRATED, REWEIGHTINGS
from mahaviz.stats.tails import GAUSSIAN_FREEDOM
from mahaviz.stats.trimmed import cloud_fitter


def fit_gaussian(
    blank: Model, values: Floats, rows: Mask, groups: Membership, gaps: bool
) -> tuple[Model, Training]:
    """Complete a model that has no estimates yet. `values` are these rows of its columns."""
    given, method = blank.columns, blank.method
    structure = find_structure(values, given, method)
    metrics, columns = _metrics(structure, method), tuple(given[j] for j in structure.kept)
    law, log = metrics[CALIBRATED.name].robust.law, blank.selection.log
    model = replace(
        blank,
        selection=replace(
            blank.selection, columns=columns, log=tuple(n for n in log if n in columns)
        ),
        dependent=tuple(unbroken(found.relation, law) for found in structure.dependent),
        metrics=metrics,
        h=structure.h,
        gap_law=ScaledFLaw(len(columns), GAUSSIAN_FREEDOM) if gaps else None,
    )
    axes = axis_names(given, blank.transformations)
    notices = tuple(structure_notices(structure, given, axes, np.flatnonzero(rows)))
    training = replace(_training(structure, rows), notices=notices)
    if not groups.levels:
        return model, training
    pooled, found, kept = _fit_groups(structure.values, model, groups)
    kept = within(rows, kept)
    return (
        replace(model, metrics=pooled, grouping=Grouping(found, metrics, pooled)),
        replace(training, support=None, raw=None, kept=dict.fromkeys(training.kept, kept)),
    )


def _metrics(structure: Structure, method: Method) -> dict[str, Metrics]:
    centred, values = method.assume_centered, structure.values
    robust = {each.name: robust_of(structure, each, centred) for each in REWEIGHTINGS}
    if ESTIMATORS[method.method].cells and np.isnan(values).any():
        start = robust[CALIBRATED.name].estimate
        return paired(classical_metrics(cloud_fitter(values, {}, method), values, start), robust)
    return paired({r.name: classical_of(structure, r, centred) for r in REWEIGHTINGS}, robust)


def _fit_groups(
    values: Floats, model: Model, groups: Membership
) -> tuple[dict[str, Metrics], tuple[Group, ...], Mask]:
    """The pooled metrics, the groups, and the rows on which their robust estimates rest.

    A group that can stand alone is fitted as a table of its own would be. The others borrow.
    """
    method, kept = model.method, np.zeros(len(values), dtype=bool)
    if wide := ESTIMATORS[method.method].wide:
        pooled = dict(model.metrics)
        found = [Group(groups.levels[k], len(rows), pooled) for k, rows in groups.members.items()]
    else:
        sample = ordered_sample(values, groups)
        members, quick = groups.of(sample).members, replace(method, method="fast")
        fitter = cloud_fitter(values[sample], members, quick)
        clouds = fitter.robust_groups(values[sample], members)
        pooled, borrowing = group_metrics(fitter, values, groups, clouds, None)
        found = list(borrowing)
        for k, rows in members.items():
            kept[sample[rows]] = clouds[1][k].kept
    for k, rows in groups.members.items():
        if wide or len(rows) >= enough_rows(values.shape[1]):
            try:
                own = find_structure(values[rows], model.columns, method)
            except DataError:  # its rows are copies of a few, or a column is empty in them
                continue
            if len(own.kept) == values.shape[1]:
                found[k] = replace(found[k], metrics=_metrics(own, method))
                kept[rows] = _training(own, np.ones(len(rows), dtype=bool)).kept[CALIBRATED.name]
    return pooled, tuple(found), kept


def _training(structure: Structure, rows: Mask) -> Training:
    counted, fit = within(rows, structure.counted), structure.fit
    if fit is None:
        return Training(counted, (), None, None, {r.name: counted for r in REWEIGHTINGS}, ())
    kept = {each.name: within(counted, fit.kept(each)) for each in REWEIGHTINGS}
    return Training(counted, structure.free, within(counted, fit.support), fit.raw, kept, ())
