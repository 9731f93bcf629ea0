"""Fit the law of the distances to the bulk of a table, whose tail may be heavy."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.laws import Law, ScaledFLaw, StretchedLaw
from mahaviz.stats.valleys import upper_valley

GAUSSIAN_FREEDOM = 1e5


@dataclass(frozen=True)
class TailBounds:
    """Beyond the two quantiles, distances are only counted, so outliers cannot lengthen a tail."""

    least_freedom: float
    low: float
    high: float
    most_flagged: float = 1  # of the bulk, at the usual rate; more would show that the law misfits


# These were chosen with benchmarks/real_tables.py.
HEAVY = TailBounds(2, 0.15, 0.85, 0.1)
GAUSSIAN = TailBounds(GAUSSIAN_FREEDOM, 0.15, 0.85)
# Ratings are bounded. What looks like a long tail is a second kind of respondent, and a common one.
RATINGS = TailBounds(23, 0.02, 0.3)
_PARTS = 30
_DEPTH, _USUAL_SHARE = 5, 0.25  # of a valley, and of the cluster beyond it
_GRID = np.array(np.meshgrid(*[np.linspace(-1, 1, 5)] * 2)).reshape(2, -1)
# The log-likelihood that 1 / freedom costs. A few dozen rows cannot tell a tail from outliers.
_PRIOR = 3
_FEWEST_ROWS = 20
_USUAL_RATE, _RARELY = 0.025, 0.02
_FAR_RATES = np.geomspace(_USUAL_RATE, 1e-16, 24)


def in_bulk(distances: Floats) -> Mask:
    """Which distances lie before the first valley on a log scale."""
    logs = np.log(np.maximum(distances, 1e-9))
    return np.asarray(logs < upper_valley(logs, _DEPTH, _USUAL_SHARE))


def fit_tail(distances: Floats, p: int, bounds: TailBounds = HEAVY) -> ScaledFLaw:
    """The scaled F law of greatest likelihood for the bulk's distances, censored at both ends."""
    logs = np.sort(np.log(distances[in_bulk(distances)]))
    if (n := len(logs)) < _FEWEST_ROWS:
        return ScaledFLaw(p, GAUSSIAN_FREEDOM)
    # Means of equal parts of the ordered values stand for them, and move smoothly with each.
    ends = np.linspace(bounds.low, bounds.high, _PARTS + 1) * n
    points = np.diff(np.interp(ends, np.arange(n + 1), np.append(0, logs.cumsum()))) / np.diff(ends)
    low, middle, high = np.interp([ends[0], ends.mean(), ends[-1]], np.arange(n) + 0.5, logs)
    if high - low < 1e-2:
        return ScaledFLaw(p, GAUSSIAN_FREEDOM)
    most = 1 / bounds.least_freedom

    def parameters(weight: Floats, shift: Floats) -> tuple[Floats, Floats]:
        """The freedom and log scale, from two that are nearly independent and of like size."""
        freedom = 1 / np.clip(weight, 1 / GAUSSIAN_FREEDOM, most)
        return freedom, middle + shift - np.log(p * special.fdtri(p, freedom, ends.mean() / n)) / 2

    def likelihood(weight: Floats, shift: Floats) -> Floats:
        freedom, scale = parameters(weight, shift)
        odds = 2 * (points[:, None] - scale) - np.log(freedom)
        inner = p / 2 * odds - (p + freedom) / 2 * np.logaddexp(0, odds)
        inner = inner.mean(axis=0) - special.betaln(p / 2, freedom / 2)
        below = special.fdtr(p, freedom, np.exp(2 * (low - scale)) / p)
        above = special.fdtrc(p, freedom, np.exp(2 * (high - scale)) / p)
        outer = np.log(np.maximum([below, above], 1e-300))
        each = (bounds.high - bounds.low) * inner + bounds.low * outer[0]
        each += (1 - bounds.high) * outer[1]
        outside = np.abs(weight - 1 / freedom)  # keeps the search within the bounds
        return np.asarray(n * each - _PRIOR / freedom - outside)

    best = np.array([most / 2, 0])
    for step in 0.25 * 0.55 ** np.arange(12):
        grid = best[:, None] + step * _GRID
        best = grid[:, likelihood(*grid).argmax()]
    freedom, scale = parameters(*best)
    law = ScaledFLaw(p, float(freedom), float(np.exp(scale)))
    return replace(law, scale=law.scale * _correction(np.exp(logs), law, bounds))


def with_doubt(law: Law, tail: ScaledFLaw, rows: int) -> Law:
    """The law, lengthened beyond the usual cut-off for the error of a tail fitted to so many rows.

    The standard error of 1 / freedom is about 2 / sqrt(cells), and one of them is added.
    """
    longer = replace(tail, freedom=1 / (1 / tail.freedom + 2 / np.sqrt(rows * tail.p)))
    sources = np.log(law.cutoffs(_FAR_RATES)) + 1e-9 * np.arange(len(_FAR_RATES))
    shifts = np.log(longer.cutoffs(_FAR_RATES) / tail.cutoffs(_FAR_RATES))
    targets = sources + shifts - shifts[0]
    return StretchedLaw(law.p, law, tuple(sources.tolist()), tuple(targets.tolist()))


def _correction(ordered: Floats, law: ScaledFLaw, bounds: TailBounds) -> float:
    """What the usual cut-off is multiplied by where no law of this family fits the outer rows.

    A flat cloud ends sooner, and the cut-off moves in until the rows beyond it are no longer too
    few for chance. Past a long shoulder it moves out.
    """
    n, cutoff = len(ordered), law.cutoff(_USUAL_RATE)
    fewest = int(special.bdtrik(_RARELY, n, _USUAL_RATE)) if n > 150 else 0
    highest = ordered[n - 1 - fewest] if fewest else np.inf
    lowest = np.quantile(ordered, 1 - bounds.most_flagged)
    return float(np.clip(cutoff, lowest, highest) / cutoff)
