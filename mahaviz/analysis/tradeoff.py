"""What each possible cut-off would flag, catch and cost."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.analysis.equivalents import CUTOFFS, ROWS_PER_FALSE_ALARM, Gap, as_distance, as_rate
from mahaviz.analysis.result import Analysis, Scores
from mahaviz.spec import Threshold
from mahaviz.spec.threshold_page import Costs
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

_CURVE_POINTS = 400
_TIED = 1e-9  # distances closer than this share of their size differ by rounding error alone


@dataclass(frozen=True)
class Tally:
    """The flags of one distance against the truth. Rows of unknown truth are counted apart."""

    caught: int
    missed: int
    false_alarms: int
    cleared: int
    missed_unscored: int = 0  # the part of `missed` that has no distance
    unknown: int = 0  # scored rows whose truth is blank
    unknown_flagged: int = 0

    @property
    def outliers(self) -> int:
        return self.caught + self.missed


@dataclass(frozen=True, eq=False)
class Sweep:
    """Falling cut-offs, each with its counts and cost. Without the truth, two counts are None.

    The robust distance's costs then include the estimated misses.
    """

    cutoffs: Floats
    flagged: Rows
    caught: Rows | None
    false_alarms: Rows | None
    costs: Floats
    cheapest: int  # an index into the arrays
    cheapest_threshold: Threshold  # the setting that gives that entry


@dataclass(frozen=True, eq=False)
class Change:
    """The rows that entered and left the flagged set, worst first."""

    entered: Rows
    left: Rows


def tally(analysis: Analysis, scores: Scores) -> Tally | None:
    """None where the analysis has no truth column."""
    truth, known = analysis.truth, analysis.truth_known
    if truth is None or known is None:
        return None
    flagged, scored = scores.flagged, analysis.scored
    inliers, unknown = known & ~truth & scored, ~known & scored
    masks = [truth & flagged, truth & ~flagged, inliers & flagged, inliers & ~flagged]
    masks += [truth & ~scored, unknown, unknown & flagged]
    return Tally(*(int(np.count_nonzero(mask)) for mask in masks))


def cost(analysis: Analysis, scores: Scores, costs: Costs) -> float:
    """Reviews of the flagged rows, plus the misses where the truth is known."""
    known = tally(analysis, scores)
    return scores.count * costs.review_cost + (known.missed if known else 0) * costs.miss_cost


def estimated_cost(analysis: Analysis, rows: ArrayLike, costs: Costs) -> Floats:
    """Reviews of so many of the worst rows, plus the real outliers thought to be left."""
    missed = analysis.finds.total - analysis.finds.among(rows)
    return np.asarray(np.multiply(rows, costs.review_cost) + missed * costs.miss_cost)


def sweep(analysis: Analysis, scores: Scores, costs: Costs) -> Sweep:
    """Try every cut-off that gives other flags; keep the cheapest and enough others to draw."""
    order = np.argsort(-scores.distances)[: np.count_nonzero(analysis.scored)]
    ends = np.concatenate([[np.inf], scores.distances[order], [0]])
    flagged = np.flatnonzero(ends[1:] < ends[:-1] * (1 - _TIED))
    highs, lows = ends[flagged], ends[flagged + 1]
    cutoffs = (np.minimum(highs, 1.1 * ends[1]) + lows) / 2
    totals: Floats = flagged.astype(np.float64) * costs.review_cost
    caught = false_alarms = None
    truth, known = analysis.truth, analysis.truth_known
    if truth is not None and known is not None:
        caught, false_alarms = (
            np.concatenate([[0], np.cumsum(kind[order])])[flagged]
            for kind in (truth, known & ~truth)
        )
        totals = totals + (np.count_nonzero(truth) - caught) * costs.miss_cost
    elif scores is analysis.robust:
        totals = estimated_cost(analysis, flagged, costs)

    # The textbook rule has an estimate of its own, so no typed distance stands for its cut-offs.
    by_rate = analysis.threshold.rule == "chi2"
    least, most = scores.law.cutoffs(1 / np.array(ROWS_PER_FALSE_ALARM)) if by_rate else CUTOFFS
    best = int(np.argmin(np.where((highs > least) & (lows <= most), totals, np.inf)))
    gap = Gap(lows[best], highs[best])
    if by_rate:
        threshold = as_rate(cutoffs[best], gap, scores.law, "chi2")
    else:
        threshold = as_distance(cutoffs[best], gap)
    cutoffs[best] = threshold.cutoff or scores.law.cutoff(threshold.alpha)

    keep = np.union1d(_spaced(len(flagged)), [best])
    return Sweep(
        cutoffs[keep],
        flagged[keep],
        None if caught is None else caught[keep],
        None if false_alarms is None else false_alarms[keep],
        totals[keep],
        int(np.searchsorted(keep, best)),
        threshold,
    )


def _spaced(count: int) -> Rows:
    """Places in a long array: dense at its start, where few rows are flagged, and even after."""
    if count <= _CURVE_POINTS:
        return np.arange(count)
    half = _CURVE_POINTS // 2
    places = np.concatenate([np.geomspace(1, count, half) - 1, np.linspace(0, count - 1, half)])
    return places.round().astype(np.intp)


def change(pinned: Scores, now: Scores) -> Change:
    def worst_first(rows: Rows) -> Rows:
        return rows[np.argsort(-now.distances[rows], kind="stable")]

    return Change(
        worst_first(np.flatnonzero(now.flagged & ~pinned.flagged)),
        worst_first(np.flatnonzero(pinned.flagged & ~now.flagged)),
    )
