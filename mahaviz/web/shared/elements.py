"""Pieces of layout that the pages share. The scripts in assets/ act on their data attributes."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from dash import dcc, html

from mahaviz.figures.style import CONFIG, Json, blank
from mahaviz.findings.tables import TextTable


def data(**values: str) -> dict[str, Any]:
    return {f"data-{name}": value for name, value in values.items()}


def aria(**values: str) -> dict[str, Any]:
    return {f"aria-{name}": value for name, value in values.items()}


def tag(name: str, children: Any, **props: Any) -> Json:
    """An HTML component as Dash sends it. For table cells, at a fiftieth of the class's cost."""
    props["children"] = children
    return {"namespace": "dash_html_components", "type": name, "props": props}


def setting_button(label: str, settings: Mapping[str, object], **props: Any) -> html.Button:
    """A button that changes keys of the link. None takes a key out."""
    return html.Button(label, **data(set=json.dumps(dict(settings))), **props)


def action_button(label: str, action: str, **props: Any) -> html.Button:
    """A button that runs one of `mahaviz.actions`."""
    return html.Button(label, **data(action=action), **props)


def chart(name: str, classes: str = "") -> html.Figure:
    """The place of a Chart: its finding, the plot, how to read it, and its downloads."""
    downloads = [
        action_button(kind, f"save-{kind.lower()}", title=f"Download this plot as {kind}")
        for kind in ("SVG", "PNG")
    ]
    return html.Figure(
        [
            html.H3("…", id=f"{name}-title"),
            dcc.Graph(id=f"{name}-graph", figure=blank("").figure, config=CONFIG),
            html.Figcaption([html.P(id=f"{name}-how"), html.Div(downloads, className="save")]),
        ],
        id=name,
        className=f"chart {classes}",
        **aria(labelledby=f"{name}-title"),
    )


def section(title: str, *children: Any, **props: Any) -> html.Section:
    return html.Section([html.H2(title), *children], **props)


def columns(*children: Any, **props: Any) -> html.Div:
    """Side by side, or stacked on a narrow screen."""
    return html.Div(list(children), className="columns", **props)


def fold(title: str, *children: Any, **props: Any) -> html.Details:
    return html.Details([html.Summary(title), *children], **props)


def lazy_fold(name: str, title: str, *children: Any) -> html.Details:
    """A section that is computed only while it is open. `name` is its key in `Page.folds`."""
    return html.Details([html.Summary(html.H2(title)), *children], id=name, className="lazy")


def progress_bar() -> html.Div:
    """Where a page's slow work shows its progress, can be cancelled, and reports a refusal."""
    bar = [
        html.Progress(id="slow-bar", max="1", **aria(label="Progress")),
        html.Span(id="slow-words"),
        action_button("Cancel", "toggle-slow", id="slow-toggle"),
    ]
    return html.Div(
        [html.Div(bar, id="slow-progress", hidden=True), html.Div(id="slow-problem")],
        className="slow",
    )


def scroller(label: str, *children: Any) -> html.Div:
    """A box that scrolls when its table is too wide, by keyboard too."""
    return html.Div(
        list(children), className="scroller", tabIndex=0, role="group", **aria(label=label)
    )


def text_table(table: TextTable) -> html.Div:
    head = tag("Thead", tag("Tr", [tag("Th", name, scope="col") for name in table.header]))
    body = tag("Tbody", [_row(cells) for cells in table.rows])
    return scroller(table.caption, tag("Table", [tag("Caption", table.caption), head, body]))


def _row(cells: Sequence[str]) -> Json:
    return tag("Tr", [tag("Th", cells[0], scope="row"), *(tag("Td", cell) for cell in cells[1:])])
