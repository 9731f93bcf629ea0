"""Plots and numbers that several lessons show."""

from dataclasses import replace

from mahaviz.figures.contours import contours, overlay
from mahaviz.figures.points import Span
from mahaviz.figures.scene import Scene
from mahaviz.figures.style import Chart
from mahaviz.notices.phrases import counted
from mahaviz.stats.estimates import Mask
from mahaviz.web.shared.panels.counts import SIDES
from mahaviz.web.shared.view import View


def overlay_plot(scene: Scene, x: Span, y: Span) -> Chart:
    """Both cut-offs, on axes that do not move when the control changes the rows."""
    return _stretched(overlay(replace(scene, window=(x, y))))


def robust_plot(scene: Scene, x: Span, y: Span) -> Chart:
    """The robust cut-off on such axes, titled with its count alone, as its flags may be wrong."""
    chart = _stretched(contours(replace(scene, window=(x, y)), "robust"))
    return replace(chart, title=f"The robust distance flags {counted(scene.analysis.robust.count)}")


def without_legend(chart: Chart, how: str) -> Chart:
    """For a plot in which the usual legend would call good rows masked."""
    chart.figure["layout"]["showlegend"] = False
    return replace(chart, how=how)


def _stretched(chart: Chart) -> Chart:
    """Let the axes fill the plot's box, on two different scales."""
    chart.figure["layout"]["yaxis"].pop("scaleanchor", None)
    return chart


def found_counts(view: View, planted: Mask | None) -> dict[str, object]:
    """How many of the planted rows each distance flags."""
    flags = {side: view.analysis.side(side).flagged[planted] for side in SIDES}
    numbers = {side: int(flagged.sum()) for side, flagged in flags.items()}
    return {**numbers, "planted": counted(len(flags["robust"]), "outlier")}
