"""One distance for a row's place on the outlier map, and its law.

The distance is the larger of the score distance and the orthogonal distance, once that is put on
the score distance's scale. Both are nearly Gaussian after the power 2/3 (Wilson and Hilferty).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from mahaviz.stats.estimates import Floats
from mahaviz.stats.laws import Law

POWER = 2 / 3
_HALVINGS = 50


@dataclass(frozen=True)
class OrthogonalLaw:
    """A clean row's orthogonal distance to the POWER is `centre + spread * t`, for Student's t."""

    centre: float
    spread: float
    freedom: float

    def p_values(self, distances: ArrayLike) -> Floats:
        return np.asarray(
            special.stdtr(self.freedom, (self.centre - np.power(distances, POWER)) / self.spread)
        )

    def cutoffs(self, alphas: ArrayLike) -> Floats:
        powers = self.centre - self.spread * special.stdtrit(self.freedom, alphas)
        return np.asarray(np.maximum(powers, 0) ** (1 / POWER))


@dataclass(frozen=True)
class Rescaling:
    """The map from orthogonal distances to the scale of score distances: linear in the POWER."""

    offset: float
    slope: float

    @classmethod
    def matching(cls, orthogonal: OrthogonalLaw, scores: Law) -> "Rescaling":
        """The one that matches the two laws' medians, and their cut-offs at half the usual rate."""
        rates = [0.5, 0.0125]
        old, new = orthogonal.cutoffs(rates) ** POWER, scores.cutoffs(rates) ** POWER
        slope = float((new[1] - new[0]) / (old[1] - old[0]))
        return cls(float(new[0] - slope * old[0]), slope)

    def forward(self, distances: ArrayLike) -> Floats:
        powers = self.offset + self.slope * np.power(distances, POWER)
        return np.asarray(np.maximum(powers, 0) ** (1 / POWER))

    def back(self, distances: ArrayLike) -> Floats:
        powers = (np.power(distances, POWER) - self.offset) / self.slope
        return np.asarray(np.maximum(powers, 0) ** (1 / POWER))


@dataclass(frozen=True)
class LargerDistanceLaw(Law):
    """The law of the larger of the two distances, taken as independent. p counts the components."""

    scores: Law
    orthogonal: OrthogonalLaw
    rescaling: Rescaling

    def p_values(self, distances: ArrayLike) -> Floats:
        one = self.scores.p_values(distances)
        other = self.orthogonal.p_values(self.rescaling.back(distances))
        return np.asarray(one + other - one * other)

    def cutoffs(self, alphas: ArrayLike) -> Floats:
        alphas = np.asarray(alphas, dtype=float)
        low, high = self._larger_cutoff(alphas), self._larger_cutoff(alphas / 2)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            beyond = self.p_values(middle) < alphas
            low, high = np.where(beyond, low, middle), np.where(beyond, middle, high)
        return high

    def _larger_cutoff(self, alphas: Floats) -> Floats:
        orthogonal = self.rescaling.forward(self.orthogonal.cutoffs(alphas))
        return np.asarray(np.maximum(self.scores.cutoffs(alphas), orthogonal))
