"""Regression of some columns on others: by least squares, and by least trimmed squares."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mahaviz.stats.coarseness import standard_units
from mahaviz.stats.estimates import Estimate, Floats, Mask, consistency_factor
from mahaviz.stats.mcd import support_size
from mahaviz.stats.search.quick import quick_subset

_RANDOM_STARTS, _FIRST_STEPS, _MOST_STEPS = 40, 2, 30
_SEARCH_ROWS = 1000
_TRIMMING = 0.005


@dataclass(frozen=True, eq=False)
class LinearFit:
    """`intercepts + (x - centre) @ slopes` predicts a row's other columns from its given ones."""

    centre: Floats
    intercepts: Floats
    slopes: Floats
    spread: Floats  # the covariance of the given columns
    rows: int

    def predicted(self, given: Floats) -> Floats:
        return np.asarray(self.intercepts + (given - self.centre) @ self.slopes)

    def leverages(self, given: Floats) -> Floats:
        """The variance of each prediction, over that of a residual."""
        return np.asarray(
            (1 + Estimate(self.centre, self.spread).distances(given) ** 2) / self.rows
        )


def least_squares(given: Floats, others: Floats) -> LinearFit:
    """Of complete rows. A given column that repeats others shares their slope."""
    centre, intercepts = given.mean(axis=0), others.mean(axis=0)
    gaps, units = given - centre, given.std(axis=0)
    units[units == 0] = 1
    slopes = np.linalg.lstsq(gaps / units, others - intercepts, rcond=1e-9)[0] / units[:, None]
    spread = gaps.T @ gaps / len(gaps) + np.diag(1e-9 * units**2)
    return LinearFit(centre, intercepts, slopes, spread, len(gaps))


def trimmed_regression(given: Floats, others: Floats) -> LinearFit:
    """Multivariate LTS (Agulló, Croux and Van Aelst 2008), then least squares on the near rows.

    The rows are complete and in a random order. Far given values alone do not cost a row its place.
    """
    (n, q), p = given.shape, others.shape[1]
    centre, spread, noise = standard_units(both := np.column_stack([given, others]))
    cells, noise = ((both - centre) / spread).clip(-1e5, 1e5), noise / spread
    ridge = np.diag(np.minimum(noise[q:], 1e-3) ** 2)
    kept = _least_trimmed(cells[:_SEARCH_ROWS], q, noise, ridge)
    kept = np.append(kept, np.zeros(n - len(kept), dtype=bool))
    for _ in range(_MOST_STEPS):
        squared = _squared_residuals(cells, q, kept, ridge, for_leverage=True)[0]
        squared *= special.chdtri(p, 0.5) / max(np.median(squared), 1e-12)
        limit = special.chdtri(p, _TRIMMING) * consistency_factor(p, 1 - _TRIMMING)
        kept, before = squared <= limit * (1 + 2 * (p + q) / n), kept
        if np.array_equal(kept, before):
            break
    return least_squares(given[kept], others[kept])


def _least_trimmed(cells: Floats, q: int, noise: Floats, ridge: Floats) -> Mask:
    """The rows whose residuals have the least determinant, by C-steps from many starts."""
    n, h = len(cells), support_size(*cells.shape)
    ranks = np.random.default_rng(0).random((_RANDOM_STARTS, n)).argsort(axis=1)
    starts = [np.ones(n, dtype=bool), quick_subset(cells, noise, h), *(ranks <= len(noise))]

    def improved(rows: Mask, steps: int) -> tuple[float, Mask]:
        for _ in range(steps):
            squared = _squared_residuals(cells, q, rows, ridge)[0]
            rows, before = squared <= np.partition(squared, h - 1)[h - 1], rows
            if np.array_equal(rows, before):
                break
        return _squared_residuals(cells, q, rows, ridge)[1], rows

    best = sorted((improved(rows, _FIRST_STEPS) for rows in starts), key=lambda each: each[0])[:3]
    return min((improved(rows, _MOST_STEPS) for _, rows in best), key=lambda each: each[0])[1]


def _squared_residuals(
    cells: Floats, q: int, rows: Mask, ridge: Floats, for_leverage: bool = False
) -> tuple[Floats, float]:
    """Each row's squared distance from the fit to some rows, and their log-determinant."""
    fit = least_squares(cells[rows, :q], cells[rows, q:])
    residuals = cells[:, q:] - fit.predicted(cells[:, :q])
    scatter = residuals[rows].T @ residuals[rows] / fit.rows + ridge
    squared = np.einsum("ij,ij->i", residuals @ np.linalg.inv(scatter), residuals)
    if for_leverage:  # of a row that is not fitted; but it cannot excuse a row that is far off
        squared[~rows] /= 1 + np.minimum(fit.leverages(cells[~rows, :q]), 1)
    return squared, float(np.linalg.slogdet(scatter)[1])
