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
    """Flag the highest scores, and of tied ones the first, so that all detectors flag as many."""
    scores = detection.scores
    order, count = np.argsort(-scores, kind="stable"), max(1, round(share * len(scores)))
    flagged = np.zeros(len(scores), dtype=bool)
    flagged[order[:count]] = True
    cutoff = float(scores[order[count - 1 : count + 1]].mean())
    outliers = 0 if cloud.truth is None else int(cloud.truth.sum())
    caught = int(flagged[cloud.truth].sum()) if outliers else None
    return Flags(cloud, detection, flagged, cutoff, caught, outliers)
