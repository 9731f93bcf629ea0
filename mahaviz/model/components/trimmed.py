"""The ellipses for a bulk that is not Gaussian: a trimmed fit, with a fitted tail."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mahaviz.model.components.ellipses import Ellipses, Grouping, Pairs, paired
from mahaviz.model.components.pooled import classical_estimates, group_estimates, under_each_rule
from mahaviz.model.draft import Draft
from mahaviz.model.surveys import is_survey
from mahaviz.model.training import Training, within
from mahaviz.stats.estimates import Floats
from mahaviz.stats.laws import ScaledFLaw
from mahaviz.stats.mcd import support_size
from mahaviz.stats.reweighting import CALIBRATED, REWEIGHTINGS
from mahaviz.stats.sampling import Rows
from mahaviz.stats.tails import GAUSSIAN, HEAVY, RATINGS, TailBounds, fit_tail, with_doubt
from mahaviz.stats.trimmed import (
    SMOOTH,
    STRICT,
    SUPPORT,
    TrimmedFit,
    TrimmedFitter,
    Trimming,
    trimmed_fitter,
)


def trimmed_ellipses(draft: Draft) -> tuple[Ellipses, Training]:
    values, chosen, method = draft.values, draft.sample, draft.method
    sample, members = values[chosen], draft.groups.of(chosen).members
    trimming, bounds = (STRICT, RATINGS) if is_survey(draft) else (SMOOTH, HEAVY)
    bounds = GAUSSIAN if method.tails == "gaussian" else bounds
    fitter = _fitter(draft, sample, {}, trimming)
    whole = fitter.robust_fit(sample)
    tail, grouping = _tail([(whole, sample)], bounds, len(draft.noise)), None
    classical = classical_estimates(fitter, values, whole.estimate)
    pairs: Pairs = paired(classical, under_each_rule(whole.calibrated(tail)))
    kept = np.zeros(len(values), dtype=bool)
    kept[chosen] = whole.kept
    if members:
        fitter = _fitter(draft, sample, members, trimming)
        pooled, fits = fitter.robust_groups(sample, members)
        tail = _tail(
            [(fits[k], sample[own]) for k, own in members.items()], bounds, len(draft.noise)
        )
        common, found = group_estimates(fitter, values, draft.groups, (pooled, fits), tail)
        pairs, grouping = common, Grouping(found, pairs, common, draft.groups.by_nearest)
        for k, own in members.items():
            kept[chosen[own]] = fits[k].kept
    if bounds is HEAVY:
        pairs = _doubted(pairs, tail, len(sample))
    h = support_size(len(values), len(draft.columns), method.support_fraction or SUPPORT)
    coarse = tuple(name for name in draft.coarse if name not in draft.selection.in_ellipse)
    masks = {each.name: within(draft.rows, kept) for each in REWEIGHTINGS}
    return (
        Ellipses(pairs, h, tail if draft.gaps else None, tail, grouping, coarse),
        Training(draft.rows, tuple(range(len(draft.columns))), None, None, masks),
    )


def _fitter(
    draft: Draft, rows: Floats, members: Mapping[int, Rows], trimming: Trimming
) -> TrimmedFitter:
    fitter = trimmed_fitter(rows, members, draft.method, trimming)
    noise = [draft.noise.get(*own) for own in zip(draft.columns, fitter.noise, strict=True)]
    return replace(fitter, noise=np.array(noise))


def _doubted(pairs: Pairs, tail: ScaledFLaw, rows: int) -> Pairs:
    """With laws that allow for the error of the fitted tail."""
    pair = pairs[CALIBRATED.name]
    own, new = (with_doubt(law, tail, rows) for law in (pair.robust.law, pair.robust.new_row_law))
    robust = replace(pair.robust, law=own, new_row_law=new)
    return {**pairs, CALIBRATED.name: replace(pair, robust=robust)}


def _tail(parts: Sequence[tuple[TrimmedFit, Floats]], bounds: TailBounds, tied: int) -> ScaledFLaw:
    """One law for the rows of all fits, each measured against the other rows of its own.

    In `tied` columns most residuals are 0, and count as the usual size of their noise.
    """
    tail = None
    for _ in range(1 + any(np.isnan(rows).any() for _, rows in parts)):
        # The common scale of rows with gaps depends on the tail, hence the second pass.
        distances = np.concatenate(
            [fit.left_out(rows, tail) / fit.gaussian_law.scale for fit, rows in parts]
        )
        tail = fit_tail(
            np.hypot(distances, 0.6745 * tied**0.5)[distances + tied > 0],
            parts[0][1].shape[1],
            bounds,
        )
    assert tail
    return tail
