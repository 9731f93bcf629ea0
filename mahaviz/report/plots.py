"""The dashboard's plots as plotly figures that carry their own titles."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Integral
from textwrap import wrap

import orjson
from plotly.graph_objects import Figure

from mahaviz.analysis import Analysis
from mahaviz.analysis.explain import column_parts
from mahaviz.analysis.moments import classical_and_robust
from mahaviz.analysis.monitoring import Watched
from mahaviz.analysis.planes import plane_for
from mahaviz.analysis.tradeoff import Sweep, sweep, tally
from mahaviz.analysis.wide import is_wide
from mahaviz.errors import DataError
from mahaviz.figures.boxes import box_groups, box_plots, boxes
from mahaviz.figures.by_row import by_row
from mahaviz.figures.cell_map import cells_chart
from mahaviz.figures.contours import contours, overlay, projection_note
from mahaviz.figures.contributions import contribution_bars
from mahaviz.figures.control_chart import control_chart
from mahaviz.figures.correlations import correlations
from mahaviz.figures.course import subject_course
from mahaviz.figures.distance_distance import distance_distance
from mahaviz.figures.histogram import distance_histogram, histogram
from mahaviz.figures.leverage import residual_against_leverage
from mahaviz.figures.outlier_map import outlier_map
from mahaviz.figures.points import drawn_points
from mahaviz.figures.precision_recall import precision_recall
from mahaviz.figures.quantile_quantile import quantile_quantile, quantiles
from mahaviz.figures.row_curves import curves_of, residual_curves, row_curves
from mahaviz.figures.scene import Scene
from mahaviz.figures.style import COLOURS, MUTED, Chart, literal, to_json
from mahaviz.figures.threshold_curves import flagged_curve
from mahaviz.spec.threshold_page import Costs
from mahaviz.stats.sampling import largest

# Characters in a line of the title and of the words under it, at plotly's default width.
_TITLE_WIDTH, _SUBTITLE_WIDTH = 76, 105
_PLOT_HEIGHT = 440


def plot(analysis: Analysis, kind: str = "contours", row: int | None = None) -> Figure:
    """One of `KINDS`. `row` is the position of a row to ring or, in "contributions", explain."""
    if not isinstance(kind, str) or kind not in KINDS:
        raise DataError(f"There is no plot {kind!r}. Choose one of {', '.join(KINDS)}.")
    if row is not None:
        rows = len(analysis.scored)
        if not isinstance(row, Integral) or not 0 <= row < rows:
            raise DataError(f"row must be a position from 0 to {rows - 1}, not {row!r}.")
        if not analysis.scored[row]:
            raise DataError(f"The row at position {row} was not scored. Choose another.")
    return _titled(KINDS[kind](analysis, row))


def _titled(chart: Chart) -> Figure:
    title, how = wrap(chart.title, _TITLE_WIDTH), wrap(chart.how, _SUBTITLE_WIDTH)
    figure = Figure(orjson.loads(to_json(chart.figure)))
    top = 20 * len(title) + 16 * len(how) + 24 + (figure.layout.margin.t or 30)
    if figure.layout.xaxis.side == "top":  # room for slanted names
        top += 50
    height = top + (figure.layout.height or _PLOT_HEIGHT)
    heading = {
        "text": "<br>".join(map(literal, title)),
        "font": {"size": 15, "weight": 600},
        "subtitle": {
            "text": "<br>".join(map(literal, how)),
            "font": {"size": 12, "color": MUTED, "weight": 400},
        },
        "x": 0.01,
        "y": 1 - 22 / height,
        "yanchor": "top" if len(title) > 1 else "bottom",
    }
    return figure.update_layout(title=heading, margin_t=top, height=height, dragmode="zoom")


def _contours(side: str | None, analysis: Analysis, row: int | None) -> Chart:
    if is_wide(analysis):
        return outlier_map(drawn_points(analysis, row), side or "robust", row)
    scene = Scene(drawn_points(analysis, row), plane_for(analysis), row)
    chart = contours(scene, side) if side else overlay(scene)
    return replace(chart, how=f"{chart.how} {projection_note(scene)}")


def _outlier_map(analysis: Analysis, row: int | None) -> Chart:
    if not is_wide(analysis):
        raise DataError("An outlier map needs principal components. Use method='robpca'.")
    return _contours("robust", analysis, row)


def _correlations(analysis: Analysis, _: int | None) -> Chart:
    if is_wide(analysis):
        raise DataError("Robust PCA estimates no correlations. Try 'outlier-map' or 'curves'.")
    return correlations(classical_and_robust(analysis))


def _or_worst(analysis: Analysis, row: int | None) -> int:
    return int(largest(analysis.robust.distances, 1)[0]) if row is None else row


def _leverage(side: str, analysis: Analysis, row: int | None) -> Chart:
    return residual_against_leverage(drawn_points(analysis, row), side, row)


def _contributions(analysis: Analysis, row: int | None) -> Chart:
    row = _or_worst(analysis, row)
    return contribution_bars(analysis, row, column_parts(analysis, row))


def _boxes(analysis: Analysis, _: int | None) -> Chart:
    groups = box_groups(analysis)
    return box_plots({side: boxes(analysis.side(side).distances, groups) for side in COLOURS})


def _histogram(side: str, analysis: Analysis, _: int | None) -> Chart:
    scores = analysis.side(side)
    return distance_histogram(histogram(analysis, scores), side, scores)


def _quantiles(side: str, analysis: Analysis, row: int | None) -> Chart:
    return quantile_quantile(analysis, side, quantiles(analysis, analysis.side(side)), row)


def _by_row(side: str, analysis: Analysis, row: int | None) -> Chart:
    return by_row(drawn_points(analysis, row), side, row)


def _sweeps(analysis: Analysis) -> dict[str, Sweep]:
    return {side: sweep(analysis, analysis.side(side), Costs()) for side in COLOURS}


def _precision_recall(analysis: Analysis, _: int | None) -> Chart:
    tallies = {side: known for side in COLOURS if (known := tally(analysis, analysis.side(side)))}
    if not tallies:
        raise DataError("This plot needs to know the true outliers. Name their column as truth.")
    return precision_recall(_sweeps(analysis), tallies)


KINDS: dict[str, Callable[[Analysis, int | None], Chart]] = {
    "contours": partial(_contours, None),
    "robust-contours": partial(_contours, "robust"),
    "classical-contours": partial(_contours, "classical"),
    "distance-distance": lambda analysis, row: distance_distance(drawn_points(analysis, row), row),
    "cells": lambda analysis, _: cells_chart(analysis),
    "boxes": _boxes,
    "contributions": _contributions,
    "correlations": _correlations,
    "histogram": partial(_histogram, "robust"),
    "classical-histogram": partial(_histogram, "classical"),
    "quantiles": partial(_quantiles, "robust"),
    "classical-quantiles": partial(_quantiles, "classical"),
    "by-row": partial(_by_row, "robust"),
    "classical-by-row": partial(_by_row, "classical"),
    "leverage": partial(_leverage, "robust"),
    "classical-leverage": partial(_leverage, "classical"),
    "course": lambda analysis, row: subject_course(analysis, _or_worst(analysis, row)),
    "outlier-map": _outlier_map,
    "curves": lambda analysis, row: row_curves(curves_of(analysis, row)),
    "residual-curves": lambda analysis, row: residual_curves(curves_of(analysis, row)),
    "time": lambda analysis, _: control_chart(Watched(analysis).whole, "robust"),
    "classical-time": lambda analysis, _: control_chart(Watched(analysis).whole, "classical"),
    "threshold": lambda analysis, _: flagged_curve(analysis, _sweeps(analysis)),
    "precision-recall": _precision_recall,
}
