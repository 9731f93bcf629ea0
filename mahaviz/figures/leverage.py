"""Each row's residual against its leverage in the given columns."""

import numpy as np

from mahaviz.analysis.leverage import leverage_map
from mahaviz.figures.marks import ring, row_marks
from mahaviz.figures.points import Points
from mahaviz.figures.style import COLOURS, Chart, axis, figure, rule
from mahaviz.notices.phrases import counted


def residual_against_leverage(
    points: Points, side: str = "robust", chosen: int | None = None
) -> Chart:
    analysis, rows, colour = points.analysis, points.rows, COLOURS[side]
    found, signed = leverage_map(analysis, side), len(analysis.columns) == 1
    x, y, limit = found.leverage[rows], found.residuals[rows], found.residual_limit
    fit = "Least squares" if side == "classical" else "The robust fit"
    off, harmless = int(found.outlying.sum()), int(found.harmless.sum())
    title = f"{fit} puts {counted(off, 'row')} off the line"
    title += f"; {harmless:,} far out {'lies' if harmless == 1 else 'lie'} on it" * bool(harmless)
    low, high = min(np.nanmin(y), -limit * signed), max(np.nanmax(y), limit)
    room = 0.08 * (high - low)
    return Chart(
        title,
        figure(
            # Each side's marks show the robust flags, so that one can see what least squares hides.
            row_marks(analysis, rows, x, y, "robust") + ring(rows, x, y, chosen),
            xaxis=axis(
                f"Leverage ({side} distance)",
                range=(0, 1.08 * max(np.nanmax(x), found.leverage_limit)),
            ),
            yaxis=axis(
                "Standardised residual" if signed else "Distance of the residuals",
                range=(low - room * signed, high + room),
            ),
            shapes=[
                rule(found.leverage_limit, "x", colour),
                *(rule(at, "y", colour) for at in (limit, -limit)[: 1 + signed]),
            ],
        ),
        "Past a level line, a row is off the fit. Right of the upright one, it can pull the fit,"
        " which is harmless if the row lies on it."
        + " Marks show the robust flags."
        * (side == "classical"),
    )
