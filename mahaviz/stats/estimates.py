"""A centre and a covariance, and the distances that they define."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Estimate:
    location: Floats
    covariance: Floats

    def distances(self, X: ArrayLike) -> Floats:
        """The Mahalanobis distance d of each row; NaN for a row that holds one."""
        whitener = np.linalg.inv(np.linalg.cholesky(self.covariance))
        white = (np.asarray(X, dtype=float) - self.location) @ whitener.T
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", white, white)))


def fit_mle(X: Floats, assume_centered: bool = False) -> Estimate:
    location = np.zeros(X.shape[1]) if assume_centered else X.mean(axis=0)
    centred = X - location
    return Estimate(location, centred.T @ centred / len(X))


def consistency_factor(p: int, share: float) -> float:
    """What makes the covariance of the nearest `share` of Gaussian rows estimate the whole."""
    return float(share / special.chdtr(p + 2, special.chdtri(p, 1 - share)))
