"""Lesson 4: outliers hide each other from the classical distance."""

from dataclasses import replace

import numpy as np

from mahaviz.figures.contours import projection_note
from mahaviz.figures.distance_distance import distance_distance
from mahaviz.notices.phrases import percent
from mahaviz.spec import Spec
from mahaviz.web.learn.charts import found_counts, overlay_plot
from mahaviz.web.learn.step import LessonStep, Slider, StepResult
from mahaviz.web.shared.controls import steps
from mahaviz.web.shared.view import View

_HBK_OUTLIERS = 14


def _masking(view: View) -> StepResult:
    charts = [
        overlay_plot(view.scene, (-5.5, 9), (-4.5, 4.5)),
        distance_distance(view.points),
    ]
    return StepResult(charts, found_counts(view, view.analysis.truth))


def _hbk(view: View) -> StepResult:
    rows = replace(overlay_plot(view.scene, (-12, 17), (-24, 38)), how=projection_note(view.scene))
    planted = np.arange(len(view.analysis.values)) < view.spec.lesson.planted
    numbers = found_counts(view, planted) | {"all": _HBK_OUTLIERS}
    return StepResult([rows, distance_distance(view.points)], numbers)


def _fewer_planted(spec: Spec) -> str | None:
    kept = spec.lesson.planted
    return "0_1" + f"*r{kept + 1}" * (_HBK_OUTLIERS - kept) if kept < _HBK_OUTLIERS else None


MASKING = LessonStep(
    "masking",
    {"contamination": 0.01, "seed": 29, "overlay": True},
    _masking,
    Slider("contamination", "Share of rows in the cluster", steps(0.005, 0.3, 0.005), percent),
)
HBK = LessonStep(
    "masking-hbk",
    {"dataset": "hbk", "axes": "pair", "x": "X1", "y": "X2", "overlay": True},
    _hbk,
    Slider("planted", "Planted outliers left in", range(1, _HBK_OUTLIERS + 1)),
    edits=_fewer_planted,
)
