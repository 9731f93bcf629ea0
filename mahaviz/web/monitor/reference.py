"""Controls for what counts as normal, and for what raises an alarm."""

from contextlib import suppress
from typing import Any

from dash import html

from mahaviz.errors import DataError
from mahaviz.findings.alarms import period
from mahaviz.notices.phrases import number
from mahaviz.spec import ESTIMATORS
from mahaviz.spec.monitor_page import LONGEST_RUN
from mahaviz.spec.settings import MODELS
from mahaviz.web.monitor.watching import MonitorView
from mahaviz.web.shared.controls import Controls, Field, checks, fields, pick, select, slider, typed
from mahaviz.web.shared.elements import action_button, aria, fold, setting_button
from mahaviz.web.shared.page import Children, Update

_ALPHAS = 1e-6, 1e-5, 1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1
_RUNS = 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 300, 1000, LONGEST_RUN
_MOST_OFFERED = 500
# Alarms are numbered anew after any change that moves the flags.
_RENUMBERED = {"alarm": None}


def reference_layout() -> list[Any]:
    reference = html.Div(
        [
            html.H2("Reference", id="reference-title"),
            html.Div(id="reference-about"),
            Controls("stretch-controls"),
            action_button(
                "Upload a reference or a model",
                "upload-reference",
                title="A table of normal rows, or a saved model",
            ),
        ],
        id="reference",
        role="group",
        **aria(labelledby="reference-title"),
    )
    return [
        reference,
        Controls("alarm-controls"),
        fold("Time, columns and method", Controls("fit-controls")),
    ]


def reference_update(monitor: MonitorView) -> Update:
    update: Update = {
        "reference-about": _about(monitor),
        "stretch-controls": fields(*_stretch_fields(monitor)),
        "alarm-controls": fields(),
        "fit-controls": fields(),
    }
    with suppress(DataError):  # the page says what is wrong with the table or the reference
        update["alarm-controls"] = fields(*_alarm_fields(monitor))
        update["fit-controls"] = fields(_time_field(monitor), *_fit_fields(monitor))
    return update


def _about(monitor: MonitorView) -> Children:
    if monitor.view.spec.monitoring.reference is None:
        words = "Drag across a plot to choose the rows that show what is normal."
        with suppress(DataError):
            places = monitor.stretch
            when = period(monitor.timeline, places[0], places[-1])
            words = f"It spans {when}. Drag across a plot to move it."
        return [html.P(words, className="help")]
    name = "Your upload"
    with suppress(DataError):
        name = monitor.upload.name if monitor.upload else name
    return [
        html.P(name),
        setting_button("Use a stretch of this table", {"reference": None, **_RENUMBERED}),
        action_button("Delete", "delete-reference", **aria(label="Delete the reference")),
    ]


def _stretch_fields(monitor: MonitorView) -> list[Field]:
    if monitor.view.load_error or not monitor.stretch:
        return []
    ends = {"reference_from": monitor.stretch[0] + 1, "reference_to": monitor.stretch[-1] + 1}
    rows = len(monitor.view.table.frame)
    return [
        typed(key, label, "", ends[key], 1, rows, whole=True, also={**ends, **_RENUMBERED})
        for key, label in zip(ends, ("From row", "to"), strict=True)
    ]


def _alarm_fields(monitor: MonitorView) -> list[Field]:
    threshold = monitor.threshold
    by_rate = {"rule": "calibrated", "cutoff": None, **_RENUMBERED}
    help = "Normal rows that pass the limit."
    limit = slider("alpha", "False flags", help, _ALPHAS, threshold.alpha, _one_in, by_rate)
    if threshold.rule != "calibrated":
        own = {"chi2": "textbook limit", "share": "fixed share", "distance": "typed distance"}
        limit["options"][limit["at"]] = own[threshold.rule], {}
    run = slider(
        "run",
        "Flags in a row",
        "This many raise an alarm.",
        _RUNS,
        monitor.view.spec.monitoring.run,
        "{:,}".format,
        _RENUMBERED,
    )
    return [limit, run]


def _one_in(alpha: float) -> str:
    return f"1 in {number(1 / alpha)}"


def _pinned(monitor: MonitorView) -> dict[str, object]:
    """What goes with a setting that names columns: their table, which may be the stand-in."""
    return {"dataset": monitor.view.spec.source.dataset, **_RENUMBERED}


def _time_field(monitor: MonitorView) -> Field:
    roles, also = monitor.view.table.roles, _pinned(monitor)
    offered = [
        *filter(None, [monitor.time]),
        *roles.times,
        *roles.numeric[:_MOST_OFFERED],
    ]
    names = [None, *dict.fromkeys(offered)]
    options = [
        (name or "The table’s own order", also | {"time": name, "file_order": name is None})
        for name in names
    ]
    return pick(
        "select", "time", "Time", "Puts the rows in order.", options, names.index(monitor.time)
    )


def _fit_fields(monitor: MonitorView) -> list[Field]:
    """A saved model is fitted already, and has none."""
    if monitor.saved:
        return []
    view, also = monitor.view, _pinned(monitor)
    roles, method = view.table.roles, view.spec.fitting
    chosen = [n for n in view.selection.columns or roles.measurements if n != monitor.time]
    offered = [name for name in roles.numeric if name != monitor.time]
    titles = {name: estimator.title for name, estimator in ESTIMATORS.items()}
    columns = checks(
        "columns", "Watch", "Distances use all the ticked columns.", offered, chosen, 1, also
    )
    return [
        *[columns] * (len(offered) <= _MOST_OFFERED),
        select(
            "model",
            "Model",
            "Adaptive allows for skew and gaps.",
            MODELS,
            method.model,
            _RENUMBERED,
        ),
        select(
            "method",
            "Method",
            "How the robust estimate is found.",
            titles,
            method.method,
            _RENUMBERED,
        ),
    ]
