"""Choosing a cut-off."""

from functools import partial

from mahaviz.figures.histogram import distance_histogram
from mahaviz.figures.spread import histogram
from mahaviz.findings.headline import threshold_words
from mahaviz.web.lessons.pieces import found, robust_plot
from mahaviz.web.lessons.step import Shown, Slider, Step
from mahaviz.web.view import View

_ONE_IN = [100_000, 30_000, 10_000, 3000, 1000, 500, 200, 100, 70, 40, 30, 20, 15, 10, 7, 5, 4]


def _cutoff(view: View) -> Shown:
    analysis, robust = view.analysis, view.analysis.robust
    charts = [
        robust_plot(view.scene, (-5.2, 6), (-5.2, 5.2)),
        distance_histogram(histogram(analysis, robust), "robust", robust),
    ]
    alarms = robust.count - int(robust.flagged[analysis.truth].sum())
    return Shown(charts, found(view, analysis.truth) | {"cutoff": robust.cutoff, "alarms": alarms})


CUTOFF = Step(
    "cut-off",
    {"n": 500, "contamination": 0.08, "distance": 4},
    _cutoff,
    Slider("alpha", "Accept", [1 / n for n in _ONE_IN], partial(threshold_words, "calibrated")),
)
