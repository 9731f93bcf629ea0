"""The Qn scale of Rousseeuw and Croux (1993)."""

import numpy as np

from mahaviz.stats.kernels.algebra import Floats, aligned
from mahaviz.stats.kernels.jit import kernel


@kernel
def quartile_of_gaps(lines: Floats) -> Floats:
    """For each sorted line of n numbers, the C(n // 2 + 1, 2)-th least gap between two of them.

    Bisection, in which both bounds move on to a gap that occurs, so that it ends on one.
    """
    n = lines.shape[1]
    half = n // 2 + 1
    rank = half * (half - 1) // 2
    out = aligned(len(lines))
    for k in range(len(lines)):
        x = lines[k]
        low, high = 0.0, np.inf
        for i in range(n - half + 1):
            high = min(high, x[i + half - 1] - x[i])
        while low < high:
            limit = low + (high - low) * 0.45
            count, under, over, i = 0, low, high, 0
            for j in range(1, n):
                while x[np.uint64(j)] - x[np.uint64(i)] > limit:
                    i += 1
                count += j - i
                under = max(under, x[np.uint64(j)] - x[np.uint64(i)])
                if i:
                    over = min(over, x[np.uint64(j)] - x[np.uint64(i - 1)])
            if count >= rank:
                high = under
            else:
                low = over
        out[k] = high
    return out
