"""Which rows the robust components rest on.

With more columns than rows, a row lies much nearer to components that it helped to fit than a new
row would. So every row is judged by components fitted without it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mahaviz.errors import DataError
from mahaviz.stats.calibration import calibrated_law, reweight
from mahaviz.stats.design import Design, median_units
from mahaviz.stats.estimates import Floats, Mask, Scatter, consistency_factor
from mahaviz.stats.laws import OutOfSampleLaw
from mahaviz.stats.mcd import fit_mcd
from mahaviz.stats.pca.law import OrthogonalLaw, cube_roots
from mahaviz.stats.pca.subspace import Subspace, fit_subspace

# The share of clean rows left out of the final components; each distance accounts for half.
LEFT_OUT = 0.025
_MOST_ROUNDS = 4
_SETTLED = 0.01  # a round that moves no larger share of the rows is not worth a refit
# A column's scale is at least this share of its median gap, lest a few tied rows make it 0.
_LEAST_SCALE = 0.5
# Rows beyond these rates are barred from the fit, and from the law of the orthogonal distances.
# Clean rows are so rare there that neither is narrowed.
_BAR_ALPHA, _LAW_ALPHA = 0.005, 0.001


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Components of some rows, and every row's distances from components fitted without it."""

    subspace: Subspace
    score_distances: Floats
    orthogonal_distances: Floats
    noise: Floats  # each column's root mean square residual in those rows, in standard units


class Search:
    """A table in robust standard units, with its gaps filled in for fitting."""

    def __init__(self, values: Floats, centred: bool) -> None:
        self.centred, self.missing = centred, np.isnan(values)
        self.centre, self.scale = _column_units(values, self.missing, centred)
        with np.errstate(over="ignore"):
            self.rows = ((values - self.centre) / self.scale).clip(-1e50, 1e50)
        self.filled = np.where(self.missing, 0, self.rows)
        self._least_scale = np.full(values.shape[1], _LEAST_SCALE)
        self._lengths = np.linalg.norm(self.filled, axis=1)

    def start(self, h: int) -> tuple[Mask, Mask]:
        """The h least outlying rows, and the rows that are clearly outliers.

        Both are judged by components for which long rows were shortened, so that no single row
        can turn them. A cluster of outliers takes a component of its own, where the MCD finds it.
        """
        order = np.argsort(self._lengths)  # so that the rows' own order plays no part
        rows, lengths = self.filled[order], self._lengths[order]
        shortened = rows * np.minimum(lengths[h - 1] / np.maximum(lengths, 1e-9), 1)[:, None]
        subspace = fit_subspace(shortened, self._least_scale / 2, self.centred, None)
        scores, residuals = subspace.split(rows)
        within, far = _mcd_distances(scores, h, self.centred)
        across = np.linalg.norm(residuals, axis=1)
        outlyingness = np.maximum(_robust_z(cube_roots(within)), _robust_z(cube_roots(across)))
        chosen = np.zeros(len(rows), dtype=bool)
        chosen[np.argsort(outlyingness)[:h]] = True
        return chosen[np.argsort(order)], (far & ~chosen)[np.argsort(order)]

    def reweight(self, kept: Mask, barred: Mask) -> tuple[Mask, HeldOut, OrthogonalLaw]:
        """Keep the rows within the cut-offs, until they settle.

        The `barred` rows stay out: once one row of a cluster is in, it makes room for the rest.
        """
        least = len(kept) // 2 + 1
        for round_ in range(_MOST_ROUNDS):
            held = self.hold_out(kept)
            law = _robust_law(
                held.orthogonal_distances[~barred], kept[~barred], held.subspace.floor
            )
            k = len(held.subspace.variances)
            scores_law = OutOfSampleLaw(k, held.subspace.rows, self.centred)
            factor = consistency_factor(k, kept.mean() if round_ == 0 else 1 - LEFT_OUT / 2)
            p_values = np.minimum(
                scores_law.p_values(held.score_distances / np.sqrt(factor)),
                law.p_values(held.orthogonal_distances),
            )
            p_values[barred] = -1
            chosen = p_values >= min(LEFT_OUT / 2, np.sort(p_values)[-least])
            if round_ == _MOST_ROUNDS - 1 or np.count_nonzero(chosen != kept) <= _SETTLED * len(
                kept
            ):
                break
            kept = chosen
        return kept, held, law

    def fit(self, kept: Mask, k: int | None = None) -> Subspace:
        return fit_subspace(self.filled[kept], self._least_scale, self.centred, k)

    def hold_out(self, kept: Mask, k: int | None = None) -> HeldOut:
        """Cross-validate the kept rows. Their lengths deal them to folds, and not their order."""
        subspace = self.fit(kept, k)
        if self.missing.any():
            for _ in range(2):
                fitted = subspace.split(self.rows)[0] @ subspace.loadings.T
                np.copyto(
                    self.filled, subspace.centre + subspace.scale * fitted, where=self.missing
                )
                subspace = self.fit(kept, k)
        within, across = np.empty(len(kept)), np.empty(len(kept))
        within[~kept], across[~kept] = subspace.distances(*subspace.split(self.rows[~kept]))
        members = np.flatnonzero(kept)[np.argsort(self._lengths[kept])]
        folds = min(10 if len(members) <= 200 else 5, len(members))
        squares = np.zeros(self.rows.shape[1])
        for fold in range(folds):
            held, others = members[fold::folds], kept.copy()
            others[held] = False
            without = self.fit(others, len(subspace.variances))
            scores, residuals = without.split(self.rows[held])
            within[held], across[held] = without.distances(scores, residuals)
            squares += np.nansum(residuals**2, axis=0) * (without.scale / subspace.scale) ** 2
        counts = np.count_nonzero(~self.missing[kept], axis=0)
        # One imagined row of average residuals keeps each column's noise above 0.
        noise = np.sqrt((squares + squares.sum() / counts.sum() + 1e-16) / (counts + 1))
        return HeldOut(subspace, within, across, noise)


