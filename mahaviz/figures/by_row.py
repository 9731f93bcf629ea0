"""One distance against the row number."""

import numpy as np

from mahaviz.figures.distance_axis import DistanceAxis, density_on
from mahaviz.figures.marks import density_map, ring, row_marks, thinning_note
from mahaviz.figures.points import Points
from mahaviz.figures.style import COLOURS, Chart, figure, rule, selectable
from mahaviz.notices.phrases import counted, number


def by_row(points: Points, side: str, chosen: int | None = None) -> Chart:
    analysis, rows = points.analysis, points.rows
    scores = analysis.side(side)
    n = len(scores.distances)
    across, up = DistanceAxis("Row", 1.02 * n + 1, bottom=-0.02 * n), DistanceAxis.of(side, scores)
    x, y = rows.astype(np.float64) + 1, up.visible(scores.distances[rows])
    traces = row_marks(analysis, rows, x, y, side) + ring(rows, x, y, chosen)
    if points.thinned:
        traces.insert(
            0, density_map(density_on(np.arange(1.0, n + 1), scores.distances, across, up))
        )
    return Chart(
        f"{side.capitalize()}: {counted(scores.count)} above the cut-off, {number(scores.cutoff)}",
        figure(
            traces,
            xaxis=across.layout(),
            yaxis=up.layout(),
            **selectable("row", side),
            shapes=[rule(scores.cutoff, "y", COLOURS[side])],
        ),
        "Rows are in the table's order, so a run of flags points to one batch or period."
        + thinning_note(points),
    )
