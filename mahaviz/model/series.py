"""What the steps for readings in time order share: their pace, and their kind of adjustment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from mahaviz.model.draft import Draft
from mahaviz.model.parts import Adjustment, Step
from mahaviz.model.walk import Series, Walk, Where
from mahaviz.notices import Remedy
from mahaviz.notices.adaptation import with_names
from mahaviz.notices.phrases import listed
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

FEWEST_TIMES = 50  # of a long series


@dataclass(frozen=True)
class Pace:
    """How a machine's rows followed one another in the reference, on the scale of its clock."""

    step: float  # the usual time from one row to the next
    regular: bool  # nearly all rows came at that step
    first: float
    last: float

    @classmethod
    def of(cls, series: Series) -> "Pace":
        clock = series.clock
        gaps = np.diff(clock)
        usual = float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else 1.0
        step = usual * float(np.mean(gaps > 0)) if (gaps > 0).any() else usual
        regular = len(gaps) and np.mean(np.abs(gaps - usual) < 0.1 * usual) > 0.8
        return cls(usual if regular else step, bool(regular), float(clock[0]), float(clock[-1]))

    def steps(self, walk: Walk, series: Series) -> Floats:
        """The steps from the row before; for a stream's first row, from the reference's last."""
        key = "clock", series.name
        walk.handed_on[key] = series.clock[-1]
        if walk.timeline.column is None:
            return np.ones(len(series.clock))
        return np.asarray(
            np.diff(series.clock, prepend=walk.before.get(key, self.last)) / self.step
        )


@dataclass(frozen=True, eq=False)
class StepInTime(Step):
    time: str

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.time,)


@dataclass(frozen=True, eq=False)
class Shifted(Adjustment):
    """Takes each row's own offset from a column, and then multiplies by the row's own factor."""

    words: str  # what a cell is then compared with
    offsets: Mapping[str, Floats]
    factors: Mapping[str, Floats] = field(default_factory=dict)

    def forward(self, column: str, cells: Floats, rows: Where) -> Floats:
        cells = cells - self.offsets[column][rows] if column in self.offsets else cells
        return cells * self.factors[column][rows] if column in self.factors else cells

    def inverse(self, column: str, cells: Floats, rows: Where) -> Floats:
        cells = cells / self.factors[column][rows] if column in self.factors else cells
        return cells + self.offsets[column][rows] if column in self.offsets else cells

    def context(self, column: str, rows: Rows) -> list[str]:
        return [self.words * (column in self.offsets)] * len(rows)


def long_series(walk: Walk) -> list[Series]:
    """The machines with enough times; none without a time column, or if they have few rows."""
    if walk.selection.time is None:
        return []
    found = [
        each
        for each in walk.machines
        if len(each.times) >= FEWEST_TIMES
        and np.count_nonzero(each.times[1:] != each.times[:-1]) + 1 >= FEWEST_TIMES
    ]
    most = 2 * sum(len(each.times) for each in found) > len(walk.whole.times)
    return found if most else []


def adjustable(draft: Draft) -> list[str]:
    """The columns of the ellipses that a step may change."""
    fixed = {*draft.selection.untransformed, *draft.coarse, draft.selection.time}
    return [] if draft.method.assume_centered else [n for n in draft.columns if n not in fixed]


def values_of(walk: Walk, series: Series, columns: Sequence[str]) -> Floats:
    """Rows by columns, after the steps so far."""
    return np.array([walk.column(name)[series.rows] for name in columns]).T


def put(
    arrays: dict[str, Floats], name: str, walk: Walk, series: Series, own: Floats, rest: float = 0
) -> None:
    """Set one machine's rows of an array for the whole table, whose other rows hold `rest`."""
    if isinstance(series.rows, slice):
        arrays[name] = own
        return
    if name not in arrays:
        arrays[name] = np.full(len(walk.table.frame), float(rest))
    arrays[name][series.rows] = own


def leave_alone(selection: Selection, columns: Iterable[str]) -> tuple[Remedy]:
    return (Remedy("Leave as it is", with_names(selection, "untransformed", *columns)),)


def on_machines(machines: Sequence[str]) -> str:
    """' on P1 and P2', or nothing for a table without groups."""
    return f" on {listed(machines, len(machines))}" if any(machines) else ""
