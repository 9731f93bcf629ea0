"""Find a cluster that a nearly empty stretch separates from the bulk of some numbers."""

import numpy as np

from mahaviz.stats.estimates import Floats, Mask

_MOST = 0.45  # the largest share of the numbers that can be a cluster
_BANDWIDTHS = np.array([0.2, 0.4, 0.8])
_STEP, _REACH = 0.1, 12  # of the grid; like the bandwidths, in standard deviations of the bulk
_CELL_DEPTH, _CELL_USUAL, _CELL_EMPTY = 2.5, 0.15, 1.2
_EMPTY = 0.5  # rows; a valley counts as holding at least so many
_GRID = np.arange(-3, _REACH + 1.5 * _STEP, _STEP)
_GAPS = _GRID[_GRID > -_STEP / 2, None] - _GRID
_KERNELS = np.exp(-((_GAPS / _BANDWIDTHS[:, None, None]) ** 2) / 2)


def upper_valley(values: Floats, depth: float, usual: float, empty: float = _EMPTY) -> float:
    """The bottom of the first valley above the bulk; infinity if there is none.

    In a valley, a kernel estimate of the density is `depth` times lower than somewhere beyond it.
    A cluster of more than the `usual` share is as likely a second kind of row, and needs more.
    """
    ordered, n = np.sort(values), len(values)
    if not n:
        return np.inf
    # These quantiles of a Gaussian lie 1.4 deviations apart, and no cluster above moves them much.
    low, start = np.interp([0.1 * n, (1 - _MOST) * n], np.arange(n) + 0.5, ordered)
    if (spread := (start - low) / 1.4) <= 0:
        return np.inf
    places = (ordered - start).clip(-3 * spread, _REACH * spread) / spread / _STEP
    below, part = np.divmod(places + (first := round(3 / _STEP)) + 1e-9, 1)
    size = first + round(_REACH / _STEP) + 2
    counts = np.bincount(below.astype(int), 1 - part, size)
    counts += np.bincount(below.astype(int) + 1, part, size)
    densities = _KERNELS @ counts
    peaks = np.maximum.accumulate(densities[:, ::-1], axis=1)[:, ::-1]
    beyond = 1 - counts.cumsum()[first:] / n
    depths = (peaks / (densities + empty)).max(axis=0) / np.maximum(beyond / usual, 1) ** 2
    if not (deep := depths > depth).any():
        return np.inf
    begin = int(deep.argmax())
    end = begin + int(np.append(deep[begin:], False).argmin())
    return float(start + (begin + densities[1, begin:end].argmin()) * _STEP * spread)


def beyond_valleys(forms: Floats) -> Mask:
    """The cells that a valley parts from their column's majority, in any of its forms (columns)."""
    apart = np.zeros(len(forms), dtype=bool)
    for form in forms.T:
        for side in form, -form:
            apart |= side > upper_valley(
                side[~np.isnan(side)], _CELL_DEPTH, _CELL_USUAL, _CELL_EMPTY
            )
    return apart if apart.mean() < 0.5 else np.zeros_like(apart)
