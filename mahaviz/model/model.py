"""The model: the columns that it reads, its steps, its ellipses and its checks."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from mahaviz.data.schema.records import Schema
from mahaviz.data.table import Table
from mahaviz.model.components.ellipses import Ellipses, Grouping
from mahaviz.model.parts import Check, Step
from mahaviz.model.transformations import Logarithm, Transformation
from mahaviz.model.watch import Watch
from mahaviz.notices import Adaptation
from mahaviz.spec import Alarming, Method, Selection, Threshold
from mahaviz.stats.estimates import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What was learnt from a table. It holds no rows, and scores any table with its columns."""

    selection: Selection  # resolved: its `columns` are those of the ellipses
    method: Method
    inputs: tuple[str, ...]  # the measurements that a row needs, those only checked included
    constants: Mapping[str, float]  # the columns that were left out for never varying
    schema: Schema  # how its table was read, and every batch is
    steps: tuple[Step, ...]
    ellipses: Ellipses
    checks: tuple[Check, ...]
    row_count: int  # of the rows to which it was fitted
    threshold: Threshold = Threshold()  # noqa: RUF009 (it is frozen)
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # of some inputs
    # Under rule "share" or "fdr", the classical and robust cut-offs that it gave on those rows.
    share_cutoffs: tuple[float, float] | None = None
    watch: Watch | None = None  # without one, as in format 1, only runs of flags raise alarms
    alarming: Alarming = Alarming()  # noqa: RUF009

    @property
    def columns(self) -> list[str]:
        """The columns of the ellipses."""
        return list(self.selection.columns)

    @property
    def varying(self) -> list[str]:
        """The inputs that are not constants."""
        return [name for name in self.inputs if name not in self.constants]

    @property
    def grouping(self) -> Grouping | None:
        return self.ellipses.grouping

    @property
    def context(self) -> list[str]:
        """The columns on which its steps depend."""
        return list(dict.fromkeys(name for step in self.steps for name in step.reads))

    @property
    def optimism(self) -> float:
        """How much wider new rows spread after the steps than those of the reference."""
        return math.prod(step.optimism for step in self.steps)

    @property
    def adjusted(self) -> dict[str, str]:
        """The columns that a step moves row by row, each with what to call it then."""
        names = {column: column for column in self.columns}
        for step in (step for step in self.steps if not step.transformations):
            names = {column: step.axis_name(column, name) for column, name in names.items()}
        return {column: name for column, name in names.items() if name != column}

    @property
    def follows(self) -> tuple[str, str] | None:
        """The columns of the subject and the time, in a table of repeated measures."""
        return next(filter(None, (check.follows for check in self.checks)), None)

    @property
    def context_and_time(self) -> list[str]:
        """The columns by which it compares rows with each other."""
        return [*self.context, *(self.follows or ())]

    @property
    def checked(self) -> dict[str, Check]:
        """The columns outside the ellipses that are judged by their own values alone."""
        alone = {check.reads[0]: check for check in self.checks if len(check.reads) == 1}
        return {name: check for name, check in alone.items() if name not in self.columns}

    @property
    def transformations(self) -> dict[str, Transformation]:
        return {n: t for step in self.steps for n, t in step.transformations.items()}

    @property
    def logs(self) -> dict[str, Transformation]:
        """The transformations that the user asked for. Checks hold after these alone."""
        return {n: t for n, t in self.transformations.items() if isinstance(t, Logarithm)}

    @property
    def axis_names(self) -> list[str]:
        """The columns' names on the model's scale, such as "log price"."""
        names = {column: column for column in self.columns}
        for step in self.steps:
            names = {column: step.axis_name(column, name) for column, name in names.items()}
        return list(names.values())

    def within_bounds(self, column: str, values: Floats) -> Floats:
        """Values in a column's own units, moved into what it can hold."""
        return values.clip(*self.bounds[column]) if column in self.bounds else values

    def describe(self, table: Table) -> Iterator[Adaptation]:
        """What each part does to a table."""
        for step in self.steps:
            yield from step.describe(table, self.selection)
        for check in self.checks:
            yield from check.describe(self.selection)
        yield from self.ellipses.describe(self.selection, self.method)

    def __repr__(self) -> str:
        return (
            f"<Model of {self.row_count:,} x {len(self.columns):,}: {self.method.model},"
            f" method {self.method.method}, rule {self.threshold.rule}>"
        )
