"""Lesson 9: skewed columns fool the Gaussian model, and the adaptive model allows for them."""

from dataclasses import replace

from mahaviz.figures.contours import Scene
from mahaviz.figures.histogram import distance_histogram, histogram
from mahaviz.figures.style import INK, Json, literal
from mahaviz.findings.words import about, listing
from mahaviz.stats.sampling import largest
from mahaviz.web.lessons.shared import robust_plot
from mahaviz.web.lessons.step import Segments, Step, StepResult
from mahaviz.web.view import View

_NAMED = 3
_HOW = {
    "gaussian": "No ellipse fits this L. It follows the poor countries, and flags the rich ones.",
    "adaptive": "The cut-off is an ellipse of the transformed columns. In these units, it curves.",
}


def _real_data(view: View) -> StepResult:
    analysis, robust = view.analysis, view.analysis.robust
    farthest = largest(robust.distances, min(_NAMED, robust.count)).tolist()
    names = view.fitted.labels_of(farthest)
    countries = robust_plot(view.scene, (-4000, 112_000), (-6, 135))
    countries.figure["layout"]["annotations"] = [
        *countries.figure["layout"].get("annotations", []),
        *(_name(view.scene, row, name) for row, name in zip(farthest, names, strict=True)),
    ]
    charts = [
        replace(countries, how=_HOW[view.spec.method.model]),
        distance_histogram(histogram(analysis, robust), "robust", robust),
    ]
    numbers = {
        "n": int(analysis.scored.sum()),
        "flagged": robust.count,
        "chance": about(robust.expected_by_chance),
        "farthest": listing(names),
    }
    return StepResult(charts, numbers)


def _name(scene: Scene, row: int, name: str) -> Json:
    x, y = (values[row] for values in scene.xy)
    return {
        "x": x,
        "y": y,
        "text": literal(name),
        "font": {"color": INK},
        "xanchor": "left",
        "xshift": 6,
    }


REAL_DATA = Step(
    "real-data",
    {"dataset": "countries", "columns": ("gdp_per_person", "infant_mortality"), "gaps": "skip"},
    _real_data,
    Segments("model", "Model", {"gaussian": "Gaussian model", "adaptive": "Adaptive model"}),
)
