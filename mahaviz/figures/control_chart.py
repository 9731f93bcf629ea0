"""One distance against time, with its limit, the reference's stretch and the alarms."""

import numpy as np

from mahaviz.analysis.monitoring import Watched
from mahaviz.figures.style import (
    COLOURS,
    INK,
    MUTED,
    PAPER,
    PLAIN,
    ROBUST,
    SYMBOLS,
    TRUTH,
    Chart,
    Json,
    axis,
    dots,
    faded,
    figure,
    rule,
)
from mahaviz.figures.time_series import Series, positions, span, time_axis
from mahaviz.findings.alarms import side_title
from mahaviz.notices.phrases import number

_MOST_SHADED = 60
_MOST_NUMBERED = 12
_LINEAR_UP_TO = 4  # times the limit
_HIGHEST = 1000  # times the limit; a farther row is drawn at the top


def control_chart(watched: Watched, side: str, chosen: int | None = None) -> Chart:
    """`chosen` is an alarm's number, from 0. Both sides' charts have the same axes."""
    timeline, cutoff, colour = watched.timeline, watched.analysis.side(side).cutoff, COLOURS[side]
    everything, (up, low, high) = range(len(timeline.order)), _distance_axis(watched)
    distances = watched.distances(side)
    series = Series.of(timeline, everything, distances.clip(low, high))
    traces = series.traces(MUTED if series.extremes else PLAIN, f"{side} distance")
    traces[-1]["meta"] = "timeline"
    if series.extremes is None:
        beyond = np.flatnonzero(distances > cutoff)
        x = positions(timeline, beyond)
        size = 4.5 if len(everything) > 300 else 7
        traces.append(dots(x, series.middle[beyond], colour, SYMBOLS[side], size))
    shaded = watched.longest(_MOST_SHADED)
    shapes = [
        span(timeline, alarm.start, alarm.end, faded(ROBUST, 0.17 if k == chosen else 0.07))
        for k in {*shaded, *([] if chosen is None else [chosen])}
        for alarm in [watched.alarms[k]]
    ]
    limit = {"xref": "paper", "x": 1, "xanchor": "left", "text": f"limit<br>{number(cutoff)}"}
    height = float(np.log10(cutoff)) if up["type"] == "log" else cutoff
    labels = [limit | {"y": height, "font": {"color": colour}, "align": "left"}]
    if stretch := watched.stretch:
        shapes.append(span(timeline, stretch[0], stretch[-1], faded(TRUTH, 0.09)))
        at = {"x": positions(timeline, [stretch[0]])[0], "xanchor": "left", "yanchor": "top"}
        labels.append(at | {"yref": "paper", "y": 1, "text": "reference", "font": {"color": TRUTH}})
    if side == "robust" and shaded:
        labels += _badges(watched, shaded[:_MOST_NUMBERED], chosen)
    layout = {
        "xaxis": time_axis(timeline, everything),
        "yaxis": up,
        "shapes": [*shapes, rule(cutoff, "y", colour)],
        "annotations": labels,
        "margin": {"l": 52, "r": 44, "t": 20 if side == "robust" else 6, "b": 22},
        "dragmode": "select",
        "selectdirection": "h",
    }
    return Chart(side_title(watched, side), figure(traces, **layout), _how(watched, side, series))


def _distance_axis(watched: Watched) -> tuple[Json, float, float]:
    """The axis, with the least and the greatest distance that it can show."""
    sides = watched.analysis.classical, watched.analysis.robust
    cutoff = max(side.cutoff for side in sides)
    farthest = max(float(np.fmax.reduce(side.distances, initial=1.3 * cutoff)) for side in sides)
    if farthest <= _LINEAR_UP_TO * cutoff:
        linear = axis("Distance", type="linear", range=[0, 1.15 * farthest], fixedrange=True)
        return linear, 0, farthest
    low, high = cutoff / 4, min(farthest, _HIGHEST * cutoff)
    steps = [1, 2, 5] if high / low < 100 else [1]
    ticks = np.outer(10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1), steps).ravel()
    ends = np.log10([low, high]) + np.log10(high / low) * np.array([-0.02, 0.05])
    log = axis("Distance (log)", type="log", range=ends, tickvals=ticks, fixedrange=True)
    return log | {"ticktext": [number(tick) for tick in ticks]}, low, high


def _badges(watched: Watched, longest: list[int], chosen: int | None) -> list[Json]:
    """Numbered marks along the top, which choose an alarm when clicked. None covers another."""
    times = watched.timeline.times.astype(float)
    room, kept = 0.03 * (times[-1] - times[0]), dict[int, int]()
    for k in longest if chosen is None else [chosen, *longest]:
        middle = (watched.alarms[k].start + watched.alarms[k].end) // 2
        if all(abs(times[middle] - times[other]) > room for other in kept.values()):
            kept[k] = middle
    return [
        {
            "name": str(k + 1),
            "x": positions(watched.timeline, [middle])[0],
            "yref": "paper",
            "y": 1,
            "yanchor": "bottom",
            "text": f"\u2009{k + 1}\u2009",
            "font": {"size": 11, "color": PAPER if k == chosen else INK},
            "bgcolor": ROBUST if k == chosen else PAPER,
            "bordercolor": ROBUST,
            "captureevents": True,
        }
        for k, middle in kept.items()
    ]


def _how(watched: Watched, side: str, series: Series) -> str:
    if side == "classical":
        return "Each row’s distance from the mean and covariance of all the reference’s rows."
    words = "Each row’s distance from the reference’s robust estimate."
    if watched.alarms:
        many = len(watched.alarms) > _MOST_SHADED
        words += f" {f'The {_MOST_SHADED} longest alarms' if many else 'Alarms'} are shaded blue."
    if series.extremes:
        size = series.places[1] - series.places[0]
        words += f" The line is the median of each {size:,} rows, and the grey their range."
    return words
