"""One distance's histogram, with the cut-off and the curve of clean data."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis import Analysis, Scores
from mahaviz.figures.style import (
    COLOURS,
    INK,
    PLAIN,
    Chart,
    axis,
    faded,
    figure,
    line,
    rule,
    rule_label,
)
from mahaviz.notices.phrases import about, counted, number
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

_BINS = 40


@dataclass(frozen=True, eq=False)
class Histogram:
    """The last bin also holds the `beyond` rows that lie past the last edge."""

    edges: Floats
    counts: Rows
    expected: Floats
    beyond: int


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


def distance_histogram(histogram: Histogram, side: str, scores: Scores) -> Chart:
    edges, colour = histogram.edges, COLOURS[side]
    centres = (edges[:-1] + edges[1:]) / 2
    bars = {
        "type": "bar",
        "x": centres,
        "y": histogram.counts,
        "marker": {"color": np.where(centres > scores.cutoff, colour, faded(PLAIN, 0.55)).tolist()},
        "showlegend": False,
        "hovertemplate": "%{y:,} rows near %{x:.1f}<extra></extra>",
    }
    clean = line(centres, histogram.expected, INK, 1.5, name="expected of clean data")
    at = min(scores.cutoff, edges[-1])
    how = "Rows above the curve, far to the right, are more than chance."
    if histogram.beyond:
        how += f" The last bar includes {counted(histogram.beyond)} beyond {number(edges[-1])}."
    return Chart(
        f"{side.capitalize()}: {counted(scores.count)} beyond the cut-off;"
        f" clean data would have {about(scores.expected_by_chance)}",
        figure(
            [bars, clean],
            xaxis=axis(f"{side.capitalize()} distance", range=[0, 1.01 * edges[-1]]),
            yaxis=axis("Rows"),
            bargap=0.08,
            showlegend=True,
            shapes=[rule(at, "x", colour, "solid", 2.5)],
            annotations=[
                rule_label(at, " cut-off ", colour, "left" if at < 0.8 * edges[-1] else "right")
            ],
        ),
        how,
    )
