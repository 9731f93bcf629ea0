"""The rows in a plane, with an estimate's ellipses of equal distance."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.analysis.planes import Plane
from mahaviz.caching import cached_property
from mahaviz.figures.marks import density_map, ring, row_marks, thinning_note
from mahaviz.figures.points import Points, Span, density
from mahaviz.figures.style import (
    COLOURS,
    PAPER,
    ROBUST,
    SKETCHABLE,
    TRUTH,
    Chart,
    Json,
    axis,
    dots,
    faded,
    figure,
    line,
    selectable,
)
from mahaviz.findings.headline import contour_finding
from mahaviz.findings.words import count, number
from mahaviz.stats.ellipses import ellipse
from mahaviz.stats.estimates import Estimate, Floats

_HOW = {
    "classical": "Every row pulls on this fit, outliers too. Lines join points of equal distance.",
    "robust": "This fit follows the tightest part of the data. The bold line is the cut-off.",
}
_HALO = ", ".join([f"0 0 3px {PAPER}"] * 4)  # keeps a label legible over points
_LEGIBLE_GAP = 0.03  # between two labelled rings, as a share of the axis
# Past this ratio of the two axes' extents, one scale for both would flatten the cloud to a line.
_EQUAL_SCALE_UP_TO = 3.0


@dataclass(frozen=True, eq=False)
class Scene:
    """What the classical and the robust panel share. One column is drawn against row numbers."""

    points: Points
    plane: Plane | None
    chosen: int | None = None
    truth: Estimate | None = None
    subset: bool = False
    zoom: bool = False
    window: tuple[Span, Span] | None = None  # axes that hold still while the rows change

    @property
    def analysis(self) -> Analysis:
        return self.points.analysis

    @cached_property
    def xy(self) -> tuple[Floats, Floats]:
        if self.plane is None:
            values = self.analysis.values[:, 0]
            return values, np.arange(1.0, len(values) + 1)
        return self.plane.points[:, 0], self.plane.points[:, 1]

    @property
    def axes(self) -> list[str]:
        """The axes as a region names them."""
        if self.plane is not None and self.plane.columns is None:
            return ["pc1", "pc2"]
        analysis = self.analysis
        names = [analysis.columns[j] for j in (self.plane and self.plane.columns) or [0]]
        places = list(analysis.table.frame.columns)
        axes = [f"{'l' if n in analysis.selection.log else 'v'}{places.index(n)}" for n in names]
        return [*axes, "row"][:2]

    def estimate(self, side: str) -> Estimate:
        if self.plane is None:
            return self.analysis.side(side).estimate
        return self.plane.classical if side == "classical" else self.plane.robust

    @cached_property
    def spans(self) -> tuple[Span, Span]:
        return self.window or (self._span(0), self._span(1))

    def _span(self, k: int) -> Span:
        """Room for the rows and the usual ellipses, whatever the threshold, so nothing jumps."""
        ends = [np.nanmin(self.xy[k]), np.nanmax(self.xy[k])]
        if k == 0 or self.plane is not None:
            ends = [] if self.zoom else ends
            for side in ("robust",) if self.zoom else COLOURS:
                estimate = self.estimate(side)
                usual = self.analysis.side(side).law.cutoff(0.025) * (1.6 if self.zoom else 1)
                reach = usual * np.sqrt(estimate.covariance[k, k])
                ends += [estimate.location[k] - reach, estimate.location[k] + reach]
        margin = 0.05 * (max(ends) - min(ends))
        return float(min(ends) - margin), float(max(ends) + margin)

    @cached_property
    def backdrop(self) -> list[Json]:
        return [density_map(density(*self.xy, *self.spans))] if self.points.thinned else []


def contours(scene: Scene, side: str) -> Chart:
    """One estimate's panel."""
    traces = _inner_rings(scene, side) + _boundary(scene, side, "cut-off")
    title = contour_finding(scene.analysis, side, *map(scene.estimate, COLOURS))
    return Chart(title, _figure(scene, traces, side), _HOW[side] + thinning_note(scene.points))


def overlay(scene: Scene) -> Chart:
    """Both cut-offs in one panel."""
    traces = [trace for side in COLOURS for trace in _boundary(scene, side, side)]
    classical, robust = scene.analysis.classical.count, scene.analysis.robust.count
    title = f"The robust cut-off flags {count(robust)}, the classical one {classical:,}"
    how = "Masked rows lie beyond the robust cut-off but within the classical one."
    return Chart(title, _figure(scene, traces, None), how + thinning_note(scene.points))


