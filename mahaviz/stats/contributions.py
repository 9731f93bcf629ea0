"""Which columns make a row's distance large."""

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.stats.estimates import Estimate, Floats


def contributions(rows: ArrayLike, estimate: Estimate) -> Floats:
    """Each cell's Shapley value: its part of the row's squared distance. A part may be negative.

    The game replaces absent cells by the centre (Mayrhofer and Filzmoser 2023).
    """
    gaps = np.asarray(rows, dtype=float) - estimate.location
    return np.asarray(gaps * (gaps @ _precision(estimate)))


def expected_values(rows: ArrayLike, estimate: Estimate) -> Floats:
    """Each cell's conditional mean, given the other cells of its row."""
    gaps = np.asarray(rows, dtype=float) - estimate.location
    precision = _precision(estimate)
    # Column j regresses cell j on the others. Its own weight is exactly 0, so that a gross
    # error in a cell leaves no rounding error in the value expected there.
    slopes = np.eye(len(precision)) - precision / np.diag(precision)
    return np.asarray(estimate.location + gaps @ slopes)


def _precision(estimate: Estimate) -> Floats:
    """The inverse covariance, by way of the correlations so that units don't matter."""
    spread = np.sqrt(np.diag(estimate.covariance))
    units = np.outer(spread, spread)
    return np.asarray(np.linalg.inv(estimate.covariance / units) / units)
