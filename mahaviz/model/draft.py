"""A fit under way: the values as they stand, and the parts chosen so far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from mahaviz.caching import cached_property
from mahaviz.data.table import Table
from mahaviz.model.exact_fit.structure import columns_of, heavy_copies
from mahaviz.model.groups import SAMPLE_ROWS, Membership
from mahaviz.model.parts import ALL, Check, Step, Where
from mahaviz.model.transformations import Transformation
from mahaviz.model.walk import Walk
from mahaviz.notices import Notice, RowList
from mahaviz.notices.exact_fit import RepeatedRows
from mahaviz.spec import Method, Selection
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows, stable_shuffle


@dataclass(eq=False)
class Draft:
    table: Table
    selection: Selection
    method: Method
    columns: list[str]  # of the ellipses
    rows: Mask  # those of the table that are fitted
    values: Floats  # of these rows and columns, after the steps so far
    groups: Membership
    logs: Mapping[str, Transformation]  # the user's, which `values` has from the start
    gaps: bool  # rows with gaps are scored
    steps: list[Step] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    coarse: tuple[str, ...] = ()  # ratings and the like among the columns
    noise: dict[str, float] = field(default_factory=dict)  # for columns that steps left tied
    widening: float = 1  # how much farther out new rows lie than the steps have left these
    notices: list[Notice] = field(default_factory=list)

    @cached_property
    def places(self) -> Rows:
        """Each fitted row's position in the table."""
        return np.flatnonzero(self.rows)

    @cached_property
    def shuffled(self) -> Rows:
        """All the fitted rows, in a random-looking order that only their values decide."""
        return stable_shuffle(self.values)

    @property
    def repeats(self) -> bool:
        """Whether some rows are copies of one that is heavily repeated."""
        return len(self.sample) < min(len(self.values), SAMPLE_ROWS)

    @cached_property
    def sample(self) -> Rows:
        """The fitted rows on which choices rest. Any first part of them is a fair sample too.

        A heavily repeated row counts once.
        """
        sample = self.groups.sample(self.shuffled)
        counted, sets = np.ones(len(sample), dtype=bool), []
        for equal in heavy_copies(self.values[sample]):
            if equal.any():
                counted[np.flatnonzero(equal)[1:]] = False
                sets.append((self.values == self.values[sample[equal.argmax()]]).all(axis=1))
        if sets:
            firsts = RowList(self.places[[equal.argmax() for equal in sets]])
            sizes = tuple(int(equal.sum()) for equal in sets)
            self.notices.append(RepeatedRows(firsts, sizes, len(self.values)))
        return sample[counted]

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self.table, self.selection, known=self.groups.levels)

    @property
    def walk(self) -> Walk:
        """The whole table, after the steps so far."""
        walk = self._walk
        for step in self.steps[len(walk.adjustments) :]:
            walk.adjustments.append(step.on(walk))
        return walk

    @property
    def adjusted(self) -> set[str]:
        """The columns that a step has changed row by row. No transformation can follow that."""
        by_row = [step for step in self.steps if not step.transformations]
        return {n for n in self.columns if any(step.axis_name(n, n) != n for step in by_row)}

    def take(self, step: Step | None) -> None:
        """Add a step, if there is one, and apply it to the values."""
        if step is None:
            return
        self.steps.append(step)
        adjustment = self.walk.adjustments[-1]
        rows: Where = ALL if len(self.values) == len(self.rows) else self.places
        for j, name in enumerate(self.columns):
            cells = self.values[:, j]
            if (changed := adjustment.forward(name, cells, rows)) is not cells:
                self.values[:, j] = changed

    def keep(self, columns: Sequence[str]) -> None:
        """Take all other columns out of the ellipses."""
        self.values = columns_of(self.values, [self.columns.index(name) for name in columns])
        self.columns = list(columns)
