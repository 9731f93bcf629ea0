"""Fit the law of the distances to the bulk of a table, whose tail may be heavy."""

import numpy as np
from scipy import special

from mahaviz.stats.binned import grid_maxima, quantile_bins
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.laws import ScaledFLaw
from mahaviz.stats.valleys import upper_valley

GAUSSIAN_FREEDOM = 1e5
# These were chosen with benchmarks/real_tables.py. Beyond the last level, distances are counted
# but their sizes are ignored, so that outliers cannot lengthen the tail.
_LEVELS = np.array([0.15, 0.3, 0.45, 0.6, 0.7, 0.75, 0.8])
_LEAST_FREEDOM = 2
# The log-likelihood that 1 / freedom costs. A few dozen rows cannot tell a tail from outliers.
_PRIOR = 3
_FEWEST_ROWS = 20


def in_bulk(distances: Floats) -> Mask:
    """Which distances lie before the first valley on a log scale."""
    logs = np.log(np.maximum(distances, 1e-9))
    return np.asarray(logs < upper_valley(logs, widths=(0.5, 1, 2, 4), depth=8, empty=2))


def fit_tail(distances: Floats, p: int, heavy: bool = True) -> ScaledFLaw:
    """The scaled F law of greatest likelihood for the central distances of the bulk.

    Unless `heavy`, the tail is Gaussian and only the scale is fitted.
    """
    bulk = distances[in_bulk(distances)]
    edges, shares = quantile_bins(bulk, _LEVELS)
    if len(bulk) < _FEWEST_ROWS or len(edges) < len(_LEVELS) - 1:
        return ScaledFLaw(p, GAUSSIAN_FREEDOM)
    median, most = np.median(bulk), 1 / (_LEAST_FREEDOM if heavy else GAUSSIAN_FREEDOM)

    def parameters(weight: Floats, shift: Floats) -> tuple[Floats, Floats]:
        """Those of the law, from two that are nearly independent and of like size."""
        freedom = 1 / np.clip(weight, 1 / GAUSSIAN_FREEDOM, most)
        return freedom, median * np.exp(shift) / np.sqrt(p * special.fdtri(p, freedom, 0.5))

    def likelihood(weight: Floats, shift: Floats) -> Floats:
        freedom, scale = parameters(weight, shift)
        below = special.fdtr(p, freedom[..., None], (edges / scale[..., None]) ** 2 / p)
        chances = np.maximum(np.diff(below, prepend=0, append=1), 1e-300)
        outside = np.abs(weight - 1 / freedom)  # keeps the search within the bounds
        return np.asarray(len(bulk) * np.log(chances) @ shares - _PRIOR / freedom - outside)

    best = grid_maxima(likelihood, np.array([[most / 2, 0]]), 0.25, 12)[0]
    freedom, scale = parameters(*best[0])
    return ScaledFLaw(p, float(freedom), float(scale))
