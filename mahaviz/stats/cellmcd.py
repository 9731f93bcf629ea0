"""The cellwise MCD of Raymaekers and Rousseeuw (2024), doi:10.1080/01621459.2023.2267777.

It chooses the cells to keep, at least h in each column, so as to maximise their Gaussian
likelihood less a penalty for each cell dropped. Missing cells are dropped from the start.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mahaviz.errors import DataError
from mahaviz.stats.cells import CELL_CUTOFF, padded_inverse, standardised
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.kernels.cellwise.conditional import change_column, predict_rows, search_rows
from mahaviz.stats.univariate import univariate_mcd

# The paper's defaults: the share of each column to keep, the floor under the eigenvalues of the
# standardised covariance, and the squared change in that matrix at which the C-steps stop.
KEPT_SHARE = 0.75
_LEAST_EIGENVALUE = 1e-4
_SETTLED = 1e-4
_MOST_STEPS = 100
# More rows would not move an estimate by a hundredth of a standard deviation.
FITTED_ROWS = 50_000
_START_STEPS = 4
# Pairwise correlations need not form a valid matrix, so the start is kept well clear of singular.
_START_EIGENVALUE = 0.02
# The share of clean cells that the reweighting drops. It narrows their variance by 0.6%.
REWEIGHTING_ALPHA = 0.0005
_REWEIGHTING_STEPS = 30


@dataclass(frozen=True, eq=False)
class CellMCDFit:
    """The estimates in the table's units."""

    raw: Estimate  # the optimum; dropping the tails of clean cells makes it too narrow
    rescaled: Estimate  # its correlations with each column's robust scale, as cellWise reports
    reweighted: Estimate  # from all but the clearly wrong cells; near the MLE on a clean table
    kept_share: float  # of each column's cells, at least, in the raw estimate
    effective_rows: int  # complete rows that would tell as much about a covariance


def fit_cellmcd(
    values: Floats, support_fraction: float | None = None, centred: bool = False
) -> CellMCDFit:
    """Fit the cellwise MCD to rows in which NaN is a missing cell. No step is random.

    `support_fraction` is the share of each column's cells to keep: 0.75 by default, at least 0.5.
    """
    present = ~np.isnan(values)
    _check(present)
    centre, scale = univariate_mcd(values, centred)
    rows = _spread_sample(standardised(values[present.any(axis=1)], centre, scale))
    share = max(support_fraction or KEPT_SHARE, 0.5)
    raw = _concentrate(rows, _start(rows, centred), share, centred)
    reweighted, kept = _reweight(rows, raw, centred)

    def in_units(estimate: Estimate, widths: Floats) -> Estimate:
        if not 1e-153 < widths.min() <= widths.max() < 1e153:
            raise DataError(
                "A column's spread is beyond 1e153 or below 1e-153, so its variance cannot be"
                " held in a number. Change its units."
            )
        covariance = estimate.covariance * np.outer(widths, widths)
        return Estimate(centre + scale * estimate.location, covariance)

    return CellMCDFit(
        raw=in_units(raw, scale),
        rescaled=in_units(raw, scale / np.sqrt(raw.covariance.diagonal())),
        reweighted=in_units(reweighted, scale),
        kept_share=share,
        effective_rows=round(len(rows) * kept.mean() ** 2),
    )


def _check(present: Mask) -> None:
    counts, p = present.sum(axis=0), present.shape[1]
    if counts.min() < p + 2:
        raise DataError(
            f"Column {counts.argmin() + 1} has {counts.min():,} values, and the cellwise MCD of"
            f" {p} columns needs at least {p + 2} in each. Use more rows or fewer columns."
        )


