"""Lesson 1: what the Mahalanobis distance measures."""

from dash import html

from mahaviz.experiments.probes import ProbedCloud, on_circle
from mahaviz.figures.probes import probe_plot
from mahaviz.findings.probes import lengths_table
from mahaviz.web.learn.step import LessonStep, StepResult
from mahaviz.web.shared.elements import text_table
from mahaviz.web.shared.panels.counts import SIDES
from mahaviz.web.shared.panels.editing import key_pad, tool
from mahaviz.web.shared.view import View

_RADII = (5, 55)


def _probes(view: View) -> StepResult:
    analysis, lesson = view.analysis, view.spec.lesson
    mean = analysis.classical.location
    probes = on_circle(mean, lesson.radius, (lesson.angle_a, lesson.angle_b))
    sides = {
        s: ProbedCloud(analysis.values, analysis.side(s).estimate, mean, probes) for s in SIDES
    }
    classical, robust = (sides[side].mahalanobis for side in SIDES)
    ruler = sides["classical"].ruler
    table = lengths_table({"Ruler": ruler, "Classical (MLE)": classical, "Robust (MCD)": robust})
    names, window = ["Height (cm)", "Weight (kg)"], ((103, 225), (12, 140))
    return StepResult(
        [probe_plot(sides[side], side, names, window) for side in SIDES],
        {"n": len(analysis.values), "ruler": ruler.a, "a": classical.a, "b": classical.b},
        {
            "readout": text_table(table),
            "editor": tool("probes", "lesson-plots", origin=mean.tolist(), radii=_RADII),
        },
    )


def _probe_tools() -> list[html.Div]:
    pads = [key_pad(name.lower(), f"Move {name} by keys", "use the arrow keys") for name in "AB"]
    hint = html.P("Press the arrow keys.", id="key-hint", className="help")
    return [html.Div([*pads, hint], id="editor", hidden=True)]


PROBES = LessonStep(
    "distance",
    {"dataset": "height_weight"},
    _probes,
    keys=("radius", "angle_a", "angle_b"),
    tools=_probe_tools,
)
