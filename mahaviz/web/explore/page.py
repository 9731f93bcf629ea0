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
from mahaviz.findings import chance, headline, table_test
from mahaviz.findings.tables import covariance_table
from mahaviz.spec import Threshold
from mahaviz.spec.view import GENERATED
from mahaviz.web.explore.rows import rows_layout, rows_update
from mahaviz.web.shared.downloads import download_links
from mahaviz.web.shared.elements import chart, columns, progress_bar, section, text_table
from mahaviz.web.shared.notice_boxes import rows_link
from mahaviz.web.shared.page import Page, Progress, Update
from mahaviz.web.shared.panels.adaptive import adaptive_layout, adaptive_update
from mahaviz.web.shared.panels.contours import contours_layout, contours_update
from mahaviz.web.shared.panels.counts import SIDES, counts_layout, counts_update
from mahaviz.web.shared.panels.curves import curve_run, marker
from mahaviz.web.shared.panels.wide import wide_layout, wide_update
from mahaviz.web.shared.panels.workspace import (
    heading,
    heading_update,
    workspace,
    workspace_controls,
)
from mahaviz.web.shared.view import View

_PARTS = ("location", "covariance")


def _layout() -> html.Div:
    return workspace(
        heading("", html.Span(id="jumps")),
        counts_layout(),
        contours_layout(),
        wide_layout(),
        adaptive_layout(),
        section(
            "Which rows, and why", rows_layout(), html.Div(id="downloads", className="buttons")
        ),
        section(
            "What the classical distance hides", columns(chart("distance-distance"), chart("boxes"))
        ),
        section(
            "How much contamination each estimate can take",
            progress_bar(),
            columns(*(chart(f"{part}-error", "awaited") for part in _PARTS), id="error-curves"),
            id="contamination",
        ),
        section(
            "Diagnostics",
            columns(*(chart(f"{side}-quantiles", "low") for side in SIDES)),
            columns(*(chart(f"{side}-by-row", "low") for side in SIDES)),
        ),
        section(
            "The two estimates",
            columns(html.Div(id="estimates"), chart("correlations", "low")),
            id="two-estimates",
        ),
        name="explore",
    )


def _results(view: View) -> Update:
    analysis = view.analysis
    # Without the truth, the counts say how many flags are expected by chance.
    by_chance = "" if analysis.truth is None else f"{chance(analysis)} "
    update = heading_update(view, headline(analysis), by_chance + table_test(analysis))
    update |= counts_update(view) | contours_update(view) | wide_update(view) | rows_update(view)
    update |= adaptive_update(view) | {"jumps": partial(_jumps, view)}
    for side in SIDES:
        update[f"{side}-quantiles"] = partial(_quantiles, view, side)
        update[f"{side}-by-row"] = partial(_by_row, view, side)
    wide = is_wide(analysis)  # it has no covariance to show, or to measure errors against
    update |= {"contamination": {"hidden": wide}, "two-estimates": {"hidden": wide}}
    if not wide:
        update["estimates"] = lambda: [text_table(covariance_table(analysis, s)) for s in SIDES]
        update["correlations"] = lambda: correlations(classical_and_robust(analysis))
    return update | {
        "distance-distance": lambda: view.marked(distance_distance(view.points, view.chosen)),
        "boxes": partial(_boxes, view),
        "downloads": partial(download_links, view),
    }


def _jumps(view: View) -> list[html.A]:
    """For a real table, the way to what its owner came for, which lies below the first screen."""
    if view.spec.source.dataset == GENERATED or not view.analysis.robust.count:
        return []
    return [html.A("See the flagged rows ↓", href=rows_link(view, verdict="flagged"))]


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
    return Progress({f"{p}-error": error_curves(run.curves(), p, marker(view)) for p in _PARTS}, 1)


PAGE = Page("/", "Explore", _layout, _results, workspace_controls, _slow)
