"""Compare: the boundaries of seven detectors, on clouds that suit an ellipse or don't."""

import math
from base64 import b64encode
from dataclasses import dataclass, field
from functools import partial
from time import monotonic

import numpy as np
from dash import html

from mahaviz.analysis import Analysis, judge
from mahaviz.analysis.planes import best_pair
from mahaviz.errors import DataError
from mahaviz.experiments.clouds import SHAPES, Column, PointCloud, shaped_cloud, table_cloud
from mahaviz.experiments.detectors import DETECTORS, Detection, detect
from mahaviz.experiments.flagging import Flags, flag_share
from mahaviz.figures.boundary import boundary_svg
from mahaviz.findings.detectors import CLOUDS, cell_finding, cloud_note, duration, row_finding
from mahaviz.notices.phrases import percent
from mahaviz.spec import Threshold
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.web.shared.controls import Controls, Field, Option, fields, pick, slider, steps
from mahaviz.web.shared.elements import progress_bar
from mahaviz.web.shared.page import Page, Progress, Props, Update
from mahaviz.web.shared.view import View

_OWN = "own"
_SLICE_SECONDS = 0.25
_MOST_OFFERED = 500  # columns in a list; of a spectrum with more, evenly spaced ones
_FEWEST_ROWS = 4  # for an ellipse that can leave a row out
_ROW_BYTES = 500_000  # seven surfaces, with a cloud of the largest size


@dataclass(frozen=True, eq=False)
class _Row:
    """A cloud and the detectors fitted to it so far. All visitors who ask for it share one."""

    cloud: PointCloud
    done: dict[str, Detection | None] = field(default_factory=dict)


def _layout() -> html.Main:
    keys = [
        ("diamond", "flagged"),
        ("ring", "missed outlier"),
        ("triangle", "beyond the picture"),
        ("region", "taken for normal"),
    ]
    introduction = [
        html.H1("When is an ellipse the wrong tool?"),
        html.P(
            "Seven detectors flag the same share of rows. Precision is the share of flags that are"
            " true outliers; recall is the share of true outliers that are flagged.",
            className="subline",
        ),
    ]
    legend = html.Ul([html.Li(words, className=kind) for kind, words in keys], className="legend")
    rows = [_row_layout(name) for name in (_OWN, *SHAPES)]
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
    grid = html.Div(cells, id=f"{name}-cells", className="cells")
    if name != _OWN:
        return html.Section([html.H2(title), grid, sentence])
    head = html.Div([html.H2(title), Controls("pair-controls")], className="head")
    return html.Section([head, sentence, grid], className=_OWN)


def _pair(view: View) -> tuple[str, str]:
    """The two columns that the link names, or else those that show the flagged rows best."""
    names, display = view.analysis.columns, view.spec.display
    if len(names) < 2:
        raise DataError("This needs two columns of measurements, and the fit has one.")
    if display.x in names and display.y in names and display.x != display.y:
        return display.x, display.y
    across, up = view.scored_table.remember(
        "compared pair", lambda: best_pair(judge(view.scored_table, Threshold()))
    )
    return names[across], names[up]


def _pair_fields(view: View) -> list[Field]:
    """A choice of the column on each axis. To choose the other axis's column swaps the two."""
    (x, y), columns = _pair(view), view.analysis.columns
    every = math.ceil(len(columns) / _MOST_OFFERED)
    names = [name for k, name in enumerate(columns) if k % every == 0 or name in (x, y)]

    def choice(key: str, label: str, chosen: str, other_key: str, other: str) -> Field:
        options: list[Option] = [
            (name, {"axes": "pair", key: name, other_key: chosen if name == other else other})
            for name in names
        ]
        return pick("select", key, label, "", options, names.index(chosen))

    return [choice("x", "Across", x, "y", y), choice("y", "Up", y, "x", x)]


