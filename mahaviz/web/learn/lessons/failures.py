"""Lesson 7: where the MCD fails."""

from dataclasses import replace

import numpy as np

from mahaviz.analysis import judge
from mahaviz.experiments.false_alarms import FalseAlarms, false_alarms
from mahaviz.figures.by_row import by_row
from mahaviz.figures.false_alarms import false_alarm_curves
from mahaviz.notices.phrases import about, percent
from mahaviz.spec import Spec, Threshold
from mahaviz.web.learn.charts import found_counts, overlay_plot, robust_plot, without_legend
from mahaviz.web.learn.step import LessonStep, Segments, Slider, StepResult, once
from mahaviz.web.shared.controls import steps
from mahaviz.web.shared.view import View

_COLUMNS = 10
_SIZES = [20, 25, 30, 40, 50, 75, 100, 150, 200, 300, 500]


@once
def _false_alarms() -> FalseAlarms:
    return false_alarms(_SIZES, _COLUMNS, Threshold().alpha)


def _few_rows(view: View) -> StepResult:
    n, textbook = view.spec.recipe.n, view.analysis.robust
    rows = replace(
        by_row(view.points, "robust"),
        title=f"The textbook cut-off flags {textbook.count} of these {n} clean rows",
        how="Every row is drawn from one Gaussian cloud, so every flag is a false alarm.",
    )
    numbers = {
        "n": n,
        "p": _COLUMNS,
        "five_p": 5 * _COLUMNS,
        "p_squared": _COLUMNS**2,
        "promised": about(n * view.threshold.alpha),
        "textbook": textbook.count,
        "calibrated": judge(view.scored_table, Threshold()).robust.count,
    }
    return StepResult([rows, false_alarm_curves(_false_alarms(), n)], numbers)


def _tight(view: View) -> StepResult:
    analysis = view.analysis
    chart = robust_plot(view.scene, (-5, 11), (-3.8, 3.8))
    numbers = found_counts(view, analysis.truth)
    numbers["taken"] = int(analysis.support[analysis.truth].sum()) or "none"
    numbers["alarms"] = analysis.robust.count - int(analysis.robust.flagged[analysis.truth].sum())
    how = "The shaded rows are the MCD's subset. The cluster is the small knot on the right."
    return StepResult([replace(chart, how=how)], numbers)


def _two_modes(view: View) -> StepResult:
    analysis = view.analysis
    species = view.table.frame["species"][analysis.robust.flagged].value_counts()
    mostly = f"{species.index[0]}s make up **{species.iloc[0]}** of them."
    numbers = {
        "n": int(analysis.scored.sum()),
        "flagged": analysis.robust.count,
        "mostly": "" if analysis.model.grouping else mostly,
        "chance": about(analysis.robust.expected_by_chance),
    }
    return StepResult([robust_plot(view.scene, (165, 238), (12, 23))], numbers)


def _curved(view: View) -> StepResult:
    classical, robust = view.analysis.classical, view.analysis.robust
    stray = len(robust.distances) - 1
    chart = overlay_plot(replace(view.scene, chosen=stray), (-3.2, 3.2), (-14, 42))
    numbers = {
        "verdict": "flags" if classical.flagged[stray] else "misses",
        "alarms": np.count_nonzero(robust.flagged[:stray]),
        "chance": about(robust.expected_by_chance),
    }
    how = "Only the ringed point is an outlier. Every other flag is a false alarm."
    return StepResult([without_legend(chart, how)], numbers)


def _bent(spec: Spec) -> str:
    return f"0_1*b{spec.lesson.bend:g}*a0_7"


FEW_ROWS = LessonStep(
    "few-rows",
    {"n": 40, "p": _COLUMNS, "contamination": 0, "rule": "chi2"},
    _few_rows,
    Slider("n", "Rows", _SIZES),
)
TIGHT = LessonStep(
    "tight-cluster",
    {"kind": "tight", "contamination": 0.15, "subset": True},
    _tight,
    Slider("contamination", "Share of rows in the cluster", steps(0.05, 0.45, 0.01), percent),
    plots=1,
)
TWO_MODES = LessonStep(
    "two-modes",
    {"dataset": "penguins", "columns": ("flipper_length_mm", "bill_depth_mm")},
    _two_modes,
    Segments("clusters", "Clouds", {"flag": "One ellipse", "apart": "An ellipse for each"}),
    plots=1,
)
CURVED = LessonStep(
    "curved",
    {"n": 300, "correlation": 0, "contamination": 0, "overlay": True},
    _curved,
    Slider("bend", "Bend", steps(0, 4, 0.1)),
    plots=1,
    edits=_bent,
)
