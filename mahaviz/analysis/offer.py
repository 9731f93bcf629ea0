"""Offer the adaptive model where the Gaussian one visibly fails."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mahaviz.analysis.scored import ScoredTable, fit_table
from mahaviz.errors import DataError
from mahaviz.notices import Notice, Remedy
from mahaviz.notices.adaptive import AdaptiveOffer
from mahaviz.spec import ESTIMATORS, Selection, Threshold
from mahaviz.stats.cutoffs import cutoff_for
from mahaviz.stats.estimates import Mask
from mahaviz.stats.reweighting import reweighting_for

# Many flags alone are no failure, since a table may have many outliers.
_DOUBTS = {"not_gaussian", "many_flagged", "exact_fit", "common_value", "missing_values"}
_VISIBLE = 0.05  # of the rows: flagged beyond chance and the known outliers, or not scored
_FEWEST = 5
_BETTER = 0.6  # the adaptive model must flag at most this share as many


def adaptive_offer(
    scored: ScoredTable, threshold: Threshold, notices: Sequence[Notice]
) -> Notice | None:
    """Whether to offer is decided at the default threshold; the counts are at this one."""
    method = scored.method
    if method.model != "gaussian" or not scored.training or ESTIMATORS[method.method].wide:
        return None
    if threshold.rule in ("share", "distance") or not _DOUBTS & {each.code for each in notices}:
        return None
    requested = scored.training.requested
    other = scored.remember("adaptive fit", lambda: _better_fit(scored, requested))
    if other is None:
        return None
    remedy = Remedy("Use the adaptive model", {"model": "adaptive"})
    return AdaptiveOffer(
        *_counts(scored, threshold), *_counts(other, threshold), remedies=(remedy,)
    )


def _better_fit(scored: ScoredTable, requested: Selection) -> ScoredTable | None:
    usual, model, wanted = Threshold(), scored.model, np.count_nonzero(scored.inputs.wanted)
    (flagged, n), visible = _counts(scored, usual), max(_VISIBLE * wanted, _FEWEST)
    known = 0 if scored.truth is None else np.count_nonzero(scored.truth & _flagged(scored, usual))
    too_many = flagged - known - usual.alpha * n >= visible
    if not too_many and wanted - n < visible:
        return None
    try:
        other = fit_table(scored.table, requested, replace(model.method, model="adaptive"))
    except DataError:
        return None
    theirs, more = _counts(other, usual)
    return other if (too_many and theirs <= _BETTER * flagged) or more - n >= visible else None


def _counts(scored: ScoredTable, threshold: Threshold) -> tuple[int, int]:
    """Of the rows that the robust distance flags, and of those scored."""
    return int(np.count_nonzero(_flagged(scored, threshold))), int(np.count_nonzero(scored.scored))


def _flagged(scored: ScoredTable, threshold: Threshold) -> Mask:
    side = scored.side("robust", reweighting_for(threshold))
    return side.distances > cutoff_for(side.distances, side.law, threshold)
