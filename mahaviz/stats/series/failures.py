"""Sensors that fail: how long a sound one repeats a value or stays blank, and longer stretches."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows

_CHANCE = 1e-7  # that a row begins such a stretch
_FEWEST_BLANK, _FEWEST_STUCK = 4, 8
_FEWEST_CHANGES = 20  # with fewer, a column is a setting or a switch, which cannot stick
_MARGIN = 3  # over the longest ordinary stretch
_FAULTS = 2  # so many of the reference's longest stretches may be failures themselves


@dataclass(frozen=True)
class Sensor:
    """The lengths from which a stretch is a failure; None if it never is."""

    blank: int | None = _FEWEST_BLANK
    stuck: int | None = None
    rests: tuple[float, ...] = ()  # values that it may keep for any time, as 0 when idle


def fit_sensor(cells: Floats, in_time: bool) -> Sensor:
    """Only rows `in_time` order can show that a sensor sticks."""
    gaps = np.isnan(cells)
    starts, ends = stretches(gaps)
    lengths = _ordinary(ends - starts)
    blank = _too_long(lengths, lengths.sum() / (lengths.sum() + (~gaps).sum()), _FEWEST_BLANK)
    if not in_time and gaps.any():  # in any order of the rows
        blank = _too_long(lengths[:0], gaps.mean(), _FEWEST_BLANK)
    known = cells[~gaps]
    starts = np.flatnonzero(np.append(True, known[1:] != known[:-1])) if in_time else starts[:0]
    if len(starts) < _FEWEST_CHANGES:
        return Sensor(blank)
    lengths = np.diff(starts, append=len(known))
    usual = lengths.clip(max=_MARGIN * np.quantile(lengths, 0.8))
    # A coarse sensor repeats itself far more when the true value sits on one of its steps.
    commonest = np.bincount(np.unique(known[starts], return_inverse=True)[1], usual).max()
    chance = max(1 - 1 / usual.mean(), np.sqrt(commonest / usual.sum()))
    least = _too_long(usual, chance, _FEWEST_STUCK) or len(cells)
    values, counts = np.unique(known[starts[lengths >= least]], return_counts=True)
    rests = values[counts > 1]
    others = _ordinary(lengths[~np.isin(known[starts], rests)])
    return Sensor(blank, max(least, _MARGIN * int(others.max(initial=0))), tuple(rests.tolist()))


def _ordinary(lengths: Rows) -> Rows:
    return np.sort(lengths)[:-_FAULTS]


def _too_long(lengths: Rows, chance: float, fewest: int) -> int | None:
    """`chance` is that of a stretch going on for one more row."""
    if not chance < 1:
        return None
    by_chance = np.log(_CHANCE) / np.log(chance) + 1 if chance else 0
    return int(max(fewest, by_chance, _MARGIN * lengths.max(initial=0)))


def stretches(rows: Mask) -> tuple[Rows, Rows]:
    """Where each run of true rows starts, and the place after its end."""
    edges = np.flatnonzero(np.diff(rows, prepend=False, append=False))
    return edges[::2], edges[1::2]


@dataclass(frozen=True)
class Stretch:
    first: int  # places among all the rows fed, from 0
    last: int
    start: Any  # the stamps of those two rows
    end: Any
    known: Any  # the stamp of the row that made it long enough; None until then


class StretchFinder:
    """Finds runs of at least `fewest` failing rows, however the rows are cut into batches.

    With `lead`, the row before a run is part of it, as the first of several equal readings is.
    """

    def __init__(self, fewest: int, lead: bool = False) -> None:
        self._fewest, self._lead, self._fed = fewest, int(lead), 0
        self._run: Stretch | None = None
        self._stamp: Any = None  # of the last row

    @property
    def open(self) -> list[Stretch]:
        """The stretch that reaches the last row, if there is one."""
        run = self._run
        return [run] if run and run.known is not None else []

    def feed(self, failing: Mask, stamps: NDArray[Any]) -> list[Stretch]:
        """Take the next rows, and return the stretches that are now over."""
        (starts, ends), before = stretches(failing), self._fed
        over = [] if len(starts) and starts[0] == 0 else self.open
        earlier, self._run = self._run, None
        wanted = (
            (ends - starts + self._lead >= self._fewest) | (starts == 0) | (ends == len(stamps))
        )
        for start, end in zip(starts[wanted].tolist(), ends[wanted].tolist(), strict=True):
            first = start - self._lead
            began = before + first, stamps[first].copy() if first >= 0 else self._stamp
            began = (earlier.first, earlier.start) if earlier and start == 0 else began
            enough = began[0] + self._fewest - 1 - before
            known = earlier.known if earlier and enough < 0 else None
            known = stamps[enough].copy() if 0 <= enough < end else known
            self._run = Stretch(began[0], before + end - 1, began[1], stamps[end - 1].copy(), known)
            if end < len(stamps):
                over, self._run = over + self.open, None
        self._fed, self._stamp = before + len(stamps), stamps[-1].copy()
        return over
