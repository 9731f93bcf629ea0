"""The rows in a plane, with an estimate's contours of equal distance."""

from collections.abc import Sequence

import numpy as np

from mahaviz.figures.curve_labels import LabelPlacer, labels
from mahaviz.figures.marks import density_map, ring, row_marks, thinning_note
from mahaviz.figures.scene import Axis, Curve, Scene
from mahaviz.figures.style import (
    COLOURS,
    MUTED,
    PAPER,
    PLAIN,
    ROBUST,
    SKETCHABLE,
    TRUTH,
    Chart,
    Json,
    dots,
    faded,
    figure,
    line,
    selectable,
)
from mahaviz.findings.headline import contour_finding
from mahaviz.findings.threshold import cutoff_text
from mahaviz.notices.phrases import counted
from mahaviz.stats.estimates import Floats

__all__ = ["Scene", "contours", "overlay", "projection_note"]

_HOW = {
    "classical": "Every row pulls on this fit. Lines join points of equal distance.",
    "robust": "This fit follows the tightest rows. The bold line is the cut-off.",
}
_LEGIBLE_GAP = 0.03  # between two labelled rings, as a share of the axis
# Outside these ratios of width to height, one scale for both axes would leave most of a plot empty.
_EQUAL_SCALE = 0.75, 3.0
_CROWDED_FROM = 400  # drawn rows, among which a line needs a clear edge
_MOST_NAMED_GROUPS = 8
_MOST_TIES = 100
_TITLE_LETTERS = 32, 26  # that fit a line across a report, and up a panel in Present's larger type


def contours(scene: Scene, side: str) -> Chart:
    """One estimate's panel."""
    title = contour_finding(scene.analysis, side, *map(scene.estimate, COLOURS))
    return Chart(title, _figure(scene, side), _HOW[side] + thinning_note(scene.points))


def overlay(scene: Scene) -> Chart:
    """Both cut-offs in one panel."""
    classical, robust = scene.analysis.classical.count, scene.analysis.robust.count
    title = f"Robust flags {counted(robust)}; classical flags {classical:,}"
    how = "Masked rows lie beyond the robust cut-off but within the classical one."
    return Chart(title, _figure(scene, None), how + thinning_note(scene.points))


def projection_note(scene: Scene) -> str:
    """What a reader must know to match the flags with the lines."""
    analysis, notes = scene.analysis, []
    p = len(analysis.columns) + len(analysis.scored_table.model.checked)
    if p > (shown := 2 if scene.plane else 1):
        notes.append(
            f"These plots show {('one', 'two')[shown - 1]} of {p:,} dimensions, but the flags come"
            f" from all {p:,} columns: a flagged row can lie inside the line."
        )
    if analysis.scored_table.inputs.groups is not None:
        notes.append(f"Each row is measured against its own {analysis.selection.group or 'cloud'}.")
    if any(scene.strips):
        notes.append("Rows that lack one of the two values lie in a grey strip.")
    if unplaced := np.count_nonzero(np.isnan(scene.xy[0]) & analysis.scored):
        notes.append(f"Not drawn, for having no value here: {counted(int(unplaced))}.")
    return " ".join(notes)


def _figure(scene: Scene, side: str | None) -> Json:
    """One side's contours or, without a side, both cut-offs. Later traces lie on earlier ones."""
    analysis, rows = scene.analysis, scene.points.rows
    x, y = (values[rows] for values in scene.xy)
    cutoffs = {s: scene.curves(s, analysis.side(s).cutoff) for s in ([side] if side else COLOURS)}
    traces = [density_map(scene.density)] if scene.points.thinned else []
    if scene.subset and side != "classical":
        traces.append(_subset(scene))
    traces += row_marks(analysis, rows, x, y, side)
    rings, ring_labels = _rings(scene, side) if side and len(cutoffs[side]) == 1 else ([], [])
    traces += rings + _ties(scene, side or "robust", cutoffs[side or "robust"])
    placer = LabelPlacer(scene.spans, x, y, analysis.robust.flagged[rows])
    if scene.truth is not None:
        truth = scene.outline(scene.truth, analysis.robust.cutoff)
        traces.append(line(*truth, TRUTH, 2, "dash", name="true ellipse"))
        placer.avoid(*truth)
    for name, curves in cutoffs.items():
        traces += _boundary(curves, COLOURS[name], len(rows) >= _CROWDED_FROM)
        for curve in curves:
            placer.avoid(curve.x, curve.y)
    traces += ring(rows, x, y, scene.chosen) + ring_labels
    for name, curves in reversed(cutoffs.items()):
        traces += _names(scene, placer, name, curves, "cut-off" if side else name)
    return figure(traces, **_layout(scene))


