"""The table of rows, a page at a time, and the explanation of the chosen one."""

import json
from collections.abc import Sequence

import numpy as np
from dash import html

from mahaviz.figures.contributions import contribution_bars
from mahaviz.figures.style import Chart, Json
from mahaviz.findings.tables import rows_table
from mahaviz.findings.words import count
from mahaviz.web.elements import action_button, aria, chart, data, scroller, setting_button, tag
from mahaviz.web.page import Update
from mahaviz.web.panels.row_order import RowPage, row_page
from mahaviz.web.view import View


def rows_layout() -> html.Div:
    return html.Div([html.Div(id="rows"), chart("contributions")], className="rows-and-reason")


def rows_update(view: View) -> Update:
    return {"rows": lambda: _table(view), "contributions": lambda: _bars(view)}


def _explained(view: View) -> int:
    """The chosen row, or else the worst."""
    worst = int(np.nanargmax(view.analysis.robust.distances))
    return worst if view.chosen is None else view.chosen


def _bars(view: View) -> Chart:
    row = _explained(view)
    return contribution_bars(view.analysis, row, view.analysis.contributions(row))


def _table(view: View) -> list[html.Div]:
    analysis = view.analysis
    page = row_page(analysis, view.spec.display, view.chosen, view.selected)
    table, explained = rows_table(analysis, page.rows), _explained(view)
    sorts = ["row", *["label"] * (analysis.labels is not None), "classical", "robust"]
    # The p-value and the verdict follow the robust distance.
    head = [_heading(view, name, sort) for name, sort in zip(table.header, sorts, strict=False)]
    head += [_heading(view, name, "robust", shows=False) for name in table.header[len(sorts) : -1]]
    head.append(tag("Th", table.header[-1], scope="col"))
    body = [
        _line(row, cells, page, row == explained, bool(analysis.robust.flagged[row]))
        for row, cells in zip(page.rows.tolist(), table.rows, strict=True)
    ]
    parts = [tag("Thead", tag("Tr", head)), tag("Tbody", body)]
    classes = "rows" + " labelled" * (analysis.labels is not None)
    return [scroller(table.caption, tag("Table", parts, className=classes)), _pager(view, page)]


def _heading(view: View, name: str, sort: str, shows: bool = True) -> Json:
    display = view.spec.display
    current = display.sort == sort
    patch = {"sort": sort, "reverse": current and not display.reverse, "page": 1}
    falling = (sort in ("robust", "classical")) != display.reverse
    order = ("descending" if falling else "ascending") if current and shows else "none"
    button = tag("Button", name, **data(set=json.dumps(patch)))
    return tag("Th", button, scope="col", **aria(sort=order))


def _line(row: int, cells: Sequence[str], page: RowPage, chosen: bool, flagged: bool) -> Json:
    button = tag("Button", cells[0], **aria(label=f"Explain row {cells[0]}"))
    return tag(
        "Tr",
        [tag("Th", button, scope="row"), *(tag("Td", cell) for cell in cells[1:])],
        className="chosen " * chosen + "flagged" * flagged,
        **data(set=json.dumps({"row": row + 1, "page": page.number})),
    )


def _pager(view: View, page: RowPage) -> html.Div:
    moves = [
        ("First", 1),
        ("‹ Previous", page.number - 1),
        ("Next ›", page.number + 1),
        ("Last", page.pages),
    ]
    buttons = [
        setting_button(label, {"page": to}, disabled=to == page.number or not 1 <= to <= page.pages)
        for label, to in moves
    ]
    rows = count(page.total, "selected row" if view.selected else "row")
    words = html.Span(f"Page {page.number:,} of {page.pages:,}, {rows}")
    clear = [action_button("Show all rows", "clear-selection")] if view.selected else []
    return html.Div([*buttons, words, *clear], className="buttons pager")
