"""Alarms: runs of flagged rows in time order, and the columns that moved in them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mahaviz.analysis.result import Analysis
from mahaviz.model.timeline import Timeline, timeline_of
from mahaviz.spec.monitor_page import Monitoring
from mahaviz.stats.episodes import Episode, EpisodeFinder
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

RUN = Monitoring().run
BAND = 3  # the half-width of a column's normal band, in standard deviations


@dataclass(frozen=True)
class Alarm:
    """`start` and `end` are times or, without a time column, positions from 0."""

    start: Any
    end: Any
    rows: int  # the scored rows from the first to the last, flagged or not
    column: str  # the one that moved most

    @classmethod
    def of(cls, episode: Episode, columns: Sequence[str]) -> "Alarm":
        start, end = (
            pd.Timestamp(time) if isinstance(time, np.datetime64) else time.item()
            for time in (episode.start, episode.end)
        )
        return cls(start, end, episode.rows, columns[episode.column])


class AlarmWatch:
    """Finds the alarms in a stream of batches, each later than the one before.

    `run` flagged rows in a row raise an alarm, and as many unflagged ones in a row end it. A row
    that is not scored counts as neither.
    """

    def __init__(self, run: int = RUN) -> None:
        self._finder = EpisodeFinder(Monitoring(run=run).run)
        self._columns: Sequence[str] = ()
        self._rows_before = 0

    def feed(self, batch: Analysis) -> list[Alarm]:
        """The alarms that end in this batch."""
        timeline, self._columns = analysis_timeline(batch), watched_columns(batch)
        if timeline.column is None:
            timeline = replace(timeline, times=timeline.times + self._rows_before)
        self._rows_before += len(timeline.order)
        scored = batch.scored[timeline.order]
        rows = timeline.order[scored]
        flagged = batch.robust.flagged[rows]
        stamps = timeline.times[scored][flagged]
        return self._alarms(self._finder.feed(flagged, stamps, shifts(batch, rows[flagged])))

    def close(self) -> list[Alarm]:
        """The alarm that is still on at the end of the stream, if any."""
        return self._alarms(self._finder.close())

    def _alarms(self, episodes: Sequence[Episode]) -> list[Alarm]:
        return [Alarm.of(episode, self._columns) for episode in episodes]


def alarm_frame(analysis: Analysis, run: int = RUN) -> pd.DataFrame:
    """One row for each alarm, in time order: `start`, `end`, `rows` and `column`."""
    watch = AlarmWatch(run)
    return as_frame([*watch.feed(analysis), *watch.close()], analysis_timeline(analysis))


def as_frame(alarms: Sequence[Alarm], timeline: Timeline) -> pd.DataFrame:
    time = timeline.times.dtype
    kinds: dict[str, Any] = {"start": time, "end": time, "rows": int, "column": str}
    return pd.DataFrame(map(vars, alarms), columns=list(kinds)).astype(kinds)


def analysis_timeline(analysis: Analysis) -> Timeline:
    table, time = analysis.table, analysis.selection.time
    return analysis.scored_table.remember("timeline", lambda: timeline_of(table, time))


def watched_columns(analysis: Analysis) -> list[str]:
    """The columns that can be named as having moved: the ellipse's, then those only checked."""
    return [*analysis.columns, *analysis.scored_table.model.checked]


def shifts(analysis: Analysis, rows: Rows) -> Floats:
    """How far each watched cell of some rows is from normal, in standard deviations.

    This, and not a column's part of the distance, names what moved: where two columns nearly copy
    each other, the largest part is often theirs whatever the cause. A column that is only checked
    has no deviation, so the end of its range stands for `BAND` of them.
    """
    scored_table, p = analysis.scored_table, len(analysis.columns)
    found = np.full((len(rows), p + len(scored_table.model.checked)), np.nan)
    with np.errstate(over="ignore"):
        for part in scored_table.parts("robust", analysis.reweighting):
            own, estimate = part.rows[rows], part.estimate
            gaps = scored_table.inputs.values[rows[own]] - estimate.location
            found[own, :p] = gaps / estimate.spread.clip(min=1e-300)
        for j, (name, check) in enumerate(scored_table.model.checked.items(), p):
            if ranges := check.ranges(scored_table.inputs.checked.of(rows)):
                cells = scored_table.table.frame[name].to_numpy(dtype=float)[rows]
                edge = np.where(cells > ranges.expected, ranges.high, ranges.low)
                found[:, j] = BAND * (cells - ranges.expected) / np.abs(edge - ranges.expected)
    return found
