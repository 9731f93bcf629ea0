"""The leading rows' distances as the support grows from the default to all rows."""

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.experiments.stability import Stability
from mahaviz.figures.style import (
    CLASSICAL,
    INK,
    PLAIN,
    ROBUST,
    Chart,
    axis,
    faded,
    figure,
    line,
    literal,
    rule,
    rule_label,
)
from mahaviz.findings.headline import row_name
from mahaviz.findings.threshold import firm_rows, stability_finding


def stability_lines(analysis: Analysis, stability: Stability) -> Chart:
    x = np.asarray(stability.fractions)
    traces = []
    kinds = {
        "flagged at every support": (stability.always_flagged, ROBUST, "solid"),
        "not at every support": (~stability.always_flagged, PLAIN, "dot"),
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
    turn = stability.turns_classical_at
    wide = np.max(stability.distances, initial=0) > 12 * np.max(stability.cutoffs)
    scale = {"type": "log", "dtick": 1} if wide else {"type": "linear", "rangemode": "tozero"}
    return Chart(
        stability_finding(stability),
        figure(
            traces,
            xaxis=axis("Support: the share of rows that the MCD must cover", tickformat=".0%"),
            yaxis=axis("Robust distance", **scale),
            shapes=[] if turn is None else [rule(turn, "x", CLASSICAL, "dot")],
            annotations=[]
            if turn is None
            else [rule_label(turn, "turns classical ", CLASSICAL, "right")],
        ),
        f"Each line is a leading row. {firm_rows(analysis, stability)}",
    )
