"""The effects of categories on columns: robust, and shrunk where a level has few rows.

Rows are coded by level from 0, with -1 for a row in none. Every array by level has a last row for
those, so that a code can index it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from mahaviz.stats.coarseness import column_medians, robust_spread
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.sampling import Rows

_CLIP = 3  # standard deviations; no cell counts for more in a mean or a covariance
_RIDGE = 0.02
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
    effects: list[Effects]
    residuals: Floats
    spread: Floats  # of the residuals, with their noise
    noise: Floats  # what to add to a column whose residuals are mostly 0; 0 for the others


def repeated(codes: Rows) -> Rows:
    """The codes, with -1 for a row that is alone in its level."""
    return np.where(np.bincount(codes + 1)[codes + 1] > 1, codes, -1)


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
    centre = np.nan_to_num(column_medians(values))
    residuals, p = values - centre, values.shape[1]
    whole = _spread(residuals, np.zeros(p))[0]
    means = [np.zeros((levels + 1, p)) for _, levels in categories]
    shares, betweens = list(means), [np.zeros(p)] * len(means)
    for _ in range(1 + (len(categories) > 1)):
        for k, (codes, levels) in enumerate(categories):
            residuals += means[k][codes]
            means[k], shares[k], betweens[k] = _level_means(residuals, codes, levels, whole)
            residuals -= means[k][codes]
    spread, noise = _spread(residuals, whole)
    effects = [
        Effects(own, np.where(share > 0, -share, between / spread**2))
        for own, share, between in zip(means, shares, betweens, strict=True)
    ]
    return EffectsFit(centre, effects, residuals, spread, noise)


def _level_means(
    cells: Floats, codes: Rows, levels: int, whole: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each level's shrunk mean, one row's share in that, and the variance between levels.

    A mean is one winsorised step from the median, and is shrunk by empirical Bayes.
    """
    grouped, index = pd.DataFrame(cells).groupby(codes), np.append(np.arange(levels), levels)
    counts = grouped.count().reindex(index, fill_value=0).to_numpy()
    means = np.where(counts > 1, grouped.median().reindex(index).to_numpy(), 0)
    known = np.where(counts[codes] > 1, 1, np.nan)
    sizes = np.maximum(counts, 2)
    for step in range(2):
        gaps = (cells - means[codes]) * known
        spread, noise = _spread(gaps * np.sqrt(sizes / (sizes - 1))[codes], whole)
        limit = _CLIP * np.where(noise > 0, 0, spread)
        if not step:
            sums = [_by_level(c, codes, levels) for c in np.nan_to_num(gaps).clip(-limit, limit).T]
            means += np.transpose(sums) / sizes
    variance = np.where(noise > 0, 0, spread**2)
    # Two rows have no majority, so their level may only be as far out as one wrong cell is.
    weights = np.where(counts > 2, counts, 1e-3 * (counts > 1))
    excess = np.minimum(means**2, (10 * whole) ** 2) - variance / sizes
    between = (weights * excess).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-9)
    between = np.where(between > _NEGLIGIBLE * spread**2, between, 0)
    # A level far beyond the others is not one of their kind, and is not drawn towards them.
    own = np.maximum(between, (means / _CLIP) ** 2 * (counts > 2) * (between > 0))
    kept = (counts > 1) * own / np.maximum(own + variance / sizes, 1e-300)
    return means * kept, kept / sizes, between


def _by_level(column: Floats, codes: Rows, levels: int) -> Floats:
    return np.append(np.bincount(codes + 1, column, levels + 1)[1:], 0)


def _spread(residuals: Floats, whole: Floats) -> tuple[Floats, Floats]:
    """Each column's robust standard deviation, and the noise in it that stands for many zeros."""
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
    grouped, index = pd.DataFrame(np.abs(fit.residuals)).groupby(codes), np.arange(levels + 1)
    counts = grouped.count().reindex(index, fill_value=0).to_numpy()
    ratios = grouped.median().reindex(index).to_numpy() / 0.6745 / fit.spread
    weights = counts * (counts >= _FEWEST_FOR_SCALE) * (ratios > 1e-6) * (fit.noise == 0)
    logs, errors = np.log(np.where(weights > 0, ratios, 1)), _MAD_VARIANCE / np.maximum(counts, 1)
    between = (weights * (logs**2 - errors)).sum(axis=0) / np.maximum(weights.sum(axis=0), 1)
    between *= (between > _UNEQUAL) & (weights.sum(axis=0) > len(codes) / 2)
    return np.asarray(np.exp(logs * between / (between + errors)))


def levels_apart(fit: EffectsFit, codes: Rows) -> Mask:
    """Which levels of the last category lie wholly outside the cloud of most rows."""
    means, cells = fit.effects[-1].means[:-1] / fit.spread, clipped(fit.residuals, fit.spread)
    counts, p = np.bincount(codes + 1, minlength=len(means) + 1)[1:], len(fit.spread)
    within = cells.T @ cells / len(cells) + _RIDGE * np.eye(p)
    middle = column_medians(means[codes[codes >= 0]])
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
