"""What a column can hold, so that nothing else is given as its expected value or range."""

from collections.abc import Iterable

import numpy as np

from mahaviz.data.table import Table
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import sample_rows

_STRAYS = 0.02  # the share of a column that may be errors beyond its bounds
_LONGEST_SCALE = 10  # steps of a rating scale


def column_bounds(table: Table, columns: Iterable[str]) -> dict[str, tuple[float, float]]:
    """The ends of a rating scale, or zero below a column that is never negative."""
    rows = sample_rows(len(table.frame))
    found = {n: _bounds(table.frame[n].to_numpy(dtype=float)[rows]) for n in columns}
    return {name: bounds for name, bounds in found.items() if bounds}


def _bounds(cells: Floats) -> tuple[float, float] | None:
    ordered = np.sort(cells[~np.isnan(cells)])
    if not len(inner := ordered[(k := int(_STRAYS * len(ordered))) : len(ordered) - k]):
        return None
    if (
        np.ptp(inner) <= _LONGEST_SCALE
        and abs(inner[0]) <= _LONGEST_SCALE
        and not (inner % 1).any()
    ):
        low, high = inner[0], inner[-1]
        while low - 1 in ordered:
            low -= 1
        while high + 1 in ordered:
            high += 1
        return float(low), float(high)
    return (0.0, np.inf) if inner[0] >= 0 else None
