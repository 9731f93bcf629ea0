"""Choose each column's transformation from a short list."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import special

from mahaviz.model.transformations import BoxCox, Transformation, YeoJohnson
from mahaviz.stats.binned import grid_maxima, quantile_bins
from mahaviz.stats.coarseness import robust_spread
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows
from mahaviz.stats.valleys import upper_valley

Candidates = Sequence[Transformation | None]  # the first is None: the column as it is

_STRAYS = 0.02  # the share of zero or negative values that a positive column may have
_FEWEST_ROWS = 20
# The next four were chosen with benchmarks/real_tables.py.
_UNEXPLAINED = 0.3  # the share of a column that need not be Gaussian
_EVIDENCE = 3.0  # the log-likelihood by which a transformation must win
_MOST_ROWS = 300  # more rows count as this many, so that a trifling skew is left alone
_GAIN = 0.05  # by how much a row's log-likelihood must rise for a second thought


def candidates(column: Floats) -> Candidates:
    """What may suit a column, given its signs. None of them depends on its unit."""
    values = column[~np.isnan(column)]
    centre, positive = float(np.median(values)), values[values > 0]
    scale = float(robust_spread(values[:, None] - centre)[0])
    if len(values) < _FEWEST_ROWS or not scale:
        return [None]
    left = [YeoJohnson(power, centre, scale) for power in (1.5, 2)]
    if np.mean(values < 0) > _STRAYS:
        return [None, YeoJohnson(0.5, centre, scale), YeoJohnson(0, centre, scale), *left]
    floor = float(positive.min()) / (100 if len(positive) == len(values) else 1)
    shift = float(np.median(positive)) / 10 if np.mean(values <= 0) > _STRAYS else 0.0
    return [None, BoxCox(0.5, floor), BoxCox(0, shift or floor, shift), *left]


def transformed(column: Floats, transformation: Transformation | None) -> Floats:
    return transformation.forward(column) if transformation else column


def most_gaussian(
    column: Floats, options: Candidates, members: Mapping[int, Rows]
) -> Transformation | None:
    """The option under which the bulk of the column, or of each group, is nearest a Gaussian."""
    if len(options) == 1:
        return None
    parts = [column[rows] for rows in members.values()] or [column]
    parts = [part[~np.isnan(part)] for part in parts]
    parts = [part for part in parts if len(part) >= _FEWEST_ROWS] or [column[~np.isnan(column)]]
    rows = sum(map(len, parts))
    evidence = sum(len(part) / rows * _closeness(part, options) for part in parts)
    return options[int(np.argmax(evidence * min(rows, _MOST_ROWS) - _costs(options)))]


def most_linear(
    column: Floats,
    others: Floats,
    options: Candidates,
    current: Transformation | None,
    members: Sequence[Mask],
) -> Transformation | None:
    """The option under which the other columns predict this one best, if it is clearly better.

    This is Box and Cox's likelihood for a regression, with a constant for each group. The rows are
    those that a robust fit kept, and have no gaps.
    """
    both = np.column_stack([*(transformed(column, each) for each in options), others])
    for own in members:
        both[own] -= both[own].mean(axis=0)
    spread = both.std(axis=0)
    if not spread[: len(options)].all():
        return current
    both /= np.where(spread > 0, spread, 1)
    targets, design = both[:, : len(options)], both[:, len(options) :]
    left = targets - design @ np.linalg.lstsq(design, targets, rcond=1e-6)[0]
    step = 1e-6 * np.maximum(np.abs(column), column.std())
    slopes = [(transformed(column + step, t) - transformed(column, t)) / step for t in options]
    # Beyond a residual of a hundredth of the spread, a relation cannot become more exact.
    residual = spread[: len(options)] * np.sqrt(np.mean(left**2, axis=0) + 1e-4)
    likelihood = np.log(np.maximum(slopes, 1e-300)).mean(axis=1) - np.log(residual)
    likelihood -= _costs(options) / min(len(column), _MOST_ROWS)
    gain = likelihood.max() - likelihood[list(options).index(current)]
    return options[int(likelihood.argmax())] if gain > _GAIN + 4 / len(column) else current


def _costs(options: Candidates) -> Floats:
    """A transformation must earn its place, and one that is harder to read more so."""
    return np.array([_EVIDENCE * (bool(t) + isinstance(t, YeoJohnson)) for t in options])


def _closeness(values: Floats, options: Candidates) -> Floats:
    """For each option, a row's log-likelihood under its best Gaussian, in bins of equal count.

    Clusters beyond a valley are left out, and each bin keeps part of its observed share whatever
    the Gaussian gives it, so that outliers cost every option the same.
    """
    apart = np.zeros(len(values), dtype=bool)
    for scale in values, transformed(values, options[2]):
        for side in scale, -scale:
            apart |= side > upper_valley(side, widths=(1, 2, 4), depth=3)
    values = values[~apart] if np.mean(apart) < 0.5 else values
    count = int(np.clip(len(values) // 6, 8, 40))
    edges, shares = quantile_bins(values, np.arange(1, count) / count)
    quartiles = np.quantile(values, [0.25, 0.5, 0.75])
    if len(edges) < 4 or quartiles[0] == quartiles[2]:
        return np.zeros(len(options))
    low, middle, high = np.array([transformed(quartiles, each) for each in options]).T[..., None]
    standard = (np.array([transformed(edges, t) for t in options]) - middle) * 1.349 / (high - low)

    def likelihood(centre: Floats, log_scale: Floats) -> Floats:
        below = special.ndtr((standard[:, None] - centre[..., None]) / np.exp(log_scale)[..., None])
        chances = np.diff(below, prepend=0, append=1)
        mixed = (1 - _UNEXPLAINED) * chances + _UNEXPLAINED * shares
        return np.asarray(np.log(mixed) @ shares / (1 - _UNEXPLAINED) ** 2)

    return grid_maxima(likelihood, np.zeros((len(options), 2)), 0.4, 6)[1]
