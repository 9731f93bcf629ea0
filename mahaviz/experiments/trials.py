"""One contaminated table, fitted and measured against the truth."""

import math
from dataclasses import dataclass

import numpy as np

from mahaviz.analysis.structure import search_with
from mahaviz.caching import cached_property
from mahaviz.data.generate import contaminate, draw_outliers
from mahaviz.errors import DataError
from mahaviz.experiments.population import Population
from mahaviz.spec import Method, Recipe, Threshold
from mahaviz.stats.cutoffs import cutoff_for, score
from mahaviz.stats.estimates import Estimate, Floats, fit_mle
from mahaviz.stats.mcd import support_size
from mahaviz.stats.search.exact import most_subsets

# The oracle is the MLE of the clean rows, with the robust estimate's cut-off.
ESTIMATES = ("classical", "robust", "cellwise", "oracle")
MEASURES = ("location", "covariance", "found")
_MOST_ROWS = {"fast": 1000, "deterministic": 1000, "sklearn": 300}
_EXACT_SHARE = 0.02  # of the subsets that one exact search may try


@dataclass(frozen=True, eq=False)
class Experiment:
    """What a set of trials shares. The recipe gives the outliers' kind and distance."""

    population: Population
    recipe: Recipe
    method: Method
    threshold: Threshold

    @cached_property
    def n(self) -> int:
        """How many rows each table gets: all, unless the method would be slow on so many."""
        size, p, method = self.population.size, self.population.p, self.method
        if method.method != "exact":
            return min(size, max(_MOST_ROWS[method.method], 5 * p))
        n, most = p + 2, _EXACT_SHARE * most_subsets(p)
        while n < min(size, _MOST_ROWS["fast"]) and math.comb(n + 1, self._h(n + 1)) <= most:
            n += 1
        return n

    @property
    def estimates(self) -> list[str]:
        """Those of the ESTIMATES that a trial fits."""
        return [name for name in ESTIMATES if name != "cellwise"]

    @property
    def limit(self) -> float:
        """The contamination past which the MCD's subset cannot avoid the outliers.

        Scattered cells reach it when the expected share of rows without one is h / n.
        """
        n, h = self.n, self._h(self.n)
        return 1 - math.pow(h / n, 1 / self.population.p) if self.recipe.cellwise else (n - h) / n

    @property
    def milliseconds(self) -> float:
        """Roughly how long a trial takes. A formula, so that every machine agrees."""
        slow = self.method.method in ("exact", "sklearn")
        return 2 + self.n * (self.population.p + 5) ** 2 / 20_000 + 50 * slow

    def trial(self, repeat: int, contamination: float) -> Floats:
        """Each of the MEASURES (rows) of each of the ESTIMATES (columns); NaN where there is none.

        The repeat's number seeds the table, and more contamination replaces more of it.
        """
        rng, truth, n = np.random.default_rng(repeat), self.population.truth, self.n
        inliers = self.population.draw(n, rng)
        outliers = draw_outliers(self.recipe, n, truth.location, truth.covariance, rng)
        order = rng.permutation(inliers.size) if self.recipe.cellwise else np.arange(n)
        values, cells = contaminate(inliers, outliers, order, contamination)
        planted, centred = cells.any(axis=1), self.method.assume_centered
        results = np.full((len(MEASURES), len(ESTIMATES)), np.nan)
        try:
            fit = search_with(values, self.method)
            sides = score(values, fit, self.threshold.rule == "chi2", centred)
        except DataError:  # rows drawn from a table with ties can fall on a plane
            return results
        judged = {
            name: (side.estimate, cutoff_for(side.distances, side.law, self.threshold))
            for name, side in zip(ESTIMATES, sides, strict=False)
        }
        clean = inliers if self.recipe.cellwise else inliers[~planted]
        if len(clean) > self.population.p + 1:
            judged["oracle"] = fit_mle(clean, centred), judged["robust"][1]
        for name, (estimate, cutoff) in judged.items():
            column = results[:, ESTIMATES.index(name)]
            column[:2] = errors(estimate, truth)
            if planted.any() and np.isfinite(column[1]):
                column[2] = np.mean(estimate.distances(values[planted]) > cutoff)
        return results

    def _h(self, n: int) -> int:
        return support_size(n, self.population.p, self.method.support_fraction)


def errors(estimate: Estimate, truth: Estimate) -> tuple[float, float]:
    """The location error and the covariance error. Neither changes under an affine map.

    The first is the Mahalanobis distance of the centre from the true one. The second is the
    root sum of squares of the logarithms of the eigenvalues of inverse(true) @ estimated.
    """
    spread = np.sqrt(np.diag(truth.covariance))
    root = np.linalg.cholesky(truth.covariance / np.outer(spread, spread))
    whitener = np.linalg.inv(root) / spread
    ratios = np.linalg.eigvalsh(whitener @ estimate.covariance @ whitener.T)
    shape = np.linalg.norm(np.log(ratios)) if ratios[0] > 0 else np.nan
    return float(np.linalg.norm(whitener @ (estimate.location - truth.location))), float(shape)
