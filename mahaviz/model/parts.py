"""What the parts of a model can do. Code outside this package asks nothing else of them.

A *step* changes the values before the ellipses measure them. A *check* judges cells on its own,
and adds to the distance of a row that fails it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

import numpy as np

from mahaviz.data.table import Table
from mahaviz.model.transformations import Transformation
from mahaviz.model.walk import ALL, Walk, Where
from mahaviz.notices import Adaptation, Notice, RowList
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

__all__ = ["ALL", "Adjustment", "Check", "CheckedRows", "OtherLevels", "Ranges", "Step", "Where"]


T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class OtherLevels:
    """Some rows as they would be on the model's scale, were they of each level of a category."""

    column: str
    own: Sequence[str]  # the level that each row names
    levels: Sequence[str]
    values: Floats  # by level, row and column
    log_spreads: Floats  # by level and row: of all columns together, against the row's own level


class Adjustment(ABC):
    """A step as it applies to one table. `cells` are of one column, in the table's `rows`."""

    @abstractmethod
    def forward(self, column: str, cells: Floats, rows: Where) -> Floats:
        """Towards the model's scale."""

    @abstractmethod
    def inverse(self, column: str, cells: Floats, rows: Where) -> Floats:
        """Back towards the column's own units."""

    def context(self, column: str, rows: Rows) -> list[str]:
        """What each row's cell is compared with, such as "for this size"; or else ""."""
        return [""] * len(rows)

    def other_levels(self, values: Floats, rows: Rows) -> Iterator[OtherLevels]:
        """For each category that it reads, from these rows' values after it."""
        yield from ()

    def notices(self) -> Iterator[Notice]:
        """What to know about a table to which the model was not fitted."""
        yield from ()


class Step(ABC):
    """A fitted, invertible change of the columns of the ellipse."""

    @abstractmethod
    def on(self, walk: Walk) -> Adjustment:
        """Read from a table what the step needs to know of each row, and hand on any state."""

    @abstractmethod
    def axis_name(self, column: str, name: str) -> str:
        """What to call a column after this step, if it was called `name` before."""

    @abstractmethod
    def describe(self, table: Table, selection: Selection) -> Iterator[Adaptation]:
        """What it does, with the ways to undo that."""

    @property
    def reads(self) -> tuple[str, ...]:
        """The other columns on which it depends. Without any, it treats all rows alike."""
        return ()

    @property
    def optimism(self) -> float:
        """How much wider new rows spread after it than the rows to which it was fitted."""
        return 1.0

    @property
    def subjects(self) -> tuple[str, ...]:
        """Those of them whose every level has a mean of its own, as a patient may."""
        return ()

    @property
    def transformations(self) -> Mapping[str, Transformation]:
        """The maps of single columns that it is made of, along which a plot can bend its axes."""
        return {}


@dataclass(frozen=True, eq=False)
class CheckedRows:
    """Rows of a table as a check sees them: in their own units, or in logarithms by choice."""

    table: Table
    logs: Mapping[str, Transformation]
    seen: bool  # the model was fitted to this table
    rows: Where = field(default_factory=lambda: ALL)
    _remembered: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for this table, whichever of its rows are checked."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        return cast(T, self._remembered[key])

    def __getitem__(self, column: str) -> Floats:
        cells = self.table.frame[column].iloc[self.rows].to_numpy(dtype=float, na_value=np.nan)
        return self.logs[column].forward(cells) if column in self.logs else cells

    def of(self, rows: Rows) -> "CheckedRows":
        return replace(self, rows=rows)

    def own_units(self, column: str, values: Floats) -> Floats:
        return self.logs[column].inverse(values) if column in self.logs else values

    def shown(self, column: str) -> list[str]:
        assert not isinstance(self.rows, slice)
        return self.table.shown(column, self.rows)


@dataclass(frozen=True, eq=False)
class Ranges:
    """What a check expects of its column in each row, in the column's own units."""

    expected: Floats
    low: Floats
    high: Floats
    residual: Floats  # signed, and beyond the cells' cut-off only in a row that fails


class Check(ABC):
    """A test of each row beside the ellipses."""

    @property
    @abstractmethod
    def reads(self) -> tuple[str, ...]:
        """The columns that it tests. A failure is charged to the first."""

    @abstractmethod
    def distances(self, rows: CheckedRows) -> Floats:
        """How far each row fails; 0 if it passes."""

    @abstractmethod
    def ranges(self, rows: CheckedRows) -> Ranges | None:
        """None if it judges whole rows, and no cell."""

    @abstractmethod
    def reasons(self, rows: CheckedRows, column: str) -> list[str]:
        """Why each of some rows fails, given the column that is to blame."""

    @abstractmethod
    def describe(self, selection: Selection) -> Iterator[Adaptation]:
        """What it does, with the ways to undo that."""

    @property
    def is_proof(self) -> bool:
        """Whether no sound row fails it, however many there are."""
        return True

    @property
    def follows(self) -> tuple[str, str] | None:
        """The columns of the subject and the time, if it compares a subject's visits."""
        return None

    @property
    def judges_respondents(self) -> bool:
        """Whether its columns are opinions, so that a row may be wrong but no one cell."""
        return False

    def measures(self, rows: CheckedRows) -> Mapping[str, Floats]:
        """Further columns for a download."""
        return {}

    def combined(self, others: Floats, own: Floats) -> Floats:
        """The distances of rows that fail it, from those by the other parts and its own."""
        return np.asarray(np.hypot(others, own))

    def mended(self, rows: CheckedRows) -> Mapping[str, Floats]:
        """For each other column that could be to blame, the values with which the rows pass."""
        return {}

    def notices(self, rows: CheckedRows, failed: RowList) -> Iterator[Notice]:
        """What to know about a table to which the model was not fitted."""
        yield from ()
