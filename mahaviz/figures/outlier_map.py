"""Each row's distance from the principal components against its distance within them."""

import numpy as np

from mahaviz.analysis.wide import component_count, outlier_map_of
from mahaviz.figures.distance_axis import DistanceAxis
from mahaviz.figures.marks import ring, row_marks
from mahaviz.figures.points import Points
from mahaviz.figures.style import COLOURS, PAPER, Chart, Json, figure, rule, selectable
from mahaviz.notices.phrases import counted
from mahaviz.stats.estimates import Floats

_LINEAR_UP_TO = 6  # times the limit


def outlier_map(points: Points, side: str = "robust", chosen: int | None = None) -> Chart:
    analysis, rows = points.analysis, points.rows
    found, colour = outlier_map_of(analysis, side, rows), COLOURS[side]
    across = _axis("Score distance", found.score_distances, found.score_limit)
    up = _axis("Orthogonal distance", found.orthogonal_distances, found.orthogonal_limit)
    x, y = across.visible(found.score_distances), up.visible(found.orthogonal_distances)
    components = counted(component_count(analysis), "main pattern")
    how = {
        "classical": f"Across: how far along the {components} of all rows. Up: how far off them.",
        "robust": f"Across: how far along the bulk's {components}. Up: how far off them.",
    }[side]
    return Chart(
        f"{side.capitalize()} PCA flags {counted(analysis.side(side).count)}",
        figure(
            row_marks(analysis, rows, x, y, side) + ring(rows, x, y, chosen),
            xaxis=across.layout(),
            yaxis=up.layout(),
            **selectable(f"score.{side}", f"orthogonal.{side}"),
            shapes=[
                rule(found.score_limit, "x", colour),
                rule(found.orthogonal_limit, "y", colour),
            ],
            annotations=[_corner("another shape", 0, 1), _corner("usual shape,<br>extreme", 1, 0)],
        ),
        f"{how} A row past either dashed line is flagged."
        + f" Only the {len(rows):,} most outlying rows are drawn." * points.thinned,
    )


def _axis(title: str, distances: Floats, limit: float) -> DistanceAxis:
    farthest = max(float(np.nanmax(distances)), 1.35 * limit, 1e-9)
    if farthest <= _LINEAR_UP_TO * limit or limit <= 0:
        return DistanceAxis(title, 1.15 * farthest)
    return DistanceAxis(f"{title} (log scale)", 2.5 * farthest, True, limit / 12)


def _corner(name: str, right: int, top: int) -> Json:
    side = "right" if right else "left"
    place = {"xref": "paper", "yref": "paper", "x": right, "y": top}
    anchors = {"xanchor": side, "align": side, "yanchor": "top" if top else "bottom"}
    return {"text": f"<i>{name}</i>", "bgcolor": PAPER, **place, **anchors}
