"""The check for gross errors in a column that is kept out of the ellipse."""

from dataclasses import dataclass

import numpy as np

from mahaviz.stats.estimates import Floats

# A value is gross if it lies this many times as far from the median as any ordinary one.
_MARGIN = 3
_LONE = 0.005  # if no more than this share of rows differ from the rest, they are the errors


@dataclass(frozen=True)
class RangeCheck:
    """Why a column is only checked, and its ordinary values."""

    cause: str  # "few_values", "tied", "years", "sparse" or "chosen"
    centre: float
    reach: float  # how far from the centre a value may lie

    def excess(self, column: Floats) -> Floats:
        """Each value's gap from the centre in units of the reach; 0 if it is within it."""
        gaps = np.abs(column - self.centre)
        return np.where(gaps > self.reach, np.minimum(gaps / self.reach, 1e100), 0.0)


def range_check(column: Floats, cause: str) -> RangeCheck:
    """Ordinary values reach out from the median for as long as none is far beyond the last."""
    values = column[~np.isnan(column)]
    if not len(values):
        return RangeCheck(cause, 0.0, np.inf)
    centre = float(np.sort(values)[len(values) // 2])
    gaps = np.sort(np.abs(values - centre))
    gaps = gaps[gaps > 0]
    if len(gaps) <= max(1, min(_LONE * len(values), 3)):
        return RangeCheck(cause, centre, float(gaps[0]) / 2 if len(gaps) else np.inf)
    outer = gaps[(len(gaps) - 1) * 3 // 4 :]
    leaps = np.flatnonzero(outer[1:] > _MARGIN * (1 + 1e-9) * outer[:-1])
    return RangeCheck(
        cause, centre, _MARGIN * (1 + 1e-9) * float(outer[leaps[0] if len(leaps) else -1])
    )
