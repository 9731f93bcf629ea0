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


@dataclass(frozen=True, eq=False)
class Generated:
    """A table, which of its rows are outliers, and the law of the others."""

    table: Table
    truth: NDArray[np.bool_]
    location: _Floats
    covariance: _Floats


def generate(recipe: Recipe) -> Generated:
    """Draw the table. More contamination turns more rows into outliers and moves no other row."""
    location, covariance = true_law(recipe)
    clean, planted, turn = np.random.default_rng(recipe.seed).spawn(3)
    values = draw_inliers(recipe.n, location, covariance, clean)
    rows = turn.permutation(recipe.n)[: round(recipe.contamination * recipe.n)]
    values[rows] = draw_outliers(recipe, recipe.n, location, covariance, planted)[: len(rows)]
    truth = np.zeros(recipe.n, dtype=bool)
    truth[rows] = True
    frame = pd.DataFrame(values, columns=[f"x{j + 1}" for j in range(recipe.p)])
    frame["truth"] = np.where(truth, "outlier", "inlier")
    return Generated(Table(frame, "Generated data"), truth, location, covariance)


def true_law(recipe: Recipe) -> tuple[_Floats, _Floats]:
    """Unit variances, and the correlation to the power k between columns that are k apart.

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
