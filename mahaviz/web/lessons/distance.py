"""What the Mahalanobis distance measures."""

from dash import html

from mahaviz.experiments.probes import Probed, on_circle, whitened
from mahaviz.figures.probes import probe_plot, whitening_plot
from mahaviz.findings.probes import lengths_table
from mahaviz.findings.words import percent
from mahaviz.web.controls import steps
from mahaviz.web.elements import text_table
from mahaviz.web.lessons.step import Shown, Slider, Step
from mahaviz.web.panels.counts import SIDES
from mahaviz.web.panels.editing import key_pad, tool
from mahaviz.web.view import View

_RADII = (5, 55)


def _probes(view: View) -> Shown:
    analysis, lesson = view.analysis, view.spec.lesson
    mean = analysis.classical.location
    probes = on_circle(mean, lesson.radius, (lesson.angle_a, lesson.angle_b))
    sides = {s: Probed(analysis.values, analysis.side(s).estimate, mean, probes) for s in SIDES}
    classical, robust = (sides[side].mahalanobis for side in SIDES)
    ruler = sides["classical"].ruler
    table = lengths_table({"Ruler": ruler, "Classical (MLE)": classical, "Robust (MCD)": robust})
    names, window = ["Height (cm)", "Weight (kg)"], ((103, 225), (12, 140))
    return Shown(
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


def _whitening(view: View) -> Shown:
    analysis, share = view.analysis, view.spec.lesson.whitened
    estimate = analysis.classical.estimate
    probes = on_circle(estimate.location, 1.4, (45, 135))
    probed = whitened(Probed(analysis.values, estimate, estimate.location, probes), share)
    ruler, true = probed.ruler, probed.mahalanobis
    return Shown(
        [whitening_plot(probed, analysis.columns, ((-4.6, 4.6), (-4.3, 4.3)))],
        {"ruler": ruler.b, "b": true.b},
        {"readout": text_table(lengths_table({"Ruler": ruler, "Mahalanobis": true}))},
    )


PROBES = Step(
    "distance",
    {"dataset": "height_weight"},
    _probes,
    keys=("radius", "angle_a", "angle_b"),
    tools=_probe_tools,
)
WHITENING = Step(
    "whitening",
    {"n": 300, "correlation": 0.85, "contamination": 0},
    _whitening,
    Slider("whitened", "Whitening", steps(0, 1, 0.02), percent),
    plots=1,
)
