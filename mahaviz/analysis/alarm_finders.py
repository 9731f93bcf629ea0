"""The ways to find one machine's alarms. Each is fed its rows in time order, batch by batch."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mahaviz.analysis.result import Analysis
from mahaviz.analysis.shifts import shifts, watched_columns
from mahaviz.model import Model
from mahaviz.model.walk import Where
from mahaviz.model.watch import Machine, charted_values
from mahaviz.stats.autocorrelation import OUTLIER_RATE
from mahaviz.stats.episodes import Episode, EpisodeFinder, NumberedEpisodes
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows
from mahaviz.stats.series.chart import Accumulator
from mahaviz.stats.series.failures import Sensor, Stretch, StretchFinder

_PART = 32_768  # rows that the chart takes at a time, so that its arrays stay in the cache


class Runs:
    """`run` flagged rows in a row raise an alarm, and as many unflagged ones in a row end it."""

    def __init__(self, run: int) -> None:
        self._finder = EpisodeFinder(run)
        self.evidence: Floats | None = None

    @property
    def open(self) -> list[Episode]:
        return self._finder.open

    def feed(self, batch: Analysis, rows: Rows, stamps: NDArray[Any]) -> list[Episode]:
        flagged = batch.robust.flagged[rows]
        return self._finder.feed(flagged, stamps[flagged], shifts(batch, rows[flagged]))


class Accumulation:
    """A chart's limit raises an alarm, and so does a run of rows that are far out by themselves."""

    def __init__(self, machine: Machine, interval: int) -> None:
        assert machine.chart
        self._chart, self._columns = machine.chart, machine.charted
        self._limit, self._rate = machine.chart.limit(interval), machine.chart.row_rate(interval)
        self._accumulator, self._episodes = (
            Accumulator(self._chart, self._limit),
            NumberedEpisodes(),
        )
        self.evidence: Floats | None = None  # of the last rows fed, as a share of the limit

    @property
    def open(self) -> list[Episode]:
        return self._episodes.open

    def feed(self, batch: Analysis, rows: Rows, stamps: NDArray[Any]) -> list[Episode]:
        robust, walk = batch.robust, batch.scored_table.inputs.walk
        far = max(robust.cutoff, robust.law.cutoff(self._rate))
        distances, farther = robust.distances[rows], max(far, robust.law.cutoff(OUTLIER_RATE))
        farness = (distances > far).astype(np.int8) + (distances > farther)
        values = charted_values(walk, batch.values, batch.columns, self._columns)
        names, found = watched_columns(batch.scored_table.model), []
        charted, self.evidence = [names.index(n) for n in self._columns], np.empty(len(rows))
        for start in range(0, len(rows), _PART):
            part = slice(start, start + _PART)
            own = rows[part]
            statistics, marks, averages = self._accumulator.feed(
                values[_sliced(own)], farness[part]
            )
            self.evidence[part] = statistics / self._limit
            at = self._episodes.wanted(marks, len(own))
            # A row that is not far out by itself says little, and the average says more.
            alone = farness[part][at] > 0
            moved = np.full((len(at), len(names)), np.nan)
            moved[alone] = shifts(batch, own[at[alone]])
            averaged = np.flatnonzero(~alone & (marks[len(marks) - len(own) :][at] > 0))
            moved[averaged[:, None], charted] = self._chart.departures(averages[at[averaged]])
            found += self._episodes.feed(marks, at, stamps[part][at], moved, self._accumulator.open)
        return found


def _sliced(rows: Rows) -> Where:
    """Consecutive rows need no copy."""
    consecutive = rows[-1] - rows[0] == len(rows) - 1 and (rows[1:] > rows[:-1]).all()
    return slice(rows[0], rows[-1] + 1) if consecutive else rows


@dataclass(frozen=True)
class Failure:
    kind: str  # "blank", "unreadable", "stuck" or "changed"
    column: str
    stretch: Stretch


class Failures:
    """Sensors that go blank, read a word, stick, or leave the reference's constant."""

    def __init__(self, model: Model, machine: Machine, in_series: bool) -> None:
        self._sensors = {name: machine.sensors.get(name, Sensor()) for name in model.varying}
        self._constants = model.constants if in_series else {}
        self._finders = {("changed", name): StretchFinder(1) for name in self._constants}
        for name, sensor in self._sensors.items():
            if sensor.blank:
                self._finders["blank", name] = StretchFinder(sensor.blank)
            if sensor.stuck:
                self._finders["stuck", name] = StretchFinder(sensor.stuck, lead=True)
        self._last = dict.fromkeys(self._sensors, np.nan)  # reading
        self._words: dict[str, Rows] = {}  # the places of the latest unreadable cells
        self._fed = 0

    @property
    def open(self) -> list[Failure]:
        return [self._failure(*key, s) for key, each in self._finders.items() for s in each.open]

    def feed(self, batch: Analysis, rows: Rows, stamps: NDArray[Any]) -> list[Failure]:
        found = []
        for kind, name, failing in self._failing(batch, rows):
            over = self._finders[kind, name].feed(failing, stamps)
            found += [self._failure(kind, name, stretch) for stretch in over]
        self._fed += len(rows)
        return found

    def _failing(self, batch: Analysis, rows: Rows) -> Iterator[tuple[str, str, Mask]]:
        frame, where = batch.table.frame, _sliced(rows)
        for kind, name in self._finders:
            if name not in frame or frame[name].dtype.kind not in "iuf":
                yield kind, name, np.full(len(rows), kind == "blank")
                continue
            cells = frame[name].to_numpy(dtype=float, na_value=np.nan)[where]
            if kind == "changed":
                value = self._constants[name]
                failing = np.abs(cells - value) > 1e-14 * abs(value)
            elif kind == "stuck":
                failing = np.append(cells[0] == self._last[name], cells[1:] == cells[:-1])
                failing[failing] = ~np.isin(cells[failing], self._sensors[name].rests)
                self._last[name] = cells[-1]
            elif (failing := np.isnan(cells)).any():
                words = self._fed + np.flatnonzero(np.isin(rows, batch.table.unreadable(name)))
                self._words[name] = np.append(self._words.get(name, words[:0])[-1:], words)
            yield kind, name, failing

    def _failure(self, kind: str, name: str, stretch: Stretch) -> Failure:
        if kind == "blank" and name in self._words:
            ends = np.searchsorted(self._words[name], [stretch.first, stretch.last + 1])
            kind = "unreadable" if ends[1] > ends[0] else kind
        return Failure(kind, name, stretch)
