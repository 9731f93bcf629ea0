"""Thresholds with few digits that flag the same rows as a given cut-off."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from mahaviz.analysis.result import Analysis, Scores, judge
from mahaviz.spec import Threshold
from mahaviz.stats.discoveries import fdr_cutoff
from mahaviz.stats.laws import Law

# What a link, a flag or a box on a page takes.
CUTOFFS = (0.001, 1e9)
ROWS_PER_FALSE_ALARM = (1.01, 1e12)
MOST_SHARE = 0.999
_MOST_FDR = 0.5


@dataclass(frozen=True)
class Gap:
    """The cut-offs between two neighbouring distances, which all flag the same rows."""

    low: float
    high: float

    @classmethod
    def around(cls, scores: Scores) -> Self:
        distances = scores.distances
        low = np.max(distances, where=distances <= scores.cutoff, initial=0)
        return cls(float(low), float(np.min(distances, where=scores.flagged, initial=np.inf)))

    def __contains__(self, cutoff: float) -> bool:
        return self.low <= cutoff < self.high


def shortest(value: float, fits: Callable[[float], bool], digits: int = 3) -> float:
    """Round to the fewest significant digits, `digits` or more, at which the value still fits.

    A value that does not fit as it stands is rounded to `digits`.
    """
    rounded = [float(f"{value:.{d}g}") for d in range(digits, 18)]
    return next(filter(fits, rounded), rounded[0])


def as_distance(cutoff: float, gap: Gap) -> Threshold:
    """A typed distance near `cutoff`, within the gap unless that is out of range."""
    typed = shortest(float(np.clip(cutoff, *CUTOFFS)), gap.__contains__)
    return Threshold("distance", cutoff=typed)


def as_rate(cutoff: float, gap: Gap, law: Law, rule: str = "calibrated") -> Threshold:
    """A rate of 1 in N whose cut-off is near `cutoff`, within the gap unless that is too rare."""
    fewest, most = ROWS_PER_FALSE_ALARM
    rows = max(1 / max(float(law.p_values(cutoff)), 1 / most), fewest)
    if law.cutoff(1 / rows) not in gap and law.cutoff(1 / most) in gap:
        rows = most
    return Threshold(rule, 1 / shortest(rows, lambda n: law.cutoff(1 / n) in gap))


def as_share(flagged: int, n: int) -> Threshold:
    """A share of `n` rows that flags `flagged` of them, or one row if that is 0."""
    k = max(flagged, 1)
    # The percentile of `share_cutoff` parts the k-th row from the next within these bounds.
    share = shortest(k / n, lambda share: k - 1 + 1e-6 < share * (n - 1) < k - 1e-6, 2)
    return Threshold("share", min(share, MOST_SHARE))


def as_fdr(scores: Scores, gap: Gap) -> Threshold:
    """The false discovery rate at the cut-off, with few digits. It may flag other rows."""
    rate = float(np.clip(scores.expected_by_chance / max(scores.count, 1), 1e-12, _MOST_FDR))

    def fits(rate: float) -> bool:
        return fdr_cutoff(scores.distances, scores.law, rate) in gap

    return Threshold("fdr", shortest(rate, fits if fits(rate) else bool, 2))


def tied_rows(scores: Scores) -> int:
    """How many rows lie exactly on the cut-off. None of them is flagged."""
    return int(np.count_nonzero(scores.distances == scores.cutoff))


def share_rows(share: float, n: int) -> int:
    """How many of `n` rows a share flags where no rows tie, as in `share_cutoff`."""
    return n - 1 - min(int((n - 1) * (1 - share) + 1e-9), n - 2)


def same_rows(analysis: Analysis, rule: str) -> tuple[Threshold, bool]:
    """The threshold under another rule that comes nearest to the robust flags, and whether it
    gives exactly those. `rule` is any but "chi2"."""
    now, n = analysis.robust, int(np.count_nonzero(analysis.scored))
    scores = now
    if analysis.threshold.rule == "chi2":  # the other rules share another estimate
        start = (
            as_share(now.count, n) if now.count else Threshold(alpha=1 / ROWS_PER_FALSE_ALARM[1])
        )
        scores = judge(analysis.scored_table, start).robust
    gap = Gap.around(scores)
    cutoff = scores.cutoff
    if cutoff == gap.low:
        cutoff = (gap.low + min(gap.high, 1.1 * gap.low)) / 2
    if rule == "share":
        threshold = as_share(scores.count, n)
        fits = share_rows(threshold.alpha, n) == scores.count
    elif rule == "fdr":
        threshold = as_fdr(scores, gap)
        fits = fdr_cutoff(scores.distances, scores.law, threshold.alpha) in gap
    elif rule == "distance":
        threshold = as_distance(cutoff, gap)
        fits = (threshold.cutoff or 0) in gap
    else:
        threshold = as_rate(cutoff, gap, scores.law)
        fits = scores.law.cutoff(threshold.alpha) in gap
    return threshold, fits and (scores is now or np.array_equal(scores.flagged, now.flagged))
