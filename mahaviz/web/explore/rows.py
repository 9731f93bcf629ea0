"""The table of rows, a page at a time, and the explanation of the chosen row."""

import json
from functools import cache, partial

import numpy as np
from dash import html

from mahaviz.analysis import Analysis, reasons
from mahaviz.analysis.cells import cell_grid
from mahaviz.analysis.explain import column_parts
from mahaviz.figures.contributions import contribution_bars
from mahaviz.figures.course import subject_course
from mahaviz.figures.style import Chart, Json, blank
from mahaviz.findings.answer import standings
from mahaviz.findings.headline import row_name
from mahaviz.findings.tables import distance_text, p_value_text
from mahaviz.notices.phrases import counted
from mahaviz.spec.view import ROW_FILTERS
from mahaviz.stats.sampling import Rows
from mahaviz.web.explore.row_cells import cut, row_in_full, telling_columns, value_cell
from mahaviz.web.explore.row_filters import NO_FILTERS, Listed, filter_fields, listed_rows
from mahaviz.web.explore.row_order import RowPage, row_page
from mahaviz.web.shared.controls import Controls, fields
from mahaviz.web.shared.elements import aria, chart, columns, data, scroller, setting_button, tag
from mahaviz.web.shared.page import Update
from mahaviz.web.shared.view import View

_MOST_VALUES = 12
_KEY = "▲ ▼ mark a suspect cell: too high or too low, given the rest of its row."


def rows_layout() -> html.Div:
    return html.Div(
        [
            Controls("row-filters", "toolbar"),
            html.Div(id="rows"),
            columns(html.Div(id="row-values"), chart("contributions", "low"), id="chosen-row"),
            html.Div(chart("course", "low"), id="subject", hidden=True),
        ]
    )


def rows_update(view: View) -> Update:
    listed = cache(partial(listed_rows, view))

    @cache
    def page() -> RowPage:
        rows, first = listed().rows, listed().exact
        return row_page(view.analysis, view.spec.display, view.named_row, rows, first)

    follows = view.scored_table.model.follows
    course = {"course": lambda: _course(view.analysis, _explained(view, page()))}
    return {
        "subject": {"hidden": not follows},
        **(course if follows else {}),
        "row-filters": lambda: fields(*filter_fields(view)),
        "rows": lambda: [*_hidden(view, listed()), _table(view, page()), _pager(view, page())],
        "row-values": lambda: row_in_full(view, _explained(view, page())),
        "contributions": lambda: _bars(view.analysis, _explained(view, page())),
    }


def _hidden(view: View, listed: Listed) -> list[html.Div]:
    """Says so if the search has found rows that a filter keeps off the list."""
    if not len(rows := listed.hidden):
        return []
    name = row_name(view.analysis, int(rows[0])) if len(rows) == 1 else counted(len(rows))
    words = (
        f"{name} {'matches, but is' if len(rows) == 1 else 'match, but are'} hidden by a filter."
    )
    outside = not view.scored_table.inputs.wanted[rows].all()
    patch = NO_FILTERS | {"find": view.spec.display.find} | ({"level": None} if outside else {})
    button = setting_button("Clear the filters", patch)
    return [html.Div([html.P(words), button], className="note hidden-rows", role="status")]


def _explained(view: View, page: RowPage) -> int:
    """The chosen row, unless a filter leaves it out; or else the first on the page."""
    if view.named_row is not None and (page.lists_chosen or not page.total):
        return view.named_row
    return int(page.rows[0] if page.total else np.nanargmax(view.analysis.robust.distances))


def _course(analysis: Analysis, row: int) -> Chart:
    return subject_course(analysis, row) if analysis.scored[row] else blank("The row is not scored")


def _bars(analysis: Analysis, row: int) -> Chart:
    if analysis.scored[row]:
        return contribution_bars(analysis, row, column_parts(analysis, row))
    return blank(f"{row_name(analysis, row)} is not scored: {reasons(analysis, [row])[0]}")


