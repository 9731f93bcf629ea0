"""Plots and numbers that several lessons show."""

from dataclasses import replace

from mahaviz.figures.contours import Scene, contours
from mahaviz.figures.points import Span
from mahaviz.figures.style import Chart
from mahaviz.findings.words import count
from mahaviz.stats.estimates import Mask
from mahaviz.web.panels.counts import SIDES
from mahaviz.web.view import View


def with_fixed_axes(chart: Chart, x: Span, y: Span) -> Chart:
    """Fix the ranges of the axes, so that they do not move when the control changes the rows."""
    layout = chart.figure["layout"]
    layout["xaxis"]["range"], layout["yaxis"]["range"] = x, y
    layout["yaxis"].pop("scaleanchor", None)
    return chart


def robust_plot(scene: Scene, x: Span, y: Span) -> Chart:
    """The robust contour plot, titled with its count alone, as its flags may be wrong."""
    title = f"The robust distance flags {count(scene.analysis.robust.count)}"
    return replace(with_fixed_axes(contours(scene, "robust"), x, y), title=title)


def found_counts(view: View, planted: Mask | None) -> dict[str, object]:
    """How many of the planted rows each distance flags."""
    flags = {side: view.analysis.side(side).flagged[planted] for side in SIDES}
    numbers = {side: int(flagged.sum()) for side, flagged in flags.items()}
    return {**numbers, "planted": count(len(flags["robust"]), "outlier")}
