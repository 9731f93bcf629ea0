"""Sorted distances against the quantiles that clean rows would have."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mahaviz.analysis import Analysis, Scores
from mahaviz.figures.distance_axis import DistanceAxis
from mahaviz.figures.marks import ring, row_marks
from mahaviz.figures.style import COLOURS, PLAIN, Chart, axis, figure, line, rule, selectable
from mahaviz.notices.phrases import number
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows, largest

_QUANTILE_POINTS = 600
_SORTED_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Quantiles:
    """Distances in rising order against those that clean rows would have."""

    rows: Rows
    expected: Floats


def plotting_positions(ranks: Rows, analysis: Analysis, scores: Scores) -> Floats:
    """The distances that clean rows of these ranks, from 0, would have in a table of this size."""
    tails = 1 - (ranks + 0.5) / np.count_nonzero(analysis.scored)
    if _has_own_tail(analysis):
        return scores.law.cutoffs(tails)
    return np.asarray(np.sqrt(special.chdtri(scores.law.p, tails)))


def _has_own_tail(analysis: Analysis) -> bool:
    return analysis.scored_table.model.ellipses.tail is not None


def quantiles(analysis: Analysis, scores: Scores) -> Quantiles:
    """Plotting positions; of a large table, evenly spaced ranks and the upper tail."""
    distances, n = scores.distances, int(analysis.scored.sum())
    ranks = np.arange(n)
    if n > _QUANTILE_POINTS:
        half = _QUANTILE_POINTS // 2
        spaced = np.concatenate([np.linspace(0, n - 1, half), n - np.geomspace(1, n, half)])
        ranks = np.unique(spaced.round().astype(np.intp))
    expected = plotting_positions(ranks, analysis, scores)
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
    scores, rows, x = analysis.side(side), quantiles.rows, quantiles.expected
    up = DistanceAxis.of(side, scores)
    y = up.visible(scores.distances[rows])
    diagonal = np.linspace(x[0], x[-1], 60)
    traces = [line(diagonal, diagonal, PLAIN, 1, "dot"), *row_marks(analysis, rows, x, y, side)]
    across = "Square root of the chi-square quantile"
    if _has_own_tail(analysis):
        across = "Quantile expected under the model"
    how = "Clean rows follow the dotted line; outliers break away above it."
    if len(rows) < analysis.scored.sum():
        how += f" {len(rows):,} ranks are drawn."
    return Chart(
        f"{side.capitalize()}: the farthest row is at {number(y[-1])},"
        f" where {number(x[-1])} is expected",
        figure(
            traces + ring(rows, x, y, chosen),
            xaxis=axis(across),
            yaxis=up.layout(),
            **selectable("quantile", side),
            shapes=[rule(scores.cutoff, "y", COLOURS[side])],
        ),
        how,
    )
