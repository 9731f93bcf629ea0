"""The textbook ellipses: one estimator with its own law, for the table or for each group."""

from dataclasses import replace

import numpy as np

from mahaviz.errors import DataError
from mahaviz.model.components.ellipses import Ellipses, Group, Grouping, Pairs, paired
from mahaviz.model.components.pooled import classical_estimates, group_estimates
from mahaviz.model.components.relation_check import RelationCheck
from mahaviz.model.draft import Draft
from mahaviz.model.exact_fit.estimate import classical_of, least_break, robust_of, unbroken
from mahaviz.model.exact_fit.reporting import structure_notices
from mahaviz.model.exact_fit.structure import Structure, find_structure
from mahaviz.model.training import Training, within
from mahaviz.model.transformations import axis_names
from mahaviz.spec import ESTIMATORS, Method
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.estimates import Estimate, Mask
from mahaviz.stats.estimators import fit_robust
from mahaviz.stats.laws import ChiSquareLaw, ScaledFLaw
from mahaviz.stats.reweighting import CALIBRATED, REWEIGHTINGS
from mahaviz.stats.sampling import sample_among
from mahaviz.stats.tails import GAUSSIAN_FREEDOM
from mahaviz.stats.trimmed import TrimmedFitter, trimmed_fitter

# The MCD was drawn away if this share of its subset is as rare as that in the bulk.
_DRAWN, _FAR_RATE = 0.05, 1e-5


def textbook_ellipses(draft: Draft) -> tuple[Ellipses, Training]:
    """A column that depends on the others leaves the draft's columns for its checks."""
    given = draft.columns
    structure = find_structure(draft.values, given, draft.method)
    pairs = _pairs(structure, draft.method)
    least = least_break(pairs[CALIBRATED.name].robust.law)
    draft.checks[:0] = [
        RelationCheck.among(given, unbroken(found.relation, least), draft.logs)
        for found in structure.dependent
    ]
    draft.notices += structure_notices(
        structure, given, axis_names(given, draft.logs), draft.places
    )
    draft.columns, draft.values = [given[j] for j in structure.kept], structure.values
    return _in_groups(draft, pairs, structure.h, _training(structure, draft.rows), exact_fits=True)


def gaussian_ellipses(draft: Draft, bulk: Estimate | None) -> tuple[Ellipses, Training] | None:
    """The same ellipses for columns without an exact fit; None if the search meets one.

    The MCD is that of the complete rows. If a tight cluster draws it away from the `bulk`, it is
    found again without the rows that are far from that.
    """
    values, method = draft.values, draft.method
    rows = ~np.isnan(values.sum(axis=1)) | ESTIMATORS[method.method].gaps
    try:
        fit = fit_robust(values if rows.all() else values[rows], method)
        plain = ESTIMATORS[method.method].searches_rows and not method.support_fraction
        if bulk and plain and not draft.groups.levels:
            limit = ChiSquareLaw(len(draft.columns)).cutoff(_FAR_RATE)
            if np.mean(bulk.distances(fit.values[sample_among(fit.support)]) > limit) > _DRAWN:
                rows &= ~(bulk.distances(values) > limit)
                fit = fit_robust(values[rows], method)
    except DataError:
        return None
    robust = {each.name: fit.robust(each) for each in REWEIGHTINGS}
    fitter = TrimmedFitter(np.zeros(len(draft.columns)), method)
    pairs = paired(classical_estimates(fitter, values, robust[CALIBRATED.name].estimate), robust)
    counted, free = within(draft.rows, rows), tuple(range(len(draft.columns)))
    kept = {each.name: within(counted, fit.kept(each)) for each in REWEIGHTINGS}
    training = Training(counted, free, within(counted, fit.support), fit.raw, kept)
    return _in_groups(draft, pairs, fit.h, training, exact_fits=False)


def _in_groups(
    draft: Draft, pairs: Pairs, h: int, training: Training, exact_fits: bool
) -> tuple[Ellipses, Training]:
    gap_law = ScaledFLaw(len(draft.columns), GAUSSIAN_FREEDOM) if draft.gaps else None
    if not draft.groups.levels:
        return Ellipses(pairs, h, gap_law), training
    pooled, found, kept = _fit_groups(draft, pairs, exact_fits)
    kept = within(draft.rows, kept)
    return (
        Ellipses(
            pooled, h, gap_law, grouping=Grouping(found, pairs, pooled, draft.groups.by_nearest)
        ),
        replace(training, support=None, raw=None, kept=dict.fromkeys(training.kept, kept)),
    )


def _pairs(structure: Structure, method: Method) -> Pairs:
    centred, values = method.assume_centered, structure.values
    robust = {each.name: robust_of(structure, each, centred) for each in REWEIGHTINGS}
    if ESTIMATORS[method.method].cells and np.isnan(values).any():
        fitter, start = trimmed_fitter(values, {}, method), robust[CALIBRATED.name].estimate
        return paired(classical_estimates(fitter, values, start), robust)
    return paired({r.name: classical_of(structure, r, centred) for r in REWEIGHTINGS}, robust)


def _fit_groups(
    draft: Draft, whole: Pairs, exact_fits: bool
) -> tuple[Pairs, tuple[Group, ...], Mask]:
    """The pooled estimates, the groups, and the rows on which their robust estimates rest.

    A group that can stand alone is fitted as a table of its own would be. The others borrow.
    """
    values, groups, method = draft.values, draft.groups, draft.method
    kept = np.zeros(len(values), dtype=bool)
    if wide := ESTIMATORS[method.method].wide:
        pooled = whole
        found = [Group(groups.levels[k], len(rows), pooled) for k, rows in groups.members.items()]
    else:
        sample = groups.sample(draft.shuffled)
        members, quick = groups.of(sample).members, replace(method, method="fast")
        fitter = trimmed_fitter(values[sample], members, quick)
        fits = fitter.robust_groups(values[sample], members)
        pooled, borrowing = group_estimates(fitter, values, groups, fits, None)
        found = list(borrowing)
        for k, rows in members.items():
            kept[sample[rows]] = fits[1][k].kept
    for k, rows in groups.members.items():
        if not ESTIMATORS[method.method].gaps:
            rows = rows[~np.isnan(values[rows]).any(axis=1)]
        if wide or len(rows) >= enough_rows(values.shape[1]):
            try:
                own = find_structure(values[rows], draft.columns, method)
            except DataError:  # its rows are copies of a few, or a column is empty in them
                continue
            if len(own.kept) == values.shape[1] and (exact_fits or not own.relations):
                found[k] = replace(found[k], pairs=_pairs(own, method))
                kept[rows] = _training(own, np.ones(len(rows), dtype=bool)).kept[CALIBRATED.name]
    return pooled, tuple(found), kept


def _training(structure: Structure, rows: Mask) -> Training:
    counted, fit = within(rows, structure.counted), structure.fit
    if fit is None:
        return Training(counted, (), None, None, {r.name: counted for r in REWEIGHTINGS})
    kept = {each.name: within(counted, fit.kept(each)) for each in REWEIGHTINGS}
    return Training(counted, structure.free, within(counted, fit.support), fit.raw, kept)
