"""The step that takes a daily or a weekly cycle out of the columns that have one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.model.draft import Draft
from mahaviz.model.parts import Adjustment
from mahaviz.model.series import (
    Pace,
    Shifted,
    StepInTime,
    adjustable,
    leave_alone,
    on_machines,
    put,
    values_of,
)
from mahaviz.model.walk import DAY, Series, Walk
from mahaviz.notices import Adaptation
from mahaviz.notices.phrases import names, quoted
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows
from mahaviz.stats.series.cycles import fit_profiles

_MOST_SLOTS = 288  # of a day
_FEWEST_SLOTS = 4  # of a cycle
_FEWEST_CYCLES = {1: 2.5, 7: 1.95}  # by their days
_MOST_ROWS = 300_000  # that decide


@dataclass(frozen=True, eq=False)
class Profile:
    """One machine's."""

    days: int  # of a cycle
    phase: float  # the time in seconds, less whole slots, at which its rows come
    offsets: Mapping[str, Floats]  # for each slot of a cycle


@dataclass(frozen=True, eq=False)
class Cycle(StepInTime):
    by_machine: Mapping[str, Profile]
    wider: float

    @property
    def optimism(self) -> float:
        return self.wider

    def on(self, walk: Walk) -> Adjustment:
        if not walk.timeline.has_dates:
            raise DataError(
                f"The model expects a cycle, so it needs dates and times in {quoted(self.time)},"
                f" which {walk.table.name} lacks. Add them, or fit a model without a time column."
            )
        offsets: dict[str, Floats] = {}
        for series in walk.machines:
            if profile := self.by_machine.get(series.name):
                count = len(next(iter(profile.offsets.values())))
                slots = _ticks(series.clock, profile.phase, profile.days * DAY / count) % count
                for name, each in profile.offsets.items():
                    put(offsets, name, walk, series, each.take(slots))
        weekly = any(profile.days > 1 for profile in self.by_machine.values())
        return Shifted(f"for this time of {'the week' if weekly else 'day'}", offsets)

    def axis_name(self, column: str, name: str) -> str:
        cyclic = any(column in profile.offsets for profile in self.by_machine.values())
        return f"{name} less its cycle" if cyclic else name

    def describe(self, table: Table, selection: Selection) -> Iterator[Adaptation]:
        for days, word in (1, "daily"), (7, "weekly"):
            own = {name: each for name, each in self.by_machine.items() if each.days == days}
            if columns := list(dict.fromkeys(n for each in own.values() for n in each.offsets)):
                sentence = (
                    f"A {word} cycle is expected of {names(columns)}{on_machines(list(own))}."
                )
                yield Adaptation("cycle", sentence, leave_alone(selection, columns))


def cycle_step(draft: Draft, machines: Sequence[Series]) -> Cycle | None:
    columns, found, wider = adjustable(draft), {}, 1.0
    for series in machines if draft.walk.timeline.has_dates else ():
        pace, thinned = Pace.of(series), slice(None, None, 1 + len(series.times) // _MOST_ROWS)
        daily = min(round(DAY / pace.step), _MOST_SLOTS)
        if not daily or pace.last - pace.first < 2 * DAY:
            continue
        phase = float(np.median(series.clock[thinned] % (DAY / daily))) * pace.regular
        ticks = _ticks(series.clock[thinned], phase, DAY / daily)
        values, optimism = values_of(draft.walk, series, columns)[thinned], 1.0
        offsets = np.zeros((1, len(columns)))
        for days, fewest in _FEWEST_CYCLES.items():
            slots = days * daily
            if slots >= _FEWEST_SLOTS and ticks[-1] - ticks[0] >= fewest * slots:
                profiles = fit_profiles(values - offsets[ticks % len(offsets)], ticks, slots)
                if profiles.found.any():
                    offsets = offsets[np.arange(slots) % len(offsets)] + profiles.offsets
                    optimism *= profiles.optimism
        if own := {
            n: each.copy() for n, each in zip(columns, offsets.T, strict=True) if each.any()
        }:
            found[series.name] = Profile(len(offsets) // daily, phase, own)
            wider = max(wider, optimism)
    return Cycle(str(draft.selection.time), found, wider) if found else None


def _ticks(clock: Floats, phase: float, slot: float) -> Rows:
    return np.rint((clock - phase) / slot).astype(np.intp)
