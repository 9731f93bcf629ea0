"""Distances with their laws, and the cut-off under each rule."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from mahaviz.errors import DataError
from mahaviz.spec import Threshold
from mahaviz.stats.estimates import Estimate, Floats, fit_mle
from mahaviz.stats.mcd import MCDFit


@dataclass(frozen=True)
class Law:
    p: int

    def cutoff(self, alpha: float) -> float:
        return float(np.sqrt(special.chdtri(self.p, alpha)))

    def p_values(self, distances: ArrayLike) -> Floats:
        return np.asarray(special.chdtrc(self.p, np.square(distances)))


@dataclass(frozen=True, eq=False)
class Scores:
    estimate: Estimate
    distances: Floats
    law: Law


def score(
    X: Floats, fit: MCDFit, textbook: bool, assume_centered: bool = False
) -> tuple[Scores, Scores]:
    classical, robust = fit_mle(X, assume_centered), Estimate(fit.location, fit.covariance)
    law = Law(X.shape[1])
    return Scores(classical, classical.distances(X), law), Scores(robust, robust.distances(X), law)


def cutoff_for(distances: Floats, law: Law, threshold: Threshold) -> float:
    if threshold.rule == "share":
        return float(np.nanquantile(distances, 1 - threshold.alpha))
    if threshold.rule == "distance":
        if threshold.cutoff is None:
            raise DataError("Rule 'distance' needs a cut-off. Give one, or choose another rule.")
        return float(threshold.cutoff)
    return law.cutoff(threshold.alpha)


def table_p_value(distances: Floats, law: Law) -> float:
    n = np.count_nonzero(~np.isnan(distances))
    return float(1 - (1 - law.p_values(np.nanmax(distances))) ** n)
