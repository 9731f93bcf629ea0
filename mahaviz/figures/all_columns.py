"""Contours for all columns at once, in which exactly the flagged rows lie beyond the cut-off."""

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.analysis.checks import USUAL_ALPHA
from mahaviz.analysis.planes import split_distances
from mahaviz.figures.curve_labels import LabelPlacer
from mahaviz.figures.marks import density_map, ring, row_marks, thinning_note
from mahaviz.figures.points import Points, Span, density
from mahaviz.figures.style import (
    COLOURS,
    SKETCHABLE,
    Chart,
    axis,
    faded,
    figure,
    line,
    selectable,
)
from mahaviz.findings.headline import contour_finding
from mahaviz.findings.threshold import cutoff_text
from mahaviz.notices.phrases import number
from mahaviz.stats.estimates import Floats

_FARTHEST = 4  # times the usual cut-off, so that one gross error does not flatten the rest
_ARC = np.linspace(0, np.pi, 91)


def places(analysis: Analysis, side: str) -> tuple[Floats, Floats]:
    """Where each row is drawn. One that is very far out is moved in, in the same direction."""

    def compute() -> tuple[Floats, Floats]:
        limit = _limit(analysis, side)
        shrink = limit / np.maximum(analysis.side(side).distances, limit)
        along, across = split_distances(analysis, side)
        return along * shrink, across * shrink

    return analysis.scored_table.remember(("all columns", side, analysis.reweighting), compute)


def _limit(analysis: Analysis, side: str) -> float:
    return _FARTHEST * analysis.side(side).law.cutoff(USUAL_ALPHA)


def all_columns(points: Points, side: str, chosen: int | None = None) -> Chart:
    """One estimate's panel. Both have the same axes."""
    analysis, rows, colour = points.analysis, points.rows, COLOURS[side]
    scores, spans, everywhere = analysis.side(side), _spans(analysis), places(analysis, side)
    x, y = (values[rows] for values in everywhere)
    arc = scores.cutoff * np.cos(_ARC), scores.cutoff * np.sin(_ARC)
    traces = [density_map(density(*everywhere, *spans))] if points.thinned else []
    traces += row_marks(analysis, rows, x, y, side)
    traces.append(line(*arc, colour, 3, fill="toself", fillcolor=faded(colour, 0.06)))
    placer = LabelPlacer(spans, x, y, analysis.robust.flagged[rows])
    placer.avoid(*arc)
    traces += ring(rows, x, y, chosen)
    traces.append(placer.beside(*arc, f"cut-off {cutoff_text(scores)}", colour))
    how = "All columns at once. Rows beyond the arc are flagged."
    if (scores.distances > (limit := _limit(analysis, side))).any():
        how += f" Distances over {number(limit, 2)} are drawn at that."
    return Chart(
        contour_finding(analysis, side),
        figure(
            traces,
            xaxis=axis("Along the columns’ main trend", range=spans[0]),
            yaxis=axis("Away from that trend", range=spans[1]),
            **selectable(f"along.{side}", f"across.{side}", **SKETCHABLE),
        ),
        how + thinning_note(points),
    )


def _spans(analysis: Analysis) -> tuple[Span, Span]:
    """Room for the rows of both panels and the top of the usual arc, whatever the threshold."""
    along, across = zip(*(places(analysis, side) for side in COLOURS), strict=True)
    left, right = min(map(np.fmin.reduce, along)), max(map(np.fmax.reduce, along))
    top = max(*map(np.fmax.reduce, across), 1.1 * analysis.robust.law.cutoff(USUAL_ALPHA))
    margin = 0.05 * (right - left)
    return (left - margin, right + margin), (0, 1.05 * top)
