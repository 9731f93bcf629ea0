"""What each possible cut-off would flag, catch and cost."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis.result import Analysis, Scores
from mahaviz.spec.threshold_page import ThresholdPage
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

_CURVE_POINTS = 400


@dataclass(frozen=True)
class Tally:
    """The flags of one distance against the known truth."""

    caught: int
    missed: int
    false_alarms: int
    cleared: int


@dataclass(frozen=True, eq=False)
class Sweep:
    """Falling cut-offs with the rows beyond each. `caught` is None without the truth."""

    cutoffs: Floats
    flagged: Rows
    caught: Rows | None
    costs: Floats
    cheapest: int  # an index into the arrays


@dataclass(frozen=True, eq=False)
class Change:
    """The rows that entered and left the flagged set, worst first."""

    entered: Rows
    left: Rows


def tally(analysis: Analysis, scores: Scores) -> Tally | None:
    if analysis.truth is None:
        return None
    truth, flagged = analysis.truth[analysis.scored], scores.flagged[analysis.scored]
    cells = [truth & flagged, truth & ~flagged, ~truth & flagged, ~truth & ~flagged]
    return Tally(*(int(cell.sum()) for cell in cells))


def sweep(analysis: Analysis, scores: Scores, threshold_page: ThresholdPage) -> Sweep:
    """Try every cut-off that gives other flags; keep the cheapest and enough others to draw."""
    order = np.argsort(-scores.distances)[: analysis.scored.sum()]
    distances = scores.distances[order]
    # A cut-off cannot part tied rows. Each lies halfway across a gap between two distances.
    flagged = np.flatnonzero(np.diff(distances, prepend=np.inf, append=0) < 0)
    padded = np.concatenate([[1.1 * distances[0]], distances, [0]])
    cutoffs = (padded[flagged] + padded[flagged + 1]) / 2
    costs: Floats = flagged.astype(np.float64) * threshold_page.review_cost
    caught = None
    if analysis.truth is not None:
        found = np.concatenate([[0], np.cumsum(analysis.truth[order])])
        caught = found[flagged]
        costs = costs + (found[-1] - caught) * threshold_page.miss_cost
    cheapest = int(np.argmin(costs))
    keep = np.union1d(_spaced(len(flagged)), [cheapest])
    return Sweep(
        cutoffs[keep],
        flagged[keep],
        None if caught is None else caught[keep],
        costs[keep],
        int(np.searchsorted(keep, cheapest)),
    )


def _spaced(count: int) -> Rows:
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


def cost(analysis: Analysis, scores: Scores, threshold_page: ThresholdPage) -> float:
    """Reviews of the flagged rows, plus the misses where the truth is known."""
    known = tally(analysis, scores)
    missed = known.missed if known else 0
    return scores.count * threshold_page.review_cost + missed * threshold_page.miss_cost
