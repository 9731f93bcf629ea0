"""Sorted distances against the chi-square quantiles."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mahaviz.analysis import Analysis, Scores
from mahaviz.figures.distance_axis import DistanceAxis
from mahaviz.figures.marks import ring, row_marks
from mahaviz.figures.style import COLOURS, PLAIN, Chart, axis, figure, line, rule, selectable
from mahaviz.findings.words import number
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows, largest

_QUANTILE_POINTS = 600
_SORTED_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Quantiles:
    """Distances in rising order against those that Gaussian rows would have."""

    rows: Rows
    expected: Floats


def plotting_positions(ranks: Rows, n: int, scores: Scores) -> Floats:
    """The distances that Gaussian rows of these ranks, from 0, would have among n."""
    return np.asarray(np.sqrt(special.chdtri(scores.law.p, 1 - (ranks + 0.5) / n)))


def quantiles(analysis: Analysis, scores: Scores) -> Quantiles:
    """Chi-square plotting positions; of a large table, evenly spaced ranks and the upper tail."""
    distances, n = scores.distances, int(analysis.scored.sum())
    ranks = np.arange(n)
    if n > _QUANTILE_POINTS:
        half = _QUANTILE_POINTS // 2
        spaced = np.concatenate([np.linspace(0, n - 1, half), n - np.geomspace(1, n, half)])
        ranks = np.unique(spaced.round().astype(np.intp))
    expected = plotting_positions(ranks, n, scores)
    # The farthest rows are ranked exactly. Below them, a sample is as good to the eye.
    top = largest(distances, _SORTED_ROWS)[::-1]
    rest, inner = ranks[ranks < n - len(top)], top[:0]
    if len(rest):
        sample = np.flatnonzero(distances <= distances[top[0]])
        sample = np.random.default_rng(0).choice(sample, _SORTED_ROWS)
        inner = sample[np.argsort(distances[sample])][rest * _SORTED_ROWS // (n - len(top))]
    return Quantiles(np.concatenate([inner, top[ranks[len(rest) :] - (n - len(top))]]), expected)


def quantile_quantile(
    analysis: Analysis, side: str, quantiles: Quantiles, chosen: int | None = None
) -> Chart:
    verdict, rows, x = analysis.side(side), quantiles.rows, quantiles.expected
    up = DistanceAxis.of(side, verdict)
    y = up.visible(verdict.distances[rows])
    diagonal = np.linspace(x[0], x[-1], 60)
    traces = [line(diagonal, diagonal, PLAIN, 1, "dot"), *row_marks(analysis, rows, x, y, side)]
    how = "Gaussian rows follow the dotted line; outliers break away above it."
    if len(rows) < analysis.scored.sum():
        how += f" {len(rows):,} ranks are drawn."
    return Chart(
        f"{side.capitalize()}: the farthest row is at {number(y[-1])},"
        f" where {number(x[-1])} is expected",
        figure(
            traces + ring(rows, x, y, chosen),
            xaxis=axis("Square root of the chi-square quantile"),
            yaxis=up.layout(),
            **selectable("quantile", side),
            shapes=[rule(verdict.cutoff, "y", COLOURS[side])],
        ),
        how,
    )
