"""Means, spreads and correlations, under two estimates side by side."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis.result import Analysis
from mahaviz.stats.estimates import Estimate, Floats, fit_mle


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
    return _compare(analysis, analysis.classical.estimate, analysis.robust.estimate)


def with_and_without_flagged(analysis: Analysis) -> Comparison | None:
    """Plain moments of all scored rows and of the unflagged ones; None if too few would be left."""
    kept = analysis.scored & ~analysis.robust.flagged
    if kept.sum() < 2:
        return None
    everything, rest = (fit_mle(analysis.values[mask]) for mask in (analysis.scored, kept))
    return _compare(analysis, everything, rest)


def _compare(analysis: Analysis, first: Estimate, second: Estimate) -> Comparison:
    before, after = moments(first), moments(second)
    i, j = np.triu_indices(len(before.means), 1)
    order = np.argsort(-np.abs(after.correlations - before.correlations)[i, j], kind="stable")
    pairs = list(zip(i[order].tolist(), j[order].tolist(), strict=True))
    return Comparison(list(analysis.axis_names), before, after, pairs)
