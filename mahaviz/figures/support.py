"""Resistance to outliers and efficiency, against the MCD's support."""

from collections.abc import Sequence

from mahaviz.experiments.support import SupportTradeoff
from mahaviz.figures.style import MUTED, ROBUST, TRUTH, Chart, axis, dots, figure, line, rule


def support_curves(
    tradeoffs: Sequence[SupportTradeoff], now: SupportTradeoff, contamination: float
) -> Chart:
    x = [each.fraction for each in tradeoffs]
    traces = [
        line(x, [each.resists for each in tradeoffs], ROBUST, 2.5, name="outliers resisted"),
        line(x, [each.efficiency for each in tradeoffs], TRUTH, 2.5, "dash", name="efficiency"),
        dots([now.fraction], [now.resists], ROBUST, "diamond", 12, cliponaxis=False),
        dots([now.fraction], [now.efficiency], TRUTH, "circle", 11, cliponaxis=False),
    ]
    words = {"text": "outliers in this table", "xref": "paper", "x": 1, "y": contamination}
    return Chart(
        f"This support resists {now.resists:.0%} outliers, at {now.efficiency:.0%} efficiency",
        figure(
            traces,
            xaxis=axis("Support", tickformat=".0%", range=[0.49, 1.01]),
            yaxis=axis("Share", tickformat=".0%", range=[0, 1.02]),
            shapes=[rule(contamination, "y", MUTED, "dot")],
            annotations=[words | {"xanchor": "right", "yanchor": "bottom"}],
        ),
        "Efficiency is that of the subset's centre on clean data, before reweighting.",
    )
