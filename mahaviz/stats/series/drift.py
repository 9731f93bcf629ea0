"""Whether a column wanders, and the level at which to expect it if it does."""

from dataclasses import dataclass

import numpy as np

from mahaviz.stats.estimates import Floats
from mahaviz.stats.kernels.series.following import follow
from mahaviz.stats.univariate import univariate_mcd

GAIN = 0.08  # of the exponential average: that of a span of 24 rows
_BLOCKS = 8
_WANDERING = 0.4  # the share of the variance that lies between the blocks' means
_CHANCE = 25  # over the rows: a share that independent ones reach less than once in a thousand
_LAG, _SLOW = 10, 0.55  # rows, and the correlation over so many
_ORDINARY = 4  # robust standard deviations


@dataclass(frozen=True)
class Drift:
    centre: float  # of the column in the reference
    spread: float  # of a reading about its level
    first: float  # the levels at the reference's two ends
    last: float

    def start(self, at_end: bool) -> Floats:
        """The state before a first reading."""
        return _state(self.last if at_end else self.first)

    def offsets(self, cells: Floats, missed: Floats, state: Floats) -> Floats:
        """Each cell's level less the centre. See `follow`, which updates the state."""
        return follow(_read_only(cells), missed, GAIN, self.spread, self.centre, state)


def wanders(cells: Floats, weekly: bool = False) -> bool:
    """Whether consecutive blocks differ in their means, or cells resemble those well before them.

    A fault is no wandering, so far cells and the oddest block have no say. A few weeks cannot show
    that a column with a `weekly` cycle keeps its level, so less evidence will do there.
    """
    cells = cells[~np.isnan(cells)]
    if len(cells) < 3 * _LAG:
        return False
    (centre,), (scale,) = univariate_mcd(cells[:: 1 + len(cells) // 20_000, None])
    cells = cells[np.abs(cells - centre) <= _ORDINARY * scale] - centre
    if len(cells) < 3 * _LAG or not cells.var():
        return False
    means, variances = np.array([(c.mean(), c.var()) for c in np.array_split(cells, _BLOCKS)]).T
    kept = np.argsort(np.abs(means - np.median(means)), kind="stable")[:-1]
    between, within = means[kept].var(), variances[kept].mean()
    slow = 1 - np.mean((cells[_LAG:] - cells[:-_LAG]) ** 2) / (2 * cells.var()) > _SLOW / (
        1 + weekly
    )
    return bool(slow or between > max(_WANDERING, _CHANCE / len(cells)) * (between + within))


def fit_drift(cells: Floats, missed: Floats) -> Drift:
    known = cells[~np.isnan(cells)]
    first, spread = float(np.median(known[:5])), float(np.ptp(np.quantile(known, [0.1, 0.9])))
    for _ in range(3):
        state = _state(first)
        gaps = np.abs(cells - follow(_read_only(cells), missed, GAIN, spread, 0.0, state))
        spread = float(np.nanquantile(gaps, 0.8) / 1.28) or spread
    return Drift(float(np.median(known)), spread, first, float(state[0]))


def _read_only(cells: Floats) -> Floats:
    """One layout, so that the kernel is compiled once and a table's own column needs no copy."""
    view = np.ascontiguousarray(cells).view()
    view.flags.writeable = False
    return view


def _state(level: float) -> Floats:
    return np.array([level, np.nan, 0, 0, 1 / GAIN])
