"""Caught, missed and false alarms as a picture of dots."""

import math

import numpy as np

from mahaviz.analysis.tradeoff import Tally
from mahaviz.figures.style import COLOURS, INK, PLAIN, SYMBOLS, Chart, dots, faded, figure
from mahaviz.findings.evaluation import truth_caveats
from mahaviz.findings.headline import outcome

_MOST_DOTS = 300


def outcome_dots(tally: Tally, side: str) -> Chart:
    kinds = [
        ("caught", tally.caught, COLOURS[side], SYMBOLS[side]),
        ("missed", tally.missed, INK, "x"),
        ("false alarms", tally.false_alarms, COLOURS[side], "circle-open"),
        ("rightly passed", tally.cleared, faded(PLAIN, 0.4), "circle"),
    ]
    if tally.unknown:
        kinds.append(("of unknown truth", tally.unknown, PLAIN, "square-open"))
    total = sum(kind[1] for kind in kinds)
    each = math.ceil(total / _MOST_DOTS)
    high = max(4, round(math.sqrt(total / each / 3)))
    traces, used = [], 0
    for name, rows, colour, symbol in kinds:
        places = used + np.arange(math.ceil(rows / each))
        used += len(places)
        x, y = (places // high, places % high) if rows else ([None], [None])
        traces.append(dots(x, y, colour, symbol, 9, name=f"{rows:,} {name}"))
    hidden = {"visible": False, "fixedrange": True}
    how = "Each dot is one row." if each == 1 else f"Each dot stands for up to {each:,} rows."
    return Chart(
        f"The {side} distance {outcome(tally)}",
        figure(
            traces,
            xaxis=hidden | {"range": [-1, math.ceil(total / each / high) + 2]},
            yaxis=hidden | {"range": [high - 0.4, -1]},
            margin={"t": 48, "l": 4, "r": 4, "b": 4},
        ),
        " ".join([how, *truth_caveats(tally)]),
    )
