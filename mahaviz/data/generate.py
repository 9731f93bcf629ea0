"""Gaussian tables with planted outliers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.data.table import Table
from mahaviz.spec import Recipe

_Floats = NDArray[np.float64]
_TIGHT_SPREAD = 0.1
_AGAINST_SPREAD = 0.5
_CELL_SPREAD = 0.5


@dataclass(frozen=True, eq=False)
class Generated:
    """A table, which of its cells were replaced, and the centre and covariance of the inliers."""

    table: Table
    planted: NDArray[np.bool_]
    location: _Floats
    covariance: _Floats

    @property
    def truth(self) -> NDArray[np.bool_]:
        """The outliers: the rows with a replaced cell."""
        return np.asarray(self.planted.any(axis=1))


def generate(recipe: Recipe) -> Generated:
    """Draw the table. More contamination replaces more rows or cells, and moves no others."""
    location, covariance = inlier_moments(recipe)
    inlier_rng, outlier_rng, order_rng = np.random.default_rng(recipe.seed).spawn(3)
    values = draw_inliers(recipe.n, location, covariance, inlier_rng)
    outliers = draw_outliers(recipe, recipe.n, location, covariance, outlier_rng)
    order = order_rng.permutation(values.size if recipe.cellwise else recipe.n)
    values, planted = contaminate(values, outliers, order, recipe.contamination)
    frame = pd.DataFrame(values, columns=[f"x{j + 1}" for j in range(recipe.p)])
    frame["truth"] = np.where(planted.any(axis=1), "outlier", "inlier")
    return Generated(Table(frame, "Generated data"), planted, location, covariance)


def contaminate(
    inliers: _Floats, outliers: _Floats, order: NDArray[np.intp], share: float
) -> tuple[_Floats, NDArray[np.bool_]]:
    """A copy of `inliers` with a share taken from `outliers`, and which cells those are.

    `order` is a permutation of the rows or of the cells, and its first ones are replaced.
    """
    chosen = order[: round(share * len(order))]
    values, planted = inliers.copy(), np.zeros(inliers.shape, dtype=bool)
    if len(order) == len(inliers):
        values[chosen], planted[chosen] = outliers[: len(chosen)], True
    else:
        values.flat[chosen], planted.flat[chosen] = outliers.flat[chosen], True
    return values, planted


def inlier_moments(recipe: Recipe) -> tuple[_Floats, _Floats]:
    """Centre 0, unit variances, and the correlation to the power k between columns k apart.

    Unlike one correlation for all pairs, that is a valid covariance at any p.
    """
    columns = np.arange(recipe.p)
    return np.zeros(recipe.p), float(recipe.correlation) ** np.abs(columns[:, None] - columns)


def draw_inliers(
    count: int, location: _Floats, covariance: _Floats, rng: np.random.Generator
) -> _Floats:
    noise = rng.standard_normal((count, len(location)))
    return np.asarray(location + noise @ np.linalg.cholesky(covariance).T)


def draw_outliers(
    recipe: Recipe, count: int, location: _Floats, covariance: _Floats, rng: np.random.Generator
) -> _Floats:
    """Outliers of the recipe's kind and distance, for inliers of any centre and covariance."""
    p, distance = len(location), recipe.distance
    spread = np.sqrt(np.diag(covariance))
    if recipe.kind == "uniform":  # the box around the ellipse at that distance
        return location + distance * spread * rng.uniform(-1, 1, (count, p))
    if recipe.cellwise:  # not all at one value, which would be a tie
        return location + spread * (distance + _CELL_SPREAD * rng.standard_normal((count, p)))
    correlation = covariance / np.outer(spread, spread)
    root = np.linalg.cholesky(correlation)
    noise = rng.standard_normal((count, p))
    if recipe.kind == "wide":  # as far out, in mean square, as a shifted cluster
        white = noise * np.sqrt(1 + distance**2 / p)
    elif recipe.kind == "against":
        thinnest = np.linalg.eigh(correlation)[1][:, 0]
        reach = distance * rng.choice([-1, 1], count) * rng.uniform(0.75, 1.25, count)
        white = _AGAINST_SPREAD * noise + np.outer(reach, _unit_step(root, thinnest))
    else:
        scale = _TIGHT_SPREAD if recipe.kind == "tight" else 1
        white = scale * noise + distance * _unit_step(root, np.eye(p)[0])
    return np.asarray(location + spread * (white @ root.T))


def _unit_step(root: _Floats, direction: _Floats) -> _Floats:
    """A step of Mahalanobis length 1 in that direction, in whitened coordinates."""
    white = np.linalg.solve(root, direction)
    return np.asarray(white / np.linalg.norm(white))
