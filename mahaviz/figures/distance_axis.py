"""An axis of distances, logarithmic where far rows would squeeze the rest into a corner."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis import Scores
from mahaviz.figures.points import Density, Span, density
from mahaviz.figures.style import Json, axis
from mahaviz.stats.estimates import Floats

_LINEAR_UP_TO = 12  # times the cut-off


@dataclass(frozen=True)
class DistanceAxis:
    title: str
    top: float
    log: bool = False
    bottom: float = 0.0

    @classmethod
    def of(cls, side: str, scores: Scores) -> "DistanceAxis":
        title = f"{side.capitalize()} distance"
        farthest = float(np.nanmax(scores.distances, initial=1.25 * scores.cutoff))
        if farthest <= _LINEAR_UP_TO * scores.cutoff:
            return cls(title, 1.12 * farthest)
        return cls(f"{title} (log scale)", 2 * farthest, True, scores.cutoff / 20)

    def visible(self, values: Floats) -> Floats:
        """Distances, with those below a log axis lifted on to its edge."""
        return np.maximum(values, 1.05 * self.bottom)

    def places(self, values: Floats) -> Floats:
        """Values in the units of plotly's ranges and annotations."""
        return np.log10(self.visible(values)) if self.log else values

    @property
    def span(self) -> Span:
        ends = np.log10([self.bottom, self.top]) if self.log else [self.bottom, self.top]
        return float(ends[0]), float(ends[1])

    def layout(self) -> Json:
        ticks = {"type": "log", "dtick": 1} if self.log else {"type": "linear"}
        return axis(self.title, range=self.span, **ticks)


def density_on(x: Floats, y: Floats, across: DistanceAxis, up: DistanceAxis) -> Density:
    """A density map whose cells look even on these axes."""
    cells = density(across.places(x), up.places(y), across.span, up.span)
    return Density(
        10**cells.x if across.log else cells.x, 10**cells.y if up.log else cells.y, cells.counts
    )
