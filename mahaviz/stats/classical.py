"""The classical estimate: the mean and the covariance of all rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.stats.design import Design
from mahaviz.stats.estimates import Estimate, Floats, whole_scatter
from mahaviz.stats.sampling import Rows

# A covariance flatter than this has lost half its digits, as it does beside a gross outlier.
_IMPRECISE = 1e-8
_ROUNDING = 1e-13  # of the terms of a difference; what is left below this is no direction


@dataclass(frozen=True, eq=False)
class FactoredEstimate(Estimate):
    """Measures distances by a QR factor of the design rows, which keeps the digits that their
    covariance has lost."""

    origin: Floats
    scale: Floats
    centred: bool
    triangle: Floats  # over the square root of the number of rows; dependent columns are left out
    pivots: Rows

    def distances(self, X: ArrayLike) -> Floats:
        rows = (np.asarray(X, dtype=float) - self.origin) / self.scale
        rows = rows if self.centred else np.column_stack([np.ones(len(rows)), rows])
        whitened = np.array(rows[:, self.pivots].clip(-1e100, 1e100), order="F")
        for j, column in enumerate(self.triangle.T):
            left = whitened[:, j] - whitened[:, :j] @ column[:j]
            noise = _ROUNDING * (np.abs(whitened[:, :j]) @ np.abs(column[:j]))
            whitened[:, j] = np.where(np.abs(left) <= noise, 0, left) / column[j]
        squared = np.einsum("ij,ij->i", whitened, whitened) - (not self.centred)
        return np.asarray(np.sqrt(np.maximum(squared, 0)))


def classical_estimate(X: Floats, centred: bool) -> Estimate:
    """The maximum likelihood estimate, in a form whose distances are accurate."""
    scatter = whole_scatter(np.asarray(X, dtype=float), centred)
    estimate = scatter.estimate()
    return _factored(estimate, scatter.design) if scatter.is_flat(_IMPRECISE) else estimate


def _factored(estimate: Estimate, design: Design) -> FactoredEstimate:
    """With the largest rows first and column pivoting, QR is accurate row by row."""
    from scipy.linalg import qr  # slow to load, and seldom needed

    n, q = design.n, design.q
    rows = design.lay_out(np.arange(n))[0][: n * q].reshape(n, q)
    order = np.argsort(-np.abs(rows).max(axis=1))
    _, triangle, pivots = qr(rows[order], mode="raw", pivoting=True, overwrite_a=True)
    # Each pivot stands against the rows not yet used up: below their rounding it is no direction.
    real = np.abs(triangle.diagonal()) > _ROUNDING * np.abs(rows[order[:q]]).max(axis=1) * n**0.5
    return FactoredEstimate(
        estimate.location,
        estimate.covariance,
        design.centre,
        design.scale,
        not design.lead,
        triangle[np.ix_(real, real)] / np.sqrt(n),
        pivots[real].astype(np.intp),
    )
