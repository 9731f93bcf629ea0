"""Threshold: what a cut-off flags, catches and costs."""

import hashlib
import json
from collections.abc import Callable
from functools import cache, partial
from time import monotonic

from dash import html

from mahaviz.analysis.moments import with_and_without_flagged
from mahaviz.analysis.tradeoff import Sweep, sweep, tally
from mahaviz.analysis.wide import is_wide
from mahaviz.experiments.stability import SupportPath, stability
from mahaviz.figures.correlations import correlations
from mahaviz.figures.histogram import distance_histogram, histogram
from mahaviz.figures.outcome_dots import outcome_dots
from mahaviz.figures.precision_recall import precision_recall
from mahaviz.figures.review_curves import estimated_cost_curve, finds_curve
from mahaviz.figures.stability import stability_lines
from mahaviz.figures.style import Chart, blank
from mahaviz.figures.threshold_curves import cost_curve, flagged_curve
from mahaviz.findings import answer, headline
from mahaviz.findings.tables import moments_table
from mahaviz.findings.threshold import cheapest_words, recommendation, removal_finding
from mahaviz.spec.threshold_page import MOST_COST
from mahaviz.web.shared import costs
from mahaviz.web.shared.controls import Controls, fields, switch, typed
from mahaviz.web.shared.downloads import download_links, download_menu
from mahaviz.web.shared.elements import (
    aria,
    chart,
    columns,
    progress_bar,
    section,
    setting_button,
    text_table,
)
from mahaviz.web.shared.page import Children, Page, Progress, Props, Update
from mahaviz.web.shared.panels.adaptive import adaptive_update
from mahaviz.web.shared.panels.contours import contours_layout, contours_update
from mahaviz.web.shared.panels.counts import SIDES, count_words, counts_layout
from mahaviz.web.shared.panels.cutoff import Dial, threshold_patch
from mahaviz.web.shared.panels.workspace import workspace, workspace_controls
from mahaviz.web.shared.view import View
from mahaviz.web.threshold.near_cutoff import near_cutoff
from mahaviz.web.threshold.pin import pin_button, since_pin
from mahaviz.web.threshold.presenting import presented

Sweeps = Callable[[], dict[str, Sweep]]

# The elements that follow a drag of the slider.
DRAGGED = (
    "headline",
    *(
        f"{side}-{part}"
        for side in SIDES
        for part in ("count", "sentence", "contours", "histogram", "outcome")
    ),
    "precision-recall",
    "flagged-curve",
    "cost-curve",
)
# Drawing every stop of a larger table ahead of a drag would take the server several seconds.
_MOST_CELLS_FOR_STOPS = 50_000
SLICE_SECONDS = 0.25
_WITH_AND_WITHOUT = ("all rows", "unflagged")


def _layout() -> html.Div:
    def words(side: str) -> list[html.Span]:
        return [
            html.Span(id=f"{side}-sentence"),
            html.Span(id=f"{side}-rest", className="the-rest"),
        ]

    def after_drag(child: html.Div | html.Figure) -> html.Div:
        return html.Div(child, className="after-drag")

    tools = [Controls("unit-controls", "toolbar"), html.Div(id="pin", className="buttons")]
    cost_tools = [
        Controls("cost-controls", "toolbar"),
        html.Div(id="cheapest", className="buttons"),
    ]
    return workspace(
        Controls("dial"),
        html.Div(id="dial-settings", hidden=True),
        html.Div([*tools, Controls("present-controls", "toolbar")], className="tools"),
        html.Div([html.H1(id="headline", **aria(live="polite")), download_menu()], id="top-line"),
        html.Div(id="recommendation", className="buttons"),
        counts_layout(words),
        contours_layout(),
        after_drag(html.Div(id="notices")),
        section(
            "What it costs",
            html.Div(cost_tools, id="cost-tools", className="tools"),
            columns(chart("flagged-curve"), chart("cost-curve")),
        ),
        section(
            "Where the cut-off falls",
            after_drag(columns(id="near-cutoff")),
            columns(*(chart(f"{side}-histogram", "low") for side in SIDES)),
        ),
        section(
            "Caught, missed and false alarms",
            columns(*(chart(f"{side}-outcome", "low") for side in SIDES)),
            chart("precision-recall"),
            id="truth-section",
        ),
        section(
            "How firm the flags are",
            progress_bar(),
            after_drag(chart("stability", "awaited")),
            className="for-analysts",
        ),
        section(
            "What leaving the flagged rows out does",
            after_drag(columns(html.Div(id="removal"), chart("removal-correlations", "low"))),
            className="for-analysts",
        ),
        name="threshold",
    )


def _results(view: View) -> Update:
    analysis, dial, sweeps = view.analysis, Dial.of(view), lazy_sweeps(view)
    units = cache(partial(dial.units, analysis))
    help = "Hide the controls and enlarge the type. Escape ends it."
    present = switch("present", "Present", help, view.spec.threshold_page.present)

    def dial_settings() -> Props:
        settings = {"key": stops_key(view), "ids": DRAGGED, "unitNotes": units()[1]}
        return {"data-tool": json.dumps(settings)}

    rest: Update = {
        "dial": lambda: fields(dial.slider("Threshold", "")),
        "dial-settings": dial_settings,
        "unit-controls": lambda: fields(units()[0], dial.amount()),
        "present-controls": fields(present),
        "truth-section": {"hidden": analysis.truth is None},
        "cost-controls": _cost_fields(view),
        "near-cutoff": partial(near_cutoff, view),
        "recommendation": lambda: _recommendation(view, sweeps),
        "cheapest": lambda: _cheapest_button(sweeps()["robust"]),
    }
    rest |= adaptive_update(view)
    if not view.live:
        rest |= _removal(view) | {"pin": [pin_button(view)], "downloads": download_links(view)}
    return dragged_update(view, sweeps) | _presented(view, rest)


