"""Compare: the boundaries of seven detectors, on clouds that suit an ellipse or don't."""

from base64 import b64encode
from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import Any

from dash import html

from mahaviz.errors import DataError
from mahaviz.experiments.clouds import SHAPES, Cloud, shaped_cloud, table_cloud
from mahaviz.experiments.detectors import DETECTORS, Detection, detect
from mahaviz.experiments.flagging import Decision, decide
from mahaviz.figures.decision import decision_svg
from mahaviz.findings.detectors import CLOUDS, cell_finding, duration, row_finding
from mahaviz.findings.words import percent
from mahaviz.web.controls import Controls, fields, slider, steps
from mahaviz.web.elements import progress_bar
from mahaviz.web.page import Page, Progress, Update
from mahaviz.web.view import View

_OWN = "own"
_SLICE_SECONDS = 0.25
_ROW_BYTES = 500_000  # seven surfaces, with a cloud of the largest size


@dataclass(frozen=True, eq=False)
class _Row:
    """Shared by all who look at this cloud. It fills in while any of them waits for it."""

    cloud: Cloud
    done: dict[str, Detection | None] = field(default_factory=dict)


def _layout() -> html.Main:
    keys = [("diamond", "flagged"), ("ring", "missed outlier"), ("region", "taken for normal")]
    introduction = [
        html.H1("When is an ellipse the wrong tool?"),
        html.P(
            "Seven detectors flag the same share of rows. Precision is the share of flags that are"
            " true outliers; recall is the share of true outliers that are flagged.",
            className="subline",
        ),
    ]
    legend = html.Ul([html.Li(words, className=kind) for kind, words in keys], className="legend")
    rows = [_row_layout(name) for name in (*SHAPES, _OWN)]
    bar = html.Div([Controls("share-controls"), legend, progress_bar()], className="bar")
    return html.Main(
        [html.Div(id="problems"), html.Div([*introduction, bar, *rows], className="results")],
        className="compare",
    )


def _row_layout(name: str) -> html.Section:
    title, notice = CLOUDS.get(name, ("Your table", ""))
    cells = [
        html.Figure(
            [
                html.H3(words),
                html.Img(id=f"{name}-{detector}", alt="", hidden=True),
                html.Figcaption(id=f"{name}-{detector}-words"),
            ],
            className=detector,
        )
        for detector, words in DETECTORS.items()
    ]
    sentence = html.P(
        [html.Span(notice, id=f"{name}-notice"), " ", html.Span(id=f"{name}-finding")]
    )
    return html.Section(
        [html.H2(title), html.Div(cells, id=f"{name}-cells", className="cells"), sentence]
    )


def _rows(view: View) -> tuple[dict[str, _Row], str]:
    """Every row that has a cloud, and what to say of the user's."""
    get = partial(view.bench.cache.get, size=lambda _: _ROW_BYTES)
    rows = {s: get(("compare", s), partial(lambda s: _Row(shaped_cloud(s)), s)) for s in SHAPES}
    try:
        analysis, plane = view.analysis, view.scene.plane
    except DataError as error:
        return rows, f"{error} Its settings are on the Explore page."
    if plane is None:
        return rows, "This needs two columns, and one is chosen. Choose another in Explore."

    def own() -> _Row:
        truth = None if analysis.truth is None else analysis.truth[analysis.scored]
        return _Row(table_cloud(plane.points[analysis.scored], truth))

    rows[_OWN] = get((*view.fit_key, "compare", plane.names), own)
    cloud = rows[_OWN].cloud
    words = f"{view.table.name}: {plane.names[1]} against {plane.names[0]}, as in Explore."
    if len(cloud.points) < cloud.total:
        words += f" This is a random sample of {len(cloud.points):,} of its {cloud.total:,} rows."
    return rows, words


def _grid(view: View, rows: dict[str, _Row]) -> Update:
    update: Update = {}
    for name, row in rows.items():
        done, share = dict(row.done), view.spec.comparison.share
        decisions = {key: decide(row.cloud, each, share) for key, each in done.items() if each}
        for detector in DETECTORS:
            cell = f"{name}-{detector}"
            if decision := decisions.get(detector):
                update[cell] = partial(_picture, decision, detector)
                time = duration(decision.detection.seconds)
                update[f"{cell}-words"] = f"{cell_finding(decision)}\n{time}"
            else:
                update[cell] = {"hidden": True}
                update[f"{cell}-words"] = "cannot fit these rows" if detector in done else ""
        update[f"{name}-finding"] = row_finding(decisions) if len(done) == len(DETECTORS) else ""
    return update


def _picture(decision: Decision, detector: str) -> dict[str, Any]:
    svg = b64encode(decision_svg(decision, detector).encode()).decode()
    words = f"The boundary of {DETECTORS[detector]}"
    return {"src": f"data:image/svg+xml;base64,{svg}", "alt": words, "hidden": False}


def _results(view: View) -> Update:
    rows, words = _rows(view)
    share = slider(
        "share", "Rows to flag", "", steps(0.01, 0.5, 0.01), view.spec.comparison.share, percent
    )
    return (
        {f"{_OWN}-finding": ""}
        | _grid(view, rows)
        | {
            "share-controls": fields(share),
            f"{_OWN}-notice": words,
            f"{_OWN}-cells": {"hidden": _OWN not in rows},
        }
    )


def _slow(view: View) -> Progress:
    rows = _rows(view)[0]
    cells = [(row, detector) for row in rows.values() for detector in DETECTORS]
    if waiting := [(row, detector) for row, detector in cells if detector not in row.done]:
        with view.bench.experiments.turn(view.client):
            deadline = monotonic() + _SLICE_SECONDS
            for row, detector in waiting:
                row.done[detector] = detect(detector, row.cloud)
                if monotonic() > deadline:
                    break
    share = sum(detector in row.done for row, detector in cells) / len(cells)
    return Progress(_grid(view, rows), share)


PAGE = Page("/compare", "Compare", _layout, _results, slow=_slow)
