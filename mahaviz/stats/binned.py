"""Fit a law with two parameters to the shares of some numbers that fall in bins."""

from collections.abc import Callable

import numpy as np

from mahaviz.stats.estimates import Floats

_GRID = np.array(np.meshgrid(*[np.linspace(-1, 1, 5)] * 2)).reshape(2, -1)
_SHRINK = 0.55


def quantile_bins(values: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """Edges near some quantiles, each between two distinct values, and every bin's share."""
    distinct, counts = np.unique(values, return_counts=True)
    below = np.cumsum(counts)[:-1] / len(values)
    if not len(below):
        return below, np.ones(1)
    places = np.unique(np.interp(levels, below, np.arange(len(below))).round().astype(int))
    edges = distinct[places] / 2 + distinct[places + 1] / 2
    return edges, np.diff(below[places], prepend=0, append=1)


def grid_maxima(
    objective: Callable[[Floats, Floats], Floats], start: Floats, reach: float, rounds: int
) -> tuple[Floats, Floats]:
    """Maximise several smooth functions of two parameters at once, on ever finer grids.

    `start` has a row for each function. `objective` takes and returns arrays with a row for each
    function and a column for each point. Returns the best parameters and values.
    """
    best, each = start, np.arange(len(start))
    for step in reach * _SHRINK ** np.arange(rounds):
        points = best[:, :, None] + step * _GRID
        values = objective(points[:, 0], points[:, 1])
        best = points[each, :, values.argmax(axis=1)]
    return best, values.max(axis=1)
