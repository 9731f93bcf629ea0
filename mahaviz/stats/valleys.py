"""Find a cluster that a nearly empty stretch separates from the bulk of some numbers."""

from collections.abc import Sequence

import numpy as np

from mahaviz.stats.estimates import Floats

_MOST = 0.45  # the largest share of the numbers that can be a cluster
_STANDARD_ERRORS = 3
_PLACES = 60


def upper_valley(
    values: Floats, widths: Sequence[float], depth: float, empty: float = np.inf
) -> float:
    """The middle of the first valley above the bulk; infinity if there is none.

    A valley is a window that holds `depth` times fewer values than one beyond it, and fewer than
    chance explains. A window of width `empty` or more that holds none is a valley too. Widths are
    in standard deviations of the bulk.
    """
    ordered, n = np.sort(values), len(values)
    # These quantiles of a Gaussian lie 1.4 deviations apart, and no cluster above moves them much.
    spread = (ordered[n * 11 // 20] - ordered[n // 10]) / 1.4 if n else 0
    starts = np.unique(ordered[np.linspace((1 - _MOST) * n, n - 1, min(_PLACES, n)).astype(int)])
    after, found = ordered.searchsorted(starts, "right"), np.inf
    for width in widths if spread > 0 else ():
        ends = starts + width * spread
        reached = ordered.searchsorted(ends, "right")
        inside, with_start = reached - after, reached - ordered.searchsorted(starts)
        peak = np.where(starts > ends[:, None], with_start, 0).max(axis=1)
        deep = (peak > depth * inside) & (peak - inside > _STANDARD_ERRORS * np.sqrt(peak + inside))
        deep |= (width >= empty) & (inside == 0) & (peak > 0)
        if deep.any():
            first = np.flatnonzero(deep & (starts <= ends[deep.argmax()]))
            lowest = first[inside[first].argmin()]
            found = min(found, (starts[lowest] + ends[lowest]) / 2)
    return float(found)
