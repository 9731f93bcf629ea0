"""Subsets of rows as bits, one word to a tile, and the choice of the h nearest rows."""

import numpy as np
from numpy.typing import NDArray

from mahaviz.stats.kernels.algebra import Floats, Ints
from mahaviz.stats.kernels.jit import inner, kernel
from mahaviz.stats.kernels.lanes import TILE, at_most, count_bits, load_tile, lowest_bit

Bits = NDArray[np.uint32]
Mask = NDArray[np.bool_]


def pack(masks: Mask, n: int) -> Bits:
    """Masks over the first rows, one to a line, as subsets of n rows."""
    padded = np.zeros((len(masks), -(-n // TILE) * TILE), dtype=bool)
    padded[:, : masks.shape[1]] = masks
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint32)


def unpack(subsets: Bits, n: int) -> Mask:
    return np.unpackbits(subsets.view(np.uint8), axis=-1, count=n, bitorder="little").view(bool)


@inner
def members(subset: Bits, without: Bits, out: Ints) -> int:
    """List the rows of `subset` that `without` lacks, and return their number."""
    count = 0
    for t in range(len(subset)):
        word = np.int64(subset[t]) & ~np.int64(without[t])
        while word:
            out[np.uint64(count)] = t * TILE + lowest_bit(word)
            count += 1
            word &= word - 1
    return count


@inner
def within(values: Floats, limit: float, out: Bits) -> int:
    """Mark the values that are at most `limit`, and return their number."""
    count = 0
    for t in range(len(out)):
        word = at_most(load_tile(values, t * TILE), limit)
        out[t] = word
        count += count_bits(word)
    return count


@inner
def _partition(values: Floats, rows: Ints, count: int, k: int) -> None:
    """Bring the k rows of least value to the front (Hoare's selection)."""
    left, right = 0, count - 1
    while left < right:
        pivot = values[rows[k]]
        i, j = left, right
        while i <= j:
            while values[rows[i]] < pivot:
                i += 1
            while pivot < values[rows[j]]:
                j -= 1
            if i <= j:
                rows[i], rows[j] = rows[j], rows[i]
                i, j = i + 1, j - 1
        if j < k:
            left = i
        if k < i:
            right = j


@kernel
def nearest(values: Floats, n: int, h: int, guess: float, out: Bits, scratch: Ints) -> float:
    """Mark the h least of n values, padded with infinity to whole tiles; return about the h-th.

    Counting is vectorised and sorting is not, so counts close in on the limit from a guess.
    """
    low, high, below, above = -1.0, np.inf, 0, n
    limit = guess if 0 < guess < 1e290 else 1.0
    for _ in range(14):
        count = within(values, limit, out)
        if count == h:
            return limit
        if count < h:
            low, below = limit, count
        else:
            high, above = limit, count
        if above - below <= 2:
            break
        if above == n and high == np.inf:
            limit *= min(8.0, 1 + (h - count + 1) / (min(count, n - count) + 1))
        elif low < 0:
            limit /= min(8.0, 1 + (count - h + 1) / (min(count, n - count) + 1))
        else:
            limit = low + (high - low) * (h - below) / (above - below)
    # The few rows left between the two limits, or the many that tie there, are put in order.
    within(values, low, out)
    count = 0
    for t in range(len(out)):
        word = np.int64((1 << min(TILE, n - t * TILE)) - 1)
        if high < np.inf:
            word &= at_most(load_tile(values, t * TILE), high)
        word &= ~np.int64(out[t])
        while word:
            scratch[count] = t * TILE + lowest_bit(word)
            count += 1
            word &= word - 1
    if h - below < count:
        _partition(values, scratch, count, h - below)
    for k in range(h - below):
        out[scratch[k] // TILE] |= 1 << scratch[k] % TILE
        limit = values[scratch[k]]
    return limit


@kernel
def draw(pools: Bits, size: int, chances: Floats) -> Bits:
    """For each line of `chances`, `size` random rows out of one of the pools, taken in turn."""
    out = np.zeros((len(chances), pools.shape[1]), np.uint32)
    rows = np.zeros(pools.shape[1] * TILE, np.int64)
    count = 0
    for k in range(len(chances)):
        if k < 1 or len(pools) > 1:
            count = members(pools[k % len(pools)], out[k], rows)
        for i in range(size):
            j = i + int(chances[k, i] * (count - i))
            rows[i], rows[j] = rows[j], rows[i]
            out[k, rows[i] // TILE] |= 1 << rows[i] % TILE
    return out
