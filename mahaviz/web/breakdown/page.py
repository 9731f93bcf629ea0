"""Breakdown: how each estimate fares as the contamination grows."""

from dash import html

from mahaviz.errors import DataError
from mahaviz.figures.error_curves import error_curves, found_curves
from mahaviz.findings.breakdown import breakdown_headline, limit_words, quota_words, setting_words
from mahaviz.findings.headline import threshold_words
from mahaviz.spec import Threshold
from mahaviz.spec.view import GENERATED
from mahaviz.web.shared.controls import Controls, fields, slider
from mahaviz.web.shared.elements import chart, columns, progress_bar, setting_button
from mahaviz.web.shared.page import Page, Progress, Update
from mahaviz.web.shared.panels.curves import curve_run, marker
from mahaviz.web.shared.panels.workspace import heading, workspace, workspace_controls
from mahaviz.web.shared.view import View

_REPEATS = (5, 10, 20, 50, 100, 200, 500)


def _layout() -> html.Div:
    return workspace(
        heading("How much contamination can each estimate take?"),
        progress_bar(),
        columns(
            chart("location-error", "awaited"),
            chart("covariance-error", "awaited"),
            id="error-curves",
        ),
        columns(
            chart("found", "awaited"),
            html.Div(
                [html.H2("The experiment"), html.P(id="experiment"), Controls("repeat-controls")]
            ),
            id="detection",
        ),
        name="breakdown",
    )


def _results(view: View) -> Update:
    view.analysis  # noqa: B018 (settings that cannot be fitted are refused here, not in the run)
    help = "More repeats give smoother bands, and take longer."
    repeats = slider("repeats", "Repeats", help, _REPEATS, view.spec.display.repeats)
    return {"repeat-controls": fields(repeats), "notices": _notes(view)}


def _notes(view: View) -> list[html.Div]:
    if not _has_quota(view):
        return []
    usual = Threshold()
    words = quota_words(view.threshold.alpha, threshold_words(usual.rule, usual.alpha))
    button = setting_button("Drop the quota", dict.fromkeys(["rule", "alpha", "unit"]))
    return [html.Div([html.P(words), button], className="note")]


def _has_quota(view: View) -> bool:
    return view.spec.threshold.rule == "share"


def _controls(view: View) -> Update:
    return workspace_controls(view, threshold=not _has_quota(view), planting=True)


def _slow(view: View) -> Progress:
    try:
        run = curve_run(view, Threshold() if _has_quota(view) else view.threshold)
    except DataError as refusal:
        words: Update = {"headline": "There are no curves for this table.", "subline": str(refusal)}
        return Progress(words | _plots(hidden=True), 1)
    if not run.done:
        return Progress({}, run.progress)
    curves, at = run.curves(), marker(view)
    own = None if view.spec.source.dataset == GENERATED else view.analysis
    update: Update = {
        "headline": breakdown_headline(curves),
        "subline": limit_words(curves, own),
        "location-error": error_curves(curves, "location", at),
        "covariance-error": error_curves(curves, "covariance", at),
        "found": found_curves(curves, at),
        "experiment": setting_words(curves, view.spec.recipe, view.spec.fitting, own),
    }
    return Progress(update | _plots(hidden=False), 1)


def _plots(hidden: bool) -> Update:
    return {name: {"hidden": hidden} for name in ("error-curves", "detection")}


PAGE = Page("/breakdown", "Breakdown", _layout, _results, _controls, _slow)
