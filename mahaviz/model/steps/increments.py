"""The step that watches a running total by what each row adds to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.data.table import Table
from mahaviz.model.draft import Draft
from mahaviz.model.parts import Adjustment
from mahaviz.model.series import Pace, Shifted, StepInTime, adjustable, leave_alone, put
from mahaviz.model.walk import Series, Walk
from mahaviz.notices import Adaptation
from mahaviz.notices.phrases import quoted
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Floats
from mahaviz.stats.series.totals import is_total, last_readings


@dataclass(frozen=True, eq=False)
class Meters:
    """Those of one machine."""

    pace: Pace
    usual: Mapping[str, float]  # increments, which stand in for that of a first reading
    last: Mapping[str, float]  # the reference's last readings


@dataclass(frozen=True, eq=False)
class Increments(StepInTime):
    columns: tuple[str, ...]
    by_machine: Mapping[str, Meters]  # any other machine takes the first one's pace

    def on(self, walk: Walk) -> Adjustment:
        offsets: dict[str, Floats] = {}
        factors: dict[str, Floats] = {}
        for series in walk.machines:
            meters = self.by_machine.get(series.name) or next(iter(self.by_machine.values()))
            steps = meters.pace.steps(walk, series)
            follows_on = (
                series.name in self.by_machine and walk.timeline.column and 0 < steps[0] < 2
            )
            for name in self.columns:
                key, cells = ("total", series.name, name), walk.column(name)[series.rows]
                start = [meters.last[name] if follows_on else np.nan, 0]
                state = walk.handed_on[key] = np.array(walk.before.get(key, start))
                last, elapsed = last_readings(cells, steps, state)
                elapsed = elapsed.round() if meters.pace.regular else elapsed
                elapsed[(elapsed <= 0) | np.isnan(last)] = 1
                put(
                    offsets,
                    name,
                    walk,
                    series,
                    np.where(np.isnan(last), cells - meters.usual[name], last),
                )
                put(factors, name, walk, series, 1 / elapsed, rest=1)
        return Shifted("after its last reading", offsets, factors)

    def axis_name(self, column: str, name: str) -> str:
        return f"increase of {name}" if column in self.columns else name

    def describe(self, table: Table, selection: Selection) -> Iterator[Adaptation]:
        for name in self.columns:
            sentence = f"Column {quoted(name)} is a running total, so its increments are watched."
            yield Adaptation("total", sentence, leave_alone(selection, [name]))


def increments_step(draft: Draft, machines: Sequence[Series]) -> Increments | None:
    cells = {name: draft.walk.column(name) for name in adjustable(draft) if name not in draft.logs}
    totals = [n for n in cells if all(is_total(cells[n][each.rows]) for each in machines)]
    if not totals:
        return None
    found = {}
    for series in machines:
        own = {name: cells[name][series.rows] for name in totals}
        known = {name: column[~np.isnan(column)] for name, column in own.items()}
        usual = {name: float(np.median(np.diff(column))) for name, column in known.items()}
        last = {name: float(column[-1]) for name, column in own.items()}
        found[series.name] = Meters(Pace.of(series), usual, last)
    return Increments(str(draft.selection.time), tuple(totals), found)
