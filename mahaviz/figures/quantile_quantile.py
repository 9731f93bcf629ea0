"""Sorted distances against the chi-square quantiles."""

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.figures.distance_axis import DistanceAxis
from mahaviz.figures.marks import ring, row_marks
from mahaviz.figures.spread import Quantiles
from mahaviz.figures.style import COLOURS, PLAIN, Chart, axis, figure, line, rule
from mahaviz.findings.words import number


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
            dragmode="select",
            shapes=[rule(verdict.cutoff, "y", COLOURS[side])],
        ),
        how,
    )
