"""Two-column tables on which to compare detectors."""

from collections.abc import Sequence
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
_CLEARANCE = 0.5  # the least distance from an outlier to an inlier
_CELLS = (96, 72)
# Points are centred, in about their standard deviations. A picture that reaches this far still
# gives a Gaussian bulk a fifth of its width.
_BULK_SCORE = 12


@dataclass(frozen=True, eq=False)
class Column:
    """A table's column, with its value for each point of a cloud."""

    name: str
    values: Floats


@dataclass(frozen=True, eq=False)
class PointCloud:
    """The points that detectors are fitted to. `total` counts the rows they were sampled from."""

    points: Floats
    truth: Mask | None
    total: int
    columns: tuple[Column, ...] = ()  # across and up, for a cloud that is made from a table

    @cached_property
    def grid(self) -> tuple[Floats, Floats]:
        """Steps along each axis, a little past the bulk of the points.

        They are even, but also pass through each value of a column that has few, such as a rating.
        """
        bulk = np.where(np.abs(self.points) <= _BULK_SCORE, self.points, 0)
        low, high = bulk.min(axis=0), bulk.max(axis=0)
        margin = np.where(high > low, 0.06 * (high - low), 1)
        steps = map(np.linspace, low - margin, high + margin, _CELLS)
        x, y = (
            np.union1d(even, values) if len(values) < len(even) / 2 else even
            for even, values in zip(steps, map(np.unique, bulk.T), strict=True)
        )
        return x, y

    @property
    def most_copies(self) -> int:
        """The most points that lie at one place."""
        return int(np.unique(self.points, axis=0, return_counts=True)[1].max())

    def unrounded(self) -> Floats:
        """The points, each moved at random within its rounding step or a few steps of the grid."""
        widths = [
            max(np.median(np.diff(np.unique(values)).tolist() or [0]), 4 * np.ptp(steps) / cells)
            for values, steps, cells in zip(self.points.T, self.grid, _CELLS, strict=True)
        ]
        ordered = self.points[np.lexsort(self.points.T)]
        return np.asarray(
            ordered + widths * np.random.default_rng(0).uniform(-0.5, 0.5, ordered.shape)
        )

    @property
    def far(self) -> Mask:
        """The points that lie beyond the grid."""
        low, high = np.transpose([steps[[0, -1]] for steps in self.grid])
        return np.asarray(((self.points < low) | (self.points > high)).any(axis=1))

    @property
    def transformed(self) -> bool:
        """Whether some axis is not linear in its column's values."""
        pairs = zip(self.points.T, self.columns, strict=False)
        return not all(is_linear(scores, column.values) for scores, column in pairs)


def is_linear(scores: Floats, values: Floats) -> bool:
    """Whether scores that rise with the values do so in a straight line."""
    ends = [values.argmin(), values.argmax()]
    return bool(np.allclose(np.interp(values, values[ends], scores[ends]), scores, atol=1e-3))


def shaped_cloud(shape: str) -> PointCloud:
    """Inliers of one of the SHAPES among uniform outliers; always the same for a shape."""
    rng, n = np.random.default_rng(SHAPES.index(shape)), _INLIERS + _OUTLIERS
    if shape == "noise":
        return PointCloud(_HALF_SIZE * rng.uniform(-1, 1, (n, 2)), None, n)
    inliers = _inliers(shape, rng)
    outliers = _HALF_SIZE * rng.uniform(-1, 1, (10 * _OUTLIERS, 2))
    outliers = outliers[KDTree(inliers).query(outliers)[0] > _CLEARANCE][:_OUTLIERS]
    return PointCloud(np.vstack([inliers, outliers]), np.arange(n) >= _INLIERS, n)


def table_cloud(points: Floats, truth: Mask | None, columns: Sequence[Column] = ()) -> PointCloud:
    """A bounded sample in robust standard scores, since most detectors depend on the units."""
    rows = sample_rows(len(points), MOST_ROWS)
    gaps = points[rows] - np.median(points[rows], axis=0)
    spread = typical_gap(gaps)
    scores = gaps / np.where(spread > 0, spread, 1)
    sampled = tuple(Column(column.name, column.values[rows]) for column in columns)
    return PointCloud(scores, None if truth is None else truth[rows], len(points), sampled)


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
