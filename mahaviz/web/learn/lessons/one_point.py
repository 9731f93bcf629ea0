"""Lesson 3: one far point breaks the classical estimate."""

from dataclasses import replace

from mahaviz.analysis.planes import area_ratio
from mahaviz.figures.style import INK, Json
from mahaviz.notices.phrases import number
from mahaviz.stats.estimates import Estimate
from mahaviz.web.learn.charts import overlay_plot
from mahaviz.web.learn.step import LessonStep, StepResult
from mahaviz.web.shared.panels.counts import SIDES
from mahaviz.web.shared.panels.editing import editor_layout, editor_scene, editor_update
from mahaviz.web.shared.view import View


def _one_point(view: View) -> StepResult:
    scene = editor_scene(view)
    classical, robust = (view.analysis.side(side).estimate for side in SIDES)
    ratio = area_ratio(classical, robust)
    swollen = f"The classical ellipse has {number(ratio, 2)} times the area of the robust one"
    chart = replace(
        overlay_plot(scene, (-6, 24), (-11, 5)),
        title=swollen if abs(ratio - 1) > 0.15 else "The two ellipses nearly agree",
        how="Both ellipses are fitted again at every move. Marked points lie outside one or both.",
    )
    chart.figure["layout"]["showlegend"] = False  # if it wrapped, the plot would shift
    if not view.spec.source.edits:
        chart.figure["layout"]["annotations"] = [_drag_hint(*view.analysis.values[scene.chosen])]
    numbers = {
        "n": len(view.analysis.values),
        "classical": _correlation(classical),
        "robust": _correlation(robust),
    }
    return StepResult([chart], numbers, editor_update(view, "lesson-plots"))


def _drag_hint(x: float, y: float) -> Json:
    arrow = {"showarrow": True, "arrowcolor": INK, "arrowwidth": 1, "standoff": 11}
    words = {"text": "Drag me far away", "font": {"color": INK, "size": 15}}
    return {"x": x, "y": y, "ax": 110, "ay": 60, **arrow, **words}


def _correlation(estimate: Estimate) -> str:
    (across, both), (_, up) = estimate.covariance.tolist()
    return number(round(both / (across * up) ** 0.5, 2))


ONE_POINT = LessonStep(
    "one-point",
    {"contamination": 0, "seed": 8, "edit": True, "overlay": True},
    _one_point,
    keys=("edits", "row"),
    plots=1,
    tools=lambda: [editor_layout()],
)
