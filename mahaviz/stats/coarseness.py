"""Columns with few values or many ties, and the noise that keeps them from a singular fit."""

import numpy as np

from mahaviz.stats.estimates import Floats

_FEW_VALUES, _COVERED = 10, 0.97  # a column has few values if so many fill this share of it
_TIED = 0.25  # the share of one value from which a column is tied
# Noise, in standard deviations of a column. The first is too small to hide a wrong cell.
_FINE, _COARSE = 0.01, 0.35


def value_counts(column: Floats) -> Floats:
    """How often each value occurs, the most common first."""
    counts = np.unique(column[~np.isnan(column)], return_counts=True)[1]
    return np.sort(counts)[::-1].astype(float)


def has_few_values(counts: Floats) -> bool:
    return bool(counts[: min(_FEW_VALUES, int(counts.sum()) // 4)].sum() >= _COVERED * counts.sum())


def is_tied(counts: Floats) -> bool:
    return bool(counts[0] > max(_TIED * counts.sum(), 5))


def column_medians(rows: Floats) -> Floats:
    """Of each column's cells; NaN for an empty one."""
    ordered = np.array(rows, order="F")
    ordered.sort(axis=0)
    counts = np.count_nonzero(~np.isnan(ordered), axis=0)
    each = np.arange(rows.shape[1])
    return np.asarray(ordered[(counts - 1) // 2, each] / 2 + ordered[counts // 2, each] / 2)


def robust_spread(gaps: Floats) -> Floats:
    """Each column's standard deviation, from the median size of its gaps; 0 if most are 0."""
    return np.asarray(np.nan_to_num(column_medians(np.abs(gaps))) / 0.6745)


def standard_units(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's median, its robust standard deviation with its noise, and that noise."""
    centre = column_medians(rows)
    spread = robust_spread(rows - centre)
    noise = noise_levels(rows, spread)
    return centre, np.hypot(spread, noise), noise


def noise_levels(rows: Floats, spread: Floats) -> Floats:
    """A standard deviation to add to each column, whose robust one is `spread`.

    A rating stands for a stretch of opinion, as a rounded number does, and gets much more.
    """
    noise = _FINE * spread
    for j, column in enumerate(rows.T):
        values, counts = column[~np.isnan(column)], value_counts(column)
        if not len(values):
            noise[j] = 1
        elif has_few_values(counts) or is_tied(counts) or not noise[j]:
            gaps = np.abs(values - np.median(values))
            typical = np.median(gaps[gaps > 0]) if gaps.any() else abs(values[0]) or 1
            noise[j] = _COARSE * max(typical, np.sqrt(np.mean(np.minimum(gaps, 5 * typical) ** 2)))
    return noise
