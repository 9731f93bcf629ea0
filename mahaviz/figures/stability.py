"""The farthest rows' distances as the support grows from the least to all rows."""

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.experiments.stability import Stability
from mahaviz.figures.style import (
    CLASSICAL,
    INK,
    PLAIN,
    ROBUST,
    Chart,
    Json,
    axis,
    faded,
    figure,
    line,
    literal,
)
from mahaviz.findings.headline import row_name
from mahaviz.findings.threshold import stability_finding, stability_guide

_LINEAR_UP_TO = 12  # times the cut-off


def stability_lines(analysis: Analysis, stability: Stability) -> Chart:
    x, flagged = stability.fractions, analysis.robust.flagged[stability.rows]
    traces = []
    kinds = {
        "stays flagged": (stability.firm, ROBUST, "solid"),
        "flagged now, but not always": (flagged & ~stability.firm, ROBUST, "dot"),
        "not flagged now": (~flagged, PLAIN, "dot"),
    }
    for name, (mask, colour, dash) in kinds.items():
        for k, place in enumerate(np.flatnonzero(mask)):
            words = literal(row_name(analysis, int(stability.rows[place])))
            hover = f"{words}: %{{y:.2f}}<extra></extra>"
            trace = line(
                x, stability.distances[place], faded(colour, 0.8), 1.5, dash, hovertemplate=hover
            )
            traces.append(trace | {"name": name, "showlegend": k == 0})
    traces.append(line(x, stability.cutoffs, INK, 2.5, "dash", name="cut-off"))
    wide = np.nanmax(stability.distances, initial=0) > _LINEAR_UP_TO * np.max(stability.cutoffs)
    scale = {"type": "log", "dtick": 1} if wide else {"type": "linear", "rangemode": "tozero"}
    turn = stability.turns_classical_at
    return Chart(
        stability_finding(stability),
        figure(
            traces,
            xaxis=axis("Support: the share of rows in the fit", tickformat=".0%"),
            yaxis=axis("Robust distance", **scale),
            shapes=[] if turn is None else [_classical_band(stability.robust_up_to)],
        ),
        stability_guide(stability),
    )


def _classical_band(start: float) -> Json:
    """Its name is in the legend, where no line can cover it."""
    return {
        "type": "rect",
        "x0": start,
        "x1": 1,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "fillcolor": faded(CLASSICAL, 0.12),
        "line": {"width": 0},
        "name": "the fit turns classical",
        "showlegend": True,
    }
