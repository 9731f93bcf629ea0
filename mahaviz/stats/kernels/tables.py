"""Passes over a whole table. They standardise it a few rows at a time, and never copy it."""

import numpy as np

from mahaviz.stats.kernels.algebra import Floats, Ints, add_rows, aligned, leverages, width
from mahaviz.stats.kernels.jit import inner, kernel
from mahaviz.stats.kernels.lanes import STRIP, TILE
from mahaviz.stats.kernels.subsets import Mask

# Standard values stop here, so that their squares stay finite.
FARTHEST = 1e100


@inner
def _standard(value: float, centre: float, per_unit: float) -> float:
    z = (value - centre) * per_unit
    z = FARTHEST if z > FARTHEST else z
    return -FARTHEST if z < -FARTHEST else z


@kernel
def totals(X: Floats, chosen: Mask) -> Floats:
    """Over the chosen rows, each column's sum (first line) and sum of sizes (second line)."""
    p = X.shape[1]
    out = aligned(2 * p)
    for i in range(len(X)):
        weight = 1.0 if chosen[i] else 0.0
        for j in range(p):
            out[j] += weight * X[i, j]
            out[np.uint64(p + j)] += weight * abs(X[i, j])
    return out


@kernel
def moments(X: Floats, centre: Floats, per_unit: Floats, lead: int, chosen: Mask) -> Floats:
    """The moment matrix of the chosen design rows."""
    n, p = X.shape
    q = p + lead
    out, rows = aligned(width(q) ** 2), aligned(128 * q + STRIP)
    listed, places = np.zeros(129, np.int64), np.zeros(128, np.int64)
    for k in range(128):
        places[k], rows[k * q] = k, 1.0
    i = 0
    while i < n:
        count = 0
        while i < n and count < 128:
            listed[np.uint64(count)] = i
            count += chosen[np.uint64(i)]
            i += 1
        for j in range(p):
            shift, stretch = centre[j], per_unit[j]
            for k in range(count):
                value = X[np.uint64(listed[k]), j]
                rows[np.uint64(k * q + lead + j)] = _standard(value, shift, stretch)
        add_rows(rows, q, places, count, 1.0, out)
    return out


@kernel
def table_leverages(
    X: Floats, centre: Floats, per_unit: Floats, lead: int, factor: Floats, out: Floats
) -> None:
    """Each design row's leverage against a factor."""
    n, p = X.shape
    q = p + lead
    tile, residuals, result = aligned(q * TILE), aligned(q * TILE), aligned(TILE)
    for k in range(TILE):
        tile[k] = 1.0
    for first in range(0, n, TILE):
        count = min(TILE, n - first)
        for j in range(p):
            shift, stretch = centre[j], per_unit[j]
            for k in range(count):
                value = X[np.uint64(first + k), j]
                tile[np.uint64((lead + j) * TILE + k)] = _standard(value, shift, stretch)
        leverages(tile, count, q, factor, residuals, result)
        for k in range(count):
            out[np.uint64(first + k)] = result[k]


@kernel
def lay_out(
    X: Floats, centre: Floats, per_unit: Floats, lead: int, chosen: Ints
) -> tuple[Floats, Floats]:
    """The chosen design rows, in that order, as `rows` and as `tiles`."""
    n, p = len(chosen), X.shape[1]
    q = p + lead
    rows, tiles = aligned(n * q + STRIP), aligned((n + TILE - 1) // TILE * TILE * q)
    for i in range(n):
        source, at = np.uint64(chosen[i]), i // TILE * TILE * q + i % TILE
        rows[i * q] = tiles[at] = 1.0
        for j in range(p):
            z = _standard(X[source, j], centre[j], per_unit[j])
            rows[np.uint64(i * q + lead + j)] = tiles[np.uint64(at + (lead + j) * TILE)] = z
    return rows, tiles