def _mcd_distances(scores: Floats, h: int, centred: bool) -> tuple[Floats, Mask]:
    """Distances from the reweighted MCD of the scores, and whether each is clearly too large."""
    n, k = scores.shape
    try:
        mcd = fit_mcd(scores, h / n, assume_centered=centred)
    except DataError:  # h rows have the same scores, or lie on a plane among them
        return np.linalg.norm(scores, axis=1), np.zeros(n, dtype=bool)
    distances = reweight(Scatter(Design.robust(scores, centred), mcd.support))[0].distances(scores)
    return distances, distances > calibrated_law(n, k, mcd.h, centred).cutoff(_BAR_ALPHA)


def _robust_law(distances: Floats, kept: Mask, floor: float) -> OrthogonalLaw:
    """The law of the rows that a first, robust guess does not put far out."""
    z = _robust_z(cube_roots(distances, floor), kept)
    near = z <= -special.stdtrit(kept.sum() / 3, _BAR_ALPHA)  # the MAD's efficiency is a third
    law = OrthogonalLaw.predicting(distances[near], floor)
    return OrthogonalLaw.predicting(
        distances[near | (law.p_values(distances) >= _LAW_ALPHA)], floor
    )


def _robust_z(values: Floats, among: Mask | None = None) -> Floats:
    usual = values if among is None else values[among]
    centre = np.median(usual)
    return np.asarray((values - centre) / max(1.4826 * np.median(np.abs(usual - centre)), 1e-9))


def _column_units(values: Floats, missing: Mask, centred: bool) -> tuple[Floats, Floats]:
    centre, scale, _ = median_units(np.nan_to_num(values), centred)
    for j in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
        (centre[j],), (scale[j],), _ = median_units(values[~missing[:, j], j, None], centred)
    return centre, scale
