"""A table's rows in time order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices.phrases import quoted
from mahaviz.stats.sampling import Rows


@dataclass(frozen=True, eq=False)
class Timeline:
    """A row's *place* is its index in `order`. Rows with one time keep the table's order."""

    column: str | None  # None: the table's own order, with positions from 0 as times
    order: Rows
    times: NDArray[Any]  # by place: datetime64 on the writer's clock, or numbers
    undated: int = 0  # rows without a time, each of which is given that of the row before it

    @property
    def has_dates(self) -> bool:
        return self.times.dtype.kind == "M"

    def shuffled_ties(self) -> Rows:
        """`order`, but at random among rows with one time, which may be sorted by anything."""
        later = self.times[1:] != self.times[:-1]
        if later.all():
            return self.order
        chance = np.random.default_rng(0).random(len(self.order))
        return self.order[np.argsort(np.cumsum(np.append(False, later)) + chance)]


def timeline_of(table: Table, column: str | None) -> Timeline:
    if column is None:
        positions = np.arange(len(table.frame))
        return Timeline(None, positions, positions)
    both = table.times(column), table.instants(column)
    local, instants = (pd.Series(times).replace([np.inf, -np.inf], np.nan) for times in both)
    undated = int(local.isna().sum())
    # A batch may be one row whose time is unreadable. Its schema says that the column has times.
    if undated == len(local) and table.schema.columns[column].role == "empty":
        raise DataError(f"The time column {quoted(column)} is empty. Choose another.")
    if undated:
        local, instants = local.ffill().bfill(), instants.ffill().bfill()
    order = np.argsort(instants.to_numpy(), kind="stable")
    return Timeline(column, order, local.to_numpy()[order], undated)
