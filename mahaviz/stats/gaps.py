"""Rows with missing cells: their expected values, their distances, and moments by EM."""

from dataclasses import replace

import numpy as np

from mahaviz.stats.cells import padded_inverse, standardised
from mahaviz.stats.estimates import Estimate, Floats
from mahaviz.stats.kernels.cellwise.conditional import predict_rows
from mahaviz.stats.laws import ScaledFLaw, converted

_MOST_STEPS = 40
_SETTLED = 5e-4  # the change of the log-determinant, for each column, at which EM stops


def filled(rows: Floats, estimate: Estimate) -> Floats:
    """The rows, with each missing cell at its conditional mean. No copy if none is missing."""
    return _expectation(rows, estimate)[0]


def observed_distances(rows: Floats, estimate: Estimate, law: ScaledFLaw) -> Floats:
    """Each row's distance in the columns that it has, as the complete row's of the same p-value.

    A row with no cell is at distance 0.
    """
    distances = estimate.distances(rows)
    gappy = np.flatnonzero(np.isnan(distances))
    if len(gappy):
        cells = rows[gappy]
        counts = np.count_nonzero(~np.isnan(cells), axis=1)
        own = estimate.distances(filled(cells, estimate)) * (counts > 0)
        for count in np.unique(counts[counts > 0]).tolist():
            own[counts == count] = converted(own[counts == count], replace(law, p=count), law)
        distances[gappy] = own
    return distances


def moments(
    rows: Floats,
    start: Estimate,
    added: Floats,
    divisor: float,
    centred: bool,
    weights: Floats | None = None,
) -> Estimate:
    """The weighted mean of the rows, and their sums of squares plus `added`, over `divisor`.

    Missing cells are allowed for by the EM algorithm (Dempster, Laird and Rubin 1977).
    """
    estimate, size = start, np.inf
    for _ in range(_MOST_STEPS):
        whole, unseen = _expectation(rows, estimate)
        location = np.zeros(rows.shape[1]) if centred else np.average(whole, 0, weights)
        gaps = whole - location
        if weights is not None:
            gaps, unseen = gaps * np.sqrt(weights)[:, None], unseen * weights.mean()
        estimate = Estimate(location, (gaps.T @ gaps + unseen + added) / divisor)
        size, before = np.linalg.slogdet(estimate.covariance)[1], size
        if whole is rows or abs(size - before) < _SETTLED * len(location):
            break
    return estimate


def _expectation(rows: Floats, estimate: Estimate) -> tuple[Floats, Floats]:
    """The filled rows, and the sum of the conditional covariances of their missing cells."""
    missing, spread = np.isnan(rows), estimate.spread
    gappy, units = np.flatnonzero(missing.any(axis=1)), np.outer(spread, spread)
    if not len(gappy):
        return rows, np.zeros_like(units)
    standard = standardised(rows[gappy], estimate.location, spread)
    expected, dropped = np.empty_like(standard), np.isnan(standard)
    precision = padded_inverse(estimate.covariance / np.where(units > 0, units, 1))
    unseen = predict_rows(standard, precision, dropped, expected, np.empty_like(standard))
    whole = rows.copy()
    whole[gappy] = np.where(dropped, estimate.location + expected * spread, rows[gappy])
    return whole, unseen * units
