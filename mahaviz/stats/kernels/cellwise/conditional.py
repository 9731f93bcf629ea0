"""Each cell's mean and variance given the cells of its row that are kept.

Rows are in standard units about the centre, with NaN for a missing cell, which is always dropped.
`precision` is the inverse covariance, flat, `width(p)` numbers to a row. Sweeping it on a set F of
dropped cells (Goodnight 1979) gives minus their conditional covariance in F x F, minus their
regression on the kept cells K in F x K, and the inverse covariance of K alone in K x K. So
dropping a cell, or taking it back, costs p * p operations.
"""

import math

import numpy as np

from mahaviz.stats.kernels.algebra import Floats, aligned, copy, width
from mahaviz.stats.kernels.jit import inner, kernel
from mahaviz.stats.kernels.lanes import STRIP, load_strip, store, zero_strip
from mahaviz.stats.kernels.subsets import Mask


@inner
def _sweep(swept: Floats, p: int, j: int, line: Floats) -> None:
    """Drop cell j if it is kept, and take it back if it is dropped. `line` is scratch."""
    w = len(line)
    for b in range(0, w, STRIP):
        store(line, b, load_strip(swept, j * w + b))
    inverse = 1 / line[np.uint64(j)]
    for b in range(0, w, STRIP):
        strip = load_strip(line, b) * inverse
        for a in range(p):
            store(swept, a * w + b, load_strip(swept, a * w + b) - strip * line[np.uint64(a)])
    for a in range(p):
        slope = line[np.uint64(a)] * abs(inverse)
        swept[np.uint64(a * w + j)] = swept[np.uint64(j * w + a)] = slope
    swept[np.uint64(j * w + j)] = -inverse


@inner
def _sweep_dropped(precision: Floats, dropped: Mask, swept: Floats, line: Floats) -> None:
    copy(precision, swept)
    for j in range(len(dropped)):
        if dropped[j]:
            _sweep(swept, len(dropped), j, line)


@inner
def _predict(
    swept: Floats, row: Floats, dropped: Mask, line: Floats, expected: Floats, variance: Floats
) -> float:
    """Fill in the row's conditional moments. Returns the squared distance of its kept cells."""
    p, w = len(row), len(line)
    for j in range(p):
        expected[j] = 0.0 if dropped[j] else row[j]
    for b in range(0, w, STRIP):
        total = zero_strip()
        for a in range(p):
            total = total + load_strip(swept, a * w + b) * expected[np.uint64(a)]
        store(line, b, total)
    squared = 0.0
    for j in range(p):
        pivot = swept[np.uint64(j * w + j)]
        squared += expected[j] * line[j]
        variance[j] = -pivot if dropped[j] else 1 / pivot
        expected[j] -= line[j] * (1.0 if dropped[j] else variance[j])
    return squared


@inner
def _add_unseen(swept: Floats, w: int, dropped: Mask, sign: float, unseen: Floats) -> None:
    """Add `sign` times the conditional covariance of the dropped cells."""
    for a in range(len(dropped)):
        if dropped[a]:
            for b in range(len(dropped)):
                unseen[a, b] -= sign * dropped[b] * swept[np.uint64(a * w + b)]


@inner
def _descend(
    swept: Floats,
    row: Floats,
    dropped: Mask,
    penalty: float,
    line: Floats,
    expected: Floats,
    variance: Floats,
) -> float:
    """Drop or take back the cell that gains most, while any gains. Returns the cost reached."""
    p = len(row)
    for step in range(4 * p + 1):  # each step lowers the cost; only rounding could cycle
        cost = _predict(swept, row, dropped, line, expected, variance)
        best, most = -1, 0.0
        for j in range(p):
            gain = (row[j] - expected[j]) ** 2 / variance[j] - penalty
            gain = -gain if dropped[j] else gain
            cost += penalty * dropped[j]
            if gain > most:  # false for a missing cell
                best, most = j, gain
        if best < 0 or step == 4 * p:
            break
        _sweep(swept, p, best, line)
        dropped[best] = not dropped[best]
    return cost


@kernel
def search_rows(
    rows: Floats,
    precision: Floats,
    penalty: float,
    dropped: Mask,
    expected: Floats,
    variance: Floats,
) -> Floats:
    """In each row, drop the cells that minimise the rest's squared distance plus `penalty` each.

    The descent starts from the whole row, and again without the cells that are far out in their
    own column, since those can vouch for each other. Returns the sum of the dropped cells'
    conditional covariances.
    """
    n, p = rows.shape
    w = width(p)
    swept, line, unseen = aligned(p * w), aligned(w), np.zeros((p, p))
    other_swept, other_dropped = aligned(p * w), np.zeros(p, np.bool_)
    other_expected, other_variance = aligned(p), aligned(p)
    for i in range(n):
        row, out = rows[i], dropped[i]
        for j in range(p):
            out[j] = math.isnan(row[j])
        _sweep_dropped(precision, out, swept, line)
        cost = _descend(swept, row, out, penalty, line, expected[i], variance[i])
        untried = False
        for j in range(p):
            other_dropped[j] = not row[j] ** 2 <= penalty
            untried |= other_dropped[j] and not out[j]
        if untried:
            _sweep_dropped(precision, other_dropped, other_swept, line)
            other_cost = _descend(
                other_swept, row, other_dropped, penalty, line, other_expected, other_variance
            )
            if other_cost < cost:
                copy(other_swept, swept)
                for j in range(p):
                    out[j] = other_dropped[j]
                    expected[i, j], variance[i, j] = other_expected[j], other_variance[j]
        _add_unseen(swept, w, out, 1.0, unseen)
    return unseen


@kernel
def predict_rows(
    rows: Floats, precision: Floats, dropped: Mask, expected: Floats, variance: Floats
) -> Floats:
    """Fill in every cell's conditional moments. Returns the same sum as `search_rows`."""
    n, p = rows.shape
    w = width(p)
    swept, line, unseen = aligned(p * w), aligned(w), np.zeros((p, p))
    for i in range(n):
        _sweep_dropped(precision, dropped[i], swept, line)
        _predict(swept, rows[i], dropped[i], line, expected[i], variance[i])
        _add_unseen(swept, w, dropped[i], 1.0, unseen)
    return unseen


@kernel
def change_column(
    rows: Floats,
    precision: Floats,
    j: int,
    keep: Mask,
    dropped: Mask,
    expected: Floats,
    variance: Floats,
    unseen: Floats,
) -> None:
    """Keep just these cells of column j, and bring the results of `predict_rows` up to date."""
    n, p = rows.shape
    w = width(p)
    swept, line = aligned(p * w), aligned(w)
    for i in range(n):
        if keep[i] == dropped[i, j]:
            _sweep_dropped(precision, dropped[i], swept, line)
            _add_unseen(swept, w, dropped[i], -1.0, unseen)
            _sweep(swept, p, j, line)
            dropped[i, j] = not keep[i]
            _predict(swept, rows[i], dropped[i], line, expected[i], variance[i])
            _add_unseen(swept, w, dropped[i], 1.0, unseen)
