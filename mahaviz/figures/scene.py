"""Where the contour plots draw things: their axes, the rows, and curves of equal distance."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.analysis.checks import USUAL_ALPHA
from mahaviz.analysis.planes import Plane
from mahaviz.caching import cached_property
from mahaviz.figures.points import Density, Points, Span, density
from mahaviz.figures.style import COLOURS, Json, axis
from mahaviz.model.transformations import Transformation
from mahaviz.notices.phrases import number
from mahaviz.stats.ellipses import ellipse
from mahaviz.stats.estimates import Estimate, Floats, Mask

_MARGIN = 0.05  # these three are shares of an axis
_GAP_STRIP = 0.08
_CURVE_ROOM = 0.25  # how far past the rows an axis follows a bent or projected curve
_ZOOM = 1.6  # times the usual cut-off
_BENT_VERTICES = 241
_TICKS = 7


@dataclass(frozen=True, eq=False)
class Axis:
    """One axis. It is in the column's own units, unless `straight` keeps the model's scale."""

    name: str
    key: str  # as a region names it
    values: Floats  # of every row; NaN if it is not scored or lacks this cell
    transformation: Transformation | None = None
    straight: bool = False

    @property
    def bends(self) -> bool:
        """Whether an ellipse on the model's scale is another shape along this axis."""
        return self.transformation is not None and not self.straight

    def place(self, modelled: Floats) -> Floats:
        """The places on this axis of values on the model's scale."""
        if self.transformation is None or self.straight:
            return modelled
        return self.transformation.inverse(modelled)

    def layout(self, span: Span, letters: int) -> Json:
        """A stretched axis has its ticks at round values in the column's own units."""
        if self.transformation is None or not self.straight:
            return axis(self.name, letters, range=span)
        ticks = _round_values(self.transformation.inverse(np.linspace(*span, _TICKS + 2)))
        return axis(
            self.name,
            letters,
            range=span,
            tickvals=self.transformation.forward(ticks),
            ticktext=[number(tick, 6) if abs(tick) < 1000 else number(tick) for tick in ticks],
        )


