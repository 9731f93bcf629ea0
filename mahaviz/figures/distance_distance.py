"""Each row's robust distance against its classical one."""

import numpy as np

from mahaviz.figures.distance_axis import DistanceAxis, density_on
from mahaviz.figures.marks import density_map, ring, row_marks, thinning_note
from mahaviz.figures.points import Points
from mahaviz.figures.style import (
    CLASSICAL,
    LABEL_GROUND,
    PLAIN,
    ROBUST,
    Chart,
    Json,
    figure,
    line,
    rule,
    selectable,
)
from mahaviz.findings.headline import masked_count
from mahaviz.notices.phrases import capital, counted


def distance_distance(points: Points, chosen: int | None = None) -> Chart:
    analysis, rows = points.analysis, points.rows
    classical, robust = analysis.classical, analysis.robust
    across, up = DistanceAxis.of("classical", classical), DistanceAxis.of("robust", robust)
    x, y = across.visible(classical.distances[rows]), up.visible(robust.distances[rows])
    diagonal = np.geomspace(across.top / 1000, across.top, 60)
    traces = [line(diagonal, diagonal, PLAIN, 1, "dot")]
    if points.thinned:
        traces.append(density_map(density_on(classical.distances, robust.distances, across, up)))
    traces += row_marks(analysis, rows, x, y) + ring(rows, x, y, chosen)
    masked = masked_count(analysis)
    verb, them = ("is", "it") if masked == 1 else ("are", "them")
    return Chart(
        capital(f"{counted(masked)} {verb} masked: only the robust distance sees {them}")
        if masked
        else "No row is masked from the classical distance",
        figure(
            traces,
            xaxis=across.layout(),
            yaxis=up.layout(),
            **selectable("classical", "robust"),
            shapes=[rule(classical.cutoff, "x", CLASSICAL), rule(robust.cutoff, "y", ROBUST)],
            annotations=[
                _region("masked", 0, 1),
                _region("flagged<br>by both", 1, 1),
                _region("flagged by<br>classical only", 1, 0),
                _region("regular ", 1, 0)
                | {"xref": "x", "x": across.places(np.array([classical.cutoff]))[0]},
            ],
        ),
        "Dashed: the cut-offs. Clean rows follow the dotted diagonal." + thinning_note(points),
    )


def _region(name: str, right: int, top: int) -> Json:
    side = "right" if right else "left"
    return {
        "text": f"<i>{name}</i>",
        "bgcolor": LABEL_GROUND,
        "xref": "paper",
        "yref": "paper",
        "x": right,
        "y": top,
        "xanchor": side,
        "align": side,
        "yanchor": "top" if top else "bottom",
    }
