"""Learn: one page for each step of the lessons."""

from dataclasses import replace
from functools import partial
from typing import Any

from dash import dcc, html

from mahaviz.spec import Spec
from mahaviz.spec.lesson import Lesson
from mahaviz.web.learn.lessons import LESSONS, STEPS
from mahaviz.web.learn.step import LessonStep
from mahaviz.web.learn.step_text import step_text
from mahaviz.web.shared.controls import Controls, fields
from mahaviz.web.shared.elements import aria, chart, fold
from mahaviz.web.shared.page import Page, Props, Update
from mahaviz.web.shared.view import View

_PLOTS = ("first-plot", "second-plot")


def _layout(step: LessonStep) -> html.Main:
    words = step_text(step.name)
    story = [
        html.P(_place(step), className="place"),
        html.H1(words.title, tabIndex=-1),
        dcc.Markdown(id="introduction"),
        html.Div([Controls("control"), *step.tools()], className="touch"),
        html.Div(dcc.Markdown(id="now"), className="now", **aria(live="polite")),
    ]
    plots = [chart(name) for name in _PLOTS[: step.plots]]
    stage = [
        html.Div(plots, id="lesson-plots", className="columns"),
        html.Div(id="readout"),
    ]
    # Without an id of its own, Markdown would keep the last step's typeset formulas.
    formulas = dcc.Markdown(words.formulas, id=f"{step.name}-formulas", mathjax=True)
    links: list[Any] = [html.A("Open this in Explore", id="to-explore")]
    if step.continues_in:
        links += [" or ", html.A(step.continues_in, id="to-other-page")]
    extras = [fold("Formulas", formulas, id="formulas"), html.P(links, className="open-in")]
    body = [
        html.Div(story, className="story"),
        html.Div(stage, className="stage"),
        html.Div(extras, className="extras"),
    ]
    onward = f"{step.continues_in} ›" if step is STEPS[-1] else "Next ›"
    # tabIndex keeps the focus on a link while a new step has not yet given it an address.
    turn = [
        html.A(
            "‹ Previous", id="previous", className="button", tabIndex=0, hidden=step is STEPS[0]
        ),
        html.A(onward, id="next", className="button primary", tabIndex=0),
    ]
    return html.Main(
        [
            html.Nav(id="lessons", **aria(label="Lessons")),
            html.Div(id="problems"),
            html.Div(body, className="results"),
            html.Nav(turn, id="turn", **aria(label="Steps")),
        ],
        className="lesson",
    )


def _place(step: LessonStep) -> str:
    number, steps = next((k, s) for k, s in enumerate(LESSONS.values(), 1) if step in s)
    part = f", step {steps.index(step) + 1} of {len(steps)}" if len(steps) > 1 else ""
    return f"Lesson {number}{part}"


def _results(step: LessonStep, asked: View) -> Update:
    view, words = step.view(asked), step_text(step.name)
    shown = step.show(view)
    update: Update = dict(zip(_PLOTS, shown.charts, strict=False))
    for each in shown.charts:
        each.figure["layout"]["dragmode"] = False
    if step.control:
        update["control"] = fields(step.control.field(view.spec[step.control.key]))
    if not view.live:
        update["to-explore"] = {"href": _link_to("/", view)}
        if step.continues_in:
            update["to-other-page"] = {"href": _link_to(step.continues_in.lower(), view)}
    return update | {
        "introduction": words.introduction.format_map(shown.numbers),
        "now": words.now.format_map(shown.numbers),
        **shown.more,
    }


def _link_to(path: str, view: View) -> str:
    """Another page with the step's table and settings."""
    return view.link(path, replace(view.spec, lesson=Lesson()))


def _navigation(step: LessonStep, view: View) -> Update:
    def to(other: LessonStep) -> Props:
        return {"href": view.link(other.path, Spec()), "title": step_text(other.name).title}

    lessons = [
        html.A(
            [html.B(number), " ", html.Span(name)],
            href=view.link(steps[0].path, Spec()),
            title=step_text(steps[0].name).title,
            **aria(current="step" if step in steps else "false", label=f"{number} {name}"),
        )
        for number, (name, steps) in enumerate(LESSONS.items(), 1)
    ]
    at = STEPS.index(step)
    if step is STEPS[-1] and (page := step.continues_in):
        href = _link_to(page.lower(), step.view(replace(view, link_notices=[])))
        onward: Props = {"href": href, "title": f"Open this in {page}"}
    else:
        onward = to(STEPS[at + 1])
    return {"lessons": lessons, "previous": to(STEPS[max(at - 1, 0)]), "next": onward}


PAGES = [
    Page(
        step.path,
        step_text(step.name).title,
        partial(_layout, step),
        partial(_results, step),
        partial(_navigation, step),
    )
    for step in STEPS
]
PAGES.append(replace(PAGES[0], path="/learn"))