@dataclass(frozen=True, eq=False)
class Curve:
    """The closed line at one distance from the centre of a group, or of the whole table."""

    x: Floats
    y: Floats
    centre: tuple[float, float]
    group: str | None = None
    rows: Mask | None = None  # the group's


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
    straight: bool = False  # draw every transformed column on the model's scale

    @property
    def analysis(self) -> Analysis:
        return self.points.analysis

    @cached_property
    def axes(self) -> tuple[Axis, Axis]:
        plane = self.plane
        if plane is None:
            numbers = np.arange(1.0, len(self.analysis.scored) + 1)
            return self._column_axis(0), Axis("Row", "row", numbers)
        if plane.columns is None:
            first, second = (Axis(plane.names[k], f"pc{k + 1}", plane.points[:, k]) for k in (0, 1))
            return first, second
        return self._column_axis(plane.columns[0]), self._column_axis(plane.columns[1])

    def _column_axis(self, j: int) -> Axis:
        analysis = self.analysis
        name, values = analysis.columns[j], analysis.scored_table.inputs.values[:, j]
        frame = analysis.table.frame
        transformation = analysis.scored_table.model.transformations.get(name)
        place = list(frame.columns).index(name)
        if adjusted := analysis.scored_table.model.adjusted.get(name):
            return Axis(adjusted, f"m{place}", values, transformation, True)
        if transformation is None:
            return Axis(name, f"v{place}", values)
        if name in analysis.selection.log or self.straight:
            scale = "log" if name in analysis.selection.log else "transformed"
            return Axis(f"{name} ({scale} scale)", f"t{place}", values, transformation, True)
        own = np.where(np.isnan(values), np.nan, frame[name].to_numpy(dtype=float))
        return Axis(name, f"v{place}", own, transformation)

    @cached_property
    def gaps(self) -> tuple[Mask, Mask]:
        """For each axis, the scored rows that lack its value but have the other's."""
        x, y = (np.isnan(each.values) for each in self.axes)
        return x & ~y & self.analysis.scored, y & ~x & self.analysis.scored

    @cached_property
    def strips(self) -> list[Span | None]:
        """For each axis, the stretch at its low end where the rows that lack its value lie."""
        return [
            (low, low + 0.75 * _GAP_STRIP * (high - low)) if gaps.any() else None
            for gaps, (low, high) in zip(self.gaps, self.spans, strict=True)
        ]

    @cached_property
    def xy(self) -> tuple[Floats, Floats]:
        """Every row's place."""
        x, y = (
            np.where(gaps, sum(strip) / 2, each.values) if strip else each.values
            for each, gaps, strip in zip(self.axes, self.gaps, self.strips, strict=True)
        )
        return x, y

    @property
    def region_axes(self) -> list[str]:
        """The axes as a region names them."""
        pairs = zip(self.axes, self.strips, strict=True)
        return [f"{each.key}g{sum(strip) / 2!r}" if strip else each.key for each, strip in pairs]

    def estimate(self, side: str) -> Estimate:
        """One side's estimate in the plane, on the model's scale."""
        if self.plane is None:
            return self.analysis.side(side).estimate
        return self.plane.classical if side == "classical" else self.plane.robust

    def curves(self, side: str, distance: float) -> list[Curve]:
        """Where a complete row is at this distance, for each group."""
        return [
            Curve(*self.outline(estimate, radius), self._centre(estimate), level, rows)
            for level, rows, estimate, radius in self._ellipses(side, distance)
        ]

    def _ellipses(self, side: str, d: float) -> list[tuple[str | None, Mask, Estimate, float]]:
        parts = self.analysis.scored_table.parts(side, self.analysis.reweighting)
        project = self.plane.project if self.plane else lambda estimate: estimate
        return [(p.level, p.rows, project(p.estimate), float(p.radius(d))) for p in parts]

    def outline(self, estimate: Estimate, radius: float) -> tuple[Floats, Floats]:
        """An ellipse on the model's scale or, for one column, a band, as the axes show it."""
        across, up = self.axes
        if self.plane is None:
            low, high = self.spans[1]
            x = estimate.location[0] + radius * estimate.spread[0] * np.array([-1, -1, 1, 1])
            return across.place(x), np.array([low - high, 2 * high, 2 * high, low - high])
        if not (across.bends or up.bends):
            x, y = ellipse(estimate, radius).T
            return x, y
        x, y = ellipse(estimate, radius, _BENT_VERTICES).T
        return _near(across.place(x), self.spans[0]), _near(up.place(y), self.spans[1])

    def _centre(self, estimate: Estimate) -> tuple[float, float]:
        x = float(self.axes[0].place(estimate.location[:1])[0])
        if self.plane is None:
            return x, sum(self.spans[1]) / 2
        return x, float(self.axes[1].place(estimate.location[1:])[0])

    @cached_property
    def spans(self) -> tuple[Span, Span]:
        return self.window or (self._span(0), self._span(1))

    def _span(self, k: int) -> Span:
        """Room for the rows and the usual curves, whatever the threshold, so nothing jumps."""
        each = self.axes[k]
        if np.isnan(each.values).all():
            return 0.0, 1.0
        low, high = float(np.nanmin(each.values)), float(np.nanmax(each.values))
        if k == 0 or self.plane is not None:
            ends = each.place(self._curve_ends(k))
            # Among many columns the curve's shadow is wide, and says little about these two.
            if each.bends or len(self.analysis.columns) > 2:
                ends = ends.clip(
                    low - _CURVE_ROOM * (high - low), high + _CURVE_ROOM * (high - low)
                )
            ends = ends if self.zoom else np.append(ends, [low, high])
            low, high = float(ends.min()), float(ends.max())
        strip = _GAP_STRIP if self.gaps[k].any() else 0
        return low - (_MARGIN + strip) * (high - low), high + _MARGIN * (high - low)

    def _curve_ends(self, k: int) -> Floats:
        ends = []
        for side in ("robust",) if self.zoom else COLOURS:
            usual = self.analysis.side(side).law.cutoff(USUAL_ALPHA) * (_ZOOM if self.zoom else 1)
            for _, _, estimate, radius in self._ellipses(side, usual):
                reach = radius * estimate.spread[k]
                ends += [estimate.location[k] - reach, estimate.location[k] + reach]
        return np.array(ends)

    @cached_property
    def density(self) -> Density:
        return density(*self.xy, *self.spans)


def _round_values(own: Floats) -> Floats:
    """Round numbers near the inner ones of these rising values, or powers of ten on a log scale."""
    if own[0] > 0 and np.allclose(own[1:] / own[:-1], own[1] / own[0]) and own[-1] > 1e3 * own[0]:
        powers = np.arange(np.ceil(np.log10(own[0])), np.log10(own[-1]))
        return np.asarray(10 ** powers[powers % np.ceil(len(powers) / (_TICKS - 2)) == 0])
    gaps = np.minimum(np.diff(own)[:-1], np.diff(own)[1:])
    units = 10 ** np.floor(np.log10(np.maximum(2 * gaps, 1e-300)))
    return np.unique(np.round(own[1:-1] / units) * units)


def _near(values: Floats, span: Span) -> Floats:
    """Values within a few axis lengths, as browsers misdraw a line to a point very far away."""
    low, high = span
    return values.clip(low - 20 * (high - low), high + 20 * (high - low))
