"""How the distances of clean Gaussian rows are distributed."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from mahaviz.stats.estimates import Floats

Knots = tuple[float, ...] | Floats
# The p-values at which one law is matched to another: from 0.99999 down to 1e-16.
_RATES = special.expit(np.concatenate([np.arange(12, -10, -0.1), np.arange(-10, -37, -0.5)]))


@dataclass(frozen=True)
class Law(ABC):
    """The law of a clean row's distance d in p columns."""

    p: int

    def cutoff(self, alpha: float) -> float:
        """The distance that a share `alpha` of clean rows exceed."""
        return float(self.cutoffs(alpha))

    @abstractmethod
    def cutoffs(self, alphas: ArrayLike) -> Floats:
        """`cutoff` for several shares at once."""

    @abstractmethod
    def p_values(self, distances: ArrayLike) -> Floats:
        """The share of clean rows beyond each distance; NaN for NaN."""


@dataclass(frozen=True)
class ChiSquareLaw(Law):
    """The textbook law: exact if the centre and the covariance were known."""

    def cutoffs(self, alphas: ArrayLike) -> Floats:
        return np.asarray(np.sqrt(special.chdtri(self.p, alphas)))

    def p_values(self, distances: ArrayLike) -> Floats:
        return np.asarray(special.chdtrc(self.p, _squared(distances)))


@dataclass(frozen=True)
class InSampleLaw(Law):
    """The exact Beta law of a row against the MLE of n rows that include it."""

    n: int
    centred: bool

    @property
    def _freedom(self) -> int:
        return self.n - (not self.centred)

    def cutoffs(self, alphas: ArrayLike) -> Floats:
        share = special.betainccinv(self.p / 2, (self._freedom - self.p) / 2, alphas)
        return np.asarray(np.sqrt(self._freedom * share))

    def p_values(self, distances: ArrayLike) -> Floats:
        share = np.minimum(_squared(distances) / self._freedom, 1)
        return _beta_tail(self.p / 2, (self._freedom - self.p) / 2, share, 1 - share)


@dataclass(frozen=True)
class OutOfSampleLaw(Law):
    """The exact F law of a row against the MLE of n other rows."""

    n: int
    centred: bool

    @property
    def _shape(self) -> tuple[float, float, int]:
        lead = not self.centred
        return self.p / 2, (self.n - lead - self.p + 1) / 2, self.n + lead

    def cutoffs(self, alphas: ArrayLike) -> Floats:
        a, b, unit = self._shape
        odds = special.betainccinv(a, b, alphas) / special.betaincinv(b, a, alphas)
        return np.asarray(np.sqrt(unit * odds))

    def p_values(self, distances: ArrayLike) -> Floats:
        a, b, unit = self._shape
        squared = _squared(distances)
        return _beta_tail(a, b, squared / (unit + squared), unit / (unit + squared))


@dataclass(frozen=True)
class ScaledFLaw(Law):
    """(d / scale)^2 / p follows F(p, freedom), as it does for rows from a multivariate t law."""

    freedom: float
    scale: float = 1

    def cutoffs(self, alphas: ArrayLike) -> Floats:
        a, b = self.p / 2, self.freedom / 2
        odds = special.betainccinv(a, b, alphas) / special.betaincinv(b, a, alphas)
        return np.asarray(self.scale * np.sqrt(self.freedom * odds))

    def p_values(self, distances: ArrayLike) -> Floats:
        squared, unit = _squared(distances), self.freedom * self.scale**2
        shares = squared / (unit + squared), unit / (unit + squared)
        return _beta_tail(self.p / 2, self.freedom / 2, *shares)


@dataclass(frozen=True)
class StretchedLaw(Law):
    """Another law with its axis stretched, so that each of `sources` moves to its `target`.

    Both are rising logarithms of distances. The map is linear between them, and a shift beyond.
    """

    base: Law
    sources: tuple[float, ...]
    targets: tuple[float, ...]

    def cutoffs(self, alphas: ArrayLike) -> Floats:
        return _moved(self.base.cutoffs(alphas), self.sources, self.targets)

    def p_values(self, distances: ArrayLike) -> Floats:
        return self.base.p_values(_moved(distances, self.targets, self.sources))


def converted(distances: ArrayLike, source: Law, target: Law) -> Floats:
    """The distances that have, under `target`, the p-values that these have under `source`.

    The map is interpolated, and exchanging the laws inverts it.
    """
    knots = (
        _remembered(law) if isinstance(law, ScaledFLaw) else _log_cutoffs(law)
        for law in (source, target)
    )
    return _moved(distances, *knots)


def _log_cutoffs(law: Law) -> Floats:
    steps = 1e-9 * np.arange(len(_RATES))  # a bounded law's cut-offs must still rise
    return np.asarray(np.maximum.accumulate(np.log(law.cutoffs(_RATES))) + steps)


_remembered = lru_cache(maxsize=4096)(_log_cutoffs)


def _moved(distances: ArrayLike, old: Knots, new: Knots) -> Floats:
    d = np.minimum(distances, 1e150)
    shifts = np.interp(np.log(np.maximum(d, 1e-300)), old, np.subtract(new, old))
    return np.asarray(d * np.exp(shifts))


def _squared(distances: ArrayLike) -> Floats:
    return np.asarray(np.square(np.minimum(distances, 1e150)))


def _beta_tail(a: float, b: float, x: Floats, rest: Floats) -> Floats:
    """P(Beta(a, b) > x), given `rest` = 1 - x. scipy's own complement is many times slower."""
    tail = np.asarray(special.betainc(b, a, rest))
    near_one = np.asarray(x < 1e-6 / b)  # where `rest` has lost the digits of x
    tail[near_one] = 1 - special.betainc(a, b, np.asarray(x)[near_one])
    return tail