def _own_row(view: View, pair: tuple[str, str]) -> _Row:
    """The scored rows that have both cells, as the model transformed them."""
    analysis = view.analysis
    points = view.scored_table.inputs.values[:, [analysis.columns.index(name) for name in pair]]
    rows = analysis.scored & np.isfinite(points).all(axis=1)
    if rows.sum() < _FEWEST_ROWS:
        return _Row(PointCloud(points[:0], None, 0))
    columns = [_column(analysis, name, points[rows, k], rows) for k, name in enumerate(pair)]
    truth = None if analysis.truth is None else analysis.truth[rows]
    return _Row(table_cloud(points[rows], truth, columns))


def _column(analysis: Analysis, name: str, modelled: Floats, rows: Mask) -> Column:
    """Some rows of a column in its own units, after any adjustment for their context."""
    model = analysis.scored_table.model
    if name not in model.adjusted:
        return Column(name, analysis.table.frame[name].to_numpy(dtype=float)[rows])
    transformation = model.transformations.get(name)
    values = transformation.inverse(modelled) if transformation else modelled
    return Column(f"{name}, adjusted", values)


def _rows(view: View) -> tuple[dict[str, _Row], str]:
    """Every row of pictures that has a cloud, the user's first, and what to say of that one."""
    get = partial(view.bench.cache.get, size=lambda _: _ROW_BYTES)
    rows = {s: get(("compare", s), partial(lambda s: _Row(shaped_cloud(s)), s)) for s in SHAPES}
    try:
        x, y = pair = _pair(view)
    except DataError as error:
        return rows, f"{error} The table's settings are on the Explore page."
    own = get((*view.fit_key, "compare", pair), partial(_own_row, view, pair))
    if not own.cloud.total:
        return rows, f"Fewer than {_FEWEST_ROWS} rows have both {x} and {y}. Choose another pair."
    selection = view.analysis.selection
    name = view.table.name if selection.level is None else f"{view.table.name}, {selection.level}"
    words = [f"{name}: {y} against {x}."]
    if view.analysis.model.grouping:
        words.append("The detectors see all the groups together.")
    if own.cloud.transformed:
        words.append("The columns are transformed as in Explore, so an axis is uneven.")
    words.append(cloud_note(own.cloud, int(view.analysis.scored.sum()) - own.cloud.total))
    return {_OWN: own} | rows, " ".join(filter(None, words))


def _grid(view: View, rows: dict[str, _Row]) -> Update:
    update: Update = {}
    for name, row in rows.items():
        done, share = dict(row.done), view.spec.comparison.share
        flags_of = {key: flag_share(row.cloud, each, share) for key, each in done.items() if each}
        for detector in DETECTORS:
            cell = f"{name}-{detector}"
            if flags := flags_of.get(detector):
                update[cell] = partial(_picture, flags, detector)
                time = duration(flags.detection.seconds)
                update[f"{cell}-words"] = (
                    cell_finding(flags) + ("; " if name == _OWN else "\n") + time
                )
            else:
                update[cell] = {"hidden": True}
                update[f"{cell}-words"] = "cannot fit these rows" if detector in done else ""
        update[f"{name}-finding"] = row_finding(flags_of) if len(done) == len(DETECTORS) else ""
    return update


def _picture(flags: Flags, detector: str) -> Props:
    svg = b64encode(boundary_svg(flags, detector).encode()).decode()
    words = f"The boundary of {DETECTORS[detector]}"
    return {"src": f"data:image/svg+xml;base64,{svg}", "alt": words, "hidden": False}


def _results(view: View) -> Update:
    rows, words = _rows(view)
    share = slider(
        "share", "Rows to flag", "", steps(0.01, 0.5, 0.01), view.spec.comparison.share, percent
    )
    try:
        pair = _pair_fields(view)
    except DataError:  # `words` says why
        pair = []
    return {
        f"{_OWN}-finding": "",
        **_grid(view, rows),
        "share-controls": fields(share),
        "pair-controls": fields(*pair),
        f"{_OWN}-notice": words,
        f"{_OWN}-cells": {"hidden": _OWN not in rows},
    }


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
