"""The step that cuts a column of compass angles opposite its usual direction, and not at north."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mahaviz.data.table import Table
from mahaviz.model.draft import Draft
from mahaviz.model.parts import Adjustment, Step, Where
from mahaviz.model.walk import Walk
from mahaviz.notices import Adaptation, Remedy
from mahaviz.notices.adaptation import with_names
from mahaviz.notices.phrases import quoted
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Floats

_TURN = 360
_EDGE = 20  # degrees at each end of the range
_FEWEST_AT_EDGE = 3
_STRAYS = 0.02
_TIGHTER = 0.6  # the mean gap about the usual direction, over that about the median


@dataclass(frozen=True, eq=False)
class Angles(Step, Adjustment):
    """Each column runs from half a turn before its usual direction to half a turn after it.

    Values outside the range of an angle stay outside.
    """

    lowest: Mapping[str, float]  # where a column's range begins: 0 or -180
    usual: Mapping[str, float]

    def on(self, walk: Walk) -> Adjustment:
        return self

    def forward(self, column: str, cells: Floats, rows: Where) -> Floats:
        if column not in self.usual:
            return cells
        return _wrapped(cells, self.lowest[column], self.usual[column] - _TURN / 2)

    def inverse(self, column: str, cells: Floats, rows: Where) -> Floats:
        if column not in self.usual:
            return cells
        return (cells - self.lowest[column]) % _TURN + self.lowest[column]

    def axis_name(self, column: str, name: str) -> str:
        return f"{name} unwrapped" if column in self.usual else name

    def describe(self, table: Table, selection: Selection) -> Iterator[Adaptation]:
        for name, lowest in self.lowest.items():
            sentence = (
                f"Column {quoted(name)} is an angle: {lowest + _TURN:g} is next to {lowest:g}."
            )
            undo = Remedy("Leave as it is", with_names(selection, "untransformed", name))
            yield Adaptation("skew", sentence, (undo,))


def angle_step(draft: Draft) -> Angles | None:
    """For the columns that pile up at both ends of a full turn, and keep within it."""
    lowest, usual, fixed = {}, {}, {*draft.selection.untransformed, *draft.logs}
    for name, cells in zip(draft.columns, draft.values[draft.sample[:2000]].T, strict=True):
        cells = cells[~np.isnan(cells)]
        for start in () if name in fixed or not len(cells) else (0, -_TURN / 2):
            inside = cells[(cells >= start) & (cells <= start + _TURN)]
            ends = (inside < start + _EDGE).sum(), (inside > start + _TURN - _EDGE).sum()
            if len(inside) < (1 - _STRAYS) * len(cells) or min(ends) < _FEWEST_AT_EDGE:
                continue
            mean = float(np.angle(np.exp(1j * np.radians(inside)).mean(), deg=True))
            turned = _wrapped(inside, start, mean - _TURN / 2)
            gaps = [np.abs(each - np.median(each)).mean() for each in (turned, inside)]
            # Skewed values pile up at one end too, but thin out steadily towards the other.
            middle = np.count_nonzero(np.abs(inside - start - _TURN / 2) < 3 * _EDGE) / 6
            if gaps[0] < _TIGHTER * gaps[1] and min(ends) > 2 * middle:
                lowest[name], usual[name] = start, mean
    return Angles(lowest, usual) if usual else None


def _wrapped(cells: Floats, lowest: float, start: float) -> Floats:
    """Angles of the turn that begins at `lowest`, in that which begins at `start`."""
    turned = (cells - start) % _TURN + start
    return np.where(np.abs(cells - lowest - _TURN / 2) <= _TURN / 2, turned, cells - lowest + start)
