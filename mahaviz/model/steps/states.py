"""The step that measures each row against its machine's state, such as idle or working."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.data.table import Table
from mahaviz.model.draft import Draft
from mahaviz.model.parts import Adjustment
from mahaviz.model.series import (
    Shifted,
    StepInTime,
    adjustable,
    leave_alone,
    on_machines,
    put,
    values_of,
)
from mahaviz.model.walk import Series, Walk
from mahaviz.notices import Adaptation
from mahaviz.notices.phrases import listed, quoted, significant
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Floats
from mahaviz.stats.series.states import SLOTS, States, fit_states


@dataclass(frozen=True, eq=False)
class WithinStates(StepInTime):
    """Every state is mapped onto the last, in which the first telling column is highest."""

    columns: tuple[str, ...]
    by_machine: Mapping[str, States]

    @property
    def optimism(self) -> float:
        return max(states.optimism for states in self.by_machine.values())

    def on(self, walk: Walk) -> Adjustment:
        offsets: dict[str, Floats] = {}
        factors: dict[str, Floats] = {}
        for series in walk.machines:
            if (states := self.by_machine.get(series.name)) is None:
                continue
            values, ticks = values_of(walk, series, self.columns), series.ticks(SLOTS)
            cells = [values[:, j] for j in states.telling]
            own = states.of(cells, None if ticks is None else ticks % SLOTS)
            ratios = states.scales[-1] / states.scales
            shifts = states.centres - states.centres[-1] / ratios
            mixed = states.mixed_in(values, own)
            for j, name in enumerate(self.columns):
                shift = shifts[:, j].take(own) - mixed[:, j] * states.scales[:, j].take(own)
                put(offsets, name, walk, series, shift)
                put(factors, name, walk, series, ratios[:, j].take(own), rest=1)
        return Shifted("for this state", offsets, factors)

    def axis_name(self, column: str, name: str) -> str:
        return f"{name} within its state" if column in self.columns else name

    def describe(self, table: Table, selection: Selection) -> Iterator[Adaptation]:
        for machine, states in self.by_machine.items():
            j, count = states.telling[0], len(states.centres)
            scales = states.scales[:, j]
            rounded = map(
                round, states.centres[:, j].tolist(), (-np.log10(scales)).astype(int).tolist()
            )
            sentence = (
                f"The rows{on_machines([machine])} move between {count} states, with"
                f" {quoted(self.columns[j])} near {listed(map(significant, rounded), count)}."
                " Each is measured against its own state"
            )
            due = ", or the one that is due at its time of day" * bool(
                (states.timetable >= 0).any()
            )
            yield Adaptation("states", f"{sentence}{due}.", leave_alone(selection, self.columns))


def states_step(draft: Draft, machines: Sequence[Series]) -> WithinStates | None:
    columns = adjustable(draft)
    fits = {s.name: fit_states(values_of(draft.walk, s, columns), s.ticks(SLOTS)) for s in machines}
    found = {name: states for name, states in fits.items() if states}
    return WithinStates(str(draft.selection.time), tuple(columns), found) if found else None
