"""The test of a whole table: do its distances hold more than chance explains?"""

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from mahaviz.stats.estimates import Floats
from mahaviz.stats.laws import Law
from mahaviz.stats.sampling import largest

# The count's p-value is multiplied by this, so that it adds little to the rate of false verdicts.
_COUNT_PENALTY = 5
# How far a cut-off may miss its rate on clean rows: under a Gaussian law, and under a fitted tail.
_SLACK = 1.15, 1.4
_OUTER, _MOST_OUTER = 0.15, 200  # the share, and the number, of distances that show a tail's shape
_LEADS = 1, 3, 10, 30, 90  # how many of them are tested for lying beyond it


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the test needs of some rows. That of several batches adds up."""

    rows: int = 0
    flagged: int = 0
    farthest: Floats = field(default_factory=lambda: np.empty(0))  # the largest first
    proof: bool = False  # a row is certainly wrong, as one that breaks a sum is

    @classmethod
    def of(cls, distances: Floats, cutoff: float, proof: bool) -> "Evidence":
        rows, flagged = (int(np.count_nonzero(distances > limit)) for limit in (-1, cutoff))
        return cls(rows, flagged, distances[largest(distances, _MOST_OUTER)], proof)

    def __add__(self, other: "Evidence") -> "Evidence":
        farthest = -np.sort(-np.append(self.farthest, other.farthest))[:_MOST_OUTER]
        counts = self.rows + other.rows, self.flagged + other.flagged
        return Evidence(*counts, farthest, self.proof or other.proof)

    def p_values(self, law: Law, cutoff: float, fitted_tail: bool) -> tuple[float, float]:
        """The chances that a clean table has rows so far out, and that it has so many flags."""
        least = float(law.p_values(self.farthest[0])) if self.rows else 1
        far = float(-np.expm1(self.rows * np.log1p(-least))) if least < 1 else 1.0  # Sidak's rule
        if fitted_tail and self.proof:
            far = min(far, least)
        elif fitted_tail:  # far out, such a law is only a guess, so the rows must confirm it
            far = max(far, _lead_p_value(self.farthest[: int(_OUTER * self.rows)]))
        rate = min(_SLACK[fitted_tail] * float(law.p_values(cutoff)), 1)
        many = special.bdtrc(self.flagged - 1, self.rows, rate) if self.flagged else 1
        return far, min(_COUNT_PENALTY * float(many), 1)


def _lead_p_value(farthest: Floats) -> float:
    """The chance that the first few lead the others by so much, under any power-law tail.

    The gaps between the logarithms, each times its rank, are then independent and exponential
    (Hill 1975). Under a lighter tail the first ones are smaller, so the test errs on the safe side.
    """
    gaps = -np.diff(np.log(np.maximum(farthest, 1e-300))) * np.arange(1, max(len(farthest), 1))
    chances = [
        special.fdtrc(2 * k, 2 * (len(gaps) - k), gaps[:k].mean() / max(gaps[k:].mean(), 1e-9))
        for k in _LEADS
        if len(gaps) > 2 * k
    ]
    return float(min(min(chances, default=0) * len(chances), 1))
