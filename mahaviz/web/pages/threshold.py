"""Threshold: what a cut-off flags, catches and costs."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from dash import html

from mahaviz.analysis import judge
from mahaviz.analysis.moments import with_and_without_flagged
from mahaviz.analysis.tradeoff import Sweep, sweep, tally
from mahaviz.experiments.stability import stability, support_path
from mahaviz.figures.correlations import correlations
from mahaviz.figures.histogram import distance_histogram, histogram
from mahaviz.figures.outcome_dots import outcome_dots
from mahaviz.figures.precision_recall import precision_recall
from mahaviz.figures.stability import stability_lines
from mahaviz.figures.style import Chart, blank
from mahaviz.figures.threshold_curves import cost_curve, flagged_curve
from mahaviz.findings import headline
from mahaviz.findings.headline import chance_of, threshold_words
from mahaviz.findings.tables import moments_table
from mahaviz.findings.threshold import change_finding, removal_finding
from mahaviz.spec import Threshold
from mahaviz.web.controls import Controls, fields, switch, typed
from mahaviz.web.elements import (
    aria,
    chart,
    columns,
    progress_bar,
    section,
    setting_button,
    text_table,
)
from mahaviz.web.files import download_links
from mahaviz.web.notes import notice_notes
from mahaviz.web.page import Page, Progress, Update
from mahaviz.web.panels.contours import contours_layout, contours_update
from mahaviz.web.panels.counts import SIDES, counts_layout, counts_update
from mahaviz.web.panels.cutoff import Dial
from mahaviz.web.panels.workspace import workspace, workspace_controls
from mahaviz.web.view import View

_WITH_AND_WITHOUT = ("all rows", "unflagged")


def _layout() -> html.Div:
    tools = [Controls("unit-controls", "toolbar"), html.Div(id="pin", className="buttons")]
    return workspace(
        html.H1(id="headline", **aria(live="polite")),
        Controls("dial"),
        html.Div([*tools, Controls("present-controls", "toolbar")], className="tools"),
        counts_layout(),
        contours_layout(),
        html.Div(id="notices"),
        section(
            "Where the cut-off falls", columns(*(chart(f"{s}-histogram", "low") for s in SIDES))
        ),
        section(
            "Caught, missed and false alarms",
            columns(*(chart(f"{side}-outcome", "low") for side in SIDES)),
            chart("precision-recall"),
            id="truth-section",
        ),
        section(
            "What it costs",
            Controls("cost-controls", "toolbar"),
            columns(chart("flagged-curve"), chart("cost-curve")),
        ),
        section("How firm the verdict is", progress_bar(), chart("stability", "awaited")),
        section(
            "What leaving the flagged rows out does",
            columns(html.Div(id="removal"), chart("removal-correlations", "low")),
        ),
        section("Take it with you", html.Div(id="downloads", className="buttons")),
        name="threshold",
    )


def _results(view: View) -> Update:
    analysis, threshold_page, dial = view.analysis, view.spec.threshold_page, Dial.of(view)

    @cache
    def sweeps() -> dict[str, Sweep]:
        return {side: sweep(analysis, analysis.side(side), threshold_page) for side in SIDES}

    present = switch(
        "present", "Present", "Hide the controls and enlarge the type.", threshold_page.present
    )
    update = counts_update(view) | contours_update(view) | _since_pin(view) | _truth(view, sweeps)
    update |= {f"{side}-histogram": partial(_histogram, view, side) for side in SIDES}
    return (
        update
        | _removal(view)
        | {
            "headline": headline(analysis),
            "notices": lambda: notice_notes(analysis.notices),
            "dial": lambda: fields(dial.slider("Threshold", "")),
            "unit-controls": fields(dial.units(analysis), dial.amount()),
            "present-controls": fields(present),
            "cost-controls": _costs(view),
            "flagged-curve": lambda: flagged_curve(analysis, sweeps()),
            "cost-curve": lambda: cost_curve(analysis, sweeps(), threshold_page),
            "downloads": partial(download_links, view),
        }
    )


def _histogram(view: View, side: str) -> Chart:
    verdict = view.analysis.side(side)
    return distance_histogram(histogram(view.analysis, verdict), side, verdict)


def _since_pin(view: View) -> Update:
    """The words under each count, and the pin's buttons."""
    analysis, threshold_page, dial = view.analysis, view.spec.threshold_page, Dial.of(view)
    here = {"pin_rule": view.threshold.rule, "pin": dial.value}
    update: Update = {f"{side}-words": chance_of(analysis.side(side)) for side in SIDES}
    rule, value = threshold_page.pin_rule, threshold_page.pin
    if rule is None or value is None or (rule != "distance" and value > 0.999):
        pin = setting_button("Pin this setting", here, title="Then see which rows enter and leave")
        return update if view.live else update | {"pin": [pin]}
    old = (
        Threshold(rule, cutoff=max(value, 0.001)) if rule == "distance" else Threshold(rule, value)
    )
    pinned = judge(view.fitted, old)
    for side in SIDES:
        update[f"{side}-words"] += " " + change_finding(
            analysis, pinned.side(side), analysis.side(side)
        )
    unpin = setting_button(f"Unpin {threshold_words(rule, value)}", dict.fromkeys(here))
    return update | {"pin": [unpin]}


def _truth(view: View, sweeps: Callable[[], dict[str, Sweep]]) -> Update:
    analysis = view.analysis
    tallies = {side: known for side in SIDES if (known := tally(analysis, analysis.side(side)))}
    update: Update = {"truth-section": {"hidden": not tallies}}
    if tallies:
        update["precision-recall"] = lambda: precision_recall(sweeps(), tallies)
    return update | {
        f"{side}-outcome": partial(outcome_dots, t, side) for side, t in tallies.items()
    }


def _costs(view: View) -> Any:
    threshold_page = view.spec.threshold_page
    review = typed(
        "review_cost",
        "Cost of a review",
        "For each flagged row.",
        threshold_page.review_cost,
        0,
        1e12,
    )
    miss = typed(
        "miss_cost",
        "Cost of a miss",
        "For each outlier not flagged.",
        threshold_page.miss_cost,
        0,
        1e12,
    )
    return fields(review, None if view.analysis.truth is None else miss)


def _removal(view: View) -> Update:
    compared = cache(partial(with_and_without_flagged, view.analysis))
    too_few = "Too few rows would be left to compare"

    def words() -> Any:
        if (comparison := compared()) is None:
            return html.P(f"{too_few}.")
        finding = html.H3(removal_finding(view.analysis, comparison))
        return [finding, text_table(moments_table(comparison, _WITH_AND_WITHOUT))]

    def plot() -> Chart:
        comparison = compared()
        return correlations(comparison, _WITH_AND_WITHOUT) if comparison else blank(too_few)

    return {"removal": words, "removal-correlations": plot}


def _slow(view: View) -> Progress:
    def make() -> Any:
        with view.bench.experiments.turn(view.client):
            return support_path(view.fitted)

    path = view.bench.cache.get((*view.fit_key, "supports"), make, lambda path: path.nbytes)
    return Progress(
        {"stability": stability_lines(view.analysis, stability(path, view.analysis))}, 1
    )


PAGE = Page(
    "/threshold",
    "Threshold",
    _layout,
    _results,
    partial(workspace_controls, threshold=False),
    _slow,
)