def lazy_sweeps(view: View) -> Sweeps:
    """Both sweeps, made on the first call. They are the same at every stop of the slider."""
    analysis, prices = view.analysis, view.spec.threshold_page
    return cache(lambda: {side: sweep(analysis, analysis.side(side), prices) for side in SIDES})


def stops_key(view: View) -> str | None:
    """Names the slider's stops and all that they show. None if the table is too large for that."""
    analysis, dial = view.analysis, Dial.of(view)
    least = 150 if is_wide(analysis) else 5  # an outlier map's points are sent anew for each stop
    if len(analysis.scored) * max(len(analysis.columns), least) > _MOST_CELLS_FOR_STOPS:
        return None
    rest = view.spec.changed(**{dial.key: dial.values[0]}).to_query()
    return hashlib.sha256(repr((view.fit_key, rest, dial.values)).encode()).hexdigest()[:16]


def dragged_update(view: View, sweeps: Sweeps) -> Update:
    """The elements in `DRAGGED`, and the controls of the contours."""
    analysis = view.analysis
    tallies = {side: known for side in SIDES if (known := tally(analysis, analysis.side(side)))}
    prices = view.spec.threshold_page
    update: Update = {
        "headline": headline(analysis),
        "flagged-curve": lambda: flagged_curve(analysis, sweeps()),
        "cost-curve": lambda: cost_curve(analysis, sweeps(), prices),
    }
    if not tallies:
        update = {
            "headline": answer(analysis),
            "flagged-curve": lambda: finds_curve(analysis, sweeps()["robust"]),
            "cost-curve": lambda: estimated_cost_curve(analysis, sweeps()["robust"], prices),
        }
    for side in SIDES:
        scores, known = analysis.side(side), tallies.get(side)
        first, *rest = since_pin(view, side)
        update[f"{side}-count"] = str(scores.count)
        update[f"{side}-sentence"] = f"{count_words(analysis, side)} {first}".rstrip()
        update[f"{side}-rest"] = rest
        update[f"{side}-histogram"] = partial(_histogram, view, side)
        if known:
            update[f"{side}-outcome"] = partial(outcome_dots, known, side)
    if tallies:
        update["precision-recall"] = lambda: precision_recall(sweeps(), tallies)
    return _presented(view, contours_update(view) | update)


def _presented(view: View, update: Update) -> Update:
    return presented(update) if view.spec.threshold_page.present else update


def _histogram(view: View, side: str) -> Chart:
    scores = view.analysis.side(side)
    return distance_histogram(histogram(view.analysis, scores), side, scores)


def _cost_fields(view: View) -> Props:
    prices, limits = view.spec.threshold_page, (0, MOST_COST)
    review = typed(
        "review_cost", "Cost of a review", "Of a flagged row.", prices.review_cost, *limits
    )
    miss = typed(
        "miss_cost", "Cost of a miss", "Of an unflagged outlier.", prices.miss_cost, *limits
    )
    return fields(review, miss)


def _recommendation(view: View, sweeps: Sweeps) -> Children:
    if view.analysis.truth is not None:
        return []
    robust, costs = (
        sweeps()["robust"],
        html.A("Set the costs", href=f"{view.link('/threshold')}#cost-tools"),
    )
    use = setting_button("Use that cut-off", threshold_patch(robust.cheapest_threshold))
    in_use = robust.flagged[robust.cheapest] == view.analysis.robust.count
    return [html.Span(recommendation(view.analysis, robust)), *[use] * (not in_use), costs]


def _cheapest_button(robust: Sweep) -> list[html.Button]:
    which = "recommended" if robust.caught is None else "cheapest"
    words = f"Use the {which} {cheapest_words(robust)}"
    return [setting_button(words, threshold_patch(robust.cheapest_threshold), className="primary")]


def _removal(view: View) -> Update:
    comparison = with_and_without_flagged(view.analysis)
    if comparison is None:
        too_few = "Too few rows would be left to compare"
        return {"removal": html.P(f"{too_few}."), "removal-correlations": blank(too_few)}
    words: Children = [
        html.H3(removal_finding(view.analysis, comparison)),
        text_table(moments_table(comparison, _WITH_AND_WITHOUT, len(view.analysis.columns))),
    ]
    return {"removal": words, "removal-correlations": correlations(comparison, _WITH_AND_WITHOUT)}


def _slow(view: View) -> Progress:
    """Fit at further supports for a slice of time, and draw them once all are done."""
    bench, scored_table = view.bench, view.scored_table
    start = partial(SupportPath.start, scored_table)
    path = bench.cache.get((*view.fit_key, "supports"), start, lambda path: path.nbytes)
    if path.progress < 1:
        seconds = costs.fitting(len(path.sample), len(scored_table.model.columns), path.method)
        if seconds > SLICE_SECONDS:
            bench.charge(seconds)
            path.advance(scored_table, bench.config.limits)
        else:
            with bench.experiments.turn(view.client):
                end = monotonic() + SLICE_SECONDS
                while path.progress < 1 and monotonic() < end:
                    bench.priority.give_way()
                    path.advance(scored_table, bench.config.limits)
    if path.progress < 1:
        return Progress({}, path.progress)
    lines = stability_lines(view.analysis, stability(path, view.analysis))
    return Progress(_presented(view, {"stability": lines}), 1)


PAGE = Page(
    "/threshold",
    "Threshold",
    _layout,
    _results,
    partial(workspace_controls, threshold=False, steps=True),
    _slow,
)
