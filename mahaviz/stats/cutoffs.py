"""The cut-off under each rule."""

import numpy as np

from mahaviz.errors import DataError
from mahaviz.spec import Threshold
from mahaviz.stats.discoveries import fdr_cutoff
from mahaviz.stats.estimates import Floats
from mahaviz.stats.laws import Law


def cutoff_for(distances: Floats, law: Law, threshold: Threshold) -> float:
    """The distance beyond which a row is flagged. Rows whose distance is NaN do not count."""
    if threshold.rule == "share":
        return share_cutoff(distances, threshold.alpha)
    if threshold.rule == "fdr":
        return fdr_cutoff(distances, law, threshold.alpha)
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
