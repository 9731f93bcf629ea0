"""A table watched over time: the numbers behind the Monitor page and the report's section."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mahaviz.analysis.alarms import (
    BAND,
    RUN,
    Alarm,
    analysis_timeline,
    as_frame,
    shifts,
    watched_columns,
)
from mahaviz.analysis.result import Analysis
from mahaviz.caching import cached_property
from mahaviz.model.timeline import Timeline
from mahaviz.stats.autocorrelation import OUTLIER_RATE
from mahaviz.stats.episodes import Episode, EpisodeFinder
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
    """Masks go by place in time order, and an episode's `start` and `end` are places."""

    analysis: Analysis
    reference: Reference | None = None  # None: the model is of all the table's own rows
    run: int = RUN

    @property
    def timeline(self) -> Timeline:
        return analysis_timeline(self.analysis)

    @cached_property
    def columns(self) -> list[str]:
        return watched_columns(self.analysis)

    @property
    def stretch(self) -> range:
        return self.reference.places if self.reference else range(0)

    @cached_property
    def checked(self) -> Mask:
        """The scored rows outside the reference."""
        checked = self.analysis.scored[self.timeline.order]
        checked[self.stretch.start : self.stretch.stop] = False
        return checked

    def distances(self, side: str) -> Floats:
        return self.analysis.side(side).distances[self.timeline.order]

    def flagged(self, side: str) -> Mask:
        """Among the checked rows."""
        return self.analysis.side(side).flagged[self.timeline.order] & self.checked

    @cached_property
    def alarms(self) -> list[Episode]:
        """By the robust distance. None reaches across the reference."""
        flagged, found = self.flagged("robust"), []
        places = np.flatnonzero(self.checked)
        for part in np.split(places, [np.searchsorted(places, self.stretch.start)]):
            finder, marked = EpisodeFinder(self.run), part[flagged[part]]
            moved = shifts(self.analysis, self.timeline.order[marked])
            found += [*finder.feed(flagged[part], marked, moved), *finder.close()]
        return found

    @cached_property
    def classical_hits(self) -> Rows:
        """For each alarm, how many of its flagged rows the classical distance flags too."""
        total = np.append(0, np.cumsum(self.flagged("classical") & self.flagged("robust")))
        ends = np.array([(alarm.start, alarm.end + 1) for alarm in self.alarms], dtype=np.intp)
        return np.diff(total[ends.reshape(-1, 2)]).ravel()

    def longest(self, most: int) -> list[int]:
        """The numbers, from 0, of the longest alarms, the longest first."""
        lengths = np.array([alarm.rows for alarm in self.alarms])
        return list(map(int, np.argsort(-lengths, kind="stable")[:most]))

    def cells(self, column: int, places: range) -> Floats:
        """A watched column in the table's units; NaN in a row that is not scored."""
        rows = self.timeline.order[places.start : places.stop]
        cells = self.analysis.table.frame[self.columns[column]].to_numpy(dtype=float)[rows]
        return np.where(self.analysis.scored[rows], cells, np.nan)

    def bands(self, column: int, places: range) -> Floats:
        """For each row, a column's lower and upper edge in the table's units: its own group's."""
        scored_table, name = self.analysis.scored_table, self.columns[column]
        rows, sides = self.timeline.order[places.start : places.stop], np.array([-1, 1])
        edges = np.full((len(rows), 2), np.nan)
        inputs, check = scored_table.inputs, scored_table.model.checked.get(name)
        if check and (ranges := check.ranges(inputs.checked.of(rows))):
            return np.column_stack([ranges.low, ranges.high])
        for part in scored_table.parts("robust", self.analysis.reweighting):
            band = part.estimate.location[column] + BAND * part.estimate.spread[column] * sides
            edges[part.rows[rows]] = band
        for side in edges.T:
            side[:] = inputs.inverse(name, side, rows)
        return edges

    def to_frame(self) -> pd.DataFrame:
        """The alarms, as `alarm_frame` gives them."""
        times, columns = self.timeline.times, self.columns
        alarms = [
            Alarm(times[each.start], times[each.end], each.rows, columns[each.column])
            for each in self.alarms
        ]
        return as_frame(alarms, self.timeline)


def far_out(reference: Analysis) -> int:
    """How many of a reference's rows are plainly outliers, or 0 if chance explains them."""
    robust = reference.robust
    count = int(np.count_nonzero(robust.distances > robust.law.cutoff(OUTLIER_RATE)))
    expected = OUTLIER_RATE * np.count_nonzero(reference.scored)
    return count if count > 2 * expected + 3 * expected**0.5 + 1 else 0
