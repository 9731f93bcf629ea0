"""Lesson 8: choosing a cut-off."""

from functools import partial

import numpy as np
from dash import html

from mahaviz.figures.histogram import distance_histogram, histogram
from mahaviz.figures.style import PAPER, ROBUST, Json
from mahaviz.findings.headline import threshold_words
from mahaviz.web.learn.charts import found_counts, robust_plot
from mahaviz.web.learn.step import LessonStep, Slider, StepResult
from mahaviz.web.shared.panels.editing import tool
from mahaviz.web.shared.view import View

# False-alarm rates of "1 in" a round number, so close together that a dragged line glides.
_ALPHAS = sorted({1 / round(float(f"{n:.2g}")) for n in [40, *np.geomspace(4, 100_000, 100)]})


def _cutoff(view: View) -> StepResult:
    analysis, robust = view.analysis, view.analysis.robust
    rows = robust_plot(view.scene, (-5.2, 6), (-5.2, 5.2))
    bars = distance_histogram(histogram(analysis, robust), "robust", robust)
    # Beside a plot that is painted on a canvas, the dragged line would be redrawn too seldom.
    rows.figure["layout"].pop("meta", None)
    bars.figure["layout"]["annotations"].append(_grip(robust.cutoff))
    alarms = robust.count - int(robust.flagged[analysis.truth].sum())
    numbers = found_counts(view, analysis.truth) | {"cutoff": robust.cutoff, "alarms": alarms}
    if view.live:
        return StepResult([rows, bars], numbers)
    stops = list(zip(robust.law.cutoffs(np.array(_ALPHAS)).tolist(), _ALPHAS, strict=True))
    editor = tool("cutoff", "second-plot", cutoff=robust.cutoff, stops=stops)
    return StepResult([rows, bars], numbers, {"editor": editor})


def _grip(cutoff: float) -> Json:
    """A handle on the line, to show that it can be dragged."""
    box = {"bgcolor": ROBUST, "borderpad": 3, "font": {"color": PAPER, "size": 14}}
    return {"x": cutoff, "y": 0.6, "yref": "paper", "xanchor": "center", "text": "‹ drag ›", **box}


CUTOFF = LessonStep(
    "cut-off",
    {"n": 500, "contamination": 0.08, "distance": 4},
    _cutoff,
    # A rarer false alarm puts the line further right, and so the slider too.
    Slider("alpha", "Accept", _ALPHAS[::-1], partial(threshold_words, "calibrated")),
    tools=lambda: [html.Div(id="editor", hidden=True)],
    continues_in="Threshold",
)
