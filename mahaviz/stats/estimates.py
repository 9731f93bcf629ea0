"""A centre and a covariance, and the distances that they define."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from mahaviz.errors import DataError
from mahaviz.stats.design import Design
from mahaviz.stats.kernels.algebra import Floats, width
from mahaviz.stats.kernels.subsets import Mask

__all__ = [
    "Estimate",
    "Floats",
    "Mask",
    "Scatter",
    "consistency_factor",
    "fit_mle",
    "whole_scatter",
]

# Rows lie on a plane if their variance across it is below this share of their variance.
_FLAT = 1e-13


@dataclass(frozen=True, eq=False)
class Estimate:
    """A centre and a covariance. A subclass may measure distances in a way of its own."""

    location: Floats
    covariance: Floats

    @property
    def spread(self) -> Floats:
        """Each column's standard deviation."""
        return np.asarray(np.sqrt(self.covariance.diagonal()))

    def distances(self, X: ArrayLike) -> Floats:
        """The Mahalanobis distance d of each row; NaN for a row that holds one."""
        rows, p = np.asarray(X, dtype=float), len(self.location)
        if rows.ndim != 2 or rows.shape[1] != p:
            raise DataError(f"Give rows of {p} numbers each, not an array of shape {rows.shape}.")
        spread = self.spread
        spread[spread == 0] = 1
        correlation = np.zeros((width(p), width(p)))
        correlation[:p, :p] = self.covariance / spread / spread[:, None]
        design = Design(rows, self.location, spread, centred=True)
        squared = design.leverages(correlation.ravel())[: len(rows)]
        return np.sqrt(squared, out=squared)

    def marginal(self, columns: Sequence[int]) -> "Estimate":
        """What it says of some of its columns."""
        return Estimate(self.location[list(columns)], self.covariance[np.ix_(columns, columns)])

    def contributions(self, rows: ArrayLike) -> Floats:
        """Each cell's Shapley value: its part of the row's squared distance, which may be negative.

        The game replaces absent cells by the centre (Mayrhofer and Filzmoser 2023).
        """
        gaps = np.asarray(rows, dtype=float) - self.location
        return np.asarray(gaps * (gaps @ self._precision()))

    def expected_values(self, rows: ArrayLike) -> Floats:
        """Each cell's conditional mean, given the other cells of its row."""
        gaps, precision = np.asarray(rows, dtype=float) - self.location, self._precision()
        # Column j regresses cell j on the others. Its own weight is exactly 0, so that a gross
        # error in a cell leaves no rounding error in the value expected there.
        slopes = np.eye(len(precision)) - precision / np.diag(precision)
        return np.asarray(self.location + gaps @ slopes)

    def conditional_spread(self) -> Floats:
        """Each column's standard deviation, given the other columns."""
        return np.asarray(1 / np.sqrt(np.diag(self._precision())))

    def _precision(self) -> Floats:
        """The inverse covariance, by way of the correlations so that units don't matter."""
        units = np.outer(self.spread, self.spread)
        return np.asarray(np.linalg.inv(self.covariance / units) / units)


class Scatter:
    """The mean and the covariance of some rows of a design, in its standard units."""

    def __init__(self, design: Design, rows: Mask, moments: Floats | None = None) -> None:
        self.design, self.rows, self.size = design, rows, int(np.count_nonzero(rows))
        self._moments = design.moments(rows) if moments is None else moments
        square, lead = design.square(self._moments) / self.size, design.lead
        self.mean = square[0, 1:] if lead else np.zeros(design.p)
        self.covariance = square[lead:, lead:] - self.mean * self.mean[:, None]
        # Rounding errors are relative to the size of the values, not to their spread.
        self._sizes = np.sqrt(square.diagonal()[lead:])
        self._sizes[self._sizes == 0] = 1

    def squared_distances(self) -> Floats:
        """Of every row of the design."""
        squared = self.design.leverages(self._moments)[: self.design.n]
        squared *= self.size
        squared -= self.design.lead
        return np.maximum(squared, 0, out=squared)

    def log_determinant(self) -> float:
        """In the table's units."""
        return float(np.linalg.slogdet(self.covariance)[1] + 2 * np.log(self.design.scale).sum())

    def is_flat(self, share: float = _FLAT) -> bool:
        """Whether the rows' variance in some direction is below `share` of their mean square."""
        try:
            np.linalg.cholesky(self.covariance - np.diag(share * self._sizes**2))
        except np.linalg.LinAlgError:
            return True
        return False

    def normal(self) -> Floats:
        """The direction of least variance, scaled so that `normal @ row` is of size 1 elsewhere."""
        vectors = np.linalg.eigh(self.covariance / self._sizes / self._sizes[:, None])[1]
        return np.asarray(vectors[:, 0] / self._sizes)

    def estimate(self, factor: float = 1) -> Estimate:
        """In the table's units, with the covariance multiplied by `factor`."""
        scale = self.design.scale
        with np.errstate(over="ignore", under="ignore"):
            covariance = self.covariance * factor * (scale * scale[:, None]).clip(max=1e308)
        lost = (covariance.diagonal() < 1e-307) & (self.covariance.diagonal() > 0)
        if lost.any() or scale.max() > 1e154 or not np.isfinite(covariance).all():
            raise DataError(
                "A column's spread is beyond 1e153 or below 1e-153, so its variance cannot be"
                " held in a number. Change its units, or remove its extreme values."
            )
        return Estimate(self.design.centre + self.mean * scale, covariance)


def whole_scatter(X: Floats, assume_centered: bool) -> Scatter:
    """The scatter of all rows. Beside an outlier a median is as good an origin as the mean."""
    return Scatter(Design.robust(X, assume_centered), np.ones(len(X), dtype=bool))


def fit_mle(X: Floats, assume_centered: bool = False) -> Estimate:
    """The mean and the covariance of all rows."""
    return whole_scatter(np.asarray(X, dtype=float), assume_centered).estimate()


def consistency_factor(p: int, share: float) -> float:
    """What makes the covariance of the nearest `share` of Gaussian rows estimate the whole."""
    return float(share / special.chdtr(p + 2, special.chdtri(p, 1 - share)))
