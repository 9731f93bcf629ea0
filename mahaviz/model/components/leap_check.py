"""The check for gross errors in a column of the ellipse, which a heavy tail would excuse."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mahaviz.model.components.ellipses import Ellipses
from mahaviz.model.components.range_check import GROSS_MARGIN, GrossErrorCheck
from mahaviz.model.draft import Draft
from mahaviz.model.parts import CheckedRows
from mahaviz.notices import Adaptation
from mahaviz.notices.phrases import quoted
from mahaviz.spec import Selection, Threshold
from mahaviz.stats.estimates import Floats
from mahaviz.stats.reweighting import CALIBRATED

_LONGEST_LEAP = 15


@dataclass(frozen=True)
class LeapCheck(GrossErrorCheck):
    """It adds to the distance only. The ellipse says what was expected of the cell."""

    def distances(self, rows: CheckedRows) -> Floats:
        reaches = np.abs(rows[self.column] - self.centre) / self.reach
        return np.where(reaches > 1, self.least * (1 + np.log(np.maximum(reaches, 1))), 0.0)

    def ranges(self, rows: CheckedRows) -> None:
        return None

    def reasons(self, rows: CheckedRows, column: str) -> list[str]:
        return [""] * len(rows[column])

    def describe(self, selection: Selection) -> Iterator[Adaptation]:
        yield Adaptation(
            "checked",
            f"A value of {quoted(self.column)} that lies several times as far out as any other"
            " counts as a gross error, however heavy the tail.",
        )


def leap_checks(draft: Draft, ellipses: Ellipses, least: float) -> Iterator[LeapCheck]:
    """For the columns with gross values that the ellipses flag, but put nearer than `least`.

    Large values that a group or a category explains are not flagged, and get no check.
    """
    cutoff = ellipses.side("robust").law.cutoff(Threshold().alpha)
    table = CheckedRows(draft.table, draft.logs, seen=True)
    for name in draft.columns:
        cells = table[name][draft.rows]
        centre, reach = _ordinary_range(cells, cells[draft.sample])
        if len(rows := np.flatnonzero(np.abs(cells - centre) > reach)):
            every, groups = np.ones(len(rows), dtype=bool), draft.groups.codes[rows]
            parts = ellipses.parts(every, groups, "robust", CALIBRATED, seen=True)
            distances = ellipses.distances(draft.values[rows], parts, "robust", CALIBRATED)
            if np.median(distances) > cutoff and distances.min() < least:
                yield LeapCheck(name, centre, reach, least)


def _ordinary_range(cells: Floats, sample: Floats) -> tuple[float, float]:
    """A centre, and the reach of the first leap among the outer tenth; infinite without one.

    The leap must be longer in a column whose values thin out slowly.
    """
    if not len(sample := sample[~np.isnan(sample)]):
        return 0.0, np.inf
    centre = float(np.median(sample))
    inner, outer = np.quantile(np.abs(sample - centre), [0.7, 0.9], method="lower")
    if not inner:
        return centre, np.inf
    gaps = np.abs(cells - centre)
    gaps = np.sort(gaps[gaps >= outer])
    reaches = np.clip((outer / inner) ** 2, GROSS_MARGIN, _LONGEST_LEAP) * gaps[:-1]
    return centre, float(reaches[gaps[1:] > reaches].min(initial=np.inf))
