"""Distances with their laws, and the cut-off under each rule."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from mahaviz.errors import DataError
from mahaviz.spec import Threshold
from mahaviz.stats.calibration import calibrated_law, reweight
from mahaviz.stats.design import Design
from mahaviz.stats.estimates import Estimate, Floats, Mask, Scatter
from mahaviz.stats.laws import ChiSquareLaw, InSampleLaw, Law
from mahaviz.stats.mcd import MCDFit, textbook_reweight

__all__ = [
    "Law",
    "Scores",
    "classical_scores",
    "cutoff_for",
    "reweighted",
    "robust_law",
    "robust_scores",
    "score",
    "table_p_value",
]

# A covariance flatter than this has lost half its digits, as it does beside a gross outlier.
_IMPRECISE = 1e-8


@dataclass(frozen=True, eq=False)
class Scores:
    """An estimate, each row's distance from it, and the law of those distances on clean data."""

    estimate: Estimate
    distances: Floats
    law: Law


def score(
    X: Floats, fit: MCDFit, textbook: bool, assume_centered: bool = False
) -> tuple[Scores, Scores]:
    """The classical and the robust scores of the rows to which `fit` was fitted."""
    robust = robust_scores(X, fit, textbook, assume_centered)
    return classical_scores(X, textbook, assume_centered), robust


def classical_scores(X: Floats, textbook: bool, assume_centered: bool = False) -> Scores:
    """Distances from the MLE of all rows."""
    n, p = X.shape
    design = Design.robust(np.asarray(X, dtype=float), assume_centered)
    scatter = Scatter(design, np.ones(n, dtype=bool))
    estimate = scatter.estimate()
    squared = _by_rotations(design) if scatter.is_flat(_IMPRECISE) else scatter.squared_distances()
    np.minimum(squared, n - design.lead, out=squared)
    law = ChiSquareLaw(p) if textbook else InSampleLaw(p, n, assume_centered)
    return Scores(estimate, np.sqrt(squared, out=squared), law)


def robust_scores(X: Floats, fit: MCDFit, textbook: bool, assume_centered: bool = False) -> Scores:
    """Distances from the reweighted MCD: the textbook one, or that of the calibrated rule."""
    if textbook:
        estimate = Estimate(fit.location, fit.covariance)
    else:
        estimate = reweighted(X, fit, textbook, assume_centered)[0]
    n, p = X.shape
    return Scores(
        estimate, estimate.distances(X), robust_law(n, p, fit.h, textbook, assume_centered)
    )


def reweighted(
    X: Floats, fit: MCDFit, textbook: bool, assume_centered: bool = False
) -> tuple[Estimate, Mask]:
    """The robust estimate, and the rows on which it rests."""
    spread = np.sqrt(fit.raw_covariance.diagonal())
    design = Design(np.asarray(X, dtype=float), fit.raw_location, spread, assume_centered)
    subset = Scatter(design, fit.support)
    return textbook_reweight(subset) if textbook else reweight(subset)


def robust_law(n: int, p: int, h: int, textbook: bool, assume_centered: bool = False) -> Law:
    """The law of the distances that `robust_scores` gives on a table of that shape."""
    return ChiSquareLaw(p) if textbook else calibrated_law(n, p, h, assume_centered)


def cutoff_for(distances: Floats, law: Law, threshold: Threshold) -> float:
    """The distance beyond which a row is flagged. Rows whose distance is NaN do not count."""
    if threshold.rule == "share":
        return share_cutoff(distances, threshold.alpha)
    if threshold.rule == "distance":
        if threshold.cutoff is None:
            raise DataError("Rule 'distance' needs a cut-off. Give one, or choose another rule.")
        return float(threshold.cutoff)
    return law.cutoff(threshold.alpha)


def share_cutoff(distances: Floats, share: float) -> float:
    """The percentile of the squared distances that EllipticEnvelope uses.

    It lies strictly between two rows when `share` is k / n, so that just k rows are beyond it.
    """
    scored = distances[~np.isnan(distances)]
    place = (len(scored) - 1) * (1 - share)
    below = min(int(place + 1e-9), len(scored) - 2)
    scored.partition(below)
    low, high = scored[below], scored[below + 1 :].min()
    weight = min(max(place - below, 0), 1)
    between = np.hypot(low * np.sqrt(1 - weight), high * np.sqrt(weight))
    return float(max(low, min(between, np.nextafter(high, 0))))


def table_p_value(distances: Floats, law: Law) -> float:
    """The chance that the farthest row of a clean table lies this far out (Sidak's rule)."""
    least = float(law.p_values(np.nanmax(distances)))
    n = np.count_nonzero(~np.isnan(distances))
    return float(-np.expm1(n * np.log1p(-least))) if least < 1 else 1.0


def _by_rotations(design: Design) -> Floats:
    """Squared classical distances from a QR factorisation, which never forms the covariance.

    With the largest rows first and column pivoting it is accurate row by row.
    """
    n, q = design.n, design.q
    rows = design.lay_out(np.arange(n))[0][: n * q].reshape(n, q)
    order = np.argsort(-np.abs(rows).max(axis=1))
    basis, triangle, _ = linalg.qr(rows[order], mode="economic", pivoting=True, overwrite_a=True)
    # Each pivot stands against the rows not yet used up: below their rounding it is no direction.
    real = np.abs(triangle.diagonal()) > 1e-13 * np.abs(rows[order[:q]]).max(axis=1) * n**0.5
    squared = np.empty(n)
    squared[order] = np.einsum("ij,ij,j->i", basis, basis, real)
    return np.asarray(np.maximum(n * squared - design.lead, 0))
