"""One respondent's answers, beside what their other answers lead one to expect."""

from collections.abc import Sequence

import numpy as np

from mahaviz.figures.style import INK, TRUTH, Chart, axis, faded, figure, short
from mahaviz.stats.estimates import Floats


def respondent_chart(
    finding: str,
    items: Sequence[str],
    answers: Floats,
    low: Floats,
    high: Floats,
    scale: tuple[float, float],
) -> Chart:
    places, (bottom, top) = np.arange(len(items)), (scale[0] - 0.4, scale[1] + 0.4)
    low, high = np.clip([low, high], bottom, top)
    ranges = {
        "type": "bar",
        "x": places,
        "base": low,
        "y": high - low,
        "marker": {"color": faded(TRUTH, 0.2)},
        "hoverinfo": "skip",
    }
    names = [short(name) for name in items]
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": places,
        "y": answers,
        "text": names,
        "marker": {"color": INK, "size": 8},
        "hovertemplate": "%{text}: %{y}<extra></extra>",
    }
    step = len(items) // 30 + 1
    ticks = {"tickvals": places[::step], "ticktext": names[::step], "showgrid": False}
    return Chart(
        finding,
        figure(
            [ranges, dots],
            xaxis=axis("Item", range=[-0.6, len(items) - 0.4], zeroline=False, **ticks),
            yaxis=axis("Answer", range=[bottom, top], dtick=1 + (top - bottom) // 8),
            bargap=0.25,
            margin={"t": 6, "b": 36},
            showlegend=False,
        ),
        "The dots are the answers. Green is what is ordinary, given this person's other answers."
        " An unusual person need not be a careless one.",
    )
