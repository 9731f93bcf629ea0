"""Explore: classical against robust distances on one table."""

from functools import partial

from dash import html

from mahaviz.analysis.moments import classical_and_robust
from mahaviz.analysis.wide import is_wide
from mahaviz.figures.boxes import box_groups, box_plots, boxes
from mahaviz.figures.by_row import by_row
from mahaviz.figures.correlations import correlations
from mahaviz.figures.distance_distance import distance_distance
from mahaviz.figures.error_curves import error_curves
from mahaviz.figures.quantile_quantile import quantile_quantile, quantiles
from mahaviz.figures.style import Chart
from mahaviz.findings import answer, headline, table_test
from mahaviz.findings.headline import scope
from mahaviz.findings.tables import covariance_table
from mahaviz.spec import Threshold
from mahaviz.spec.view import GENERATED, UPLOAD
from mahaviz.web.explore.regression import regression_layout, regression_update
from mahaviz.web.explore.rows import rows_layout, rows_update
from mahaviz.web.explore.worst_rows import worst_rows
from mahaviz.web.shared.downloads import download_links, download_menu
from mahaviz.web.shared.elements import chart, columns, lazy_fold, progress_bar, section, text_table
from mahaviz.web.shared.page import Page, Progress, Update
from mahaviz.web.shared.panels.adaptive import adaptive_update
from mahaviz.web.shared.panels.contours import contours_layout, contours_update
from mahaviz.web.shared.panels.counts import SIDES, counts_layout, counts_update
from mahaviz.web.shared.panels.curves import curve_run, marker
from mahaviz.web.shared.panels.wide import wide_layout, wide_update
from mahaviz.web.shared.panels.workspace import (
    heading,
    workspace,
    workspace_controls,
)
from mahaviz.web.shared.view import View

_PARTS = ("location", "covariance")


def _layout() -> html.Div:
    errors = [chart(f"{part}-error", "awaited") for part in _PARTS]
    overview = [
        chart("distance-distance"),
        html.Div([progress_bar(), columns(*errors, id="error-curves")], id="contamination"),
    ]
    first_screen = [
        heading("", download_menu()),
        html.Div(id="worst"),
        counts_layout(),
        contours_layout(),
        html.Div(overview, id="overview"),
    ]
    parts = [
        html.Div(first_screen, id="first-screen"),
        wide_layout(),
        regression_layout(),
        section("Which rows, and why", rows_layout()),
        lazy_fold(
            "diagnostics",
            "Diagnostics",
            html.P(id="table-test"),
            columns(*(chart(f"{side}-quantiles", "low") for side in SIDES)),
            columns(*(chart(f"{side}-by-row", "low") for side in SIDES)),
            chart("boxes", "low"),
        ),
        lazy_fold(
            "two-estimates",
            "The two estimates",
            columns(html.Div(id="estimates"), chart("correlations", "low")),
        ),
    ]
    return workspace(html.Div(parts, id="explored"), name="explore")


def _results(view: View) -> Update:
    """An upload opens with its rows, and any other table with classical against robust."""
    analysis, dataset = view.analysis, view.spec.source.dataset
    own, sentences = dataset == UPLOAD, [headline(analysis), answer(analysis)]
    first, second = reversed(sentences) if own else sentences
    wide = is_wide(analysis)  # it has no covariance to show, or to measure errors against
    update: Update = {
        "explored": {"className": "own" if own else "teaching"},
        "headline": first,
        "subline": second if dataset == GENERATED else f"{second} {scope(analysis)}.",
        "worst": partial(worst_rows, view) if own else [],
        "downloads": partial(download_links, view),
        "contamination": {"hidden": wide},
        "two-estimates": {"hidden": wide},
        "distance-distance": lambda: view.marked(distance_distance(view.points, view.chosen)),
    }
    update |= adaptive_update(view) | counts_update(view) | contours_update(view)
    return update | wide_update(view) | regression_update(view) | rows_update(view)


def _diagnostics(view: View) -> Update:
    update: Update = {"table-test": table_test(view.analysis), "boxes": partial(_boxes, view)}
    for side in SIDES:
        update[f"{side}-quantiles"] = partial(_quantiles, view, side)
        update[f"{side}-by-row"] = partial(_by_row, view, side)
    return update


def _estimates(view: View) -> Update:
    if is_wide(analysis := view.analysis):
        return {}
    return {
        "estimates": lambda: [text_table(covariance_table(analysis, side)) for side in SIDES],
        "correlations": lambda: correlations(classical_and_robust(analysis)),
    }


def _quantiles(view: View, side: str) -> Chart:
    analysis = view.analysis
    ranked = quantiles(analysis, analysis.side(side))
    return view.marked(quantile_quantile(analysis, side, ranked, view.chosen))


def _by_row(view: View, side: str) -> Chart:
    return view.marked(by_row(view.points, side, view.chosen))


def _boxes(view: View) -> Chart:
    groups = box_groups(view.analysis)
    return box_plots({side: boxes(view.analysis.side(side).distances, groups) for side in SIDES})


def _slow(view: View) -> Progress:
    if is_wide(view.analysis):
        return Progress({}, 1)
    # The errors depend on the rule's reweighting alone, so moving the threshold starts no new run.
    run = curve_run(view, Threshold("chi2") if view.threshold.rule == "chi2" else Threshold())
    if not run.done:
        return Progress({}, run.progress)
    curves = partial(error_curves, run.curves(), marker=marker(view))
    return Progress({f"{part}-error": partial(curves, part) for part in _PARTS}, 1)


PAGE = Page(
    "/",
    "Explore",
    _layout,
    _results,
    partial(workspace_controls, steps=True),
    _slow,
    {"diagnostics": _diagnostics, "two-estimates": _estimates},
)
