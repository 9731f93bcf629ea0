"""A row's own values as table cells, with the suspect ones marked; and the chosen row in full."""

import numpy as np
from dash import html

from mahaviz.analysis.cells import CellGrid, cell_grid
from mahaviz.figures.style import Json
from mahaviz.findings.headline import row_name
from mahaviz.notices.phrases import counted
from mahaviz.web.shared.elements import scroller, tag
from mahaviz.web.shared.view import View

_LONGEST_TEXT = 120
_IN_VIEW = 4  # columns of values, beside the verdicts on a laptop
_MOST_ANALYSED, _MOST_OTHER = 40, 20


def cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"


def telling_columns(grid: CellGrid, most: int, first: str | None = None) -> list[int]:
    """Up to `most` columns. Where not all fit the screen, those with suspect cells come first."""
    order = np.arange(len(grid.columns))
    if len(order) > _IN_VIEW:
        oddness = np.minimum(np.abs(np.nan_to_num(grid.residual)), 10) * grid.suspect
        weights = np.where([name == first for name in grid.columns], np.inf, oddness.sum(axis=0))
        order = np.argsort(-weights, kind="stable")
    return list(order[:most].tolist())


def value_cell(view: View, grid: CellGrid, at: tuple[int, int], text: str) -> Json:
    """A cell as it was written. An arrow marks a suspect one, besides its colour."""
    column = grid.columns[at[1]]
    props = {"data-column": column, "className": "value"}
    if not grid.suspect[at]:
        return tag("Td", cut(text) or "–", **props)
    side, arrow = ("high", "▲") if grid.residual[at] > 0 else ("low", "▼")
    words = f"Suspect: {side}, where about {_expected(view, grid, at)} is expected"
    mark = tag("Span", arrow, role="img", **{"aria-label": words})
    return tag("Td", tag("Mark", [cut(text), mark], className=side, title=words), **props)


def _expected(view: View, grid: CellGrid, at: tuple[int, int]) -> str:
    """The expected value, with as many digits as its uncertainty warrants."""
    value, width = grid.expected[at], grid.high[at] - grid.low[at]
    if not np.isfinite(value):
        return "–"
    digits = np.log10(abs(value) / width) + 3 if value and 0 < width < np.inf else 4
    return view.table.as_written(grid.columns[at[1]], value, int(np.clip(digits, 2, 12)))


def row_in_full(view: View, row: int) -> list[html.Div | html.P]:
    """Each analysed value beside the expected one, and then the row's other cells."""
    analysis, table, grid = view.analysis, view.table, cell_grid(view.analysis, [row])
    shown = telling_columns(grid, _MOST_ANALYSED)
    lines = []
    for j in shown:
        name = grid.columns[j]
        value = value_cell(view, grid, (0, j), table.shown(name, [row])[0])
        expected = tag("Td", _expected(view, grid, (0, j)))
        lines.append(tag("Tr", [tag("Th", name, scope="row"), value, expected]))
    names = ("Column", "Value", "Expected from the rest")
    head = tag("Thead", tag("Tr", [tag("Th", name, scope="col") for name in names]))
    used = {*grid.columns, analysis.label_column}
    others = [name for name in table.frame.columns if name not in used][:_MOST_OTHER]
    texts = {name: table.shown(name, [row])[0] for name in others}
    notes = [f"{name}: {cut(text)}" for name, text in texts.items() if text]
    if len(shown) < len(grid.columns):
        notes.insert(
            0, f"{len(shown)} of {counted(len(grid.columns), 'value')}, suspect ones first"
        )
    return [
        html.Div([html.H3(f"{row_name(analysis, row)}: its values"), *_review_link(view, row)]),
        scroller("The chosen row's values", tag("Table", [head, tag("Tbody", lines)])),
        html.P(" · ".join(notes), className="help"),
    ]


def _review_link(view: View, row: int) -> list[html.A]:
    """Review numbers the rows of the table as it came, and has nothing to say of an edited one."""
    if view.edited:
        return []
    if view.cleaning:
        row = int(np.searchsorted(view.bench.load(view.spec).table.lines, view.table.lines[row]))
    spec = view.spec.changed(cell=str(row + 1))
    return [html.A("Keep or correct it in Review", href=view.link("/review", spec))]
