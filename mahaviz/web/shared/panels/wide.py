"""What Explore shows for robust PCA: outlier maps in place of contours, and the rows as curves."""

from functools import cache, partial

from dash import html

from mahaviz.analysis.wide import is_wide
from mahaviz.figures.outlier_map import outlier_map
from mahaviz.figures.row_curves import curves_of, residual_curves, row_curves
from mahaviz.figures.style import Chart
from mahaviz.web.shared.elements import chart, columns, section
from mahaviz.web.shared.page import Update
from mahaviz.web.shared.view import View


def wide_layout() -> html.Section:
    plots = columns(chart("row-curves"), chart("residual-curves"))
    return section("Where the rows differ", plots, id="wide", hidden=True)


def wide_update(view: View) -> Update:
    if not is_wide(view.analysis):
        return {"wide": {"hidden": True}}
    curves = cache(partial(curves_of, view.analysis, view.chosen))
    return {
        "wide": {"hidden": False},
        "row-curves": lambda: row_curves(curves()),
        "residual-curves": lambda: residual_curves(curves()),
    }


def maps_update(view: View) -> Update:
    """For the places of the two contour plots."""
    return {f"{side}-contours": partial(_map, view, side) for side in ("classical", "robust")}


def _map(view: View, side: str) -> Chart:
    return view.marked(outlier_map(view.points, side, view.chosen))
