"""Two probe points in a cloud, measured by ruler and by Mahalanobis distance."""

from dataclasses import dataclass

import numpy as np

from mahaviz.stats.estimates import Estimate, Floats


@dataclass(frozen=True)
class Lengths:
    """From the centre to each probe, and from one probe to the other."""

    a: float
    b: float
    between: float


@dataclass(frozen=True, eq=False)
class ProbedCloud:
    """The ruler measures from `origin`, and the Mahalanobis distance from the estimate's centre."""

    cloud: Floats
    estimate: Estimate
    origin: Floats
    probes: Floats  # A and B

    @property
    def ruler(self) -> Lengths:
        return _lengths(Estimate(self.origin, np.eye(2)), self.probes)

    @property
    def mahalanobis(self) -> Lengths:
        return _lengths(self.estimate, self.probes)


def on_circle(origin: Floats, radius: float, degrees: tuple[float, float]) -> Floats:
    angles = np.radians(degrees)
    return np.asarray(origin + radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def whitened(probed: ProbedCloud, share: float) -> ProbedCloud:
    """Everything times the covariance to the power -share / 2, about the estimate's centre."""
    centre, covariance = probed.estimate.location, probed.estimate.covariance
    variances, axes = np.linalg.eigh(covariance)
    warp = (axes * variances ** (-share / 2)) @ axes.T
    cloud, origin, probes = (
        (points - centre) @ warp for points in (probed.cloud, probed.origin, probed.probes)
    )
    return ProbedCloud(cloud, Estimate(np.zeros(2), warp @ covariance @ warp), origin, probes)


def _lengths(estimate: Estimate, probes: Floats) -> Lengths:
    a, b = estimate.distances(probes).tolist()
    return Lengths(a, b, float(Estimate(probes[0], estimate.covariance).distances(probes[1:])[0]))
