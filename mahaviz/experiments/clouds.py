"""Two-column tables on which to compare detectors."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from mahaviz.caching import cached_property
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import sample_rows, typical_gap

SHAPES = ("blob", "blobs", "unequal", "moons", "noise")
MOST_ROWS = 1000
_INLIERS, _OUTLIERS = 240, 60
_HALF_SIZE = np.array([6.0, 4.5])
_CLEARANCE = 0.5  # a stray that fell among the inliers would be no outlier
_CELLS = (96, 72)


@dataclass(frozen=True, eq=False)
class Cloud:
    """`total` counts the rows that `points` were sampled from."""

    points: Floats
    truth: Mask | None
    total: int

    @cached_property
    def grid(self) -> tuple[Floats, Floats]:
        """Even steps along each axis, a little past the points."""
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        margin = np.where(high > low, 0.06 * (high - low), 1)
        x, y = map(np.linspace, low - margin, high + margin, _CELLS)
        return x, y


def shaped_cloud(shape: str) -> Cloud:
    rng, n = np.random.default_rng(SHAPES.index(shape)), _INLIERS + _OUTLIERS
    if shape == "noise":
        return Cloud(_HALF_SIZE * rng.uniform(-1, 1, (n, 2)), None, n)
    inliers = _inliers(shape, rng)
    strays = _HALF_SIZE * rng.uniform(-1, 1, (10 * _OUTLIERS, 2))
    strays = strays[KDTree(inliers).query(strays)[0] > _CLEARANCE][:_OUTLIERS]
    return Cloud(np.vstack([inliers, strays]), np.arange(n) >= _INLIERS, n)


def table_cloud(points: Floats, truth: Mask | None) -> Cloud:
    """A bounded sample in robust standard scores, since most detectors depend on the units."""
    rows = sample_rows(len(points), MOST_ROWS)
    gaps = points[rows] - np.median(points[rows], axis=0)
    spread = typical_gap(gaps)
    scores = gaps / np.where(spread > 0, spread, 1)
    return Cloud(scores, None if truth is None else truth[rows], len(points))


def _inliers(shape: str, rng: np.random.Generator) -> Floats:
    noise = rng.standard_normal((_INLIERS, 2))
    side = np.where(np.arange(_INLIERS) % 2, 1.0, -1.0)[:, None]
    if shape == "blob":
        return np.asarray(noise @ [[1.0, 0.6], [0.0, 0.4]])
    if shape == "blobs":
        return np.asarray(side * [3.0, 2.0] + 0.5 * noise)
    if shape == "unequal":
        return np.asarray(side * [2.8, 1.6] + np.where(side > 0, 0.25, 1.1) * noise)
    angles = rng.uniform(0, np.pi, _INLIERS)
    arc = np.column_stack([np.cos(angles) - 0.5, np.sin(angles) - 0.25])
    return np.asarray(3.2 * side * arc + 0.16 * noise)
