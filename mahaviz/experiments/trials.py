"""One contaminated table, fitted and measured against the truth."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.analysis.structure import search_with
from mahaviz.data.generate import draw_inliers, draw_outliers, true_law
from mahaviz.errors import DataError
from mahaviz.spec import Method, Recipe, Threshold
from mahaviz.stats.cutoffs import cutoff_for, score
from mahaviz.stats.estimates import Estimate, Floats, fit_mle
from mahaviz.stats.mcd import support_size
from mahaviz.stats.sampling import sample_among
from mahaviz.stats.search.exact import most_subsets

ESTIMATES = ("classical", "robust", "oracle")
MEASURES = ("location", "covariance", "found")
_MOST_ROWS = {"fast": 1000, "deterministic": 1000, "sklearn": 300}
_KEPT_ROWS = 10_000
_MOST_COLUMNS = 50
_EXACT_SHARE = 0.02  # of the subsets that one exact search may try


@dataclass(frozen=True, eq=False)
class Population:
    """Where the inliers come from: a Gaussian law or, if there are `rows`, a table's own."""

    law: Estimate
    size: int
    rows: Floats | None = None

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        if self.rows is None:
            return draw_inliers(n, self.law.location, self.law.covariance, rng)
        return self.rows[rng.choice(len(self.rows), n, replace=False)]


def population(recipe: Recipe, method: Method, base: Analysis | None) -> Population:
    """The recipe's law, or the unflagged rows of `base` in the columns of its MCD search."""
    if base is None:
        _need_rows(recipe.n, recipe.p)
        return Population(Estimate(*true_law(recipe)), recipe.n)
    structure = base.fitted.structure
    if len(structure.free) > _MOST_COLUMNS:
        raise DataError(
            f"Hundreds of fits to {len(structure.free)} columns would take too long. For the"
            f" curves, choose fewer columns: at most {_MOST_COLUMNS}."
        )
    unflagged = structure.counted & ~base.robust.flagged[base.scored]
    rows = structure.free_cells(sample_among(unflagged, _KEPT_ROWS))
    _need_rows(*rows.shape)
    if not structure.free or np.linalg.matrix_rank(_standard(rows)) < len(structure.free):
        raise DataError(
            "The unflagged rows have too many tied values to be contaminated on purpose."
            " Choose other columns, or flag fewer rows."
        )
    return Population(fit_mle(rows, method.assume_centered), int(unflagged.sum()), rows)


def trial_rows(source: Population, method: Method) -> int:
    """How many rows each table gets: all, unless the method would be slow on so many."""
    p = len(source.law.location)
    if method.method != "exact":
        return min(source.size, max(_MOST_ROWS[method.method], 5 * p))
    n, most = p + 2, _EXACT_SHARE * most_subsets(p)
    while n < min(source.size, _MOST_ROWS["fast"]) and _subsets(n + 1, p, method) <= most:
        n += 1
    return n


def trial_cost(n: int, p: int, method: Method) -> float:
    """Roughly how many milliseconds a trial takes. A formula, so that every machine agrees."""
    return 2 + n * (p + 5) ** 2 / 20_000 + 50 * (method.method in ("exact", "sklearn"))


def trial(
    inliers: Floats, outliers: Floats, law: Estimate, method: Method, threshold: Threshold
) -> Floats:
    """Each of the MEASURES (rows) of each of the ESTIMATES (columns); NaN where there is none."""
    values, centred = np.concatenate([outliers, inliers]), method.assume_centered
    results = np.full((len(MEASURES), len(ESTIMATES)), np.nan)
    if len(inliers) > values.shape[1] + 1:
        results[:2, 2] = errors(fit_mle(inliers, centred), law)
    try:
        sides = score(values, search_with(values, method), threshold.rule == "chi2", centred)
    except DataError:  # rows drawn from a table with ties can fall on a plane
        return results
    for k, side in enumerate(sides):
        results[:2, k] = errors(side.estimate, law)
        if len(outliers):
            cutoff = cutoff_for(side.distances, side.law, threshold)
            results[2, k] = np.mean(side.distances[: len(outliers)] > cutoff)
    return results


def errors(estimate: Estimate, law: Estimate) -> tuple[float, float]:
    """The location error and the covariance error. Neither changes under an affine map.

    The first is the Mahalanobis distance of the centre under the true law. The second is the
    root sum of squares of the logarithms of the eigenvalues of inverse(true) @ estimated.
    """
    whitener = _whitener(law)
    ratios = np.linalg.eigvalsh(whitener @ estimate.covariance @ whitener.T)
    shape = np.linalg.norm(np.log(ratios)) if ratios[0] > 0 else np.nan
    return float(np.linalg.norm(whitener @ (estimate.location - law.location))), float(shape)


def draw_table(source: Population, recipe: Recipe, n: int, repeat: int) -> tuple[Floats, Floats]:
    """The inliers of one repeat, and as many outliers to take their places one by one."""
    rng, law = np.random.default_rng(repeat), source.law
    return source.draw(n, rng), draw_outliers(recipe, n, law.location, law.covariance, rng)


@lru_cache(maxsize=8)
def _whitener(law: Estimate) -> Floats:
    spread = np.sqrt(np.diag(law.covariance))
    root = np.linalg.cholesky(law.covariance / np.outer(spread, spread))
    return np.asarray(np.linalg.inv(root) / spread)


def _subsets(n: int, p: int, method: Method) -> int:
    return math.comb(n, support_size(n, p, method.support_fraction))


def _standard(rows: Floats) -> Floats:
    return np.asarray((rows - rows[0]) / np.maximum(np.ptp(rows, axis=0), np.finfo(float).tiny))


def _need_rows(n: int, p: int) -> None:
    if n < p + 2:
        raise DataError(
            f"The curves need at least {p + 2} clean rows for {p} columns, and there are {n}."
            " Use more rows or fewer columns."
        )
