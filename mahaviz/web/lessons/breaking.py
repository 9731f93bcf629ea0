"""How outliers break the classical estimate, and hide behind it."""

from dataclasses import replace

import numpy as np

from mahaviz.analysis.planes import area_ratio
from mahaviz.figures.contours import overlay, projection_note
from mahaviz.figures.distance_distance import distance_distance
from mahaviz.figures.style import INK, Json
from mahaviz.findings.words import number, percent
from mahaviz.spec import Spec
from mahaviz.stats.estimates import Estimate
from mahaviz.web.controls import steps
from mahaviz.web.lessons.pieces import found, held
from mahaviz.web.lessons.step import Shown, Slider, Step
from mahaviz.web.panels.counts import SIDES
from mahaviz.web.panels.editing import editor_layout, editor_scene, editor_update
from mahaviz.web.view import View

_HBK_OUTLIERS = 14


def _one_point(view: View) -> Shown:
    scene = editor_scene(view)
    classical, robust = (view.analysis.side(side).estimate for side in SIDES)
    ratio = area_ratio(classical, robust)
    swollen = f"The classical ellipse has {number(ratio, 2)} times the area of the robust one"
    chart = replace(
        held(overlay(scene), (-6, 24), (-11, 5)),
        title=swollen if abs(ratio - 1) > 0.15 else "The two ellipses nearly agree",
        how="Both ellipses are fitted again at every move. Marked points lie outside one or both.",
    )
    chart.figure["layout"]["showlegend"] = False  # if it wrapped, the plot would shift
    if not view.spec.source.edits:
        chart.figure["layout"]["annotations"] = [_invitation(*view.analysis.values[scene.chosen])]
    numbers = {
        "n": len(view.analysis.values),
        "classical": _correlation(classical),
        "robust": _correlation(robust),
    }
    return Shown([chart], numbers, editor_update(view, "lesson-plots"))


def _invitation(x: float, y: float) -> Json:
    arrow = {"showarrow": True, "arrowcolor": INK, "arrowwidth": 1, "standoff": 11}
    words = {"text": "Drag me far away", "font": {"color": INK, "size": 15}}
    return {"x": x, "y": y, "ax": 110, "ay": 60, **arrow, **words}


def _correlation(estimate: Estimate) -> str:
    (across, both), (_, up) = estimate.covariance.tolist()
    return number(round(both / (across * up) ** 0.5, 2))


def _masking(view: View) -> Shown:
    charts = [held(overlay(view.scene), (-5.5, 9), (-4.5, 4.5)), distance_distance(view.points)]
    return Shown(charts, found(view, view.analysis.truth))


def _hbk(view: View) -> Shown:
    rows = replace(held(overlay(view.scene), (-12, 17), (-24, 38)), how=projection_note(view.scene))
    planted = np.arange(len(view.analysis.values)) < view.spec.lesson.planted
    numbers = found(view, planted) | {"all": _HBK_OUTLIERS}
    return Shown([rows, distance_distance(view.points)], numbers)


def _fewer_planted(spec: Spec) -> str | None:
    kept = spec.lesson.planted
    return "0_1" + f"*r{kept + 1}" * (_HBK_OUTLIERS - kept) if kept < _HBK_OUTLIERS else None


ONE_POINT = Step(
    "one-point",
    {"contamination": 0, "seed": 8, "edit": True, "overlay": True},
    _one_point,
    keys=("edits", "row"),
    plots=1,
    tools=lambda: [editor_layout()],
)
MASKING = Step(
    "masking",
    {"contamination": 0.01, "seed": 29, "overlay": True},
    _masking,
    Slider("contamination", "Share of rows in the cluster", steps(0.005, 0.3, 0.005), percent),
)
HBK = Step(
    "masking-hbk",
    {"dataset": "hbk", "axes": "pair", "x": "X1", "y": "X2", "overlay": True},
    _hbk,
    Slider("planted", "Planted outliers left in", range(1, _HBK_OUTLIERS + 1)),
    edits=_fewer_planted,
)
