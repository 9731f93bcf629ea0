"""Estimated finds, waste and cost against the number of rows reviewed, where no truth is known."""

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.analysis.tradeoff import Sweep, estimated_cost
from mahaviz.figures.style import (
    INK,
    MUTED,
    ROBUST,
    TRUTH,
    Chart,
    Json,
    axis,
    dots,
    figure,
    line,
    rule,
    rule_label,
)
from mahaviz.notices.phrases import amount, counted, number
from mahaviz.spec.threshold_page import Costs
from mahaviz.stats.estimates import Floats

_HOVER = "%{x:,} rows: about %{y:,.0f}<extra></extra>"


def finds_curve(analysis: Analysis, sweep: Sweep) -> Chart:
    rows, now = _reviewed(analysis, sweep), analysis.robust.count
    real, found = analysis.finds.among(rows), round(float(analysis.finds.among(now)))
    traces = [
        line(rows, real, ROBUST, 2.5, name="real finds", hovertemplate=_HOVER),
        line(rows, rows - real, MUTED, 2.5, "dash", name="wasted reviews", hovertemplate=_HOVER),
    ]
    return Chart(
        f"Reviewing {counted(now)} brings an estimated {counted(found, 'real find')}",
        _figure(analysis, traces, rows, "Rows (estimated)"),
        "Estimates: a real find is a row beyond the number that chance puts so far out. It is"
        " unusual, but need not be wrong.",
    )


def estimated_cost_curve(analysis: Analysis, sweep: Sweep, costs: Costs) -> Chart:
    rows, best = _reviewed(analysis, sweep), int(sweep.flagged[sweep.cheapest])
    now, lowest = estimated_cost(analysis, [analysis.robust.count, best], costs)
    traces = [
        line(rows, estimated_cost(analysis, rows, costs), ROBUST, 2.5, hovertemplate=_HOVER),
        dots([best], [lowest], TRUTH, "star", 15, name="recommended", cliponaxis=False),
    ]
    other = f"; reviewing {counted(best)}, about {number(lowest)}"
    return Chart(
        f"This cut-off costs about {number(now)}{', the least' if now <= lowest else other}",
        _figure(analysis, traces, rows, "Total cost (estimated)"),
        f"An estimate, at {amount(costs.review_cost)} for a review and {amount(costs.miss_cost)}"
        " for a missed outlier. Errors that look ordinary are not counted.",
    )


def _reviewed(analysis: Analysis, sweep: Sweep) -> Floats:
    """The numbers of rows to draw: well past the recommended one, and past the present one."""
    most = max(2 * sweep.flagged[sweep.cheapest], 1.2 * analysis.robust.count, 10)
    most = min(most, sweep.flagged[-1])
    return np.append(sweep.flagged[sweep.flagged < most], np.ceil(most)).astype(float)


def _figure(analysis: Analysis, traces: list[Json], rows: Floats, title: str) -> Json:
    now = analysis.robust.count
    return figure(
        traces,
        xaxis=axis("Rows reviewed, worst first", range=[0, 1.01 * rows[-1]]),
        yaxis=axis(title, rangemode="tozero"),
        showlegend=True,
        shapes=[rule(now, "x", INK, "solid", 1)],
        annotations=[rule_label(now, " now ", INK, "left" if now < rows[-1] / 2 else "right")],
    )
