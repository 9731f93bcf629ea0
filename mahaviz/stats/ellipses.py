"""The curve on which a two-column distance is constant."""

import numpy as np

from mahaviz.stats.estimates import Estimate, Floats


def ellipse(estimate: Estimate, distance: float, points: int = 97) -> Floats:
    """Points at exactly `distance` from the centre, in order; the last repeats the first."""
    spread = np.sqrt(np.diag(estimate.covariance))
    correlation = np.clip(estimate.covariance[0, 1] / spread[0] / spread[1], -1, 1)
    # Two cosines whose phases differ by arccos(r) have correlation r.
    phases = np.array([0.5, -0.5]) * np.arccos(correlation)
    angles = np.linspace(0, 2 * np.pi, points)
    angles[-1] = 0
    return np.asarray(estimate.location + distance * spread * np.cos(angles[:, None] + phases))
