"""Box plots of both distances for two groups of rows, on a cube-root scale."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.figures.style import COLOURS, Chart, Json, axis, faded, figure
from mahaviz.notices.phrases import number
from mahaviz.stats.estimates import Floats, Mask

_PARTS = ("lowerfence", "q1", "median", "q3", "upperfence")


@dataclass(frozen=True)
class Box:
    """Smallest value, quartiles and largest value of one group of rows."""

    group: str
    count: int
    five: tuple[float, ...]


def box_groups(analysis: Analysis) -> dict[str, Mask]:
    """True inliers and outliers, or unflagged and flagged rows where there is no truth."""
    if analysis.truth is None:
        names, outlying = ("Unflagged rows", "Flagged rows"), analysis.robust.flagged
    else:
        names, outlying = ("True inliers", "True outliers"), analysis.truth
    return {names[0]: analysis.scored & ~outlying, names[1]: analysis.scored & outlying}


def boxes(distances: Floats, groups: dict[str, Mask]) -> list[Box]:
    parts = {name: distances[mask] for name, mask in groups.items() if mask.any()}
    return [Box(name, len(values), _five_numbers(values)) for name, values in parts.items()]


def _five_numbers(values: Floats) -> tuple[float, ...]:
    return tuple(np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist())


def box_plots(sides: dict[str, list[Box]]) -> Chart:
    top = max(box.five[-1] for boxes in sides.values() for box in boxes)
    ticks = _ticks(top)
    traces = [_trace(side, boxes) for side, boxes in sides.items()]
    return Chart(
        _finding(sides),
        figure(
            traces,
            boxmode="group",
            yaxis=axis(
                "Distance (cube-root scale)",
                tickvals=np.cbrt(ticks),
                ticktext=[number(tick) for tick in ticks],
                rangemode="tozero",
            ),
        ),
        "A box holds the middle half of the rows, split at the median; whiskers span them all.",
    )


def _trace(side: str, boxes: list[Box]) -> Json:
    colour = COLOURS[side]
    groups = [f"{box.group} ({box.count:,})" for box in boxes]
    parts = dict(zip(_PARTS, np.cbrt([box.five for box in boxes]).T, strict=True))
    box = {
        "type": "box",
        "name": side,
        "x": groups,
        "line": {"color": colour, "width": 1.5},
        "fillcolor": faded(colour, 0.2),
        "hoverinfo": "skip",  # it would give the cube roots
    }
    return box | parts


def _ticks(top: float) -> list[float]:
    """Round values, far enough apart on this scale to be read."""
    ticks = [0.0]
    for value in (m * 10.0**e for e in range(-1, int(np.log10(top)) + 2) for m in (1, 2, 5)):
        if np.cbrt(value) - np.cbrt(ticks[-1]) > np.cbrt(top) / 14:
            ticks.append(value)
    return ticks


def _finding(sides: dict[str, list[Box]]) -> str:
    classical, robust = sides["classical"][-1], sides["robust"][-1]
    return (
        f"{robust.group}: median distance {number(robust.five[2])} robust,"
        f" {number(classical.five[2])} classical"
    )
