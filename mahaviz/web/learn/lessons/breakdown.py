"""Lesson 6: how many outliers the MCD can take, and what that costs."""

import math

from mahaviz.experiments.curves import CurveRun, Curves
from mahaviz.experiments.support import support_tradeoff
from mahaviz.figures.error_curves import error_curves
from mahaviz.figures.style import Chart
from mahaviz.figures.support import support_curves
from mahaviz.notices.phrases import percent
from mahaviz.spec import Method, Recipe, Threshold
from mahaviz.web.learn.charts import found_counts, overlay_plot, without_legend
from mahaviz.web.learn.step import LessonStep, Slider, StepResult, once
from mahaviz.web.shared.controls import steps
from mahaviz.web.shared.view import View

_RECIPE = Recipe(n=100, distance=14)
_PRESET = vars(_RECIPE) | {"subset": True, "overlay": True}
_WINDOW = ((-10, 20), (-4.5, 4.5))
_SHARES = steps(0.01, 0.6, 0.01)
_SUPPORTS = steps(0.51, 1, 0.01)


@once
def _curves() -> Curves:
    run = CurveRun(_RECIPE, Method(model="gaussian"), Threshold(), repeats=10, levels=[0, *_SHARES])
    run.advance(math.inf)
    return run.curves()


def _numbers(view: View) -> dict[str, object]:
    analysis = view.analysis
    n, h = len(analysis.values), analysis.h
    taken = int(analysis.support[analysis.truth].sum())
    limit = percent((n - h) / n)
    return found_counts(view, analysis.truth) | {
        "n": n,
        "h": h,
        "limit": limit,
        "taken": taken or "none",
    }


def _rows(view: View) -> Chart:
    how = "The outliers are on the right. The MCD's subset is shaded, and flagged rows are marked."
    return without_legend(overlay_plot(view.scene, *_WINDOW), how)


def _breakdown(view: View) -> StepResult:
    curves = error_curves(_curves(), "location", view.spec.recipe.contamination)
    return StepResult([_rows(view), curves], _numbers(view))


def _support(view: View) -> StepResult:
    recipe = view.spec.recipe
    now = support_tradeoff(recipe.n, recipe.p, view.spec["support_fraction"])
    tradeoffs = [support_tradeoff(recipe.n, recipe.p, fraction) for fraction in _SUPPORTS]
    charts = [
        _rows(view),
        support_curves(tradeoffs, now, recipe.contamination),
    ]
    return StepResult(charts, _numbers(view) | {"share": percent(recipe.contamination)})


BREAKDOWN = LessonStep(
    "breakdown",
    _PRESET | {"contamination": 0.3},
    _breakdown,
    Slider("contamination", "Contamination", _SHARES, percent),
)
SUPPORT = LessonStep(
    "support",
    _PRESET | {"support_fraction": _SUPPORTS[0]},
    _support,
    Slider("support_fraction", "Support", _SUPPORTS, percent),
)
