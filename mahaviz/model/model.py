"""The model: columns and their roles, transformations, relations, estimates and their laws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mahaviz.data.missing_codes import Codes
from mahaviz.model.exact_fit.relation import StrictRelation
from mahaviz.model.transformations import Transformation
from mahaviz.spec import Method, Selection, Threshold
from mahaviz.stats.metric import Metric


@dataclass(frozen=True, eq=False)
class Metrics:
    classical: Metric
    robust: Metric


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
    metrics: Mapping[str, Metrics]  # by the name of a reweighting
    row_count: int  # of the rows to which it was fitted
    h: int
    threshold: Threshold = Threshold()  # noqa: RUF009 (it is frozen)
    # Under rule "share", the classical and robust cut-offs that flagged that share of those rows.
    share_cutoffs: tuple[float, float] | None = None

    @property
    def columns(self) -> list[str]:
        """The columns of the estimates."""
        return list(self.selection.columns)

    @property
    def varying(self) -> list[str]:
        """The inputs that are not constants."""
        return [name for name in self.inputs if name not in self.constants]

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
