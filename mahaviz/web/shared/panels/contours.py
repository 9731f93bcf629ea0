"""The two contour plots, or one that overlays them, with their switches."""

from functools import partial

from dash import html

from mahaviz.analysis.wide import is_wide
from mahaviz.figures.all_columns import all_columns
from mahaviz.figures.contours import contours, overlay, projection_note
from mahaviz.figures.style import COLOURS, Chart
from mahaviz.notices.phrases import capital, counted
from mahaviz.web.shared.controls import Controls, Field, fields, pick, select, switch
from mahaviz.web.shared.elements import chart, setting_button
from mahaviz.web.shared.notice_boxes import rows_link
from mahaviz.web.shared.page import Children, Update
from mahaviz.web.shared.panels.editing import (
    edit_switch,
    editor_layout,
    editor_scene,
    editor_update,
)
from mahaviz.web.shared.panels.wide import maps_update
from mahaviz.web.shared.view import View


def contours_layout() -> html.Div:
    return html.Div(
        [
            html.Div([chart("classical-contours"), chart("robust-contours")], id="contours"),
            html.P(id="projection", className="help"),
            Controls("display-controls", "toolbar"),
            html.Div(id="selected", className="buttons"),
            editor_layout(),
        ],
        id="contour-panel",
    )


def contours_update(view: View) -> Update:
    wide = is_wide(view.analysis)
    if wide or view.shows_all_columns:
        rest: Update = {
            "projection": "",
            "selected": lambda: _selected(view),
            "display-controls": lambda: fields(*() if wide else _axes(view)),
            "editor": {"hidden": True, "data-tool": "null"},
        }
        both: Update = {f"{s}-contours": partial(_all_columns, view, s) for s in COLOURS}
        return (maps_update(view) if wide else both) | rest | {"contours": {"className": "columns"}}
    scene = editor_scene(view)
    plots: Update
    if view.spec.display.overlay:
        plots = {"robust-contours": lambda: view.marked(overlay(scene))}
    else:
        plots = {
            "classical-contours": lambda: view.marked(contours(scene, "classical")),
            "robust-contours": lambda: view.marked(contours(scene, "robust")),
        }
    return (
        plots
        | editor_update(view)
        | {
            "contours": {"className": "columns" + " overlaid" * view.spec.display.overlay},
            "projection": projection_note(scene),
            "selected": lambda: _selected(view),
            "display-controls": lambda: fields(*_switches(view), *_axes(view)),
        }
    )


def _all_columns(view: View, side: str) -> Chart:
    return view.marked(all_columns(view.points, side, view.chosen))


def _selected(view: View) -> Children:
    if view.region is None:
        return []
    rows, href = int(view.region.rows.sum()), rows_link(view, region=view.spec.display.region)
    return [
        html.B(f"{capital(counted(rows))} selected"),
        html.A("List them", href=href, className="button"),
        setting_button("Clear the selection", {"region": None, "page": None}),
    ]


def _switches(view: View) -> list[Field | None]:
    display = view.spec.display
    transformed = set(view.scored_table.model.transformations) - set(view.analysis.selection.log)
    straight = "Stretch the axes as the model does, so that the curves are ellipses."
    return [
        switch("overlay", "Overlay", "Both cut-offs in one plot.", display.overlay),
        switch("subset", "MCD subset", "The rows that the robust fit starts from.", display.subset),
        switch(
            "true_ellipse",
            "True ellipse",
            "The distribution that the inliers were drawn from.",
            display.true_ellipse,
        )
        if view.has_true_ellipse
        else None,
        switch("zoom", "Zoom to the bulk", "Leave far rows out of the picture.", display.zoom),
        switch("straight", "Transformed scale", straight, display.straight)
        if transformed and not display.edit
        else None,
        edit_switch(view),
    ]


def _axes(view: View) -> list[Field]:
    names, plane, display = list(view.analysis.columns), view.scene.plane, view.spec.display
    if plane is None or len(names) <= 2:
        return []
    x, y = (names[j] for j in plane.columns or (0, 1))
    modes = {
        "flagged": "Best for the flagged rows",
        "row": "Best for the chosen row",
        "pair": "A pair of my choice",
        "components": "Robust components",
        "all": "All columns at once",
    }
    options = [
        (words, {"axes": mode} | ({"x": x, "y": y} if mode == "pair" else {"x": None, "y": None}))
        for mode, words in modes.items()
    ]
    chosen = [pick("select", "axes", "Axes", "", options, list(modes).index(display.axes))]
    if display.axes == "pair":
        chosen += [
            select("x", "Across", "", {n: n for n in names if n != y}, x, {"y": y}),
            select("y", "Up", "", {n: n for n in names if n != x}, y, {"x": x}),
        ]
    return chosen
