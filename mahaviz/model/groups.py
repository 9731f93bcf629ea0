"""Sort rows into groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mahaviz.errors import DataError
from mahaviz.model.selecting import cell_texts
from mahaviz.notices.phrases import quoted
from mahaviz.stats.sampling import Rows

FEWEST_MEMBERS = 4  # with fewer, no majority can tell where a group lies
MOST_GROUPS = 500
SAMPLE_ROWS = 30_000
_SAMPLE_OF_A_GROUP = 1000


@dataclass(frozen=True, eq=False)
class Membership:
    """The levels that get an estimate, and each row's index among them; -1 for any other row."""

    levels: tuple[str, ...]
    codes: Rows
    by_nearest: bool = False  # no column names them: a row belongs to the nearest

    @property
    def members(self) -> dict[int, Rows]:
        if not self.levels:
            return {}
        order = np.argsort(self.codes, kind="stable")
        ends = np.searchsorted(self.codes[order], np.arange(len(self.levels) + 1))
        return {k: order[ends[k] : ends[k + 1]] for k in range(len(self.levels))}

    def of(self, rows: Rows) -> "Membership":
        return replace(self, codes=self.codes[rows])

    def sample(self, order: Rows) -> Rows:
        """The first rows in this order or, with groups, the first of each group."""
        if not self.levels:
            return order[:SAMPLE_ROWS]
        most, shuffled = max(SAMPLE_ROWS // len(self.levels), _SAMPLE_OF_A_GROUP), self.of(order)
        parts = [*shuffled.members.values(), np.flatnonzero(shuffled.codes < 0)]
        return order[np.sort(np.concatenate([rows[:most] for rows in parts]))]


def group_codes(column: pd.Series, levels: Sequence[str]) -> Rows:
    """Each row's index among the levels, or -1."""
    codes, values = pd.factorize(column)
    places = {level: k for k, level in enumerate(levels)}
    if column.dtype.kind in "iuf":  # a DataFrame has the number 1 where the file had 01
        numbers = (
            pd.to_numeric(pd.Series(levels), errors="coerce").dropna().drop_duplicates(keep=False)
        )
        places = dict(zip(cell_texts(numbers), numbers.index, strict=True)) | places
    found = [places.get(text, -1) for text in cell_texts(pd.Index(values))]
    return np.array([*found, -1], dtype=np.intp)[codes]


def membership(column: pd.Series, fewest: int = FEWEST_MEMBERS) -> Membership:
    """The groups with enough rows, in the order of their names."""
    counts, name = column.value_counts(), quoted(str(column.name))
    levels = tuple(sorted(set(cell_texts(counts.index[counts >= fewest]))))
    if not levels:
        raise DataError(
            f"No value of {name} has {fewest} usable rows, so it cannot sort them into groups."
            " Choose another group column, or none."
        )
    if len(levels) > MOST_GROUPS:
        raise DataError(
            f"Column {name} has {len(levels):,} groups, and the limit is {MOST_GROUPS}."
            " Choose another group column, or merge some groups."
        )
    return Membership(levels, group_codes(column, levels))
