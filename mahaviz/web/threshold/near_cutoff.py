"""The rows just outside and just inside the cut-off, by which to judge where it lies."""

from dataclasses import replace

import numpy as np
from dash import html

from mahaviz.analysis import reasons
from mahaviz.findings.headline import row_name
from mahaviz.notices.phrases import number
from mahaviz.stats.sampling import Rows, largest
from mahaviz.web.shared.page import Children
from mahaviz.web.shared.view import View

_EACH_SIDE = 4


def near_cutoff(view: View) -> Children:
    robust = view.analysis.robust
    last = largest(np.where(robust.flagged, -robust.distances, np.nan), _EACH_SIDE)[::-1]
    first = largest(np.where(robust.flagged, np.nan, robust.distances), _EACH_SIDE)
    return [
        _list(view, "The last rows to be flagged", last),
        _list(view, "The first rows to be passed", first),
    ]


def _list(view: View, title: str, rows: Rows) -> html.Div:
    analysis = view.analysis
    all_flagged = replace(analysis, robust=replace(analysis.robust, cutoff=0))  # for their reasons
    items = [
        html.Li(
            [
                html.B(row_name(analysis, row)),
                f", at {number(analysis.robust.distances[row], 4)}: {reason}",
            ],
        )
        for row, reason in zip(rows.tolist(), reasons(all_flagged, rows), strict=True)
    ]
    return html.Div([html.H3(title), html.Ul(items) if items else html.P("There are none.")])
