"""Moments, their factor and leverages, for design rows of q numbers.

A matrix is flat, `width(q)` numbers to a row and as many rows, and only its upper triangle means
anything. `rows` is flat, q numbers to a row, with STRIP spare numbers at the end. `tiles` holds
the same numbers TILE rows at a time, column after column.
"""

import math

import numpy as np
from numpy.typing import NDArray

from mahaviz.stats.kernels.jit import inner, kernel
from mahaviz.stats.kernels.lanes import (
    STRIP,
    TILE,
    load_strip,
    load_tile,
    store,
    zero_strip,
    zero_tile,
)

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# A pivot below this share of its diagonal entry is rounding error.
PIVOT_FLOOR = 4e-15


@kernel
def width(q: int) -> int:
    return (q + STRIP - 1) // STRIP * STRIP


@kernel
def aligned(size: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    spare = np.zeros(size + STRIP)
    skip = np.int64(-np.int64(spare.ctypes.data) % 64 // 8)
    return spare[skip : skip + size]


@inner
def copy(source: Floats, target: Floats) -> None:
    for at in range(0, len(target), STRIP):
        store(target, at, load_strip(source, at))


@inner
def add_rows(rows: Floats, q: int, chosen: Ints, count: int, sign: float, moments: Floats) -> None:
    """Add `sign` times the outer products of the first `count` chosen rows."""
    w = width(q)
    for start in range(0, count, 128):  # what stays in the first-level cache
        for a in range(0, q, 4):
            for b in range(a // STRIP * STRIP, q, STRIP):
                s0 = s1 = s2 = s3 = zero_strip()
                for k in range(start, min(start + 128, count)):
                    row = chosen[np.uint64(k)] * q
                    strip = load_strip(rows, row + b)
                    s0 = s0 + strip * rows[np.uint64(row + a)]
                    s1 = s1 + strip * rows[np.uint64(row + a + 1)]
                    s2 = s2 + strip * rows[np.uint64(row + a + 2)]
                    s3 = s3 + strip * rows[np.uint64(row + a + 3)]
                at = a * w + b
                store(moments, at, load_strip(moments, at) + s0 * sign)
                store(moments, at + w, load_strip(moments, at + w) + s1 * sign)
                store(moments, at + 2 * w, load_strip(moments, at + 2 * w) + s2 * sign)
                store(moments, at + 3 * w, load_strip(moments, at + 3 * w) + s3 * sign)


@kernel
def factorise(moments: Floats, q: int, factor: Floats) -> float:
    """The log-determinant. With moments = U'DU, `factor` gets U above its diagonal and 1/D on it.

    A pivot that vanishes is raised to a floor. Rows off the plane of a singular subset then lie
    very far away, and the search goes on towards that plane with no case of its own.
    """
    w = width(q)
    copy(moments, factor)
    total, product = 0.0, 1.0
    for j in range(q):
        at = j * w
        floor = PIVOT_FLOOR * (moments[np.uint64(at + j)] + 1)
        pivot = factor[np.uint64(at + j)]
        pivot = pivot if pivot > floor else floor
        product *= pivot
        if not 1e-80 < product < 1e80:
            total, product = total + math.log(product), 1.0
        inverse = 1 / pivot
        for b in range(j // STRIP * STRIP, q, STRIP):
            strip = load_strip(factor, at + b) * inverse
            for a in range(j + 1, min(b + STRIP, q)):
                below = load_strip(factor, a * w + b)
                store(factor, a * w + b, below - strip * factor[np.uint64(at + a)])
        for b in range(j // STRIP * STRIP, q, STRIP):
            store(factor, at + b, load_strip(factor, at + b) * inverse)
        factor[np.uint64(at + j)] = inverse
    return total + math.log(product)


@inner
def leverages(
    tiles: Floats, n: int, q: int, factor: Floats, residuals: Floats, out: Floats
) -> None:
    """r' inv(moments) r for each row r, and infinity for the rest of the last tile.

    `residuals` gets inv(U') r, laid out like `tiles`, or is scratch if it holds just one tile.
    """
    w = width(q)
    keep = len(residuals) > q * TILE
    for first in range(0, n, TILE):
        source = first * q
        target = source if keep else 0
        total = zero_tile()
        for a in range(q):
            residual = load_tile(tiles, source + a * TILE)
            for b in range(a):
                earlier = load_tile(residuals, target + b * TILE)
                residual = residual - earlier * factor[np.uint64(b * w + a)]
            store(residuals, target + a * TILE, residual)
            total = total + residual * factor[np.uint64(a * w + a)] * residual
        store(out, first, total)
    for i in range(n, (n + TILE - 1) // TILE * TILE):
        out[np.uint64(i)] = np.inf
