"""Rows flagged, and their cost, against the cut-off."""

from collections.abc import Callable

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.analysis.tradeoff import Sweep, cost
from mahaviz.figures.style import COLOURS, SYMBOLS, TRUTH, Chart, Json, axis, dots, figure, line
from mahaviz.findings.threshold import cost_finding, cutoff_text
from mahaviz.notices.phrases import counted
from mahaviz.spec.threshold_page import Costs
from mahaviz.stats.estimates import Floats


def flagged_curve(analysis: Analysis, sweeps: dict[str, Sweep]) -> Chart:
    robust = analysis.robust
    now = {side: float(analysis.side(side).count) for side in sweeps}
    return Chart(
        f"A robust cut-off of {cutoff_text(robust)} flags {counted(robust.count)}",
        _figure(analysis, sweeps, lambda sweep: sweep.flagged.astype(float), now, "Rows flagged"),
        "Markers show the current setting. On a flat stretch, the exact cut-off matters little.",
    )


def cost_curve(analysis: Analysis, sweeps: dict[str, Sweep], costs: Costs) -> Chart:
    """For a table whose truth is known."""
    now = {side: cost(analysis, analysis.side(side), costs) for side in sweeps}
    robust, drawn = (
        sweeps["robust"],
        _figure(analysis, sweeps, lambda s: s.costs, now, "Total cost"),
    )
    best = slice(robust.cheapest, robust.cheapest + 1)
    star = dots(robust.cutoffs[best], robust.costs[best], TRUTH, "star", 15, name="lowest cost")
    drawn["data"].append(star)
    how = "Reviews of flagged rows plus missed outliers, on this table. New data will differ."
    return Chart(cost_finding(now["robust"], robust), drawn, how)


def _figure(
    analysis: Analysis,
    sweeps: dict[str, Sweep],
    height: Callable[[Sweep], Floats],
    now: dict[str, float],
    title: str,
) -> Json:
    traces = []
    hover = "cut-off %{x:.6~g}: %{y:,}"
    for side, sweep in sweeps.items():
        colour, cutoff = COLOURS[side], analysis.side(side).cutoff
        traces += [
            line(sweep.cutoffs, height(sweep), colour, 2.5, name=side, hovertemplate=hover),
            dots([cutoff], [now[side]], colour, SYMBOLS[side], 12, cliponaxis=False),
        ]
    robust = sweeps["robust"]
    usual = analysis.robust.law.cutoff(0.001)
    top = float(np.clip(robust.cutoffs[0], usual, 3 * usual))
    top = 1.05 * max(
        top, analysis.robust.cutoff, robust.cutoffs[robust.cheapest] * (robust.caught is not None)
    )
    return figure(
        traces,
        xaxis=axis("Cut-off distance", range=[0, top]),
        yaxis=axis(title, rangemode="tozero"),
    )
