"""Moving, adding and removing points by hand. assets/editing.js follows the pointer and keys."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
from dash import html

from mahaviz.data.edits import MOST_CHARACTERS, MOST_ROWS
from mahaviz.figures.scene import Scene
from mahaviz.web.shared.controls import Field, switch
from mahaviz.web.shared.downloads import download_link
from mahaviz.web.shared.elements import action_button, aria, data, setting_button
from mahaviz.web.shared.page import Props, Update
from mahaviz.web.shared.view import View

_ROOM = 0.15  # on each side of the plot, to drag a point into


def can_edit(view: View) -> bool:
    """An added point would belong to no group, so one group alone cannot be edited.

    Nor can columns that are drawn adjusted, where a point's place is not its cells.
    """
    small = len(view.table.frame) <= MOST_ROWS and not view.scored_table.model.adjusted
    return small and len(view.analysis.columns) == 2 and view.selection.level is None


def edit_switch(view: View) -> Field | None:
    help = "Drag, add and remove points. Both estimates are fitted again."
    return switch("edit", "Edit points", help, view.spec.display.edit) if can_edit(view) else None


def editor_layout() -> html.Div:
    buttons = [
        key_pad("point", "Move by keys", "Move the ringed point with the arrow keys"),
        action_button("Add", "add-point", title="Add a point beside the ringed one"),
        action_button("Remove", "remove-point", title="Remove the ringed point"),
        setting_button("Reset", {"edits": None, "row": None}, title="Undo all edits"),
        html.Span(id="editor-download"),
    ]
    hints = [
        html.P("Drag a point, or click an empty spot to add one.", className="pointing"),
        html.P("Arrows move it, Shift farther. Page Up, Page Down: another.", id="key-hint"),
    ]
    return html.Div(
        [html.Div(buttons, className="buttons"), html.Div(hints, className="help")],
        id="editor",
        hidden=True,
    )


def key_pad(item: str, words: str, label: str) -> html.Div:
    """While it has the focus, the arrow keys move that item of the plot."""
    return html.Div(
        words,
        className="button",
        tabIndex=0,
        role="application",
        **data(moves=item),
        **aria(label=f"{words}: {label}", describedby="key-hint"),
    )


def tool(name: str, plots: str, **settings: Any) -> Props:
    """The props of #editor that put one of the script's tools on the plots in element `plots`."""
    return {"hidden": False, "data-tool": json.dumps({"name": name, "plots": plots, **settings})}


def editor_scene(view: View) -> Scene:
    """The view's scene; while it is edited, with one point in hand and room around the rows."""
    scene = view.scene
    if not _editing(view):
        return scene
    x, y = ((low - _ROOM * (high - low), high + _ROOM * (high - low)) for low, high in scene.spans)
    return replace(scene, chosen=_in_hand(view), window=(x, y))


def editor_update(view: View, plots: str = "contours") -> Update:
    if view.live:
        return {}
    if not _editing(view):
        return {"editor": {"hidden": True, "data-tool": "null"}}
    scene, names = view.scene, list(view.table.frame.columns)
    shown = [view.analysis.columns[j] for j in (scene.plane and scene.plane.columns) or ()]
    return {
        "editor": tool(
            "points",
            plots,
            columns=[names.index(name) for name in shown],
            log=[each.straight for each in scene.axes],
            gaps=[(np.flatnonzero(rows) + 1).tolist() for rows in scene.gaps],
            row=_in_hand(view) + 1,
            rows=len(view.table.frame),
            edits=view.spec.source.edits,
            most=MOST_CHARACTERS,
        ),
        "editor-download": download_link(view, "table.csv", "Download"),
    }


def _editing(view: View) -> bool:
    return view.spec.display.edit and can_edit(view)


def _in_hand(view: View) -> int:
    """The chosen row, or else the most outlying one."""
    if view.chosen is not None:
        return view.chosen
    return int(np.nanargmax(view.analysis.robust.distances))
