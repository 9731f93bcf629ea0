"""What a model needs to raise alarms: each machine's chart, and the habits of its sensors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.model.walk import Walk
from mahaviz.stats.estimates import Floats
from mahaviz.stats.series.chart import Chart
from mahaviz.stats.series.failures import Sensor


@dataclass(frozen=True, eq=False)
class Machine:
    sensors: Mapping[str, Sensor]  # a column that is not listed was never blank, and cannot stick
    chart: Chart | None = None
    charted: tuple[str, ...] = ()  # its columns


@dataclass(frozen=True, eq=False)
class Watch:
    machines: Mapping[str, Machine]  # that without a name stands for any that is not listed
    in_series: bool = False  # the rows are long series in time, and each group is a machine
    row_time: float | None = None  # from one row of any machine to the next; seconds for dates

    @property
    def has_chart(self) -> bool:
        return any(each.chart for each in self.machines.values())

    def machine(self, name: str) -> Machine:
        return self.machines.get(name) or self.machines[""]


def charted_values(
    walk: Walk, values: Floats, columns: Sequence[str], charted: Sequence[str]
) -> Floats:
    """A chart's columns: from the ellipses' `values`, or as they are if they are only checked."""
    if list(charted) == list(columns):
        return values
    cells = [values[:, columns.index(n)] if n in columns else walk.column(n) for n in charted]
    return np.array(cells).T
