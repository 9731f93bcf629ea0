"""A box or lasso drawn in a plot, and the rows inside it, whether or not they are drawn.

In a link, a region is its two axes and then its corners' coordinates, joined by "_", such as
`classical_robust_0_3_2.5_9`. Two corners make a box, and more make a polygon. An axis is

    row                   the row number
    classical, robust     a distance
    quantile              the plotting position of the distance on the other axis
    v3, t3                the table's column 3 (from 0), in its own units or transformed
    v3g-1.5               the same, with the rows that lack it drawn at -1.5
    score.robust          an outlier map's score distance; also orthogonal.classical and so on
    along.robust          a place among all columns at once; also across.classical and so on
    pc1, pc2              a robust principal component

A figure names its axes in `layout.meta`, from which assets/plots.js writes the same format.
"""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.analysis.planes import component_plane
from mahaviz.analysis.wide import is_wide, outlier_map_of
from mahaviz.figures.all_columns import places
from mahaviz.figures.distance_axis import DistanceAxis
from mahaviz.figures.quantile_quantile import plotting_positions
from mahaviz.figures.style import COLOURS, INK, Chart, Json, line
from mahaviz.stats.estimates import Floats, Mask

_MOST_CORNERS = 100


@dataclass(frozen=True)
class Region:
    axes: tuple[str, str]
    x: tuple[float, ...]
    y: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises ValueError if the text is no region."""
        across, up, *rest = text.split("_")
        numbers = [float(number) for number in rest]
        if len(numbers) not in range(4, 2 * _MOST_CORNERS + 1, 2) or not np.isfinite(numbers).all():
            raise ValueError(text)
        return cls((across, up), tuple(numbers[::2]), tuple(numbers[1::2]))

    def outline(self) -> tuple[Floats, Floats]:
        """The corners in order, ending on the first."""
        x, y = np.array(self.x), np.array(self.y)
        if len(x) == 2:
            x, y = x[[0, 1, 1, 0]], y[[0, 0, 1, 1]]
        return np.append(x, x[0]), np.append(y, y[0])

    def rows(self, analysis: Analysis) -> Mask:
        """The scored rows inside. Raises ValueError if the analysis has no such axes."""
        across, up = self.axes
        x, y = _coordinates(analysis, across, up), _coordinates(analysis, up, across)
        inside: Mask = analysis.scored & (x > min(self.x)) & (x <= max(self.x))
        inside &= (y > min(self.y)) & (y <= max(self.y))
        if len(self.x) > 2:
            inside[inside] = self._in_polygon(x[inside], y[inside])
        return inside

    def _in_polygon(self, x: Floats, y: Floats) -> Mask:
        """A point is inside if a ray from it crosses the outline an odd number of times."""
        odd = np.zeros(len(x), dtype=bool)
        xs, ys = self.outline()
        for x0, y0, x1, y1 in zip(xs, ys, xs[1:], ys[1:], strict=False):
            if y0 != y1:
                odd ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * ((x1 - x0) / (y1 - y0)))
        return odd


def _coordinates(analysis: Analysis, axis: str, other: str) -> Floats:
    frame = analysis.table.frame
    if axis == "row":
        return np.arange(1.0, len(frame) + 1)
    if axis in COLOURS:
        scores = analysis.side(axis)
        return DistanceAxis.of(axis, scores).visible(scores.distances)
    if axis == "quantile" and other in COLOURS:
        scores, n = analysis.side(other), int(analysis.scored.sum())
        positions = np.full(len(frame), np.nan)
        order = np.argsort(scores.distances, kind="stable")[:n]
        positions[order] = plotting_positions(np.arange(n), analysis, scores)
        return positions
    if axis in ("pc1", "pc2") and len(analysis.columns) > 2 and not is_wide(analysis):
        return component_plane(analysis).points[:, int(axis[-1]) - 1]
    kind, _, side = axis.partition(".")
    if kind in ("along", "across") and side in COLOURS and len(analysis.columns) > 2:
        return places(analysis, side)[kind == "across"]
    if kind in ("score", "orthogonal") and side in COLOURS and is_wide(analysis):
        found = outlier_map_of(analysis, side, np.arange(len(frame)))
        return found.score_distances if kind == "score" else found.orthogonal_distances
    return _column(analysis, axis)


def _column(analysis: Analysis, axis: str) -> Floats:
    frame, parts = analysis.table.frame, re.fullmatch(r"([vtm])(\d{1,6})(?:g(.+))?", axis)
    if not parts or int(parts[2]) >= frame.shape[1]:
        raise ValueError(axis)
    name, transformations = (
        frame.columns[int(parts[2])],
        analysis.scored_table.model.transformations,
    )
    values = frame[name].to_numpy(dtype=float)
    if parts[1] == "m":
        values = analysis.scored_table.inputs.values[:, analysis.columns.index(name)]
    if parts[1] == "t":
        if name not in transformations:
            raise ValueError(axis)
        values = transformations[name].forward(values)
    return np.where(np.isnan(values), float(parts[3]), values) if parts[3] else values


@dataclass(frozen=True, eq=False)
class Selected:
    """A region, and the rows of one analysis that lie inside it."""

    region: Region
    rows: Mask

    def mark(self, chart: Chart) -> Chart:
        """Fade the other rows, and outline the region if the chart has its axes."""
        traces = [self._faded(trace) for trace in chart.figure["data"]]
        if chart.figure["layout"].get("meta", {}).get("axes") == self.region.axes:
            traces.append(line(*self.region.outline(), INK, 1, "dot"))
        return replace(chart, figure=chart.figure | {"data": traces})

    def _faded(self, trace: Json) -> Json:
        if trace.get("meta") != "rows":
            return trace
        rows = np.asarray(trace["customdata"])[:, 0].astype(np.intp) - 1
        return trace | {"selectedpoints": np.flatnonzero(self.rows[rows])}
