"""One distance for a row's place on the outlier map, and its law.

The distance is the larger of the score distance and the orthogonal distance, once that is put on
the score distance's scale. Each square is nearly a chi-square, the orthogonal one above a floor, so
its cube root is nearly Gaussian (Wilson and Hilferty 1931).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from mahaviz.stats.estimates import Floats
from mahaviz.stats.laws import Law

_MATCHED_RATE = 0.0125
# Rows that lie in the components differ by rounding error alone, which is no outlyingness.
_LEAST_SPREAD = 1e-4
_HALVINGS = 50


def cube_roots(distances: ArrayLike, floor: float = 0) -> Floats:
    """The cube root of each squared distance's excess over a floor."""
    return np.asarray(np.cbrt(np.maximum(np.square(np.minimum(distances, 1e150)) - floor, 0)))


def _from_cube_roots(roots: Floats, floor: float = 0) -> Floats:
    return np.asarray(np.sqrt(roots.clip(0, 1e100) ** 3 + floor))


@dataclass(frozen=True)
class OrthogonalLaw:
    """The `cube_roots` of clean orthogonal distances are `centre + spread * t`, for Student's t."""

    floor: float
    centre: float
    spread: float
    freedom: float

    @classmethod
    def predicting(cls, distances: Floats, floor: float) -> "OrthogonalLaw":
        """The law of one more row like these."""
        roots, n = cube_roots(distances, floor), len(distances)
        spread = max(float(roots.std(ddof=1)) * (1 + 1 / n) ** 0.5, _LEAST_SPREAD)
        return cls(floor, float(roots.mean()), spread, n - 1)

    def p_values(self, distances: ArrayLike) -> Floats:
        t = (cube_roots(distances, self.floor) - self.centre) / self.spread
        return np.asarray(special.stdtr(self.freedom, -t))

    def cutoffs(self, alphas: ArrayLike) -> Floats:
        t = -special.stdtrit(self.freedom, alphas)
        return _from_cube_roots(np.asarray(self.centre + self.spread * t), self.floor)


@dataclass(frozen=True)
class Rescaling:
    """The map from orthogonal distances to the scale of score distances: linear in cube roots."""

    floor: float
    offset: float
    slope: float

    @classmethod
    def matching(cls, orthogonal: OrthogonalLaw, scores: Law) -> "Rescaling":
        """The one that matches the two laws' medians, and their cut-offs at half the usual rate."""
        median, far = cube_roots(scores.cutoffs([0.5, _MATCHED_RATE]))
        reach = -special.stdtrit(orthogonal.freedom, _MATCHED_RATE) * orthogonal.spread
        slope = float((far - median) / reach)
        return cls(orthogonal.floor, float(median - slope * orthogonal.centre), slope)

    def forward(self, distances: ArrayLike) -> Floats:
        return _from_cube_roots(self.offset + self.slope * cube_roots(distances, self.floor))

    def back(self, distances: ArrayLike) -> Floats:
        return _from_cube_roots((cube_roots(distances) - self.offset) / self.slope, self.floor)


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
