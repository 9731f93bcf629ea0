"""A table's rows in time order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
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
    in_order: bool = False  # `order` is the table's own
    last: tuple[Any, Any] | None = None  # the time and the instant of the table's last row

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


def timeline_of(
    table: Table, column: str | None, before: tuple[Any, Any] | None = None
) -> Timeline:
    """`before` is the `last` of an earlier batch, for first rows that have no time."""
    positions = np.arange(len(table.frame))
    if column is None:
        return Timeline(None, positions, positions, in_order=True)
    local, instants = table.times(column), table.instants(column)
    dated = np.isfinite(local)
    if undated := len(dated) - int(np.count_nonzero(dated)):
        if before is None and not dated.any():
            raise DataError(f"The time column {quoted(column)} is empty. Choose another.")
        latest = np.maximum.accumulate(np.where(dated, positions, -1))
        firsts = before or (local[dated.argmax()], instants[dated.argmax()])
        local, instants = (
            np.append(times if dated.any() else np.full(len(times), first), first)[latest]
            for times, first in zip((local, instants), firsts, strict=True)
        )
    last = (local[-1], instants[-1]) if len(local) else before
    if (instants[1:] >= instants[:-1]).all():
        return Timeline(column, positions, local, undated, True, last)
    order = np.argsort(instants, kind="stable")
    return Timeline(column, order, local[order], undated, False, last)
