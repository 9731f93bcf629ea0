"""Labels beside closed curves, each where it covers the least."""

from collections.abc import Sequence

import numpy as np

from mahaviz.figures.points import Span
from mahaviz.figures.style import PAPER, Json, line, literal
from mahaviz.stats.estimates import Floats, Mask

# Plotly's text positions, best first, each with its direction from the curve.
_POSITIONS = {
    "top center": (0, 1),
    "top left": (-1, 1),
    "top right": (1, 1),
    "bottom center": (0, -1),
    "bottom right": (1, -1),
    "bottom left": (-1, -1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
}
_WAYS = np.array(list(_POSITIONS.values()))
# The points that stand for a label, as shares of its size.
_BOX = np.array([(u, v) for u in np.linspace(-0.5, 0.5, 7) for v in (-0.4, 0.4)])
# As shares of the axes of a plot of the usual size.
_LETTER_WIDTH, _LINE_HEIGHT, _CLEARANCE = 0.019, 0.06, 0.012
# In rows covered, the cost of a place: off the plot, and on a line, a flagged row or a label.
_OFF_PLOT, _ON_LINE, _ON_FLAGGED, _ON_LABEL = 1000, 3, 10, 100
_HALO = ", ".join([f"0 0 3px {PAPER}"] * 4)


class LabelPlacer:
    """Knows what lies in a plot, and adds each label that it places."""

    def __init__(self, spans: tuple[Span, Span], x: Floats, y: Floats, flagged: Mask) -> None:
        self._low = np.array([low for low, _ in spans])
        self._size = np.array([high - low for low, high in spans])
        self._points, self._costs = self._shares(x, y), np.where(flagged, _ON_FLAGGED, 1.0)

    def avoid(self, x: Floats, y: Floats) -> None:
        """Keep labels off a line."""
        self._add(self._shares(x, y), _ON_LINE)

    def beside(self, x: Floats, y: Floats, text: str, colour: str) -> Json:
        """A label just outside a curve."""
        curve, size = self._shares(x, y), np.array([_LETTER_WIDTH * len(text), _LINE_HEIGHT])
        in_view = ((curve > 0) & (curve < 1)).all(axis=1)
        curve = curve[in_view] if in_view.any() else curve.clip(0.05, 0.9)
        anchors = curve[np.argmax(curve @ _WAYS.T, axis=0)] + _CLEARANCE * _WAYS
        middles = anchors + _WAYS * size / 2
        # Above or below the curve, a label can slide sideways into the plot.
        slides = middles[:, 0].clip(size[0] / 2, 0.99 - size[0] / 2) - middles[:, 0]
        for places in anchors, middles:
            places[:, 0] += slides * (_WAYS[:, 1] != 0)
        room = 2 * _CLEARANCE * (self._costs == _ON_FLAGGED)  # their markers must stay whole
        gaps = (np.abs(self._points[:, k] - middles[:, [k]]) for k in (0, 1))
        across, up = (gap < half + room for gap, half in zip(gaps, size / 2, strict=True))
        off = (np.abs(middles - 0.5) + size / 2 > (0.501, 0.53)).any(axis=1)
        best = int(np.argmin((across & up) @ self._costs + _OFF_PLOT * off))
        self._add(middles[best] + _BOX * size, _ON_LABEL)
        at = self._low + anchors[best] * self._size
        return labels([(at[0], at[1], text)], colour, list(_POSITIONS)[best])

    def _shares(self, x: Floats, y: Floats) -> Floats:
        return np.asarray((np.column_stack([x, y]) - self._low) / self._size)

    def _add(self, points: Floats, cost: float) -> None:
        self._points = np.vstack([self._points, points])
        self._costs = np.append(self._costs, np.full(len(points), cost))


def labels(placed: Sequence[tuple[float, float, str]], colour: str, position: str) -> Json:
    """Texts at places in a plot, with a halo that keeps them legible over marks and lines."""
    x, y, texts = zip(*placed, strict=True)
    font = {"color": colour, "weight": 600, "shadow": _HALO}
    return line(x, y, colour, textfont=font, cliponaxis=False) | {
        "mode": "text",
        "text": [literal(text) for text in texts],
        "textposition": position,
    }
