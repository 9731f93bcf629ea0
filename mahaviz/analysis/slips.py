"""Slips of the hand that would explain a suspect cell."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.kernels.algebra import Ints

# One clean cell in 16,000 has a larger residual. A smaller one needs no slip to explain it.
_CLEAR_RESIDUAL = 4
# Where 0 is plausible, enough divisions by ten bring any fraction in. So only a value that is
# several times too large is put down to its decimal point.
_TOO_LARGE = 5
# A row with a larger share of suspect cells is unusual as a whole, and some fit a slip by chance.
_ODD_ROW_SHARE = 0.4
_MOST_PLACES = 6  # a value in millions among values in units
_MOST_BETWEEN = 20  # suspect cells that may stand between two swapped ones


class Slip(IntEnum):
    NONE = 0
    DECIMAL_POINT = 1
    SIGN = 2
    SWAP = 3


def find_slips(
    row: Ints, value: Floats, residual: Floats, low: Floats, high: Floats, whole: Mask, p: int
) -> tuple[NDArray[np.int8], Floats, Ints]:
    """For suspect cells in rows of p: the slip, the value without it, and a swap's other cell.

    A slip explains a cell if undoing it gives a value from `low` to `high`, and a whole number
    where `whole` asks for one. Where there is none, the value is NaN and the other cell is -1. The
    cells come in row order.
    """
    slip = np.zeros(len(row), dtype=np.int8)
    suggested, partner = np.full(len(row), np.nan), np.full(len(row), -1)
    few = np.bincount(row)[row] <= max(3, _ODD_ROW_SHARE * p)
    clear = few & (np.abs(residual) > _CLEAR_RESIDUAL)

    def fits(cells: Ints, candidates: Floats) -> Mask:
        inside = (low[cells] <= candidates) & (candidates <= high[cells])
        written = ~whole[cells] | np.isclose(candidates, candidates.round(), rtol=1e-12, atol=0)
        return np.asarray((slip[cells] == Slip.NONE) & inside & written)

    for step in range(1, _MOST_BETWEEN + 2):
        left = np.flatnonzero((row[:-step] == row[step:]) & clear[:-step] & clear[step:])
        left = left[fits(left, value[left + step]) & fits(left + step, value[left])]
        left = left[~np.isin(left, left + step)]
        for one, other in (left, left + step), (left + step, left):
            slip[one], suggested[one], partner[one] = Slip.SWAP, value[other], other

    cells = np.flatnonzero(clear & (value != 0))
    found = cells[fits(cells, -value[cells])]
    slip[found], suggested[found] = Slip.SIGN, -value[found]

    telling = (low[cells] > 0) | (high[cells] < 0) | whole[cells]
    cells = cells[telling | (np.abs(value[cells]) > _TOO_LARGE * np.maximum(high, -low)[cells])]
    for places in range(1, _MOST_PLACES + 1):
        for factor in 10.0**places, 10.0**-places:
            with np.errstate(over="ignore"):
                found = cells[fits(cells, value[cells] * factor)]
            slip[found] = Slip.DECIMAL_POINT
            # 1.465 * 1000 is 1465.0000000000002.
            suggested[found] = [float(f"{v:.15g}") for v in (value[found] * factor).tolist()]
    return slip, suggested, partner