def projection_note(scene: Scene) -> str:
    """The warning that a plane hides the other columns."""
    p = len(scene.analysis.columns)
    if p <= 2:
        return ""
    return (
        f"These plots show two of {p} dimensions, but the flags come from all {p} columns:"
        " a flagged row can lie inside the ellipse."
    )


def _figure(scene: Scene, curves: list[Json], side: str | None) -> Json:
    analysis, rows = scene.analysis, scene.points.rows
    x, y = (values[rows] for values in scene.xy)
    traces = [*scene.backdrop]
    if scene.subset and side != "classical":
        core = np.flatnonzero(analysis.support)
        core = core[:: -(-len(core) // len(rows))]
        halo = faded(ROBUST, 0.22)
        traces.append(
            dots(scene.xy[0][core], scene.xy[1][core], halo, "circle", 13, name="MCD subset")
        )
    traces += row_marks(analysis, rows, x, y, side) + curves + ring(rows, x, y, scene.chosen)
    if scene.truth is not None:
        shape = _curve(scene, scene.truth, analysis.robust.cutoff)
        traces.append(line(*shape, TRUTH, 2, "dash", name="true ellipse"))
    names = scene.plane.names if scene.plane else (analysis.axis_names[0], "Row")
    x_span, y_span = scene.spans
    x_axis, y_axis = axis(names[0], range=x_span), axis(names[1], range=y_span)
    ratio = (x_span[1] - x_span[0]) / (y_span[1] - y_span[0])
    if scene.plane and 1 / _EQUAL_SCALE_UP_TO < ratio < _EQUAL_SCALE_UP_TO:
        y_axis["scaleanchor"] = "x"
    # Both panels leave the same room for a legend that wraps, so that their scales stay equal.
    margin = {"t": 48 if scene.subset or scene.truth is not None else 30}
    return figure(
        traces, xaxis=x_axis, yaxis=y_axis, margin=margin, **selectable(*scene.axes, **SKETCHABLE)
    )


def _curve(scene: Scene, estimate: Estimate, distance: float) -> tuple[Floats, Floats]:
    """The points at one distance: an ellipse or, for one column, the edges of a band."""
    if scene.plane is not None:
        x, y = ellipse(estimate, distance).T
        return x, y
    reach = distance * np.sqrt(estimate.covariance[0, 0])
    low, high = scene.spans[1]
    x = estimate.location[0] + reach * np.array([-1, -1, 1, 1])
    return x, np.array([low - high, 2 * high, 2 * high, low - high])


def _boundary(scene: Scene, side: str, name: str) -> list[Json]:
    estimate, cutoff, colour = scene.estimate(side), scene.analysis.side(side).cutoff, COLOURS[side]
    centre = estimate.location if scene.plane else [estimate.location[0], np.mean(scene.spans[1])]
    cross = dots([centre[0]], [centre[1]], colour, "cross-thin", 13)
    cross["marker"]["line"] = {"color": colour, "width": 2.5}
    x, y = _curve(scene, estimate, cutoff)
    # In one panel, the classical label goes below its curve and the robust one above.
    above = name != "classical"
    k = np.argmax(y) if above else np.argmin(y)
    at = (x[k], y[k]) if scene.plane else (x.max(), (0.95 if above else 0.85) * scene.spans[1][1])
    label = (at[0], at[1], f"{name} {number(cutoff)}")
    return [
        line(x, y, colour, 3, fill="toself", fillcolor=faded(colour, 0.06)),
        cross,
        _labels([label], colour, "top center" if above else "bottom center"),
    ]


def _inner_rings(scene: Scene, side: str) -> list[Json]:
    """Thin, labelled lines at whole distances within the cut-off."""
    estimate, cutoff = scene.estimate(side), scene.analysis.side(side).cutoff
    step = max(1, round(cutoff / 3))
    traces, labels = [], []
    for distance in range(step, int(np.ceil(0.9 * cutoff)), step):
        x, y = _curve(scene, estimate, distance)
        traces.append(line(x, y, faded(COLOURS[side], 0.55), 1))
        k = int(np.argmin(x))
        labels.append((x[k], y[k] if scene.plane else 0.97 * scene.spans[1][1], str(distance)))
    low, high = scene.spans[0]
    if not labels or step * np.sqrt(estimate.covariance[0, 0]) < _LEGIBLE_GAP * (high - low):
        return traces
    return [*traces, _labels(labels, COLOURS[side], "middle center")]


def _labels(labels: list[tuple[float, float, str]], colour: str, position: str) -> Json:
    x, y, text = zip(*labels, strict=True)
    font = {"color": colour, "weight": 600, "shadow": _HALO}
    return line(x, y, colour, textfont=font, cliponaxis=False) | {
        "mode": "text",
        "text": text,
        "textposition": position,
    }
