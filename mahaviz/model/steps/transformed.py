"""The step that puts some columns on another scale, such as that of their logarithms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mahaviz.data.table import Table
from mahaviz.model.parts import Adjustment, Step, Where
from mahaviz.model.transformations import Transformation
from mahaviz.model.walk import Walk
from mahaviz.notices import Adaptation, Remedy
from mahaviz.notices.adaptation import with_names, without_name
from mahaviz.notices.phrases import quoted
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import sample_rows

_SKEWED = 1.2  # the ratio of a column's two sides from which that is plain to see


@dataclass(frozen=True, eq=False)
class Transformed(Step, Adjustment):
    by_column: Mapping[str, Transformation]

    @property
    def transformations(self) -> Mapping[str, Transformation]:
        return self.by_column

    def on(self, walk: Walk) -> Adjustment:
        return self

    def forward(self, column: str, cells: Floats, rows: Where) -> Floats:
        return self.by_column[column].forward(cells) if column in self.by_column else cells

    def inverse(self, column: str, cells: Floats, rows: Where) -> Floats:
        return self.by_column[column].inverse(cells) if column in self.by_column else cells

    def axis_name(self, column: str, name: str) -> str:
        return self.by_column[column].axis_name(name) if column in self.by_column else name

    def describe(self, table: Table, selection: Selection) -> Iterator[Adaptation]:
        for name in filter(self.by_column.__contains__, selection.columns):
            why = "by choice" if name in selection.log else self._why(table, selection, name)
            sentence = f"Column {quoted(name)} is measured {self.by_column[name].words}, {why}."
            undo = with_names(selection, "untransformed", name)
            undo |= without_name(selection, "log", name)
            yield Adaptation("skew", sentence, (Remedy("Leave as it is", undo),), name)

    def _why(self, table: Table, selection: Selection, name: str) -> str:
        """Skew, if the column shows it. If not, it was the other columns that asked for this."""
        left, cells = self.by_column[name].shortens_lower_tail, table.frame[name].dropna()
        sample = cells.iloc[sample_rows(len(cells))].to_numpy(dtype=float)
        low, middle, high = np.quantile(sample, [0.05, 0.5, 0.95]) if len(sample) else np.zeros(3)
        long, short = (middle - low, high - middle) if left else (high - middle, middle - low)
        if long > _SKEWED * short:
            return f"as it is skewed to the {'left' if left else 'right'}"
        return "to fit better" + " with the other columns" * (len(selection.columns) > 1)
