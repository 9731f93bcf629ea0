"""Controls for what counts as normal, and for what raises an alarm."""

from contextlib import suppress
from typing import Any

import numpy as np
from dash import html

from mahaviz.analysis.alarms import accumulates
from mahaviz.errors import DataError
from mahaviz.findings.alarms import interval_words, period
from mahaviz.notices.phrases import counted, number
from mahaviz.spec import ESTIMATORS
from mahaviz.spec.monitor_page import INTERVAL, LONGEST_RUN, RUN
from mahaviz.spec.settings import MODELS, RULES
from mahaviz.web.monitor.watching import MonitorView
from mahaviz.web.shared.controls import (
    Controls,
    Field,
    Option,
    checks,
    fields,
    moment,
    pick,
    select,
    slider,
    typed,
)
from mahaviz.web.shared.elements import action_button, aria, fold, setting_button
from mahaviz.web.shared.page import Children, Update

_ALPHAS = 1e-6, 1e-5, 1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1
_RUNS = 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 300, 1000, LONGEST_RUN
_INTERVALS = 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 10**6
_STRETCH = dict.fromkeys(["reference_from", "reference_to", "reference_start", "reference_end"])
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
        fold("What raises an alarm", Controls("rule-controls")),
    ]


def reference_update(monitor: MonitorView) -> Update:
    update: Update = {
        "reference-about": _about(monitor),
        "stretch-controls": fields(*_stretch_fields(monitor)),
        "alarm-controls": fields(),
        "fit-controls": fields(),
        "rule-controls": fields(),
    }
    with suppress(DataError):  # the page says what is wrong with the table or the reference
        update["fit-controls"] = fields(_time_field(monitor), *_fit_fields(monitor))
        update["rule-controls"] = fields(_rate_field(monitor))
        if not monitor.awaits_table:
            update["alarm-controls"] = fields(_alarm_field(monitor), _machine_field(monitor))
            update["rule-controls"] = fields(_rule_field(monitor), _rate_field(monitor))
    return update


def _about(monitor: MonitorView) -> Children:
    if monitor.view.spec.monitoring.reference is None:
        words = "Drag across a plot to choose the rows that show what is normal."
        with suppress(DataError):
            places = monitor.stretch
            when = period(monitor.timeline, places[0], places[-1])
            size = counted(len(places)) if monitor.timeline.has_dates else when
            words = f"It spans {size}. Drag across a plot to move it."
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
    rows, also = len(monitor.view.table.frame), {**_STRETCH, **ends, **_RENUMBERED}
    if monitor.timeline.has_dates:
        times = monitor.timeline.times
        sample = np.append(times[:: rows // 50 + 1], times[[end - 1 for end in ends.values()]])
        unit = next((u for u in "Dm" if (sample.astype(f"M8[{u}]") == sample).all()), "s")
        texts = times[[*(end - 1 for end in ends.values()), 0, -1]].astype(f"M8[{unit}]")
        start, end, low, high = map(str, texts)
        return [
            moment("reference_start", "From", start, low, high, also | {"reference_from": None}),
            moment("reference_end", "To", end, low, high, also | {"reference_to": None}),
        ]
    return [
        typed(key, label, "", ends[key], 1, rows, whole=True, also=also)
        for key, label in zip(ends, ("From row", "to"), strict=True)
    ]


def _alarm_field(monitor: MonitorView) -> Field:
    """The interval between false alarms or, where no evidence is accumulated, the run."""
    analysis = monitor.watched.analysis
    settings = analysis.model.alarming
    if not accumulates(analysis):
        run, help = settings.run or RUN, "This many raise an alarm."
        return slider("run", "Flags in a row", help, _RUNS, run, "{:,}".format, _RENUMBERED)
    rows = settings.interval or INTERVAL
    help = f"About one false alarm in {interval_words(analysis, rows)}, or fewer."

    def words(stop: float) -> str:
        return f"1 in {interval_words(analysis, int(stop))}"

    return slider("interval", "False alarms", help, _INTERVALS, rows, words, _RENUMBERED)


def _rule_field(monitor: MonitorView) -> Field | None:
    analysis = monitor.watched.analysis
    watch = analysis.model.watch
    if not (watch and watch.has_chart):
        return None
    calibrated = {"rule": "calibrated", "cutoff": None, "alpha": monitor.threshold.alpha}
    options: list[Option] = [
        ("Accumulated evidence", {"run": None, "interval": INTERVAL, **calibrated, **_RENUMBERED}),
        ("Flags in a row", {"run": RUN, "interval": None, **_RENUMBERED}),
    ]
    help = "Evidence finds small, lasting shifts too."
    return pick("select", "alarming", "Rule", help, options, int(not accumulates(analysis)))


def _machine_field(monitor: MonitorView) -> Field | None:
    names = {name: name or "(blank)" for name in monitor.watched.tracks}
    if len(names) < 2:
        return None
    help = "The one that the plots show."
    return select("machine", "Machine", help, names, monitor.track.name, _RENUMBERED)


def _rate_field(monitor: MonitorView) -> Field:
    threshold = monitor.threshold
    by_rate = {"rule": "calibrated", "cutoff": None, **_RENUMBERED}
    help = "Normal rows that pass the limit."
    limit = slider("alpha", "False flags", help, _ALPHAS, threshold.alpha, _one_in, by_rate)
    if threshold.rule != "calibrated":
        limit["options"][limit["at"]] = RULES[threshold.rule].lower(), {}
    return limit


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
    taken = monitor.time, monitor.group
    chosen = [n for n in view.selection.columns or roles.measurements if n not in taken]
    offered = [name for name in roles.numeric if name not in taken]
    titles = {name: estimator.title for name, estimator in ESTIMATORS.items()}
    columns = checks(
        "columns", "Watch", "Distances use all the ticked columns.", offered, chosen, 1, also
    )
    groups = [None, *dict.fromkeys(filter(None, [monitor.group, *roles.groups]))]
    options = [
        (name or "One machine", also | {"group": name, "no_group": name is None, "machine": None})
        for name in groups
    ]
    help = "Each has its own normal and its own alarms."
    machines = pick("select", "group", "Machines", help, options, groups.index(monitor.group))
    return [
        *[machines] * (len(groups) > 1),
        *[columns] * (len(offered) <= _MOST_OFFERED),
        select(
            "model",
            "Model",
            "Adaptive allows for drift, cycles, skew and gaps.",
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
