"""An estimate made of a few components and each column's own noise."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.errors import DataError
from mahaviz.stats.cells import CELL_CUTOFF, CellPredictions
from mahaviz.stats.estimates import Estimate, Floats
from mahaviz.stats.kernels.tables import FARTHEST
from mahaviz.stats.pca.law import Rescaling
from mahaviz.stats.pca.subspace import Subspace

_WEIGHTING_STEPS = 4
# Built only when asked for, since it has p x p numbers. Nothing in this package asks.
_COVARIANCE: Any = property(lambda self: self.covariance_of(slice(None)))


@dataclass(frozen=True, eq=False)
class PCAEstimate(Estimate):
    """Its distance is the larger of a row's two on the outlier map. A row may have gaps."""

    covariance: Floats = field(init=False, repr=False, default=_COVARIANCE)
    subspace: Subspace
    noise: Floats  # each column's standard deviation about the components, in its own units
    rescaling: Rescaling

    @property
    def components(self) -> int:
        return len(self.subspace.variances)

    @property
    def spread(self) -> Floats:
        return np.asarray(np.hypot(np.linalg.norm(self._factors(), axis=1), self.noise))

    def covariance_of(self, columns: slice | list[int]) -> Floats:
        factors = self._factors()[columns]
        return np.asarray(factors @ factors.T + np.diag(self.noise[columns] ** 2))

    def map_distances(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """Each row's score distance and orthogonal distance."""
        rows, p = np.asarray(X, dtype=float), len(self.location)
        if rows.ndim != 2 or rows.shape[1] != p:
            raise DataError(f"Give rows of {p} numbers each, not an array of shape {rows.shape}.")
        return self.subspace.distances(*self.subspace.split(rows))

    def distances(self, X: ArrayLike) -> Floats:
        within, across = self.map_distances(X)
        return np.asarray(np.maximum(within, self.rescaling.forward(across)))

    def marginal(self, columns: Sequence[int]) -> Estimate:
        if list(columns) == list(range(len(self.location))):
            return self
        return Estimate(self.location[list(columns)], self.covariance_of(list(columns)))

    def contributions(self, rows: ArrayLike) -> Floats:
        """Each cell's part of the larger distance, scaled to add up to the squared distance."""
        cells, subspace = np.atleast_2d(np.asarray(rows, dtype=float)), self.subspace
        scores, residuals = subspace.split(cells)
        within, across = subspace.distances(scores, residuals)
        across = self.rescaling.forward(across)
        along = subspace.standard(cells) * ((scores / subspace.variances) @ subspace.loadings.T)
        # Plain residuals would spread an odd stretch over the whole row.
        off = ((cells - self.expected_values(cells)) / self.noise).clip(-FARTHEST, FARTHEST)
        parts = np.nan_to_num(np.where((within >= across)[:, None], along, off**2))
        totals = parts.sum(axis=1)
        parts *= (np.maximum(within, across) ** 2 / np.where(totals == 0, 1, totals))[:, None]
        return np.asarray(parts.reshape(np.shape(rows)))

    def expected_values(self, rows: ArrayLike) -> Floats:
        cells = np.atleast_2d(np.asarray(rows, dtype=float))
        return self.predict_cells(cells).expected.reshape(np.shape(rows))

    def conditional_spread(self) -> Floats:
        return self.noise

    def predict_cells(self, rows: Floats) -> CellPredictions:
        """The cells against each row's place on the components, found without its odd cells.

        The weights (Geman and McClure's) first discount the cells that are far out in their own
        columns, so that even a long odd stretch cannot pull the row's scores after it.
        """
        subspace = self.subspace
        standard, noise = subspace.standard(rows), self.noise / subspace.scale
        present = ~np.isnan(standard)
        fitted, unit = np.zeros(rows.shape), self.spread / subspace.scale
        for _ in range(_WEIGHTING_STEPS):
            sizes = np.nan_to_num(np.abs(standard - fitted) / unit)
            # In a row that is off everywhere, half of the cells must still count.
            sizes /= CELL_CUTOFF * np.maximum(np.median(sizes, axis=1, keepdims=True), 1)
            weights = present / (1 + np.minimum(sizes, 1e70) ** 2) ** 2
            fitted, unit = subspace.weighted_scores(standard, weights) @ subspace.loadings.T, noise
        return CellPredictions(
            expected=subspace.centre + fitted * subspace.scale,
            deviation=np.broadcast_to(self.noise, rows.shape),
            suspect=np.abs(standard - fitted) > CELL_CUTOFF * noise,
        )

    def _factors(self) -> Floats:
        subspace = self.subspace
        return np.asarray(subspace.loadings * np.sqrt(subspace.variances) * subspace.scale[:, None])
