"""The principal components of some rows, and where other rows lie against them."""

from dataclasses import dataclass

import numpy as np

from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.kernels.tables import FARTHEST

_MOST_COMPONENTS = 20
# The small components of real spectra are far from Gaussian, and would flag ordinary rows.
_EXPLAINED = 0.95
# Times the worst residual of a median row. Gaussian noise, and Student's t with 5 degrees of
# freedom, get that far in under one row in two hundred.
_SPIKE = 3.5
# A column's unit for spikes is its usual residual over this quantile of them all, within bounds.
_NOISY, _LEAST_UNIT = 0.9, 0.03
_LEAST_OWN_SHARE = 0.1  # of a column's residual that the components are taken to leave it
_ROWS_PER_COMPONENT = 5  # as the MCD needs for each column
_ROUNDING = 1e-12  # a variance below this share of the largest is rounding error


@dataclass(frozen=True, eq=False)
class Subspace:
    """The first k components of columns in standard units, `(row - centre) / scale`."""

    centre: Floats
    scale: Floats
    loadings: Floats  # p x k, with orthonormal columns
    variances: Floats  # of the k scores
    rows: int  # how many it was fitted to
    spike: float  # a residual beyond this is far larger than the worst of a usual row
    floor: float  # the part of a squared orthogonal distance that hardly varies between rows
    # Each column's usual residual, as the unit of a spike. It is small on a spectrum's peaks.
    spike_units: Floats | None = None

    def standard(self, rows: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(((rows - self.centre) / self.scale).clip(-FARTHEST, FARTHEST))

    def split(self, rows: Floats) -> tuple[Floats, Floats]:
        """Each row's scores, and what they leave of it, in standard units. NaN stays NaN."""
        standard = self.standard(rows)
        scores, missing = standard @ self.loadings, np.isnan(standard)
        if (gappy := missing.any(axis=1)).any():
            scores[gappy] = self.weighted_scores(standard[gappy], ~missing[gappy])
        standard -= scores @ self.loadings.T
        return scores, standard

    def weighted_scores(self, standard: Floats, weights: Floats | Mask) -> Floats:
        """Scores by weighted least squares. A missing cell must have weight 0."""
        k = len(self.variances)
        normal = np.stack([weights @ (self.loadings * v[:, None]) for v in self.loadings.T], axis=1)
        # A score on which the cells say nothing stays at 0.
        normal += 1e-9 * np.eye(k) * np.max(weights, axis=1, initial=1e-200)[:, None, None]
        sums = (np.nan_to_num(standard) * weights) @ self.loadings
        return np.asarray(np.linalg.solve(normal, sums[..., None])[..., 0])

    def distances(self, scores: Floats, residuals: Floats) -> tuple[Floats, Floats]:
        """The score distances and the orthogonal distances of rows that have been split.

        The components are least certain far from the centre, so the orthogonal distance is
        divided by the standard error of a regression's prediction there. Missing cells count as
        the average of the others. One wrong cell would be lost in a sum over thousands, so its
        excess over `spike` counts as if every cell had it.
        """
        squared = (scores**2 / self.variances).sum(axis=1)
        present = ~np.isnan(residuals)
        with np.errstate(invalid="ignore"):
            left = np.square(residuals).sum(axis=1, where=present) / present.mean(axis=1)
        units = 1 if self.spike_units is None else self.spike_units
        worst = np.abs(residuals / units).max(axis=1, where=present, initial=0)
        left += residuals.shape[1] * np.maximum(worst - self.spike, 0) ** 2
        return np.sqrt(squared), np.sqrt(left / (1 + (1 + squared) / self.rows))


def fit_subspace(rows: Floats, least_scale: Floats, centred: bool, k: int | None) -> Subspace:
    """Classical PCA of the rows, with k components or as many as they call for.

    A first pass on the correlations finds each column's noise, and the second takes that noise as
    the column's unit. So units play no part, and a noisy column does not drown out the others.
    """
    centre = np.zeros(rows.shape[1]) if centred else rows.mean(axis=0)
    standard = rows - centre
    scale = np.maximum(np.sqrt(_column_squares(standard) / len(rows)), least_scale)
    standard /= scale
    loadings = _components(standard, k)[0]
    left = _column_squares(standard - standard @ loadings @ loadings.T)
    left /= np.maximum(1 - np.square(loadings).sum(axis=1), _LEAST_OWN_SHARE)
    # One imagined row of average residuals keeps each column's noise above 0.
    noise = np.sqrt((left + left.mean()) / len(rows) + _ROUNDING)
    noise /= noise.mean()
    standard /= noise
    loadings, variances = _components(standard, k)
    standard -= standard @ loadings @ loadings.T
    usual = np.median(np.abs(standard, out=standard), axis=0)
    units = np.clip(usual / max(np.quantile(usual, _NOISY), 1e-300), _LEAST_UNIT, 1)
    spike = _SPIKE * np.median((standard / units).max(axis=1))
    k, size = loadings.shape[1], len(rows)
    floor = _chi_square_shift(variances[k:])
    return Subspace(
        centre, scale * noise, loadings, variances[:k], size, float(spike), floor, units
    )


def _chi_square_shift(variances: Floats) -> float:
    """The shift that gives a chi-square three moments of a sum of such squares (Pearson 1959).

    It is large where a few minor components stand on much even noise.
    """
    first, second, third = ((variances**power).sum() for power in (1, 2, 3))
    return float(max(first - second**2 / third, 0)) if third else 0.0


def _column_squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", rows, rows))


def _components(rows: Floats, k: int | None) -> tuple[Floats, Floats]:
    """The first loadings and all variances, from the smaller of the two cross-product matrices."""
    n, p = rows.shape
    squares, vectors = np.linalg.eigh(rows @ rows.T if n < p else rows.T @ rows)
    squares = np.maximum(squares[::-1], _ROUNDING * max(squares[-1], 1))
    k = k or _component_count(squares, n, p)
    vectors = vectors[:, : -k - 1 : -1]
    loadings = np.linalg.qr(rows.T @ vectors)[0] if n < p else vectors
    return np.ascontiguousarray(loadings), squares / n


def _component_count(squares: Floats, n: int, p: int) -> int:
    """Those above the noise or, if these are too many, those that explain most of the variance.

    The threshold is Gavish and Donoho's (2014), doi:10.1109/TIT.2014.2323359.
    """
    shape = min(n, p) / max(n, p)
    factor = 0.56 * shape**3 - 0.95 * shape**2 + 1.82 * shape + 1.43
    k = int(np.count_nonzero(squares > factor**2 * np.median(squares)))
    most = min(_MOST_COMPONENTS, n // _ROWS_PER_COMPONENT, p // 2)
    if k > most:
        k = min(most, int(np.searchsorted(np.cumsum(squares), _EXPLAINED * squares.sum())) + 1)
    return max(k, 1)
