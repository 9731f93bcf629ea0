"""The few worst rows with their reasons, for the first screen."""

import json

from dash import html

from mahaviz.analysis import reasons
from mahaviz.findings.answer import standings
from mahaviz.findings.headline import row_name
from mahaviz.stats.sampling import largest
from mahaviz.web.shared.elements import data, tag
from mahaviz.web.shared.notice_boxes import rows_link
from mahaviz.web.shared.page import Children
from mahaviz.web.shared.view import View

_SHOWN = 5


def worst_rows(view: View) -> Children:
    """A click on one rings it in the plots, and explains it in full further down."""
    analysis, flagged = view.analysis, view.analysis.robust.count
    rows = largest(analysis.robust.distances, _SHOWN)[:flagged]
    lines = [
        tag(
            "Tr",
            [
                tag("Th", tag("Button", row_name(analysis, row)), scope="row"),
                tag("Td", standing.partition(",")[0], className="standing"),
                tag("Td", reason),
            ],
            className="chosen " * (row == view.chosen) + "clear" * int(analysis.stands_out[row]),
            **data(set=json.dumps({"row": row + 1, "page": None})),
        )
        for row, standing, reason in zip(
            rows.tolist(), standings(analysis, rows), reasons(analysis, rows), strict=True
        )
    ]
    if not lines:
        return []
    words = f"See all {flagged:,} flagged rows ↓" if flagged > _SHOWN else "See their values ↓"
    return [
        tag("Table", tag("Tbody", lines), **{"aria-label": "The worst rows, and why"}),
        html.P(
            [
                html.A(words, href=rows_link(view, verdict="flagged")),
                html.A("Keep or correct them in Review", href=view.link("/review")),
                html.A("How many should I review?", href=view.link("/threshold")),
            ]
        ),
    ]
