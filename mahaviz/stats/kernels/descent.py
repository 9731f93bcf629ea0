"""The two moves that lower a subset's determinant: the C-step and the exchange of two rows."""

import numpy as np

from mahaviz.stats.kernels.algebra import (
    Floats,
    Ints,
    add_rows,
    aligned,
    copy,
    factorise,
    leverages,
    width,
)
from mahaviz.stats.kernels.jit import inner, kernel
from mahaviz.stats.kernels.lanes import TILE
from mahaviz.stats.kernels.subsets import Bits, members, nearest, within

# A fall in the log-determinant smaller than this is a tie.
TIE = 1e-10


@inner
def _exchange(
    subset: Bits,
    h: int,
    boundary: float,
    q: int,
    factor: Floats,
    residuals: Floats,
    leverage: Floats,
    out: Bits,
    leaving: Ints,
    entering: Ints,
) -> bool:
    """Put in `out` the subset after the best of all exchanges, if one lowers the determinant.

    Exchanging row i for row j multiplies it by (1 - H_ii)(1 + H_jj) + H_ij^2. The first term
    alone rules out all but the rows whose leverage is near `boundary`.
    """
    w = width(q)
    within(leverage, boundary / (1 + boundary), out)
    leavers = members(subset, out, leaving)
    within(leverage, boundary / max(1 - boundary, 1e-9), out)
    enterers = members(out, subset, entering)
    best, best_i, best_j = 1 - TIE, -1, -1
    for a in range(leavers):
        i = leaving[a]
        at_i = i // TILE * TILE * q + i % TILE
        for b in range(enterers):
            j = entering[b]
            ratio = (1 - leverage[i]) * (1 + leverage[j])
            if ratio < best:
                at_j = j // TILE * TILE * q + j % TILE
                cross = 0.0
                for c in range(q):
                    left = residuals[np.uint64(at_i + c * TILE)] * factor[np.uint64(c * w + c)]
                    cross += left * residuals[np.uint64(at_j + c * TILE)]
                ratio += cross * cross
                if ratio < best - TIE:
                    best, best_i, best_j = ratio, i, j
    if best_i < 0:
        return False
    for t in range(len(subset)):
        out[t] = subset[t]
    out[best_i // TILE] ^= 1 << best_i % TILE
    out[best_j // TILE] ^= 1 << best_j % TILE
    return True


@inner
def _cancelled(moments: Floats, q: int, peaks: Floats) -> bool:
    """Whether rows that left were so large that the sums have lost digits. Updates `peaks`."""
    lost = False
    for j in range(q):
        square = moments[np.uint64(j * width(q) + j)]
        peaks[j] = max(peaks[j], square)
        lost |= not square * 64 >= peaks[j]
    return lost


@kernel
def descend(
    rows: Floats,
    tiles: Floats,
    n: int,
    q: int,
    h: int,
    base: Floats,
    subsets: Bits,
    moves: int,
    exchanges: bool,
) -> tuple[Floats, int]:
    """Improve each subset in place by up to `moves` moves.

    Returns their log-determinants, and the number of determinants computed on the way.
    A subset may start at any size, and has h rows after one move. An exchange is tried only where
    a C-step gains nothing. `base` holds the moments of further rows that belong to every subset.
    """
    words = subsets.shape[1]
    moments, factor, peaks = aligned(len(base)), aligned(len(base)), aligned(q)
    leverage = aligned(words * TILE)
    residuals = aligned((words if exchanges else 1) * TILE * q)
    leaving, entering = np.zeros(n, np.int64), np.zeros(n, np.int64)
    following, nobody = np.zeros(words, np.uint32), np.zeros(words, np.uint32)
    values, tried = aligned(len(subsets)), 0
    for k in range(len(subsets)):
        subset = subsets[k]
        afresh, stalled = True, False
        size, value, boundary = 0, np.inf, 0.0
        for move in range(moves + 1):
            if afresh or _cancelled(moments, q, peaks):
                copy(base, moments)
                size = members(subset, nobody, entering)
                add_rows(rows, q, entering, size, 1.0, moments)
                for j in range(q):
                    peaks[j] = moments[j * width(q) + j]
            before, value = value, factorise(moments, q, factor)
            tried += 1
            if move == moves or (stalled and not value < before - TIE / 2):
                break
            stalled = not value < before - TIE
            leverages(tiles, n, q, factor, residuals, leverage)
            if move == 0 or before == np.inf:
                boundary = 2.0 * q if size == q else 1.4 * q / size
            boundary = nearest(leverage, n, h, boundary, following, leaving)
            if size == h and (stalled or not members(following, subset, entering)):
                stalled = True
                if not exchanges or not _exchange(
                    subset,
                    h,
                    boundary,
                    q,
                    factor,
                    residuals,
                    leverage,
                    following,
                    leaving,
                    entering,
                ):
                    break
            if size != h:
                value, stalled = np.inf, False
            afresh = size != h
            if not afresh:
                add_rows(rows, q, entering, members(following, subset, entering), 1.0, moments)
                add_rows(rows, q, leaving, members(subset, following, leaving), -1.0, moments)
            for t in range(words):
                subset[t] = following[t]
        values[k] = value
    return values, tried


@kernel
def first_of_ties(values: Floats, order: Ints, most: int) -> Ints:
    """Along the `order` of rising values, the least index of each run that ties; `most` of them."""
    chosen, count = np.zeros(most, np.int64), 0
    for k in range(len(order)):
        if k and not values[order[k]] > values[order[k - 1]] + TIE:
            chosen[count - 1] = min(chosen[count - 1], order[k])
        elif count == most:
            break
        else:
            chosen[count] = order[k]
            count += 1
    return chosen[:count]
