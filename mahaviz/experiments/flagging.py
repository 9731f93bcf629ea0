"""The rows that a detector flags when it must flag a given share of them."""

from dataclasses import dataclass

import numpy as np

from mahaviz.experiments.clouds import PointCloud
from mahaviz.experiments.detectors import Detection
from mahaviz.stats.estimates import Mask


@dataclass(frozen=True, eq=False)
class Flags:
    """`caught` counts the flagged true outliers, and is None where none is known."""

    cloud: PointCloud
    detection: Detection
    flagged: Mask
    cutoff: float
    caught: int | None
    outliers: int

    @property
    def count(self) -> int:
        return int(self.flagged.sum())


def flag_share(cloud: PointCloud, detection: Detection, share: float) -> Flags:
    """Flag the highest scores. Tied ones share a verdict, so the share is the nearest possible."""
    scores = detection.scores
    falling = np.sort(scores)[::-1]
    # Copies of a row may differ by rounding error.
    counts = 1 + np.flatnonzero(~np.isclose(falling[:-1], falling[1:], rtol=1e-12, atol=0))
    if len(counts):
        count = counts[np.abs(counts - round(share * len(scores))).argmin()]
        cutoff = float(falling[count - 1 : count + 1].mean())
    else:
        cutoff = float(falling[0])
    flagged = scores > cutoff
    outliers = 0 if cloud.truth is None else int(cloud.truth.sum())
    caught = int(flagged[cloud.truth].sum()) if outliers else None
    return Flags(cloud, detection, flagged, cutoff, caught, outliers)
