"""The step that measures a wandering column from its own recent level."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.data.table import Table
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
)
from mahaviz.model.steps.cycle import Cycle
from mahaviz.model.walk import Series, Walk
from mahaviz.notices import Adaptation
from mahaviz.notices.phrases import names
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Floats
from mahaviz.stats.series.drift import Drift, fit_drift, wanders


@dataclass(frozen=True, eq=False)
class Drifts:
    """Those of one machine."""

    pace: Pace
    by_column: Mapping[str, Drift]


@dataclass(frozen=True, eq=False)
class Followed(StepInTime):
    """A followed column keeps its centre in the reference, so that its values stay familiar."""

    by_machine: Mapping[str, Drifts]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(n for each in self.by_machine.values() for n in each.by_column))

    def centres(self, machine: str) -> Mapping[str, float]:
        own = self.by_machine[machine].by_column if machine in self.by_machine else {}
        return {name: drift.centre for name, drift in own.items()}

    def on(self, walk: Walk) -> Adjustment:
        offsets: dict[str, Floats] = {}
        for series in walk.machines:
            if (drifts := self.by_machine.get(series.name)) is None:
                continue
            pace, steps = drifts.pace, drifts.pace.steps(walk, series)
            later = walk.timeline.column is None or steps[0] > 0
            if ("clock", series.name) not in walk.before and not later:
                # Within the reference, or before it. Numbers may count the time of another run.
                steps[0] = abs(series.clock[0] - pace.first) / pace.step
                steps[0] += (pace.last - pace.first) / pace.step * (not walk.timeline.has_dates)
            missed = _missed(steps)
            for name, drift in drifts.by_column.items():
                key = "level", series.name, name
                state = walk.handed_on[key] = np.array(walk.before.get(key, drift.start(later)))
                own = drift.offsets(walk.column(name)[series.rows], missed, state)
                put(offsets, name, walk, series, own)
        return Shifted("for its recent level", offsets)

    def axis_name(self, column: str, name: str) -> str:
        return f"{name} less its drift" if column in self.columns else name

    def describe(self, table: Table, selection: Selection) -> Iterator[Adaptation]:
        sentence = (
            f"The reference wanders in {names(self.columns)}{on_machines(list(self.by_machine))},"
            " so a reading there is measured from the recent level."
        )
        yield Adaptation("drift", sentence, leave_alone(selection, self.columns))


def drift_step(draft: Draft, machines: Sequence[Series]) -> Followed | None:
    columns, found = {name: draft.walk.column(name) for name in adjustable(draft)}, {}
    cycles = next((step.by_machine for step in draft.steps if isinstance(step, Cycle)), {})
    for series in machines:
        pace = Pace.of(series)
        missed = _missed(np.diff(series.clock, prepend=pace.first) / pace.step)
        cells = {name: column[series.rows] for name, column in columns.items()}
        profile = cycles.get(series.name)
        weekly = profile.offsets if profile and profile.days > 1 else {}
        cells = {name: own for name, own in cells.items() if wanders(own, name in weekly)}
        if drifts := {name: fit_drift(own, missed) for name, own in cells.items()}:
            found[series.name] = Drifts(pace, drifts)
    return Followed(str(draft.selection.time), found) if found else None


def _missed(steps: Floats) -> Floats:
    return np.asarray((steps - 1).clip(min=0))
