"""Each column's share of one row's squared robust distance."""

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.analysis.explain import outside_parts
from mahaviz.figures.style import (
    MUTED,
    PLAIN,
    ROBUST,
    Chart,
    axis,
    category_axis,
    figure,
    literal,
    rule,
    short,
)
from mahaviz.findings.headline import row_name
from mahaviz.notices.phrases import counted, number
from mahaviz.stats.estimates import Floats

_MOST_BARS = 14


def contribution_bars(analysis: Analysis, row: int, shares: Floats) -> Chart:
    """`shares` are the analysed columns'. A gross error in a checked column gets a bar too."""
    outside = outside_parts(analysis, row)
    columns, shares = [*analysis.columns, *outside], np.append(shares, list(outside.values()))
    order = np.argsort(-np.abs(shares))
    shown, rest = order[:_MOST_BARS], order[_MOST_BARS:]
    shown = shown[np.argsort(-shares[shown])]
    names, values = [columns[j] for j in shown], shares[shown].tolist()
    if len(rest):
        names.append(counted(len(rest), "other column"))
        values.append(shares[rest].sum())
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": list(range(len(names))),
        "width": min(0.7, 0.12 * len(names)),
        "marker": {"color": [ROBUST if value > 0 else PLAIN for value in values]},
        "hovertext": [literal(name) for name in names],
        "hovertemplate": "%{hovertext}: %{x:,.3~r}<extra></extra>",
    }
    return Chart(
        f"{row_name(analysis, row)}: {names[0]} adds most to its distance"
        f" of {number(analysis.robust.distances[row])}",
        figure(
            [bars],
            xaxis=axis("Share of d²"),
            yaxis=category_axis([short(name) for name in names]),
            shapes=[rule(0, "x", MUTED, "solid", 1)],
            margin={"t": 8},
        ),
        "The bars (Shapley values) add up to the squared robust distance, d²."
        " A negative bar makes the other columns less surprising.",
    )
