"""The effects of categories on columns: robust, and shrunk where a level has few rows.

Rows come in a random order, and are coded by level from 0, with -1 for a row in none. Every
array by level has a last row for those, so that a code can index it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from mahaviz.stats.coarseness import column_medians, robust_spread
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.sampling import Rows

_SPREAD_ROWS = 3000
_CLIP = 3  # standard deviations; no cell counts for more in a mean or a covariance
_RIDGE, _TIGHTEST = 0.02, 1e-4  # variances that are added, in standard units
_NEGLIGIBLE = 0.05  # a variance between levels, over that within them
_FEWEST_FOR_SCALE = 8
_MAD_VARIANCE = 1.36  # of the logarithm of a Gaussian sample's MAD, times its size
_UNEQUAL = 0.1  # the variance of the levels' log scales from which each gets its own
_MAJORITY = 0.55
_APART_RATE = 1e-4
# Where the levels fix a column, what is left is measured in this share of its whole spread.
_FLOOR = 0.03
_TIED, _FIXED = 0.25, 0.85  # shares of the residuals that are 0
_COARSE = 0.35


@dataclass(frozen=True, eq=False)
class Effects:
    """Of one category, by level and column."""

    means: Floats
    # What a level adds to the variance of its rows' residuals, as a share of the usual: less than
    # nothing for the rows that set its mean, and the variance between levels where it is unknown.
    variances: Floats


@dataclass(frozen=True, eq=False)
class EffectsFit:
    centre: Floats
    whole: Floats  # the spread before any effect
    effects: list[Effects]
    residuals: Floats
    spread: Floats  # of the residuals, with their noise
    noise: Floats  # what to add to a column whose residuals are mostly 0; 0 for the others


def clipped(residuals: Floats, spread: Floats) -> Floats:
    """In standard units about their mean, with no gap and no far cell."""
    cells = np.nan_to_num(residuals / spread).clip(-_CLIP, _CLIP)
    return np.asarray(cells - cells.mean(axis=0))


def gain(cells: Floats, codes: Rows) -> tuple[float, float]:
    """By how much levels raise the Gaussian log-likelihood of a row, and its standard error.

    This is half the logarithm of Wilks's lambda, less what chance gives. The cells are `clipped`.
    """
    (n, p), counts = cells.shape, np.bincount(codes + 1)
    levels = np.count_nonzero(counts)
    if levels < 2 or n - levels < 3 * p + 5:
        return 0.0, 0.0
    sums = np.array([np.bincount(codes + 1, column) for column in cells.T])
    total = cells.T @ cells - np.outer(sums.sum(axis=1), sums.sum(axis=1)) / n
    within = cells.T @ cells - (sums / np.maximum(counts, 1)) @ sums.T
    sizes = [
        np.linalg.slogdet(squares / freedom + _RIDGE * np.eye(p))[1]
        - (special.digamma((freedom - np.arange(p)) / 2) - np.log(freedom / 2)).sum()
        for squares, freedom in ((total, n - 1), (within, n - levels))
    ]
    return float(sizes[0] - sizes[1]) / 2, float(np.sqrt(p * levels / 2 / n / (n - levels)))


def fit_effects(values: Floats, categories: Sequence[tuple[Rows, int]]) -> EffectsFit:
    """Additive effects by backfitting. A category is its rows' codes and its number of levels."""
    centre = np.nan_to_num(column_medians(values[:_SPREAD_ROWS]))
    residuals, p = values - centre, values.shape[1]
    whole = _spread(residuals, np.zeros(p))[0]
    effects = [Effects(*np.zeros((2, levels + 1, p))) for _, levels in categories]
    for _ in range(1 + (len(categories) > 1)):
        for k, (codes, levels) in enumerate(categories):
            residuals += effects[k].means[codes]
            effects[k] = _level_effects(residuals, codes, levels, whole)
            residuals -= effects[k].means[codes]
    return EffectsFit(centre, whole, effects, residuals, *_spread(residuals, whole))


def _level_effects(cells: Floats, codes: Rows, levels: int, whole: Floats) -> Effects:
    """A level's mean is one winsorised step from its median, and is then shrunk."""
    grouped, index = pd.DataFrame(cells).groupby(codes), np.arange(levels + 1)
    counts = grouped.count().reindex(index, fill_value=0).to_numpy()
    means = np.where(counts > 1, grouped.median().reindex(index).to_numpy(), 0)
    sizes, known = np.maximum(counts, 2), np.where(counts > 1, 1, np.nan)[codes]
    unbiased = known * np.sqrt(sizes / (sizes - 1))[codes]
    gaps = cells - means[codes]
    spread, noise = _spread(gaps[:_SPREAD_ROWS] * unbiased[:_SPREAD_ROWS], whole)
    limit = _CLIP * np.where(noise > 0, 0, spread)
    steps = np.nan_to_num(gaps * known, copy=False).clip(-limit, limit)
    means += np.transpose([_by_level(column, codes, levels) for column in steps.T]) / sizes
    gaps = (cells - means[codes]) * unbiased
    spread, noise = _spread(gaps, whole)
    # Two rows have no majority: if they disagree, their level is unknown.
    members = counts.max(axis=1)
    disagree = _by_level((np.abs(gaps) > _CLIP * spread).any(axis=1), codes, levels) > 0
    members[(members == 2) & disagree] = 0
    means[members < 2] = 0
    fixed = noise > 0
    variances = np.where(
        members[:, None] > 1, 0, members @ means**2 / max(members.sum(), 1) / spread**2
    )
    if not fixed.all() and (members > 1).any():
        own = (
            (means / spread)[:, ~fixed],
            clipped(gaps[members[codes] > 1][: 3 * _SPREAD_ROWS], spread)[:, ~fixed],
        )
        shrunk, variances[:, ~fixed] = _shrunk(*own, members)
        means[:, ~fixed] = shrunk * spread[~fixed]
    return Effects(means, variances)


