"""Monitor: check a table's rows against a reference, in time order."""

import json
from functools import partial

from dash import html

from mahaviz.errors import DataError
from mahaviz.figures.control_chart import control_chart, evidence_chart
from mahaviz.figures.moved_columns import moved_bands, moved_ranking
from mahaviz.findings.adaptive import adaptations
from mahaviz.findings.alarms import alarms_headline, alarms_table, reference_words
from mahaviz.notices import Notice
from mahaviz.notices.dependent_rows import SerialDependence
from mahaviz.notices.phrases import counted, listed
from mahaviz.web.monitor.downloads import download_links
from mahaviz.web.monitor.reference import reference_layout, reference_update
from mahaviz.web.monitor.watching import MonitorView
from mahaviz.web.shared.elements import (
    action_button,
    aria,
    chart,
    data,
    scroller,
    setting_button,
    tag,
)
from mahaviz.web.shared.notice_boxes import analysis_notes
from mahaviz.web.shared.page import Children, Page, Update
from mahaviz.web.shared.panels.reading import reading_update
from mahaviz.web.shared.panels.source import source_update
from mahaviz.web.shared.panels.workspace import heading, workspace
from mahaviz.web.shared.view import View

_SIDES = "classical", "robust"
_MOST_LISTED = 50
_IN_TIME = "total", "states", "cycle", "drift"


def _layout() -> html.Div:
    alarms = html.Div(
        [
            html.Div(id="alarm-list"),
            html.Div(chart("moved-ranking"), id="ranking"),
            chart("moved-bands"),
        ],
        id="alarms",
    )
    distances = [chart(f"{side}-over-time", "over-time") for side in _SIDES]
    evidence = html.Div(chart("evidence-over-time", "over-time"), id="evidence")
    return workspace(
        heading(),
        html.Div(id="reference-steps"),
        html.Div([*distances, evidence, alarms], id="watch"),
        html.Div(id="monitor-downloads", className="buttons"),
        html.Div(id="reference-notices"),
        name="monitor",
        controls=reference_layout(),
    )


def _results(view: View) -> Update:
    monitor = MonitorView.of(view)
    if monitor.awaits_table:
        return _awaiting(monitor)
    watched, chosen = monitor.watched, monitor.chosen
    update: Update = {
        "headline": alarms_headline(watched),
        "subline": reference_words(watched),
        "notices": lambda: analysis_notes(watched.analysis, monitor.view),
        "watch": {"hidden": False},
        "alarms": {"hidden": chosen is None},
        "evidence": {"hidden": watched.evidence is None},
        "reference-steps": partial(_steps, monitor),
        "monitor-downloads": partial(download_links, monitor),
        "reference-notices": partial(_reference_notes, monitor),
    }
    for side in _SIDES:
        update[f"{side}-over-time"] = partial(control_chart, monitor.track, side, chosen)
    if watched.evidence is not None:
        update["evidence-over-time"] = partial(evidence_chart, monitor.track, chosen)
    if chosen is not None:
        update["alarm-list"] = partial(_alarm_list, monitor, chosen)
        update["ranking"] = {"hidden": watched.alarms[chosen].episode is None}
        if watched.alarms[chosen].episode:
            update["moved-ranking"] = partial(moved_ranking, watched, chosen)
        update["moved-bands"] = partial(moved_bands, watched, chosen)
    return update


def _awaiting(monitor: MonitorView) -> Update:
    model = monitor.model
    return {
        "headline": "The reference is ready. Now upload the rows to check.",
        "subline": f"Normal is learnt from {counted(model.row_count)}. The new table needs the"
        f" columns {listed(model.inputs, most=8)}, in any order.",
        "notices": [],
        "watch": {"hidden": True},
        "reference-steps": [],
        "monitor-downloads": [
            action_button("Upload the rows to check", "upload", className="primary"),
            *download_links(monitor, ("model.json",)),
        ],
        "reference-notices": partial(_reference_notes, monitor),
    }


def _alarm_list(monitor: MonitorView, chosen: int) -> Children:
    watched = monitor.watched
    numbers = sorted({*watched.longest(_MOST_LISTED), chosen})
    table = alarms_table(watched, numbers)
    rows = []
    for k, (name, *cells) in zip(numbers, table.rows, strict=True):
        state = aria(label=f"Alarm {name}", pressed=str(k == chosen).lower())
        button = setting_button(name, {"alarm": k + 1}, **state)
        cells_ = [tag("Th", button, scope="row"), *(tag("Td", cell) for cell in cells)]
        rows.append(tag("Tr", cells_, **data(set=json.dumps({"alarm": k + 1}))))
    head = tag("Thead", tag("Tr", [tag("Th", name, scope="col") for name in table.header]))
    return [
        html.H2(table.caption),
        scroller(table.caption, tag("Table", [head, tag("Tbody", rows)])),
    ]


def _steps(monitor: MonitorView) -> Children:
    """What was learnt of the readings' course in time."""
    scored = monitor.watched.analysis.scored_table
    steps = [each for each in adaptations(scored) if each.topic in _IN_TIME]
    return [html.P(" ".join(each.sentence for each in steps), className="help")] * bool(steps)


def _reference_notes(monitor: MonitorView) -> Children:
    """Doubts about the reference's own fit, without the remedies, which are for Explore."""
    notices: list[Notice] = monitor.reference_notices()
    if not notices:
        return []
    notes = [html.Div(html.P(notice.message), className="note") for notice in notices]
    dependent = any(isinstance(notice, SerialDependence) for notice in notices)
    summary = html.Summary(f"{counted(len(notices), 'note')} on the reference")
    numbering = html.P("Rows are numbered within the reference.", className="help")
    return [html.Details([summary, *notes, numbering], open=dependent)]


def _controls(view: View) -> Update:
    monitor = MonitorView.of(view)
    update = reference_update(monitor)
    if view.live:
        return update
    try:  # the reading panel lists the columns of the view's analysis
        if not monitor.view.refused:
            monitor.view.analysis = monitor.watched.analysis
    except DataError:
        monitor.view.refused = True
    source = source_update(monitor.view, generated=False)
    del source["recipe-controls"]
    return update | source | reading_update(monitor.view)


PAGE = Page("/monitor", "Monitor", _layout, _results, _controls)
