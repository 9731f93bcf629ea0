"""Passes over a whole table. They standardise it a few rows at a time, and never copy it.

A table comes as its `cells` in memory order, with the steps from one row (`down`) and one column
(`across`) to the next, so that one compiled version serves every layout. `units` holds each
column's centre (first line) and the reciprocal of its scale (second line).
"""

import numpy as np

from mahaviz.stats.kernels.algebra import Floats, Ints, add_rows, aligned, leverages, width
from mahaviz.stats.kernels.jit import kernel
from mahaviz.stats.kernels.lanes import STRIP, TILE, clip, load_strip, load_tile, store
from mahaviz.stats.kernels.subsets import Mask

# Standard values stop here, so that their squares stay finite.
FARTHEST = 1e100
_BATCH = 128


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
    for j in range(p):
        shift[lead + j], stretch[lead + j] = units[0, j], units[1, j]
    i = 0
    while i < n:
        count = 0
        while i < n and count < _BATCH:
            listed[np.uint64(count)] = i * down
            count += chosen[np.uint64(i)]
            i += 1
        # Rows whose cells are neighbours are read in place, with some cells on either side.
        direct = across == 1 and listed[0] >= lead and i * down + w <= len(cells)
        for j in range(0 if direct else p):
            for k in range(count):
                raw[np.uint64(k * w + lead + j)] = cells[np.uint64(listed[k] + j * across)]
        for k in range(count):
            places[k] = k
            for b in range(0, w, STRIP):
                z = (
                    load_strip(cells, listed[k] - lead + b)
                    if direct
                    else load_strip(raw, k * w + b)
                )
                z = (z - load_strip(shift, b)) * load_strip(stretch, b)
                store(rows, k * q + b, clip(z, reach))
            if lead:
                rows[np.uint64(k * q)] = 1.0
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
    # A plain copy comes first, so that the processor can wait for many scattered rows at once.
    for i in range(n):
        source = chosen[np.uint64(i)] * down
        for j in range(p):
            rows[np.uint64(i * q + lead + j)] = cells[np.uint64(source + j * across)]
    for i in range(n):
        at = i // TILE * TILE * q + i % TILE
        for j in range(p):
            z = (rows[np.uint64(i * q + lead + j)] - units[0, j]) * units[1, j]
            z = FARTHEST if z > FARTHEST else z
            z = -FARTHEST if z < -FARTHEST else z
            rows[np.uint64(i * q + lead + j)] = tiles[np.uint64(at + (lead + j) * TILE)] = z
        if lead:
            rows[np.uint64(i * q)] = tiles[np.uint64(at)] = 1.0
    return rows, tiles
