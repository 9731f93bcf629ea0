"""Lesson 10: scattered wrong cells defeat the row-wise MCD, and not the cellwise one."""

from dataclasses import replace

from mahaviz.data.generate import generate
from mahaviz.figures.wrong_cells import wrong_cell_ellipses, wrong_cell_map
from mahaviz.notices.phrases import percent
from mahaviz.spec import Method
from mahaviz.stats.cells import predict_cells
from mahaviz.stats.estimates import Estimate
from mahaviz.web.learn.step import LessonStep, Slider, StepResult
from mahaviz.web.shared.controls import steps
from mahaviz.web.shared.view import View


def _wrong_cells(view: View) -> StepResult:
    made, analysis = generate(view.spec.recipe), view.analysis
    rowwise = replace(view, spec=replace(view.spec, method=Method(model="gaussian"))).analysis
    values, cellwise, wrong = analysis.values, analysis.robust.estimate, made.planted
    marked = predict_cells(values, cellwise.location, cellwise.covariance).suspect
    estimates = {
        "rowwise": rowwise.robust.estimate,
        "cellwise": cellwise,
        "truth": Estimate(made.location, made.covariance),
    }
    charts = [
        wrong_cell_map(wrong, marked, analysis.columns),
        wrong_cell_ellipses(values, wrong, estimates, analysis.columns, (-7.5, 12)),
    ]
    numbers = {
        "p": len(analysis.columns),
        "h": rowwise.h,
        "clean": int((~made.truth).sum()),
        "wrong": int(wrong.sum()),
        "found": int(marked[wrong].sum()),
        "alarms": f"{marked[~wrong].mean():.1%}",
    }
    return StepResult(charts, numbers)


WRONG_CELLS = LessonStep(
    "wrong-cells",
    {"n": 300, "p": 10, "kind": "cells", "distance": 5, "contamination": 0.03, "method": "cellmcd"},
    _wrong_cells,
    Slider("contamination", "Wrong cells", steps(0.01, 0.2, 0.01), percent),
    continues_in="Review",
)
