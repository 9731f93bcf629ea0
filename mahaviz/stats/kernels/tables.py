"""Passes over a whole table. They standardise it a few rows at a time, and never copy it.

A table comes as its `cells` in memory order, with the steps from one row (`down`) and one column
(`across`) to the next, so that one compiled version serves every layout. `units` holds each
column's centre (first line) and the reciprocal of its scale (second line).
"""

import numpy as np

from mahaviz.stats.kernels.algebra import Floats, Ints, add_rows, aligned, leverages, width
from mahaviz.stats.kernels.jit import inner, kernel
from mahaviz.stats.kernels.lanes import STRIP, TILE, clip, load_strip, load_tile, store
from mahaviz.stats.kernels.subsets import Mask

# Standard values stop here, so that their squares stay finite.
FARTHEST = 1e100
_BATCH = 128


@inner
def _spread_units(units: Floats, lead: int, shift: Floats, stretch: Floats) -> None:
    """`units` in the places of a design row, such that a cell of 0 becomes the leading 1."""
    shift[0], stretch[0] = -1.0, 1.0
    for j in range(units.shape[1]):
        shift[lead + j], stretch[lead + j] = units[0, j], units[1, j]


@kernel
def moments(
    cells: Floats, down: int, across: int, units: Floats, lead: int, chosen: Mask, reach: float
) -> Floats:
    """The moment matrix of the chosen design rows, with standard values cut off at `reach`."""
    n, p = len(chosen), units.shape[1]
    q = p + lead
    w = width(q)
    out, shift, stretch = aligned(w * w), aligned(w), aligned(w)
    raw, rows = aligned(_BATCH * w), aligned(_BATCH * q + STRIP)
    listed, places = np.zeros(_BATCH + 1, np.int64), np.zeros(_BATCH, np.int64)
    _spread_units(units, lead, shift, stretch)
    i = 0
    while i < n:
        count = 0
        while i < n and count < _BATCH:
            listed[np.uint64(count)] = i * down
            count += chosen[np.uint64(i)]
            i += 1
        for j in range(p):
            for k in range(count):
                raw[np.uint64(k * w + lead + j)] = cells[np.uint64(listed[k] + j * across)]
        for k in range(count):
            places[k] = k
            for b in range(0, w, STRIP):
                z = (load_strip(raw, k * w + b) - load_strip(shift, b)) * load_strip(stretch, b)
                store(rows, k * q + b, clip(z, reach))
        add_rows(rows, q, places, count, 1.0, out)
    return out


@kernel
def table_leverages(
    cells: Floats, down: int, across: int, units: Floats, lead: int, factor: Floats, out: Floats
) -> None:
    """Each design row's leverage against a factor."""
    n, p = len(out), units.shape[1]
    q = p + lead
    tile, residuals, result = aligned(q * TILE), aligned(q * TILE), aligned(TILE)
    for k in range(TILE):
        tile[k] = 1.0
    for first in range(0, n, TILE):
        count = min(TILE, n - first)
        for j in range(p):
            source, target = first * down + j * across, (lead + j) * TILE
            for k in range(count):
                tile[np.uint64(target + k)] = cells[np.uint64(source + k * down)]
        for j in range(p):
            at = (lead + j) * TILE
            store(tile, at, clip((load_tile(tile, at) - units[0, j]) * units[1, j], FARTHEST))
        leverages(tile, count, q, factor, residuals, result)
        for k in range(count):
            out[np.uint64(first + k)] = result[k]


@kernel
def lay_out(
    cells: Floats, down: int, across: int, units: Floats, lead: int, chosen: Ints
) -> tuple[Floats, Floats]:
    """The chosen design rows, in that order, as `rows` and as `tiles`."""
    n, p = len(chosen), units.shape[1]
    q = p + lead
    rows, tiles = aligned(n * q + STRIP), aligned((n + TILE - 1) // TILE * TILE * q)
    for i in range(n):
        source, at = chosen[i] * down, i // TILE * TILE * q + i % TILE
        rows[i * q] = tiles[at] = 1.0
        for j in range(p):
            z = (cells[np.uint64(source + j * across)] - units[0, j]) * units[1, j]
            z = FARTHEST if z > FARTHEST else z
            z = -FARTHEST if z < -FARTHEST else z
            rows[np.uint64(i * q + lead + j)] = tiles[np.uint64(at + (lead + j) * TILE)] = z
    return rows, tiles
