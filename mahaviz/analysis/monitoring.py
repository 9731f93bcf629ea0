"""A table watched over time: the numbers behind the Monitor page and the report's section."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mahaviz.analysis.alarms import (
    Alarm,
    AlarmWatch,
    accumulates,
    analysis_timeline,
    as_frame,
    has_machines,
)
from mahaviz.analysis.result import Analysis
from mahaviz.analysis.shifts import BAND, expectation, watched_columns
from mahaviz.caching import cached_property
from mahaviz.model.timeline import Timeline
from mahaviz.stats.autocorrelation import OUTLIER_RATE
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows


@dataclass(frozen=True, eq=False)
class Reference:
    """What a model was fitted to."""

    name: str  # of a file, or "" for a stretch of the watched table
    places: range = range(0)  # of that stretch
    outliers: int | None = None  # its rows that lie far out; None if it is a saved model


@dataclass(frozen=True, eq=False)
class Watched:
    """Arrays go by place in time order."""

    analysis: Analysis
    reference: Reference | None = None  # None: the model is of all the table's own rows

    @property
    def timeline(self) -> Timeline:
        return analysis_timeline(self.analysis)

    @cached_property
    def columns(self) -> list[str]:
        return watched_columns(self.analysis.scored_table.model)

    @property
    def stretch(self) -> range:
        return self.reference.places if self.reference else range(0)

    @cached_property
    def checked(self) -> Mask:
        """The scored rows outside the reference."""
        checked = self.analysis.scored[self.timeline.order]
        checked[self.stretch.start : self.stretch.stop] = False
        return checked

    def flagged(self, side: str) -> Mask:
        """Among the checked rows."""
        return self.analysis.side(side).flagged[self.timeline.order] & self.checked

    @cached_property
    def _found(self) -> tuple[list[Alarm], Floats]:
        stretch, count = self.stretch, len(self.timeline.order)
        alarms, evidence = list[Alarm](), np.full(count, np.nan)
        for places in filter(None, [range(stretch.start), range(stretch.stop, count)]):
            watch = AlarmWatch()
            watch.feed(self.analysis, places)
            alarms, evidence = alarms + watch.alarms, np.fmax(evidence, watch.evidence)
        return alarms, evidence

    @property
    def alarms(self) -> list[Alarm]:
        """By the robust distance. None reaches across the reference."""
        return self._found[0]

    @property
    def evidence(self) -> Floats | None:
        """The accumulated evidence as a share of its limit, if that is what raises alarms."""
        return self._found[1] if accumulates(self.analysis) else None

    @cached_property
    def whole(self) -> "Track":
        return Track(self, "", np.arange(len(self.timeline.order)))

    @cached_property
    def tracks(self) -> dict[str, "Track"]:
        """By machine; one without a name if the table has none."""
        every, walk = self.whole.places, self.analysis.scored_table.inputs.walk
        if not has_machines(self.analysis.scored_table.model):
            return {"": self.whole}
        return {each.name: Track(self, each.name, every[each.places]) for each in walk.machines}

    def track_of(self, number: int) -> "Track":
        return self.tracks[self.alarms[number].group]

    @cached_property
    def flags(self) -> Rows:
        """For each alarm, its rows that the robust distance flags, and those that both flag."""
        robust, counts = self.flagged("robust"), np.zeros((len(self.alarms), 2), dtype=np.intp)
        both = np.column_stack([robust, robust & self.flagged("classical")])
        for k, alarm in enumerate(self.alarms):
            if alarm.episode:
                track = self.track_of(k)
                span = track.span(alarm)
                counts[k] = both[track.places[span.start : span.stop]].sum(axis=0)
        return counts

    def longest(self, most: int, machine: str | None = None) -> list[int]:
        """The numbers, from 0, of the longest alarms, the longest first."""
        own = [k for k, alarm in enumerate(self.alarms) if machine in (None, alarm.group)]
        return sorted(own, key=lambda k: -self.alarms[k].rows)[:most]

    def to_frame(self) -> pd.DataFrame:
        """The alarms. Without a time column, rows are numbered from 1, as on the page."""
        frame = as_frame(self.alarms, self.analysis)
        if self.timeline.column is None:
            frame[["start", "end"]] += 1
        return frame


@dataclass(frozen=True, eq=False)
class Track:
    """One machine's rows. They have places of their own, from 0, in its `timeline`."""

    watched: Watched
    name: str
    places: Rows  # in the whole table's timeline

    @cached_property
    def timeline(self) -> Timeline:
        whole = self.watched.timeline
        return replace(whole, order=whole.order[self.places], times=whole.times[self.places])

    def own(self, places: range) -> range:
        """Those of its own places that lie among some of the table's."""
        return range(*np.searchsorted(self.places, [places.start, places.stop]).tolist())

    def span(self, alarm: Alarm) -> range:
        return self.own(range(alarm.first, alarm.last + 1))

    def distances(self, side: str) -> Floats:
        return self.watched.analysis.side(side).distances[self.timeline.order]

    def cells(self, column: str, places: range) -> Floats:
        """In the table's units; NaN in a row of another level."""
        analysis, rows = self.watched.analysis, self.timeline.order[places.start : places.stop]
        cells = pd.to_numeric(analysis.table.frame[column].iloc[rows], errors="coerce")
        return np.where(analysis.scored_table.inputs.wanted[rows], cells.astype(float), np.nan)

    def expected(self, column: str, places: Rows, blamed: str) -> Floats:
        """For each row, a band's lower edge, centre and upper edge, in the table's units.

        The `blamed` column has no part in what is expected of another.
        """
        analysis, rows = self.watched.analysis, self.timeline.order[places]
        model, inputs = analysis.scored_table.model, analysis.scored_table.inputs
        if column in model.constants:
            return np.full((len(rows), 3), model.constants[column])
        check = model.checked.get(column)
        if check and (ranges := check.ranges(inputs.checked.of(rows))):
            return np.column_stack([ranges.low, ranges.expected, ranges.high])
        if column not in model.columns:
            return np.full((len(rows), 3), np.nan)
        without = model.columns.index(blamed) if blamed in model.columns else None
        found, j = expectation(analysis, rows, without), model.columns.index(column)
        edges = (found.centre[:, j] + k * BAND * found.deviation[:, j] for k in (-1, 0, 1))
        return np.column_stack([inputs.inverse(column, edge, rows) for edge in edges])


def far_out(reference: Analysis) -> int:
    """How many of a reference's rows are plainly outliers, or 0 if chance explains them."""
    robust = reference.robust
    count = int(np.count_nonzero(robust.distances > robust.law.cutoff(OUTLIER_RATE)))
    expected = OUTLIER_RATE * np.count_nonzero(reference.scored)
    return count if count > 2 * expected + 3 * expected**0.5 + 1 else 0