def _spread_sample(rows: Floats) -> Floats:
    """At most FITTED_ROWS rows, evenly spaced in an order that only their values decide."""
    if len(rows) <= FITTED_ROWS:
        return rows
    weights = np.sqrt(np.arange(2, rows.shape[1] + 2))
    order = np.argsort(np.nan_to_num(rows) @ weights)
    return rows[order[(2 * np.arange(FITTED_ROWS) + 1) * len(rows) // (2 * FITTED_ROWS)]]


def _start(rows: Floats, centred: bool) -> Estimate:
    """Pairwise correlations of the cells that are ordinary in their columns, then refined.

    The refinement leaves out rows with many suspect cells, whose other cells are doubtful too.
    """
    p = rows.shape[1]
    ordinary = np.abs(rows) <= CELL_CUTOFF
    cells = np.where(ordinary, rows, 0)
    squares = (cells**2).T @ ordinary + 1e-9
    correlation = cells.T @ cells / np.sqrt(squares * squares.T)
    np.fill_diagonal(correlation, 1)
    estimate = Estimate(np.zeros(p), _floored(correlation, _START_EIGENVALUE))
    for step in range(_START_STEPS):
        dropped, expected, unseen = _search(rows, estimate, CELL_CUTOFF)
        if step == 0:
            suspects = (dropped & ~np.isnan(rows)).sum(axis=1)
            sound = suspects <= max(p / 2, np.quantile(suspects, KEPT_SHARE))
            if not sound.all():
                rows = rows[sound]
                dropped, expected, unseen = _search(rows, estimate, CELL_CUTOFF)
        estimate = _maximise(rows, estimate, dropped, expected, unseen, centred, _LEAST_EIGENVALUE)
    return estimate


def _concentrate(rows: Floats, estimate: Estimate, share: float, centred: bool) -> Estimate:
    """C-steps: the best cells of each column in turn, then one EM step."""
    p = rows.shape[1]
    least_kept = np.ceil(share * (~np.isnan(rows)).sum(axis=0) - 1e-9).astype(int)
    precision = padded_inverse(estimate.covariance)
    penalties = CELL_CUTOFF**2 - np.log(precision.reshape(p, -1).diagonal())
    dropped, expected, _ = _search(rows, estimate, CELL_CUTOFF)
    variance = np.empty(rows.shape)
    for _ in range(_MOST_STEPS):
        gaps, precision = rows - estimate.location, padded_inverse(estimate.covariance)
        unseen = predict_rows(gaps, precision, dropped, expected, variance)
        for j in range(p):
            costs = (gaps[:, j] - expected[:, j]) ** 2 / variance[:, j] + np.log(variance[:, j])
            keep = costs <= penalties[j]
            if np.count_nonzero(keep) < least_kept[j]:
                keep = costs <= np.partition(costs, least_kept[j] - 1)[least_kept[j] - 1]
            change_column(gaps, precision, j, keep, dropped, expected, variance, unseen)
        before = estimate.covariance
        estimate = _maximise(rows, estimate, dropped, expected, unseen, centred, _LEAST_EIGENVALUE)
        if np.square(estimate.covariance - before).sum() < _SETTLED:
            break
    return estimate


def _reweight(rows: Floats, estimate: Estimate, centred: bool) -> tuple[Estimate, Mask]:
    """EM steps that drop only the cells beyond a wide prediction interval. Also the cells kept."""
    n, p = rows.shape
    freedom = max(np.count_nonzero(~np.isnan(rows), axis=0).min() - p, 1)
    cutoff = special.stdtrit(freedom, 1 - REWEIGHTING_ALPHA / 2) * n / max(n - p, 1)
    for _ in range(_REWEIGHTING_STEPS):
        dropped, expected, unseen = _search(rows, estimate, cutoff)
        before = estimate.covariance
        estimate = _maximise(rows, estimate, dropped, expected, unseen, centred, 1e-10)
        change = np.linalg.solve(estimate.covariance, before) - np.eye(p)
        if np.sum(change * change.T) < _SETTLED * p:
            break
    return estimate, ~dropped


def _search(rows: Floats, estimate: Estimate, cutoff: float) -> tuple[Mask, Floats, Floats]:
    dropped, expected = np.empty(rows.shape, dtype=bool), np.empty(rows.shape)
    gaps, precision = rows - estimate.location, padded_inverse(estimate.covariance)
    unseen = search_rows(gaps, precision, cutoff**2, dropped, expected, np.empty(rows.shape))
    return dropped, expected, unseen


def _maximise(
    rows: Floats,
    estimate: Estimate,
    dropped: Mask,
    expected: Floats,
    unseen: Floats,
    centred: bool,
    floor: float,
) -> Estimate:
    """The EM algorithm's M-step: the moments of the rows with their dropped cells filled in."""
    filled = np.where(dropped, expected + estimate.location, rows)
    location = estimate.location if centred else filled.mean(axis=0)
    filled -= location
    return Estimate(location, _floored((filled.T @ filled + unseen) / len(rows), floor))


def _floored(covariance: Floats, floor: float) -> Floats:
    values, vectors = np.linalg.eigh(covariance)
    root = vectors * np.sqrt(np.maximum(values, floor))
    return np.asarray(root @ root.T)
