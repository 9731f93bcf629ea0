"""One contaminated table, fitted and measured against the truth."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mahaviz.caching import cached_property
from mahaviz.data.generate import contaminate, draw_outliers
from mahaviz.experiments.population import Population
from mahaviz.model.fitting import fit_ellipses
from mahaviz.spec import ESTIMATORS, Method, Recipe, Threshold
from mahaviz.stats.classical import classical_estimate
from mahaviz.stats.cutoffs import cutoff_for
from mahaviz.stats.estimates import Estimate, Floats, fit_mle
from mahaviz.stats.estimators.base import calibrated_classical
from mahaviz.stats.mcd import support_size
from mahaviz.stats.reweighting import reweighting_for

# "robust" sets rows aside, and "cellwise" cells. "oracle" is the MLE of the clean rows.
ESTIMATES = ("classical", "robust", "cellwise", "oracle")
MEASURES = ("location", "covariance", "found")
_LONGEST_FIT_MS = 500  # a longer one would hold up the queue that experiments share
_ADAPTIVE_MS = 8  # what the adaptive model adds to a fit


@dataclass(frozen=True, eq=False)
class Experiment:
    """What a set of trials shares. The recipe gives the outliers' kind and distance."""

    population: Population
    recipe: Recipe
    method: Method
    threshold: Threshold

    @cached_property
    def methods(self) -> dict[str, Method]:
        """The method of the "robust" estimate and, where cells matter, of the "cellwise" one."""
        asked, chosen = self.method, ESTIMATORS[self.method.method]
        usual = Method(assume_centered=asked.assume_centered, model=asked.model)
        methods = {"robust": asked if chosen.searches_rows else usual}
        if chosen.stand_in and self._fit_milliseconds(asked) > _LONGEST_FIT_MS:
            methods["robust"] = replace(methods["robust"], method=chosen.stand_in)
        if chosen.cells:
            methods["cellwise"] = asked
        elif self.recipe.cellwise:
            name = next(name for name, each in ESTIMATORS.items() if each.cells)
            methods["cellwise"] = replace(usual, method=name)
        return methods

    @property
    def adaptive(self) -> bool:
        return self.method.adaptive

    @property
    def estimates(self) -> list[str]:
        """Those of the ESTIMATES that a trial fits."""
        return ["classical", *self.methods, "oracle"]

    @cached_property
    def n(self) -> int:
        """How many rows each table gets: all, unless a method would be slow on so many."""
        return min(map(self._rows, self.methods.values()))

    @property
    def limit(self) -> float:
        """The contamination past which the MCD's subset cannot avoid the outliers.

        Scattered cells reach it when the expected share of rows without one is h / n.
        """
        n, p = self.n, self.population.p
        h = support_size(n, p, self.methods["robust"].support_fraction)
        return 1 - math.pow(h / n, 1 / p) if self.recipe.cellwise else (n - h) / n

    @property
    def milliseconds(self) -> float:
        """Roughly how long a trial takes. A formula, so that every machine agrees."""
        fits = sum(map(self._fit_milliseconds, self.methods.values()))
        return 1.5 + fits + self.adaptive * _ADAPTIVE_MS * len(self.methods)

    def trial(self, repeat: int, contamination: float) -> Floats:
        """Each of the MEASURES (rows) of each of the ESTIMATES (columns); NaN where there is none.

        The repeat's number seeds the table, and more contamination replaces more of it.
        """
        rng, truth, n = np.random.default_rng(repeat), self.population.truth, self.n
        inliers = self.population.draw(n, rng)
        outliers = draw_outliers(self.recipe, n, truth.location, truth.covariance, rng)
        order = rng.permutation(inliers.size) if self.recipe.cellwise else np.arange(n)
        values, cells = contaminate(inliers, outliers, order, contamination)
        planted = cells.any(axis=1)
        fits = self._fits(values)
        clean = inliers if self.recipe.cellwise else inliers[~planted]
        if "robust" in fits and len(clean) > self.population.p + 1:
            fits["oracle"] = fit_mle(clean, self.method.assume_centered), fits["robust"][1]
        results = np.full((len(MEASURES), len(ESTIMATES)), np.nan)
        for name, (estimate, cutoff) in fits.items():
            column = results[:, ESTIMATES.index(name)]
            column[:2] = errors(estimate, truth)
            if planted.any() and np.isfinite(column[1]):
                column[2] = np.mean(estimate.distances(values[planted]) > cutoff)
        return results

    def _fits(self, values: Floats) -> dict[str, tuple[Estimate, float]]:
        """Each estimate that can be fitted to these rows, with its cut-off."""
        reweighting, centred = reweighting_for(self.threshold), self.method.assume_centered
        classical = classical_estimate(values, centred)
        fits = {"classical": calibrated_classical(classical, len(values), centred, reweighting)}
        for name, method in self.methods.items():
            # Rows drawn from a table with ties can fall on a plane.
            if ellipses := fit_ellipses(values, method):
                fits[name] = ellipses.side("robust", reweighting)
        return {
            name: (m.estimate, cutoff_for(m.estimate.distances(values), m.law, self.threshold))
            for name, m in fits.items()
        }

    def _rows(self, method: Method) -> int:
        most = max(ESTIMATORS[method.method].trial_rows, 5 * self.population.p)
        return min(self.population.size, most)

    def _fit_milliseconds(self, method: Method) -> float:
        fast = 0.5 + self._rows(method) * (self.population.p + 5) ** 2 / 20_000
        return ESTIMATORS[method.method].cost * fast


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