def _table(view: View, page: RowPage) -> html.Div | html.P:
    if not page.total:
        return html.P("No row matches.", className="no-rows")
    analysis, table, rows = view.analysis, view.table, page.rows
    label, grid = analysis.label_column, cell_grid(analysis, rows)
    shown = telling_columns(
        grid, _MOST_VALUES, view.spec.display.sort_column or view.spec.display.suspect
    )
    head = [_heading(view, "Row", "row")]
    cells = [[_row_button(row) for row in rows.tolist()]]
    if label is not None:
        head.append(_heading(view, label, "label"))
        cells.append([tag("Td", cut(t), className="label") for t in table.written(label, rows)])
    head.append(tag("Th", "Verdict and reason", scope="col", className="verdict"))
    cells.append(_verdict_cells(analysis, rows))
    for side in ("robust", "classical"):
        head.append(_heading(view, side.capitalize(), side))
        texts = map(distance_text, analysis.side(side).distances[rows])
        cells.append([tag("Td", text, className=side, **data(column=side)) for text in texts])
    head.append(tag("Th", "p-value", scope="col", className="p-value"))
    p_values = analysis.robust.law.p_values(analysis.robust.distances[rows])
    cells.append([tag("Td", p_value_text(p), className="p-value") for p in p_values])
    for j in shown:
        name = grid.columns[j]
        head.append(_heading(view, name, "column"))
        written = table.shown(name, rows)
        cells.append([value_cell(view, grid, (k, j), text) for k, text in enumerate(written)])
    explained = _explained(view, page)
    body = [
        tag(
            "Tr",
            line,
            className="chosen " * (row == explained) + "clear" * int(analysis.stands_out[row]),
            **data(set=json.dumps({"row": row + 1, "page": page.number})),
        )
        for row, *line in zip(rows.tolist(), *cells, strict=True)
    ]
    parts = [tag("Thead", tag("Tr", head)), tag("Tbody", body)]
    return scroller("Verdicts, distances and values by row", tag("Table", parts))


def _heading(view: View, name: str, sort: str) -> Json:
    """A button that sorts. The table then opens on the chosen row's page."""
    display, column = view.spec.display, name if sort == "column" else None
    current = display.sort == sort and column in (None, display.sort_column)
    reverse = current and not display.reverse
    patch = {"sort": sort, "sort_column": column, "reverse": reverse, "page": None}
    falling = (sort not in ("row", "label")) != display.reverse
    order = ("descending" if falling else "ascending") if current else "none"
    button = tag("Button", name, title=f"Sort by {name}", **data(set=json.dumps(patch)))
    kind = "value" if column else sort
    return tag("Th", button, scope="col", className=kind, **aria(sort=order))


def _row_button(row: int) -> Json:
    text = f"{row + 1:,}"
    return tag("Th", tag("Button", text, **aria(label=f"Explain row {text}")), scope="row")


def _verdict_cells(analysis: Analysis, rows: Rows) -> list[Json]:
    cells = []
    for row, verdict, reason in zip(
        rows.tolist(), standings(analysis, rows), reasons(analysis, rows), strict=True
    ):
        if analysis.scored[row] and not analysis.robust.flagged[row]:
            reason = _why_not_flagged(analysis, row)
        cells.append(tag("Td", [tag("Strong", verdict), " ", reason], className="verdict"))
    return cells


def _why_not_flagged(analysis: Analysis, row: int) -> str:
    distance, cutoff = analysis.robust.distances[row], analysis.robust.cutoff
    # As many decimals as tell the two apart.
    places = next((k for k in range(2, 7) if round(distance, k) != round(cutoff, k)), 2)
    return f"robust distance {distance:,.{places}f} is within the cut-off, {cutoff:,.{places}f}"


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
    filtered = any(view.spec[key] for key in ROW_FILTERS)
    kind = "selected row" if view.region else "matching row" if filtered else "row"
    rows = counted(page.total, kind) + " of a notice" * bool(view.spec.display.about)
    words = html.Span(f"Page {page.number:,} of {page.pages:,}, {rows}", role="status")
    clear = [setting_button("Show all rows", NO_FILTERS)] * filtered
    key = html.Span(_KEY, className="help")
    return html.Div([*buttons, words, *clear, key], className="buttons pager")
