"""Alarms: when a machine's readings shifted or a sensor failed, and which sensor it was."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.analysis.alarm_finders import Accumulation, Failure, Failures, Runs
from mahaviz.analysis.result import Analysis
from mahaviz.analysis.shifts import watched_columns
from mahaviz.errors import DataError
from mahaviz.model import Model
from mahaviz.model.timeline import Timeline
from mahaviz.model.walk import Series
from mahaviz.notices.phrases import quoted
from mahaviz.spec.monitor_page import INTERVAL, RUN
from mahaviz.stats.episodes import Episode
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

SHIFT = "shift"
_HOUR = np.timedelta64(1, "h")


@dataclass(frozen=True)
class Alarm:
    """`start` and `end` are times or, without a time column, positions from 0."""

    start: Any
    end: Any
    rows: int  # from the first to the last; of a shift, those that were scored
    column: str  # the one that moved most, or failed
    kind: str  # "shift", "stuck", "blank", "unreadable" or "changed"
    group: str  # its machine; "" without groups
    first: int  # places in time order among all the rows of the stream, from 0
    last: int
    episode: Episode | None = field(default=None, compare=False)  # of a shift


def alarm_fields(model: Model) -> list[str]:
    """What a table of alarms says of each. A model without a watch has only shifts."""
    more = ["kind"] * bool(model.watch) + ["group"] * has_machines(model)
    return ["start", "end", "rows", "column", *more]


def has_machines(model: Model) -> bool:
    """Whether each group has its own alarms."""
    return bool(model.watch and model.watch.in_series and model.grouping)


def accumulates(analysis: Analysis) -> bool:
    """Whether evidence is accumulated. If not, runs of flagged rows raise the alarms."""
    watch = analysis.scored_table.model.watch
    charted = watch is not None and watch.has_chart
    return (
        charted and analysis.model.alarming.run is None and analysis.threshold.rule == "calibrated"
    )


class AlarmWatch:
    """Finds the alarms in a stream of batches. They do not depend on where the batches are cut."""

    def __init__(self) -> None:
        self._machines: dict[str, _MachineWatch] = {}
        self._over: list[Alarm] = []
        self._rows_before = 0
        # For each place of the last batch, the accumulated evidence as a share of its limit.
        self.evidence: Floats = np.empty(0)

    @property
    def open(self) -> list[Alarm]:
        """The alarms that are still on."""
        return [alarm for machine in self._machines.values() for alarm in machine.open]

    @property
    def alarms(self) -> list[Alarm]:
        """All so far, in time order."""
        return sorted([*self._over, *self.open], key=lambda a: (a.start, a.group, a.kind, a.column))

    def feed(self, batch: Analysis, among: range | None = None) -> list[Alarm]:
        """The alarms that end in this batch. Only the places `among` count, if those are given."""
        model, walk = batch.scored_table.model, batch.scored_table.inputs.walk
        timeline, fed, found = walk.timeline, [], []
        self.evidence = np.full(len(timeline.order), np.nan)
        pooled = not has_machines(model)
        for series in [walk.whole] if pooled else walk.machines:
            places = np.arange(len(timeline.order))[series.places]
            if among is not None:
                places = places[slice(*np.searchsorted(places, [among.start, among.stop]))]
            if not len(places):
                continue
            if series.name not in self._machines:
                self._machines[series.name] = _MachineWatch(batch, series)
            machine = self._machines[series.name]
            stamps = np.empty(len(places), [("time", timeline.times.dtype), ("place", np.intp)])
            stamps["place"] = places + self._rows_before
            stamps["time"] = timeline.times[places] if timeline.column else stamps["place"]
            fed.append((machine, places, stamps))
            machine.check_order(batch, timeline.order[places[:1]], stamps["time"][0])
        for machine, places, stamps in fed:  # only once no machine refuses the batch
            found += machine.feed(batch, timeline.order[places], stamps)
            if machine.evidence is not None:
                self.evidence[places[machine.scored]] = machine.evidence
        self._rows_before += len(timeline.order)
        self._over += found
        return found


class _MachineWatch:
    def __init__(self, batch: Analysis, series: Series) -> None:
        settings = batch.model.alarming
        model, watch = batch.scored_table.model, batch.scored_table.model.watch
        self._name, self._columns = series.name, watched_columns(model)
        self._shifts: Runs | Accumulation = Runs(settings.run or RUN)
        self._failures = None
        if watch:
            machine = watch.machine(series.name)
            self._failures = Failures(model, machine, watch.in_series)
            if machine.chart and accumulates(batch):
                self._shifts = Accumulation(machine, settings.interval or INTERVAL)
        self._stuck: list[Failure] = []
        self._latest: tuple[Any, Any] | None = None
        # Several machines that share their runs may come one after another.
        self._in_order = has_machines(model) or not model.grouping
        self.scored: Any = slice(None)  # among the last rows fed
        self.evidence: Floats | None = None

    @property
    def open(self) -> list[Alarm]:
        return self._alarms(self._shifts.open, self._failures.open if self._failures else [])

    def feed(self, batch: Analysis, rows: Rows, stamps: NDArray[Any]) -> list[Alarm]:
        if time := batch.selection.time:
            self._latest = stamps["time"][-1], batch.table.instants(time)[rows[-1]]
        failures = self._failures.feed(batch, rows, stamps) if self._failures else []
        self._stuck += [each for each in failures if each.kind == "stuck"]
        scored = batch.scored[rows]
        self.scored = slice(None) if scored.all() else scored
        episodes = self._shifts.feed(batch, rows[self.scored], stamps[self.scored])
        self.evidence = self._shifts.evidence
        return self._alarms(episodes, failures)

    def _alarms(self, episodes: Sequence[Episode], failures: Sequence[Failure]) -> list[Alarm]:
        shifted = [
            self._alarm(each.start, each.end, each.rows, self._columns[each.column], SHIFT, each)
            for each in episodes
        ]
        failed = [
            self._alarm(s.start, s.end, s.last - s.first + 1, each.column, each.kind)
            for each in failures
            for s in [each.stretch]
        ]
        return [*(alarm for alarm in shifted if not self._is_explained(alarm)), *failed]

    def _is_explained(self, shift: Alarm) -> bool:
        """Whether it began while its sensor was stuck, and lasted until that was known."""
        stuck = [*self._stuck, *(self._failures.open if self._failures else [])]
        return any(
            (each.kind, each.column) == ("stuck", shift.column)
            and each.stretch.start["place"] <= shift.first <= each.stretch.end["place"]
            and each.stretch.known["place"] <= shift.last
            for each in stuck
        )

    def _alarm(
        self, start: Any, end: Any, rows: int, column: str, kind: str, of: Episode | None = None
    ) -> Alarm:
        times = (_plain(stamp["time"]) for stamp in (start, end))
        places = int(start["place"]), int(end["place"])
        return Alarm(next(times), next(times), rows, column, kind, self._name, *places, of)

    def check_order(self, batch: Analysis, row: Rows, first: Any) -> None:
        """Refuse a batch whose `first` time, in its `row`, is before the last batch's end."""
        time, latest = batch.selection.time, self._latest
        if time is None or latest is None or not self._in_order:
            return
        if first >= latest[0] or batch.table.instants(time)[row[0]] >= latest[1]:
            return
        if not (isinstance(first, np.datetime64) and _is_clock_change(latest[0], first)):
            raise DataError(
                f"The rows of {batch.table.name} go back in {quoted(time)}, from"
                f" {_plain(latest[0])} to {_plain(first)}, and those before have been judged"
                " already. Put the oldest row first."
            )


def _is_clock_change(before: np.datetime64, after: np.datetime64) -> bool:
    """Whether a step back is that of the clocks, by an hour in the night."""
    at_night = before + _HOUR - (before + _HOUR).astype("M8[D]") <= 5 * _HOUR
    return bool(at_night and _HOUR / 2 <= before - after <= _HOUR)


def _plain(time: Any) -> Any:
    return pd.Timestamp(time) if isinstance(time, np.datetime64) else time.item()


def find_alarms(analysis: Analysis) -> list[Alarm]:
    watch = AlarmWatch()
    watch.feed(analysis)
    return watch.alarms


def as_frame(alarms: Sequence[Alarm], analysis: Analysis) -> pd.DataFrame:
    """One row for each alarm, with the columns of `alarm_fields`."""
    time, names = analysis_timeline(analysis).times.dtype, alarm_fields(analysis.scored_table.model)
    kinds: dict[str, Any] = dict.fromkeys(names, str) | {"start": time, "end": time, "rows": int}
    return pd.DataFrame(map(vars, alarms), columns=names).astype(kinds)


def analysis_timeline(analysis: Analysis) -> Timeline:
    return analysis.scored_table.inputs.walk.timeline
