"""The share of clean rows that each rule flags, against the size of the table."""

import math

from mahaviz.experiments.false_alarms import FalseAlarms
from mahaviz.figures.style import (
    INK,
    MUTED,
    ROBUST,
    TRUTH,
    Chart,
    axis,
    figure,
    line,
    rule,
    rule_label,
)


def false_alarm_curves(rates: FalseAlarms, n: int) -> Chart:
    sizes, hover = list(rates.sizes), "%{x} rows: %{y:.1%}<extra></extra>"
    at = min(range(len(sizes)), key=lambda k: abs(sizes[k] - n))
    advice = {"5p": 5 * rates.p, "p²": rates.p**2}
    traces = [
        line(sizes, rates.textbook, ROBUST, 2.5, name="textbook", hovertemplate=hover),
        line(sizes, rates.calibrated, TRUTH, 2.5, "dash", name="calibrated", hovertemplate=hover),
    ]
    return Chart(
        f"On average, with {sizes[at]:,} rows, the textbook cut-off flags {rates.textbook[at]:.0%}"
        f" and the calibrated one {rates.calibrated[at]:.0%}",
        figure(
            traces,
            xaxis=axis("Rows (log scale)", type="log", tickvals=[20, 50, 100, 200, 500]),
            yaxis=axis("Clean rows flagged", tickformat=".0%", rangemode="tozero"),
            shapes=[
                *(rule(size, "x", MUTED, "dot", 1) for size in advice.values()),
                rule(rates.alpha, "y", MUTED, "dot", 1),
                rule(n, "x", INK, "solid", 1),
            ],
            annotations=[rule_label(math.log10(at), f" {name}") for name, at in advice.items()],
        ),
        f"Averages over simulated clean tables. Both rules promise {rates.alpha:.1%}.",
    )
