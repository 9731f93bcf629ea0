"""Lesson 5: how C-steps find the MCD's subset."""

import math
from functools import partial

from dash import html

from mahaviz.data.generate import generate
from mahaviz.experiments.replay import STARTS, Replay, replay
from mahaviz.figures.replay import determinant_plot, stage_plot
from mahaviz.findings.replay import power_of_ten, stage_name
from mahaviz.spec import Recipe
from mahaviz.web.learn.step import LessonStep, StepResult, once
from mahaviz.web.shared.controls import fields, slider
from mahaviz.web.shared.elements import action_button
from mahaviz.web.shared.view import View

_RECIPE = Recipe(n=100, contamination=0.3, seed=14)
_PRESET = vars(_RECIPE) | {"rule": "chi2", "subset": True}
_COLUMNS = ["x1", "x2"]


@once
def _replay() -> Replay:
    made = generate(_RECIPE)
    return replay(made.table.frame[_COLUMNS].to_numpy(), made.truth)


def _stage(lucky: bool, view: View) -> StepResult:
    search = _replay()
    stages, n, h = search.lucky if lucky else search.unlucky, len(search.values), search.fit.h
    at = min(view.spec.lesson.stage, len(stages) - 1)
    control = slider(
        "stage", "Stage", "", range(len(stages)), at, lambda k: stage_name(stages, int(k))
    )
    charts = [
        stage_plot(search, stages, at, _COLUMNS, ((-4, 9), (-4.5, 4.5))),
        determinant_plot(search, stages, at),
    ]
    numbers = {
        "n": n,
        "h": h,
        "subsets": power_of_ten(math.comb(n, h)),
        "tried": search.fit.subsets_tried,
        "starts": STARTS,
        "clean": search.clean_ends,
    }
    return StepResult(charts, numbers, {"control": fields(control)})


def _player() -> list[html.Div]:
    buttons = [
        action_button("Play", "play", id="play", className="primary"),
        action_button("One step", "one-step"),
    ]
    return [html.Div(buttons, className="buttons")]


LUCKY = LessonStep("c-steps", _PRESET, partial(_stage, True), keys=("stage",), tools=_player)
UNLUCKY = LessonStep(
    "unlucky-start", _PRESET, partial(_stage, False), keys=("stage",), tools=_player
)
