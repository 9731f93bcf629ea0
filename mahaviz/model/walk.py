"""A table on its way through a model's steps."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from mahaviz.caching import cached_property
from mahaviz.data.table import Table
from mahaviz.model.groups import group_codes
from mahaviz.model.selecting import levels, wanted_rows
from mahaviz.model.timeline import Timeline, timeline_of
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

Where = Rows | slice  # some rows of a table, by position
ALL = slice(None)
DAY = 86_400  # seconds
# What one batch of a stream hands on to the next, under keys of each step's own choosing.
Carried = Mapping[Hashable, Any]


class _Forward(Protocol):
    def forward(self, column: str, cells: Floats, rows: Where) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Series:
    """The rows of one machine, or of a table without groups, in time order."""

    name: str  # "" without groups
    places: Where  # in the table's timeline
    rows: Where
    times: NDArray[Any]

    @cached_property
    def clock(self) -> Floats:
        """The times as numbers; dates in seconds from the start of a day."""
        if self.times.dtype.kind != "M":
            return self.times.astype(float, copy=False)
        second = np.array(1, "M8[s]").astype(self.times.dtype).view(np.int64)
        return np.asarray(self.times.view(np.int64) / second)

    def ticks(self, slots: int) -> Rows | None:
        """The times as counts of slots, so many to a day; None without dates."""
        dated = self.times.dtype.kind == "M"
        return np.floor(self.clock * (slots / DAY) + 1e-6).astype(np.intp) if dated else None


@dataclass(eq=False)
class Walk:
    table: Table
    selection: Selection
    before: Carried = field(default_factory=dict)  # from the batch before; never changed
    known: tuple[str, ...] = ()  # the model's groups
    adjustments: list[_Forward] = field(default_factory=list)  # of the steps so far
    handed_on: dict[Hashable, Any] = field(default_factory=dict)
    needs_times: bool = True  # or else rows without any readable time are taken as they come

    @property
    def carried(self) -> Carried:
        """For the next batch."""
        return {**self.before, **self.handed_on}

    def column(self, name: str) -> Floats:
        """Every row's value, after the steps so far."""
        cells = self.table.frame[name].to_numpy(dtype=float, na_value=np.nan)
        for adjustment in self.adjustments:
            cells = adjustment.forward(name, cells, ALL)
        return cells

    @cached_property
    def timeline(self) -> Timeline:
        time = self.selection.time if self.selection.time in self.table.frame else None
        if time and not self.needs_times and not np.isfinite(self.table.times(time)).any():
            time = None
        timeline = timeline_of(self.table, time, self.before.get("time"))
        self.handed_on["time"] = timeline.last
        return timeline

    @cached_property
    def whole(self) -> Series:
        """The rows of the chosen level, or all, as one series."""
        wanted = wanted_rows(self.table, self.selection)
        return self._series(
            "", ALL if wanted.all() else np.flatnonzero(wanted[self.timeline.order])
        )

    @cached_property
    def machines(self) -> list[Series]:
        """A series for each group that has rows; rows in none make one without a name."""
        if self.selection.group is None or self.selection.level is not None:
            return [self.whole] * bool(len(self.whole.times))
        column = self.table.frame[self.selection.group]
        new = levels(column[group_codes(column, self.known) < 0])
        names = [*self.known, *sorted(new), ""]
        codes = group_codes(column, names[:-1])[self.timeline.order] % len(names)
        places = np.argsort(codes, kind="stable")
        parts = np.split(places, np.searchsorted(codes[places], np.arange(1, len(names))))
        return [self._series(n, own) for n, own in zip(names, parts, strict=True) if len(own)]

    def _series(self, name: str, places: Where) -> Series:
        timeline = self.timeline
        rows = places if timeline.in_order else timeline.order[places]
        return Series(name, places, rows, timeline.times[places])
