"""Changes to two columns of a small table, as text that fits in a link.

The text is a list with "*" between its entries and "_" between their numbers. The first entry
gives the positions of the two columns, from 0. The others apply in order, and number the rows
from 1 as they stand by then. assets/editing.js writes the same format.

    m12_1.5_-2   move row 12 to (1.5, -2)
    m12_1.5_     the same along the first column alone. No move fills an empty cell.
    a4_4         add a row at (4, 4), empty in all other columns
    r7           remove row 7
    b0.5         bend: add 0.5 z squared standard deviations to the second column,
                 where z is the first column's standard score
"""

import math

import numpy as np
import pandas as pd

from mahaviz.data.table import Table
from mahaviz.errors import DataError

MOST_ROWS = 2000
MOST_CHARACTERS = 3000  # WSGI servers and proxies take request lines of 4,000


def edit_table(table: Table, edits: str) -> Table:
    """A copy of the table with the edits made."""
    frame = table.frame
    if len(frame) > MOST_ROWS:
        raise _refusal(f"only tables of up to {MOST_ROWS:,} rows can be edited")
    if len(edits) > MOST_CHARACTERS:
        raise _refusal(f"they are longer than {MOST_CHARACTERS:,} characters")
    head, *entries = edits.split("*")
    names = _columns(frame, head)
    rows, points = list(range(len(frame))), frame[names].to_numpy(dtype=float).tolist()
    for entry in entries:
        match entry[:1], _numbers(entry[1:], blanks=entry.startswith("m")):
            case "m", [row, x, y] if row in range(1, len(rows) + 1):
                now = points[int(row) - 1]
                now[:] = np.where(np.isnan(now) | np.isnan([x, y]), now, [x, y]).tolist()
            case "a", [x, y]:
                rows.append(-1)
                points.append([x, y])
            case "r", [row] if row in range(1, len(rows) + 1):
                del rows[int(row) - 1], points[int(row) - 1]
            case "b", [bend] if points:
                points = _bent(points, bend)
            case _:
                raise _refusal(f"“{entry[:40]}” is no change that this table allows")
    kept = table.take(rows)
    old, new = kept.frame[names].to_numpy(dtype=float), np.reshape(points, (-1, 2))
    moved = np.argwhere((old != new) & ~np.isnan(new)).tolist()
    return kept.with_cells({(row, names[j]): points[row][j] for row, j in moved})


def _columns(frame: pd.DataFrame, head: str) -> list[str]:
    numeric = {j: name for j, name in enumerate(frame.columns) if frame[name].dtype.kind in "iuf"}
    match _numbers(head):
        case [i, j] if i != j and i in numeric and j in numeric:
            return [numeric[int(i)], numeric[int(j)]]
    raise _refusal("they do not start with two of its columns of numbers")


def _numbers(text: str, blanks: bool = False) -> list[float]:
    """Nothing, unless all are finite. With `blanks`, one that is left out is NaN."""
    parts = text.split("_")
    try:
        numbers = [math.nan if blanks and not part else float(part) for part in parts]
    except ValueError:
        return []
    given = (number for number, part in zip(numbers, parts, strict=True) if part)
    return numbers if all(map(math.isfinite, given)) else []


def _bent(points: list[list[float]], bend: float) -> list[list[float]]:
    x, y = np.transpose(points)
    with np.errstate(all="ignore"):
        lifted = y + bend * y.std() * ((x - x.mean()) / x.std()) ** 2
    if not np.isfinite(lifted).all():
        raise _refusal("only columns that vary and have no empty cell can be bent")
    return list(np.column_stack([x, lifted]).tolist())


def _refusal(cause: str) -> DataError:
    return DataError(f"The link's edits do not fit this table: {cause}. Take them out of the link.")
