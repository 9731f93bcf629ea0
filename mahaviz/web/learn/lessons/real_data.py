"""Lesson 9: skewed columns fool the Gaussian model, and the adaptive model allows for them."""

from dataclasses import replace

from mahaviz.figures.histogram import distance_histogram, histogram
from mahaviz.figures.scene import Scene
from mahaviz.figures.style import INK, MUTED, Chart, Json, literal
from mahaviz.notices.phrases import about, listed
from mahaviz.stats.sampling import largest
from mahaviz.web.learn.charts import robust_plot
from mahaviz.web.learn.step import LessonStep, Segments, StepResult
from mahaviz.web.shared.view import View

_NAMED = 3
_WINDOW = ((-4000, 112_000), (-6, 135))
# From a country to its name, in pixels: to the upper right, or else staggered above it.
_BESIDE = ((40, -36), (70, -14), (50, -20))
_ABOVE = ((-10, -30), (-10, -55), (-30, -80))


def _real_data(view: View) -> StepResult:
    analysis, robust = view.analysis, view.analysis.robust
    farthest = largest(robust.distances, min(_NAMED, robust.count)).tolist()
    names = dict(zip(farthest, view.scored_table.labels_of(farthest), strict=True))
    countries = robust_plot(view.scene, *_WINDOW)
    countries.figure["layout"]["annotations"] = _pointers(view.scene, names)
    if view.spec.method.adaptive:
        how = "In the table's own units, the cut-off curves with the cloud."
        second = _straightened(view.scene)
    else:
        how = "No ellipse fits this L. It follows the poor countries, and flags the rich ones."
        second = distance_histogram(histogram(analysis, robust), "robust", robust)
    numbers = {
        "n": int(analysis.scored.sum()),
        "flagged": robust.count,
        "chance": about(robust.expected_by_chance),
        "farthest": listed(list(names.values())),
    }
    return StepResult([replace(countries, how=how), second], numbers)


def _straightened(scene: Scene) -> Chart:
    straight = replace(scene, straight=True)
    return replace(
        robust_plot(straight, *straight.spans),
        title="On the model's scales, the same cut-off is an ellipse",
        how="The same countries, with each axis stretched as the model transformed it.",
    )


def _pointers(scene: Scene, names: dict[int, str]) -> list[Json]:
    """Lines from some rows to their names, which lie in the plot's empty corner."""
    x, y = scene.xy
    arrow = {"showarrow": True, "arrowhead": 0, "arrowwidth": 1, "arrowcolor": MUTED, "standoff": 5}
    pointers = []
    for k, row in enumerate(sorted(names, key=lambda row: (-y[row], x[row]))):
        across, down = (_ABOVE if x[row] > _WINDOW[0][1] / 2 else _BESIDE)[k]
        words = {"text": literal(names[row]), "font": {"color": INK}}
        pointers.append({"x": x[row], "y": y[row], "ax": across, "ay": down, **words, **arrow})
    return pointers


REAL_DATA = LessonStep(
    "real-data",
    {
        "dataset": "countries",
        "columns": ("gdp_per_person", "infant_mortality"),
        "gaps": "skip",
        "ignore": ("region",),
    },
    _real_data,
    Segments("model", "Model", {"gaussian": "Gaussian model", "adaptive": "Adaptive model"}),
)
