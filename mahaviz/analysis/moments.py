"""Means, spreads and correlations, under two estimates side by side."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis.result import Analysis
from mahaviz.stats.estimates import Estimate, Floats, fit_mle

MOST_COLUMNS = 20


@dataclass(frozen=True, eq=False)
class Moments:
    """A correlation with a column that does not vary is NaN."""

    means: Floats
    spreads: Floats
    correlations: Floats


@dataclass(frozen=True, eq=False)
class Comparison:
    """`pairs` are column positions, starting with those whose correlation differs most."""

    names: list[str]
    before: Moments
    after: Moments
    pairs: list[tuple[int, int]]


def moments(estimate: Estimate) -> Moments:
    spreads = np.sqrt(np.diag(estimate.covariance))
    scale = np.where(spreads > 0, spreads, np.nan)
    return Moments(estimate.location, spreads, estimate.covariance / np.outer(scale, scale))


def classical_and_robust(analysis: Analysis) -> Comparison:
    sides = (moments(side.estimate) for side in (analysis.classical, analysis.robust))
    return _compare(analysis.axis_names, *sides)


def with_and_without_flagged(analysis: Analysis) -> Comparison | None:
    """Plain moments, in the table's own units, of all scored rows and of the unflagged ones.

    Of many columns, it takes those whose spread changes most. None if too few rows would be left.
    """
    kept = ~analysis.robust.flagged[analysis.scored]
    if kept.sum() < 2:
        return None
    names = analysis.columns
    values = analysis.table.frame[names].to_numpy(dtype=float, na_value=np.nan)
    if not analysis.scored.all():
        values = values[analysis.scored]
    if len(names) > MOST_COLUMNS:
        changes = spread_changes(_centred(values)[2], _centred(values[kept])[2])
        chosen = np.sort(np.argsort(-changes, kind="stable")[:MOST_COLUMNS])
        names, values = [names[j] for j in chosen], values[:, chosen]
    return _compare(names, _plain_moments(values), _plain_moments(values[kept]))


def spread_changes(before: Floats, after: Floats) -> Floats:
    """Each change as a share of the spread before; 0 where there is no spread to compare."""
    return np.nan_to_num(np.abs(after / np.where(before > 0, before, np.nan) - 1))


def _centred(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The values less their means, with 0 for a gap; the means; and the spreads."""
    counts = np.count_nonzero(~np.isnan(values), axis=0).astype(float)
    counts[counts == 0] = np.nan
    means = np.nansum(values, axis=0) / counts
    centred = np.nan_to_num(values - means, copy=False)
    return centred, means, np.sqrt(np.einsum("ij,ij->j", centred, centred) / counts)


def _plain_moments(values: Floats) -> Moments:
    """Where there are gaps, each correlation rests on the rows that have both its columns."""
    if not (gaps := np.isnan(values)).any():
        return moments(fit_mle(values))
    centred, means, spreads = _centred(values)
    present = (~gaps).astype(float)
    sums, counts = centred.T @ present, np.maximum(present.T @ present, 1)
    squares = np.square(centred).T @ present - sums**2 / counts
    scale = np.sqrt(np.where(squares > 0, squares, np.nan))
    products = centred.T @ centred - sums * sums.T / counts
    return Moments(means, spreads, products / (scale * scale.T))


def _compare(names: list[str], before: Moments, after: Moments) -> Comparison:
    i, j = np.triu_indices(len(before.means), 1)
    order = np.argsort(-np.abs(after.correlations - before.correlations)[i, j], kind="stable")
    pairs = list(zip(i[order].tolist(), j[order].tolist(), strict=True))
    return Comparison(list(names), before, after, pairs)
