"""The check of a cell against the same subject's neighbouring visits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mahaviz.data.names import Hint
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.model.draft import Draft
from mahaviz.model.parts import Check, CheckedRows, Ranges
from mahaviz.model.transformations import Transformation
from mahaviz.notices import Adaptation, Remedy
from mahaviz.notices.adaptation import with_names
from mahaviz.notices.phrases import quoted
from mahaviz.spec import Selection
from mahaviz.stats.cells import CELL_CUTOFF
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

# These were chosen with benchmarks/context.py.
_USUAL_JUMP = 0.9  # the quantile of a column's jumps that is its unit
_LEAST_SPIKE = 1.5  # in that unit
_MOST_ROWS = 0.042  # the limit rises until no more rows than this pass it
_FEWEST_SUBJECTS, _FEWEST_JUMPS = 5, 40
_SAME_TIME = 0.02  # the share of rows that may have the time of another of their subject's


@dataclass(frozen=True, eq=False)
class CourseCheck(Check):
    """A spike: a cell beyond both neighbouring visits, on one side, by more than `limit`.

    Only the table to which it was fitted is checked, since a new row has no later visit.
    """

    column: str
    subject: str
    time: str
    transformation: Transformation | None
    limit: float
    least: float  # the distance of a row whose spike just passes the limit
    first: bool = False  # it describes the checks of all columns

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def is_proof(self) -> bool:
        return False

    @property
    def follows(self) -> tuple[str, str]:
        return self.subject, self.time

    def distances(self, rows: CheckedRows) -> Floats:
        sizes = np.abs(spikes(*self._beside(rows))) / self.limit
        return np.where(sizes > 1, self.least * sizes, 0)

    def combined(self, others: Floats, own: Floats) -> Floats:
        return np.asarray(np.maximum(others, own))

    def ranges(self, rows: CheckedRows) -> Ranges:
        cells, *others = self._beside(rows)
        low, high = np.minimum(*others), np.maximum(*others)
        back = self.transformation.inverse if self.transformation else np.asarray
        expected, low, high = (
            back((low + high) / 2),
            back(low - self.limit),
            back(high + self.limit),
        )
        return Ranges(expected, low, high, CELL_CUTOFF * spikes(cells, *others) / self.limit)

    def reasons(self, rows: CheckedRows, column: str) -> list[str]:
        ranges = self.ranges(rows)
        cells, subjects, texts = rows.shown(column), rows.shown(self.subject), []
        for k, (size, due) in enumerate(zip(ranges.residual, ranges.expected, strict=True)):
            said = f"{column} {cells[k]} is {'high' if size > 0 else 'low'}"
            texts.append(
                f"{said} for {self.subject} {subjects[k]}; about"
                f" {rows.table.as_written(column, due, 3)} expected from its"
                f" neighbours in {self.time}"
            )
        return texts

    def describe(self, selection: Selection) -> Iterator[Adaptation]:
        if self.first:
            sentence = (
                f"Each row is also compared with those of its {quoted(self.subject)} just before"
                f" and after it in {quoted(self.time)}."
            )
            undo = {"time": None, **with_names(selection, "ignore", self.time)}
            yield Adaptation("course", sentence, (Remedy("Ignore the order", undo),))

    def _beside(self, rows: CheckedRows) -> tuple[Floats, Floats, Floats]:
        """Some rows' cells on the model's scale, and those of their two neighbours."""
        cells = rows.table.frame[self.column].to_numpy(dtype=float)
        cells = self.transformation.forward(cells) if self.transformation else cells
        if not rows.seen:
            return cells[rows.rows], cells[rows.rows] * np.nan, cells[rows.rows] * np.nan
        visits = rows.remember(self.follows, lambda: Visits.of(rows.table, *self.follows))
        before, after = visits.neighbours(cells)
        return cells[rows.rows], before[rows.rows], after[rows.rows]


@dataclass(frozen=True, eq=False)
class Visits:
    """The rows that have a subject and a time, sorted by both."""

    order: Rows
    subjects: Rows  # in that order
    times: Floats

    @classmethod
    def of(cls, table: Table, subject: str, time: str) -> "Visits":
        codes, instants = table.levels(subject).codes, table.instants(time)
        dated = np.flatnonzero((codes >= 0) & ~np.isnan(instants))
        order = dated[np.lexsort((instants[dated], codes[dated]))]
        return cls(order, codes[order], instants[order])

    @property
    def same_time(self) -> float:
        same = (self.subjects[1:] == self.subjects[:-1]) & (self.times[1:] == self.times[:-1])
        return float(same.mean()) if len(same) else 1

    def neighbours(self, cells: Floats) -> tuple[Floats, Floats]:
        """The values before and after each; at either end, the next two. NaN without two."""
        present = ~np.isnan(cells[self.order])
        order, subjects = self.order[present], self.subjects[present]
        values, found = cells[order], np.full((2, len(cells)), np.nan)

        def at(step: int) -> Floats:
            own = np.roll(subjects, -step) == subjects
            own[slice(-step, None) if step > 0 else slice(-step)] = False
            return np.where(own, np.roll(values, -step), np.nan)

        for side, step in zip(found, (-1, 1), strict=True):
            side[order] = np.where(np.isnan(near := at(step)), at(-2 * step), near)
        return found[0], found[1]


def spikes(cells: Floats, before: Floats, after: Floats) -> Floats:
    """How far each cell lies beyond both of its neighbours, with its sign; 0 if it does not."""
    between = cells.clip(np.minimum(before, after), np.maximum(before, after))
    return np.asarray(np.nan_to_num(cells - between))


def course_checks(draft: Draft, subjects: Sequence[str], least: float) -> list[CourseCheck]:
    """For the first of the `subjects` whose rows a time column puts in order."""
    for subject in subjects:
        for time in _times(draft, subject):
            try:
                visits = Visits.of(draft.table, subject, time)
            except DataError:  # it holds no times
                continue
            enough = len(np.unique(visits.subjects)) >= _FEWEST_SUBJECTS
            if enough and visits.same_time <= _SAME_TIME:
                return _checks(draft, (subject, time), visits, least)
    return []


def _times(draft: Draft, subject: str) -> list[str]:
    if draft.selection.time:
        return [draft.selection.time]
    roles = draft.table.roles
    named = [name for name in roles.numeric if Hint.VISIT.fits(name)]
    found = [
        n
        for n in dict.fromkeys([*roles.times, *named])
        if roles.kinds[n] not in ("id", "row_number")
    ]
    return [name for name in found if name not in (subject, *draft.selection.ignore)]


def _checks(
    draft: Draft, follows: tuple[str, str], visits: Visits, least: float
) -> list[CourseCheck]:
    transformations = {n: t for step in draft.steps for n, t in step.transformations.items()}
    checks: list[CourseCheck] = []
    sizes = []
    for name in draft.columns:
        cells, shape = draft.table.frame[name].to_numpy(dtype=float), transformations.get(name)
        cells = shape.forward(cells) if shape else cells
        before, after = visits.neighbours(cells)
        jumps = np.abs(cells - before)[draft.rows]
        jumps = jumps[~np.isnan(jumps)]
        if name in follows or len(jumps) < _FEWEST_JUMPS or not np.median(jumps):
            continue
        unit = float(np.quantile(jumps, _USUAL_JUMP))
        checks.append(CourseCheck(name, *follows, shape, unit, least, first=not checks))
        sizes.append(np.abs(spikes(cells, before, after))[draft.rows] / unit)
    if not checks:
        return []
    limit = max(_LEAST_SPIKE, float(np.quantile(np.max(sizes, axis=0), 1 - _MOST_ROWS)))
    return [replace(check, limit=check.limit * limit) for check in checks]
