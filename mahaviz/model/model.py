"""The model: columns and their roles, transformations, relations, estimates and their laws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mahaviz.data.schema.missing_codes import Codes
from mahaviz.model.exact_fit.relation import StrictRelation
from mahaviz.model.range_check import RangeCheck
from mahaviz.model.transformations import Logarithm, Transformation
from mahaviz.spec import Method, Selection, Threshold
from mahaviz.stats.laws import ScaledFLaw
from mahaviz.stats.metric import Metric


@dataclass(frozen=True, eq=False)
class Metrics:
    classical: Metric
    robust: Metric


@dataclass(frozen=True, eq=False)
class Group:
    level: str
    row_count: int
    metrics: Mapping[str, Metrics]  # by the name of a reweighting, as everywhere below


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each row is measured against its own group, and its distance put on a common scale."""

    groups: tuple[Group, ...]
    whole: Mapping[str, Metrics]  # of the table without groups, for a row in none of them
    common: Mapping[str, Metrics]  # whose laws are that scale

    @property
    def levels(self) -> list[str]:
        return [group.level for group in self.groups]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What was learnt from a table. It holds no rows, and scores any table with its columns.

    It is made of frozen dataclasses, arrays and plain values, so that `storage` can save it.
    """

    selection: Selection  # resolved: its `columns` are those of the estimates
    method: Method
    inputs: tuple[str, ...]  # the columns that a row needs, those left out as dependent included
    constants: Mapping[str, float]  # the columns that were left out for never varying
    missing_codes: Codes  # the numbers that stand for a missing value, by column
    transformations: Mapping[str, Transformation]  # of the inputs that have one
    dependent: tuple[StrictRelation, ...]  # among `varying`; new rows are checked against them
    metrics: Mapping[str, Metrics]  # by the name of a reweighting; pooled, if there are groups
    row_count: int  # of the rows to which it was fitted
    h: int
    threshold: Threshold = Threshold()  # noqa: RUF009 (it is frozen)
    # Under rule "share", the classical and robust cut-offs that flagged that share of those rows.
    share_cutoffs: tuple[float, float] | None = None
    checked: Mapping[str, RangeCheck] = field(default_factory=dict)  # inputs out of the ellipse
    coarse: tuple[str, ...] = ()  # ratings and the like that it put in the ellipse all the same
    gross_distance: float = 0.0  # what the least gross error in one of those adds
    tail: ScaledFLaw | None = None  # what the adaptive model fitted to the distances
    gap_law: ScaledFLaw | None = None  # scales rows with gaps; None: they are not scored
    grouping: Grouping | None = None

    @property
    def columns(self) -> list[str]:
        """The columns of the estimates."""
        return list(self.selection.columns)

    @property
    def varying(self) -> list[str]:
        """The inputs that are not constants."""
        return [name for name in self.inputs if name not in self.constants]

    @property
    def logs(self) -> dict[str, Transformation]:
        """The transformations that the user asked for. `dependent` holds after these alone."""
        return {n: t for n, t in self.transformations.items() if isinstance(t, Logarithm)}

    @property
    def axis_names(self) -> list[str]:
        return axis_names(self.columns, self.transformations)

    def __repr__(self) -> str:
        return (
            f"<Model of {self.row_count:,} x {len(self.columns):,}: {self.method.model},"
            f" method {self.method.method}, rule {self.threshold.rule}>"
        )


def axis_names(columns: Sequence[str], transformations: Mapping[str, Transformation]) -> list[str]:
    """The columns' names in the model's units, such as "log price"."""
    return [transformations[n].axis_name(n) if n in transformations else n for n in columns]
