"""One distance's histogram, with the cut-off and the curve of clean data."""

import numpy as np

from mahaviz.analysis import Scores
from mahaviz.figures.spread import Histogram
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
from mahaviz.findings.words import about, count, number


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
        how += f" The last bar includes {count(histogram.beyond)} beyond {number(edges[-1])}."
    return Chart(
        f"{side.capitalize()}: {count(scores.count)} beyond the cut-off;"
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