def _layout(scene: Scene) -> Json:
    across, up = map(Axis.layout, scene.axes, scene.spans, _TITLE_LETTERS)
    width, height = (high - low for low, high in scene.spans)
    plain = not any(scene.strips) and not any(each.bends for each in scene.axes)
    plain &= scene.analysis.scored_table.inputs.groups is None
    if scene.plane and plain and _EQUAL_SCALE[0] < width / height < _EQUAL_SCALE[1]:
        up["scaleanchor"] = "x"
    # Both panels leave the same room for a legend that wraps, so that their scales stay equal.
    margin = {"t": 48 if scene.subset or scene.truth is not None else 30}
    layout = {"xaxis": across, "yaxis": up, "margin": margin}
    return layout | _strips(scene) | selectable(*scene.region_axes, **SKETCHABLE)


def _strips(scene: Scene) -> Json:
    """A labelled grey strip for the rows that lack an axis's value."""
    shapes, notes = [], []
    for along, other, strip in zip("xy", "yx", scene.strips, strict=True):
        if strip is None:
            continue
        whole = {f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}
        look = {
            "type": "rect",
            "layer": "below",
            "fillcolor": faded(PLAIN, 0.14),
            "line": {"width": 0},
        }
        shapes.append(look | whole | {f"{along}0": strip[0], f"{along}1": strip[1]})
        at = {along: sum(strip) / 2, other: 1, f"{other}ref": "paper"}
        at[f"{other}anchor"] = "top" if other == "y" else "right"
        font = {"size": 11, "color": MUTED}
        notes.append(
            at | {"text": "<i>missing</i>", "font": font, "textangle": -90 * (along == "x")}
        )
    return {"shapes": shapes, "annotations": notes} if shapes else {}


def _subset(scene: Scene) -> Json:
    core = np.flatnonzero(scene.analysis.support)
    core = core[:: max(1, -(-len(core) // len(scene.points.rows)))]
    x, y = (values[core] for values in scene.xy)
    return dots(x, y, faded(ROBUST, 0.22), "circle", 13, name="MCD subset")


def _joined(lines: Sequence[Floats]) -> Floats:
    """Several lines as one trace's values, with a break between them."""
    return np.concatenate([np.append(values, np.nan) for values in lines])[:-1]


def _boundary(curves: list[Curve], colour: str, crowded: bool) -> list[Json]:
    """The bold lines, and a cross at each centre."""
    x, y = _joined([curve.x for curve in curves]), _joined([curve.y for curve in curves])
    across, up = zip(*(curve.centre for curve in curves), strict=True)
    cross = dots(across, up, colour, "cross-thin", 13)
    cross["marker"]["line"] = {"color": colour, "width": 2.5}
    width = 3 if len(curves) <= _MOST_NAMED_GROUPS else 1.5
    bold = line(x, y, colour, width, fill="toself", fillcolor=faded(colour, 0.06))
    return [*[line(x, y, faded(PAPER, 0.85), width + 3)] * crowded, bold, cross]


def _ties(scene: Scene, side: str, curves: list[Curve]) -> list[Json]:
    """A line from each flagged row to its group's centre, as it may lie in another group."""
    rows = scene.points.rows
    flagged = rows[scene.analysis.side(side).flagged[rows]]
    if len(curves) == 1 or scene.plane is None or not 0 < len(flagged) <= _MOST_TIES:
        return []
    ends = [
        (row, c.centre) for c in curves if c.rows is not None for row in flagged[c.rows[flagged]]
    ]
    if not ends:
        return []
    x, y = (_joined([np.array([scene.xy[k][row], at[k]]) for row, at in ends]) for k in (0, 1))
    return [line(x, y, faded(COLOURS[side], 0.45), 1, "dot")]


def _names(
    scene: Scene, placer: LabelPlacer, side: str, curves: list[Curve], word: str
) -> list[Json]:
    """The names of groups, each beside its curve, and the cut-off's value outside them all."""
    named = []
    if len(curves) <= _MOST_NAMED_GROUPS and word != "classical":
        named = [(curve.x, curve.y, curve.group[:20]) for curve in curves if curve.group]
    x, y = np.hstack([(curve.x, curve.y) for curve in curves])
    named.append((x, y, f"{word} {cutoff_text(scene.analysis.side(side))}"))
    return [placer.beside(*label, COLOURS[side]) for label in named]


def _rings(scene: Scene, side: str) -> tuple[list[Json], list[Json]]:
    """Thin lines at whole distances within the cut-off, and their labels if there is room."""
    cutoff, (low, high) = scene.analysis.side(side).cutoff, scene.spans[0]
    step = max(1, round(cutoff / 3))
    traces, placed = [], []
    for distance in range(step, int(np.ceil(0.9 * cutoff)), step):
        (curve,) = scene.curves(side, distance)
        traces.append(line(curve.x, curve.y, faded(COLOURS[side], 0.55), 1))
        k = int(np.argmax(curve.x) if scene.axes[0].bends else np.argmin(curve.x))
        height = curve.y[k] if scene.plane else 0.97 * scene.spans[1][1]
        placed.append((curve.x[k], height, str(distance)))
    if not placed:
        return [], []
    places = [curve.centre[0], *(x for x, _, _ in placed)]
    legible = (
        np.abs(np.diff(places)).min() >= _LEGIBLE_GAP * (high - low) and low < places[-1] < high
    )
    return traces, [labels(placed, COLOURS[side], "middle center")] * bool(legible)
