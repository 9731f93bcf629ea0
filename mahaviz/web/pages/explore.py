"""Explore: classical against robust distances on one table."""

from functools import partial

from dash import html

from mahaviz.figures.boxes import box_plots
from mahaviz.figures.by_row import by_row
from mahaviz.figures.correlations import correlations
from mahaviz.figures.distance_distance import distance_distance
from mahaviz.figures.error_curves import error_curves
from mahaviz.figures.quantile_quantile import quantile_quantile
from mahaviz.figures.style import Chart
from mahaviz.findings import chance, headline, table_verdict
from mahaviz.findings.tables import covariance_table
from mahaviz.spec import Threshold
from mahaviz.summaries.moments import classical_and_robust
from mahaviz.summaries.spread import box_groups, boxes, quantiles
from mahaviz.web.files import download_links
from mahaviz.web.page import Frame, Page, Progress
from mahaviz.web.panels.contours import contours_frame, contours_layout
from mahaviz.web.panels.counts import SIDES, counts_frame, counts_layout
from mahaviz.web.panels.curves import curve_run, marker
from mahaviz.web.panels.rows import rows_frame, rows_layout
from mahaviz.web.panels.workspace import heading, heading_frame, workspace, workspace_controls
from mahaviz.web.parts import chart, columns, progress_bar, section, text_table
from mahaviz.web.view import View

_PARTS = ("location", "covariance")


def _layout() -> html.Div:
    return workspace(
        heading(),
        counts_layout(),
        contours_layout(),
        section(
            "What the classical distance hides", columns(chart("distance-distance"), chart("boxes"))
        ),
        section(
            "Which rows, and why", rows_layout(), html.Div(id="downloads", className="buttons")
        ),
        section(
            "How much contamination each estimate can take",
            progress_bar(),
            columns(*(chart(f"{part}-error", "awaited") for part in _PARTS), id="error-curves"),
        ),
        section(
            "Diagnostics",
            columns(*(chart(f"{side}-quantiles", "low") for side in SIDES)),
            columns(*(chart(f"{side}-by-row", "low") for side in SIDES)),
        ),
        section(
            "The two estimates", columns(html.Div(id="estimates"), chart("correlations", "low"))
        ),
        name="explore",
    )


def _results(view: View) -> Frame:
    analysis, points, chosen = view.analysis, view.points, view.chosen
    # Without the truth, the counts say how many flags are expected by chance.
    by_chance = "" if analysis.truth is None else f"{chance(analysis)} "
    frame = heading_frame(view, headline(analysis), by_chance + table_verdict(analysis))
    frame |= counts_frame(view) | contours_frame(view) | rows_frame(view)
    for side in SIDES:
        frame[f"{side}-quantiles"] = partial(_quantiles, view, side)
        frame[f"{side}-by-row"] = partial(by_row, points, side, chosen)
    return frame | {
        "distance-distance": partial(distance_distance, points, chosen),
        "boxes": partial(_boxes, view),
        "downloads": partial(download_links, view),
        "estimates": lambda: [text_table(covariance_table(analysis, side)) for side in SIDES],
        "correlations": lambda: correlations(classical_and_robust(analysis)),
    }


def _quantiles(view: View, side: str) -> Chart:
    analysis = view.analysis
    return quantile_quantile(analysis, side, quantiles(analysis, analysis.side(side)), view.chosen)


def _boxes(view: View) -> Chart:
    groups = box_groups(view.analysis)
    return box_plots({side: boxes(view.analysis.side(side).distances, groups) for side in SIDES})


def _slow(view: View) -> Progress:
    # The errors depend on the rule's reweighting alone, so moving the threshold starts no new run.
    run = curve_run(view, Threshold("chi2") if view.threshold.rule == "chi2" else Threshold())
    if not run.done:
        return Progress({}, run.progress)
    return Progress({f"{p}-error": error_curves(run.curves(), p, marker(view)) for p in _PARTS}, 1)


PAGE = Page("/", "Explore", _layout, _results, workspace_controls, _slow)
