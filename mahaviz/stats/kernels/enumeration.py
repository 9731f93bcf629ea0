"""Every subset in turn."""

import numpy as np

from mahaviz.stats.kernels.algebra import Floats, Ints, add_rows, aligned, factorise, width
from mahaviz.stats.kernels.descent import TIE
from mahaviz.stats.kernels.jit import kernel
from mahaviz.stats.kernels.lanes import STRIP, load_strip, store


@kernel
def best_to_leave_out(rows: Floats, n: int, q: int, k: int) -> Ints:
    """The k rows without which the determinant is least.

    A subset's moments are those of its rows before the last one left out, plus those of all rows
    after it. Nothing is subtracted, so a gross outlier leaves no rounding error behind.
    """
    size = width(q) ** 2
    before, after = aligned(k * size), aligned((n + 1) * size)
    moments, factor = aligned(size), aligned(size)
    row, out, best = np.zeros(1, np.int64), np.zeros(k, np.int64), np.zeros(k, np.int64)
    for i in range(n - 1, -1, -1):
        row[0] = i
        add_rows(rows, q, row, 1, 1.0, moments)
        for at in range(0, size, STRIP):
            store(after, i * size + at, load_strip(moments, at))
    level, least = 0, np.inf
    while level >= 0:
        if level < k - 1:
            for at in range(level * size, (level + 1) * size, STRIP):
                store(before, at + size, load_strip(before, at))
            out[level + 1] = out[level] + 1
            level += 1
            continue
        for at in range(0, size, STRIP):
            rest = load_strip(after, (out[level] + 1) * size + at)
            store(moments, at, load_strip(before, level * size + at) + rest)
        value = factorise(moments, q, factor)
        if value < least - TIE:
            least = value
            for j in range(k):
                best[j] = out[j]
        while level >= 0 and out[level] == n - k + level:
            level -= 1
        if level >= 0:
            row[0] = out[level]
            add_rows(rows, q, row, 1, 1.0, before[level * size : (level + 1) * size])
            out[level] += 1
    return best
