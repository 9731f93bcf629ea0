"""One detector's boundary and flags, as a small SVG image.

A page shows dozens at once and redraws them during a drag, which is too much for plotly.
"""

import numpy as np
from contourpy import contour_generator

from mahaviz.experiments.flagging import Decision
from mahaviz.figures.style import COLOURS, INK, PLAIN
from mahaviz.stats.estimates import Floats

_SIZE = np.array([800, 600])
_OTHER = "#7d4a9e"  # for the detectors that are neither the classical nor the robust distance


def decision_svg(decision: Decision, detector: str) -> str:
    """Flagged rows are diamonds, missed true outliers are rings, and the others are dots."""
    cloud, flagged, colour = decision.cloud, decision.flagged, COLOURS.get(detector, _OTHER)
    x, y = cloud.grid
    low, high = np.array([x[0], y[-1]]), np.array([x[-1], y[0]])  # an image's y runs downwards

    def pixels(points: Floats) -> list[list[int]]:
        return list(((points - low) / (high - low) * _SIZE).round().astype(int).tolist())

    def marks(points: Floats, shape: str) -> str:
        return "".join(f"M{across} {down}{shape}" for across, down in pixels(points))

    contours = contour_generator(x, y, decision.detection.surface, fill_type="OuterOffset")
    region = "".join(
        "M" + " ".join(f"{across} {down}" for across, down in pixels(loop)) + "Z"
        for points, offsets in zip(*contours.filled(-np.inf, decision.cutoff), strict=True)
        for loop in np.split(points, offsets[1:-1])
    )
    missed = np.zeros_like(flagged) if cloud.truth is None else cloud.truth & ~flagged
    paths = [
        f'd="{region}" fill="{colour}" fill-opacity=".09" fill-rule="evenodd"'
        f' stroke="{colour}" stroke-width="7" stroke-linejoin="round"',
        f'd="{marks(cloud.points[~flagged & ~missed], "h0")}"'
        f' stroke="{PLAIN}" stroke-width="11" stroke-linecap="round"',
        f'd="{marks(cloud.points[missed], "m-10 0a10 10 0 1 0 0-.1")}"'
        f' fill="none" stroke="{INK}" stroke-width="5"',
        f'd="{marks(cloud.points[flagged], "m0-12 12 12-12 12-12-12z")}" fill="{colour}"',
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_SIZE[0]} {_SIZE[1]}">'
        + "".join(f"<path {path}/>" for path in paths)
        + "</svg>"
    )
