"""Estimates from trimmed fits: of rows with gaps, and of groups that borrow from each other."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mahaviz.model.components.ellipses import Group, Pairs, paired
from mahaviz.model.groups import Membership
from mahaviz.stats.calibrated import CalibratedEstimate
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.classical import classical_estimate
from mahaviz.stats.estimates import Estimate, Floats
from mahaviz.stats.estimators.base import calibrated_classical
from mahaviz.stats.laws import ScaledFLaw
from mahaviz.stats.reweighting import REWEIGHTINGS
from mahaviz.stats.trimmed import TrimmedFit, TrimmedFitter, about_centres


def classical_estimates(
    fitter: TrimmedFitter, rows: Floats, start: Estimate, prior: TrimmedFit | None = None
) -> dict[str, CalibratedEstimate]:
    """The mean and covariance of all the rows, with their laws under each reweighting.

    Rows too few for a covariance of their own borrow the prior's.
    """
    (n, p), centred = rows.shape, fitter.method.assume_centered
    prior = prior if n < enough_rows(p) else None
    if prior or np.isnan(rows.sum()):
        return under_each_rule(fitter.plain_fit(rows, np.ones(n, bool), start, prior).calibrated())
    estimate = classical_estimate(rows, centred)
    return {each.name: calibrated_classical(estimate, n, centred, each) for each in REWEIGHTINGS}


def under_each_rule(given: CalibratedEstimate) -> dict[str, CalibratedEstimate]:
    """One estimate for every reweighting, with the law that each prescribes."""
    return {
        each.name: replace(
            given, law=each.law_or(given.law), new_row_law=each.law_or(given.new_row_law)
        )
        for each in REWEIGHTINGS
    }


def group_estimates(
    fitter: TrimmedFitter,
    values: Floats,
    groups: Membership,
    robust: tuple[TrimmedFit, Mapping[int, TrimmedFit]],
    tail: ScaledFLaw | None,
) -> tuple[Pairs, tuple[Group, ...]]:
    """The pooled estimates and each group's, from their robust fits and all their rows."""
    members, (pooled, fits) = groups.members, robust
    moved = about_centres(values, members, fitter.method.assume_centered, _means)
    every = np.ones(len(moved), dtype=bool)
    plain = fitter.plain_fit(moved, every, pooled.estimate, groups=len(members))
    plain = replace(plain, strength=pooled.strength)
    found = tuple(
        Group(
            groups.levels[k],
            len(rows),
            paired(
                classical_estimates(fitter, values[rows], fits[k].estimate, plain),
                under_each_rule(fits[k].calibrated(tail)),
            ),
        )
        for k, rows in members.items()
    )
    # No row is measured by the pooled estimates. Their laws only set the common scale.
    sides = [replace(m, law=m.new_row_law) for m in (plain.calibrated(), pooled.calibrated(tail))]
    return paired(*map(under_each_rule, sides)), found


def _means(rows: Floats) -> Floats:
    counts = np.count_nonzero(~np.isnan(rows), axis=0)
    return np.asarray(np.nansum(rows, axis=0) / np.where(counts > 0, counts, np.nan))
