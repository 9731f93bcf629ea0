"""A reviewer's decisions on the cells of a table, and the table that they leave."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.caching import cached_property
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices.review import changes_in_words

KEEP, CORRECT, MISSING, EXCLUDE = KINDS = ("keep", "correct", "missing", "exclude")
FIELDS = ("row", "column", "old", "new", "decision", "note", "time", "typed")

Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Decisions:
    """At most one decision for each cell, in the order in which they were made.

    `frame` has the FIELDS: the row's position from 0, the column's name, the cell as it was
    written, the new number (NaN unless it is corrected), one of the KINDS, a note, the time in
    ISO 8601, and the new cell as text where the number alone does not give it, as with a typed
    unit. An exclusion is recorded on the cell that prompted it, and removes the whole row.
    """

    frame: pd.DataFrame

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def excluded(self) -> Rows:
        """The positions of the excluded rows, in rising order."""
        rows = self.frame["row"].to_numpy(np.intp)
        return np.unique(rows[self.frame["decision"] == EXCLUDE])

    @cached_property
    def counts(self) -> dict[str, int]:
        """The cells of each kind in rows that stay, and under EXCLUDE the rows that go."""
        staying = self.frame["decision"][~self.frame["row"].isin(self.excluded)]
        cells = {kind: int((staying == kind).sum()) for kind in (KEEP, CORRECT, MISSING)}
        return cells | {EXCLUDE: len(self.excluded)}

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The decisions that give a cell another value, which is NaN if it is set to missing."""
        return self.frame[self.frame["decision"].isin([CORRECT, MISSING])]

    def in_words(self) -> str:
        """As in "1 cell kept and 6 cells set to missing"; empty if there are none."""
        counts = self.counts
        return changes_in_words(counts[CORRECT], counts[MISSING], counts[EXCLUDE], counts[KEEP])


def corrected_table(table: Table, decisions: Decisions) -> Table:
    """The table with its cells corrected or emptied, and with all its rows."""
    changes = decisions.changes
    cells = zip(changes["row"].tolist(), changes["column"].tolist(), strict=True)
    pairs = zip(changes["typed"].tolist(), changes["new"].tolist(), strict=True)
    values = (None if np.isnan(new) else typed or new for typed, new in pairs)
    return table.with_cells(dict(zip(cells, values, strict=True)))


def cleaned_table(table: Table, decisions: Decisions) -> Table:
    """The corrected table without the excluded rows."""
    require_rows(table, decisions)
    table = corrected_table(table, decisions)
    if not len(decisions.excluded):
        return table
    return table.take(np.delete(np.arange(len(table.frame)), decisions.excluded))


def require_rows(table: Table, decisions: Decisions) -> None:
    if len(decisions.excluded) == len(table.frame):
        raise DataError("The decisions exclude every row. Take some of them back.")


def written_cells(table: Table, rows: Rows, columns: NDArray[Any]) -> NDArray[np.object_]:
    """The cell of each row and column name, as it was written."""
    texts = np.empty(len(rows), object)
    for name, at in pd.Series(rows).groupby(columns).indices.items():
        texts[at] = table.written(str(name), rows[at])
    return texts