def _shrunk(means: Floats, gaps: Floats, members: Rows) -> tuple[Floats, Floats]:
    """By empirical Bayes, and what each level adds to its rows' variance. All is in standard units.

    Each canonical variate is shrunk, and not each column, so that tight relations between the
    columns survive. For the same reason a level changes the variance of all columns alike.
    """
    root = np.linalg.cholesky(gaps.T @ gaps / len(gaps) + _TIGHTEST * np.eye(gaps.shape[1]))
    white, sizes = np.linalg.solve(root, means.T).T, np.maximum(members, 2)[:, None]
    weights = members * (members > 1) / members[members > 1].sum()
    between, axes = np.linalg.eigh((white.T * weights) @ white)
    between, scores = np.maximum(between - weights @ (1 / sizes), 0), white @ axes
    between *= between > _NEGLIGIBLE
    # A level far beyond the others is not one of their kind, and is not drawn towards them.
    own = np.maximum(between, (scores / _CLIP) ** 2 * (between > 0))
    kept = own / (own + 1 / sizes) * (members > 1)[:, None]
    # An unknown level's mean lies mostly along the first variates, which the average understates.
    unknown = 0.6 * between.mean() + 0.4 * between.max()
    variances = np.where(members[:, None] > 1, -kept.mean(axis=1, keepdims=True) / sizes, unknown)
    return (scores * kept) @ axes.T @ root.T, variances


def _by_level(column: Floats | Mask, codes: Rows, levels: int) -> Floats:
    return np.append(np.bincount(codes + 1, column, levels + 1)[1:], 0)


def _spread(residuals: Floats, whole: Floats) -> tuple[Floats, Floats]:
    """Each column's robust standard deviation, and the noise in it that stands for many zeros."""
    residuals = residuals[:_SPREAD_ROWS]
    spread, noise = robust_spread(residuals), np.zeros(len(whole))
    for j, column in enumerate(np.abs(residuals.T)):
        column = column[~np.isnan(column)]
        others = column[column > 1e-6 * whole[j]]
        if not len(others) or ((zeros := 1 - len(others) / len(column)) > _FIXED and whole[j]):
            noise[j] = _FLOOR * whole[j] or 1
        elif zeros > _TIED and (whole[j] or not spread[j]):
            noise[j] = _COARSE * np.median(others)
    return np.hypot(spread, noise), noise


def level_scales(fit: EffectsFit, codes: Rows, levels: int) -> Floats:
    """Each level's spread of residuals over the usual; 1 unless the levels plainly differ."""
    free, scales = fit.noise == 0, np.ones((levels + 1, len(fit.noise)))
    if not free.any():
        return scales
    sizes = np.abs(fit.residuals[:, free]) / (0.6745 * fit.spread[free])
    grouped, index = pd.DataFrame(sizes).groupby(codes), np.arange(levels + 1)
    counts = grouped.size().reindex(index, fill_value=0).to_numpy()
    ratios = grouped.median().reindex(index).median(axis=1).to_numpy()
    weights = counts * (counts >= _FEWEST_FOR_SCALE) * (ratios > 1e-6)
    logs, errors = np.log(np.where(weights > 0, ratios, 1)), _MAD_VARIANCE / np.maximum(counts, 1)
    between = weights @ (logs**2 - errors) / max(weights.sum(), 1)
    if between > _UNEQUAL and weights.sum() > len(codes) / 2:
        scales[:, free] = np.exp(logs * between / (between + errors))[:, None]
    return scales


def with_category(fit: EffectsFit, codes: Rows, levels: int) -> EffectsFit:
    """With one more, fitted to the residuals alone. It is quicker than fitting all again."""
    added = _level_effects(fit.residuals, codes, levels, fit.whole)
    residuals = fit.residuals - added.means[codes]
    spreads = _spread(residuals, fit.whole)
    return EffectsFit(fit.centre, fit.whole, [*fit.effects, added], residuals, *spreads)


def levels_apart(fit: EffectsFit, codes: Rows) -> Mask:
    """Which levels of the last category lie wholly outside the cloud of most rows."""
    means, cells = (
        fit.effects[-1].means[:-1] / fit.spread,
        clipped(fit.residuals[:_SPREAD_ROWS], fit.spread),
    )
    counts, p = np.bincount(codes + 1, minlength=len(means) + 1)[1:], len(fit.spread)
    within = cells.T @ cells / len(cells) + _RIDGE * np.eye(p)
    middle = column_medians(means[codes[codes >= 0][:_SPREAD_ROWS]])
    order = np.argsort(Estimate(middle, within).distances(means))
    inside = np.zeros(len(means), dtype=bool)
    inside[order[: np.searchsorted(counts[order].cumsum(), _MAJORITY * counts.sum()) + 1]] = True
    for _ in range(10):
        weights = counts * inside / (counts * inside).sum()
        gaps = means - (centre := weights @ means)
        distances = Estimate(centre, within + (gaps.T * weights) @ gaps).distances(means)
        inside, before = inside | (distances**2 < special.chdtri(p, _APART_RATE)), inside
        if np.array_equal(inside, before):
            break
    return np.asarray(~inside & (counts > 1))
