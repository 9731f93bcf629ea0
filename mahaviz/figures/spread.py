"""How the distances are distributed: boxes, quantiles and a histogram."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mahaviz.analysis import Analysis, Scores
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows, largest

_QUANTILE_POINTS = 600
_SORTED_ROWS = 50_000
_BINS = 40


@dataclass(frozen=True)
class Box:
    """Smallest value, quartiles and largest value of one group of rows."""

    group: str
    count: int
    five: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Quantiles:
    """Distances in rising order against those that Gaussian rows would have."""

    rows: Rows
    expected: Floats


@dataclass(frozen=True, eq=False)
class Histogram:
    """The last bin also holds the `beyond` rows that lie past the last edge."""

    edges: Floats
    counts: Rows
    expected: Floats
    beyond: int


def box_groups(analysis: Analysis) -> dict[str, Mask]:
    """True inliers and outliers, or unflagged and flagged rows where there is no truth."""
    if analysis.truth is None:
        names, outlying = ("Unflagged rows", "Flagged rows"), analysis.robust.flagged
    else:
        names, outlying = ("True inliers", "True outliers"), analysis.truth
    return {names[0]: analysis.scored & ~outlying, names[1]: analysis.scored & outlying}


def boxes(distances: Floats, groups: dict[str, Mask]) -> list[Box]:
    parts = {name: distances[mask] for name, mask in groups.items() if mask.any()}
    return [Box(name, len(values), _five_numbers(values)) for name, values in parts.items()]


def _five_numbers(values: Floats) -> tuple[float, ...]:
    return tuple(np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist())


def quantiles(analysis: Analysis, scores: Scores) -> Quantiles:
    """Chi-square plotting positions; of a large table, evenly spaced ranks and the upper tail."""
    distances, n = scores.distances, int(analysis.scored.sum())
    ranks = np.arange(n)
    if n > _QUANTILE_POINTS:
        half = _QUANTILE_POINTS // 2
        spaced = np.concatenate([np.linspace(0, n - 1, half), n - np.geomspace(1, n, half)])
        ranks = np.unique(spaced.round().astype(np.intp))
    expected = np.sqrt(special.chdtri(scores.law.p, 1 - (ranks + 0.5) / n))
    # The farthest rows are ranked exactly. Below them, a sample is as good to the eye.
    top = largest(distances, _SORTED_ROWS)[::-1]
    rest, inner = ranks[ranks < n - len(top)], top[:0]
    if len(rest):
        sample = np.flatnonzero(distances <= distances[top[0]])
        sample = np.random.default_rng(0).choice(sample, _SORTED_ROWS)
        inner = sample[np.argsort(distances[sample])][rest * _SORTED_ROWS // (n - len(top))]
    return Quantiles(np.concatenate([inner, top[ranks[len(rest) :] - (n - len(top))]]), expected)


def histogram(analysis: Analysis, scores: Scores) -> Histogram:
    """Counts of the distances beside those expected of a clean table of the same size."""
    distances = scores.distances[analysis.scored]
    usual = scores.law.cutoff(0.001)
    top = float(np.clip(analysis.robust.distances[analysis.scored].max(), 1.2 * usual, 3 * usual))
    edges = np.linspace(0, top, _BINS + 1)
    bins = np.minimum(distances * (_BINS / top), _BINS - 1).astype(np.intp)
    expected = -np.diff(scores.law.p_values(edges)) * len(distances)
    return Histogram(
        edges, np.bincount(bins, minlength=_BINS), expected, int((distances > top).sum())
    )
