"""The check for gross errors in a column that is kept out of the ellipse."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mahaviz.model.parts import Check, CheckedRows, Ranges
from mahaviz.notices import Adaptation, Remedy
from mahaviz.notices.adaptation import with_names, without_name
from mahaviz.notices.phrases import quoted
from mahaviz.spec import Selection
from mahaviz.stats.cells import CELL_CUTOFF
from mahaviz.stats.estimates import Floats

# A value is gross if it lies this many times as far from the median as any ordinary one.
GROSS_MARGIN = 3
_LONE = 0.005  # if no more than this share of rows differ from the rest, they are the errors
_CAUSES = {
    "few_values": "has few distinct values",
    "tied": "has one value in many of its rows",
    "years": "holds years",
    "sparse": "is mostly empty",
    "copy": "equals another column, or differs from it on one side",
    "chosen": "was set aside by choice",
}


@dataclass(frozen=True)
class GrossErrorCheck(Check):
    """Of one column, whose values must lie within a reach of its centre."""

    column: str
    centre: float
    reach: float  # how far from the centre a value may lie
    least: float  # the distance that the smallest gross error adds

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.column,)


@dataclass(frozen=True)
class RangeCheck(GrossErrorCheck):
    cause: str  # why it is only checked: a key of _CAUSES

    def distances(self, rows: CheckedRows) -> Floats:
        gaps = np.abs(rows[self.column] - self.centre)
        return self.least * np.where(gaps > self.reach, np.minimum(gaps / self.reach, 1e100), 0.0)

    def ranges(self, rows: CheckedRows) -> Ranges:
        reaches = (rows[self.column] - self.centre) / self.reach
        usual = rows.own_units(self.column, self.centre + np.array([0, -self.reach, self.reach]))
        expected, low, high = (np.full(len(reaches), value) for value in usual)
        per_reach = np.where(np.abs(reaches) > 1, max(self.least, CELL_CUTOFF), CELL_CUTOFF)
        return Ranges(expected, low, high, per_reach * reaches)

    def reasons(self, rows: CheckedRows, column: str) -> list[str]:
        centre = float(rows.own_units(column, np.array([self.centre]))[0])
        usual = rows.table.as_written(column, centre, 5)
        return [
            f"{column} {cell} is far outside its usual values; {usual} is typical"
            for cell in rows.shown(column)
        ]

    def describe(self, selection: Selection) -> Iterator[Adaptation]:
        sentence = (
            f"Column {quoted(self.column)} {_CAUSES[self.cause]}, so it stays out of the ellipse"
            " and is checked for gross errors only."
        )
        undo = without_name(selection, "checked_only", self.column)
        undo = undo or with_names(selection, "in_ellipse", self.column)
        yield Adaptation("checked", sentence, (Remedy("Put it in the ellipse", undo),))


def ordinary_range(column: Floats) -> tuple[float, float]:
    """A centre and a reach. Ordinary values go on from the median until one leaps far beyond."""
    values = column[~np.isnan(column)]
    if not len(values):
        return 0.0, np.inf
    centre = float(np.sort(values)[len(values) // 2])
    gaps = np.sort(np.abs(values - centre))
    gaps = gaps[gaps > 0]
    if len(gaps) <= max(1, min(_LONE * len(values), 3)):
        return centre, float(gaps[0]) / 2 if len(gaps) else np.inf
    outer = gaps[(len(gaps) - 1) * 3 // 4 :]
    leaps = np.flatnonzero(outer[1:] > GROSS_MARGIN * (1 + 1e-9) * outer[:-1])
    return centre, GROSS_MARGIN * (1 + 1e-9) * float(outer[leaps[0] if len(leaps) else -1])
