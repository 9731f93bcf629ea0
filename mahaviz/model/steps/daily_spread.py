"""The step that allows for readings that scatter more at some times of day than at others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.data.table import Table
from mahaviz.model.draft import Draft
from mahaviz.model.parts import Adjustment
from mahaviz.model.series import Shifted, StepInTime, on_machines, put, values_of
from mahaviz.model.steps.cycle import Cycle
from mahaviz.model.walk import Series, Walk
from mahaviz.notices import Adaptation
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Floats
from mahaviz.stats.series.cycles import spread_by_slot

_SLOTS = 48
_FEWEST_DAYS = 5


@dataclass(frozen=True, eq=False)
class Spread:
    """One machine's."""

    centres: Mapping[str, float]
    factors: Floats  # for each slot of a day


@dataclass(frozen=True, eq=False)
class DailySpread(StepInTime):
    """It follows a cycle, which has made sure that the rows have dates."""

    by_machine: Mapping[str, Spread]

    def on(self, walk: Walk) -> Adjustment:
        offsets: dict[str, Floats] = {}
        factors: dict[str, Floats] = {}
        for series in walk.machines:
            spread, ticks = self.by_machine.get(series.name), series.ticks(_SLOTS)
            if spread and ticks is not None:
                own = spread.factors.take(ticks % _SLOTS)
                for name, centre in spread.centres.items():
                    put(offsets, name, walk, series, centre * (1 - 1 / own))
                    put(factors, name, walk, series, own, rest=1)
        return Shifted("", offsets, factors)

    def axis_name(self, column: str, name: str) -> str:
        return name

    def describe(self, table: Table, selection: Selection) -> Iterator[Adaptation]:
        where = on_machines(list(self.by_machine))
        sentence = (
            f"The scatter about the cycle{where} varies with the time of day, and is allowed for."
        )
        yield Adaptation("cycle", sentence)


def spread_step(draft: Draft, machines: Sequence[Series]) -> DailySpread | None:
    cycles, found = next((s.by_machine for s in draft.steps if isinstance(s, Cycle)), {}), {}
    for series in machines:
        ticks = series.ticks(_SLOTS) if series.name in cycles else None
        if ticks is None or ticks[-1] - ticks[0] < _FEWEST_DAYS * _SLOTS:
            continue
        columns = list(cycles[series.name].offsets)
        values = values_of(draft.walk, series, columns)
        centres = np.nanmedian(values, axis=0)
        if (spread := spread_by_slot(values - centres, ticks, _SLOTS)) is not None:
            found[series.name] = Spread(
                dict(zip(columns, centres.tolist(), strict=True)), 1 / spread
            )
    return DailySpread(str(draft.selection.time), found) if found else None
