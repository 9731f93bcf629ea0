"""Rows as marks, the same in every plot.

A mark's customdata starts with its row number. assets/plots.js links the plots by it.
"""

from typing import Any

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.figures.points import Density, Points
from mahaviz.figures.style import (
    CLASSICAL,
    COLOURS,
    INK,
    PLAIN,
    ROBUST,
    SYMBOLS,
    Json,
    dots,
    faded,
    literal,
)
from mahaviz.findings.headline import row_name
from mahaviz.notices.phrases import counted
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows

_DISTANCES = (
    "<br>classical distance %{customdata[1]:,.2f}<br>robust distance %{customdata[2]:,.2f}"
    "<extra></extra>"
)


def row_marks(
    analysis: Analysis, rows: Rows, x: Floats, y: Floats, side: str | None = None
) -> list[Json]:
    """Marks for `rows` at x and y, by the verdict of one side or, without a side, of both."""
    classical, robust = analysis.classical.flagged[rows], analysis.robust.flagged[rows]
    size = 7 if len(rows) <= 400 else 4.5
    regular = _marker(faded(PLAIN, 0.62), "circle", size - 1)
    size = 7 if np.count_nonzero(robust) <= 100 else size  # a few flags must show in a crowd
    kinds: list[tuple[str, Mask, Json]]
    if side is None:
        kinds = [
            ("regular", ~classical & ~robust, regular),
            ("masked", robust & ~classical, _marker(ROBUST, "diamond", size)),
            ("by both", robust & classical, _marker(INK, "x", size + 1)),
            ("classical only", classical & ~robust, _marker(CLASSICAL, "square", size)),
        ]
    else:
        flagged = classical if side == "classical" else robust
        kinds = [
            ("regular", ~flagged & ~robust, regular),
            ("flagged", flagged, _marker(COLOURS[side], SYMBOLS[side], size)),
            ("masked", robust & ~flagged, _marker(ROBUST, "diamond-open", size)),
        ]
    return [
        _trace(analysis, rows[mask], x[mask], y[mask]) | {"name": name, "marker": marker}
        for name, mask, marker in kinds
        if mask.any()
    ]


def _marker(colour: str, symbol: str, size: float) -> Json:
    return {"color": colour, "symbol": symbol, "size": size}


def _trace(analysis: Analysis, rows: Rows, x: Floats, y: Floats) -> Json:
    distances = [side.distances[rows].round(3) for side in (analysis.classical, analysis.robust)]
    trace: Json = {
        "type": "scatter",
        "mode": "markers",
        "meta": "rows",
        "x": x,
        "y": y,
        "customdata": np.column_stack([rows + 1, *distances]),
        "hovertemplate": "<b>Row %{customdata[0]:,}</b>" + _DISTANCES,
        "showlegend": True,
        "unselected": {"marker": {"opacity": 0.15}},
    }
    if analysis.labels is not None:
        trace["text"] = [literal(row_name(analysis, row)) for row in rows.tolist()]
        trace["hovertemplate"] = "<b>%{text}</b>" + _DISTANCES
    return trace


def ring(rows: Rows, x: Floats, y: Floats, chosen: int | None) -> list[Json]:
    """A ring around the chosen row, if it is among `rows`."""
    here = rows == chosen
    return [dots(x[here], y[here], INK, "circle-open", 18)] if here.any() else []


def density_map(density: Density) -> Json:
    shade: Any = np.sqrt(density.counts / max(density.counts.max(), 1))
    return {
        "type": "heatmap",
        "x": density.x,
        "y": density.y,
        "z": np.ceil(99 * shade).astype(np.uint8),
        "zmin": 0,
        "zmax": 99,
        "colorscale": [[0, faded(PLAIN, 0)], [0.01, faded(PLAIN, 0.2)], [1, faded(PLAIN, 1)]],
        "showscale": False,
        "hoverinfo": "skip",
    }


def thinning_note(points: Points) -> str:
    if not points.thinned:
        return ""
    return f" Points are the worst rows and a sample; the shading is all {counted(points.total)}."
