"""A distance or the accumulated evidence against time, with its limit and the alarms."""

import numpy as np

from mahaviz.analysis.monitoring import Track, Watched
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
from mahaviz.findings.alarms import evidence_title, rule_words, side_title
from mahaviz.notices.phrases import number

_MOST_SHADED = 60
_MOST_NUMBERED = 12
_MOST_EVIDENCE = 5  # times the limit
_LINEAR_UP_TO = 4  # times the limit
_HIGHEST = 1000  # times the limit; a farther row is drawn at the top


def control_chart(track: Track, side: str, chosen: int | None = None) -> Chart:
    """`chosen` is an alarm's number, from 0. Both sides' charts have the same axes."""
    watched, timeline = track.watched, track.timeline
    cutoff, colour = watched.analysis.side(side).cutoff, COLOURS[side]
    everything, (up, low, high) = range(len(timeline.order)), _distance_axis(watched)
    distances = track.distances(side)
    series = Series.of(timeline, everything, distances.clip(low, high))
    traces = _line(track, series, MUTED if series.extremes else PLAIN, f"{side} distance")
    if series.extremes is None:
        beyond = np.flatnonzero(distances > cutoff)
        x = positions(timeline, beyond)
        size = 4.5 if len(everything) > 300 else 7
        traces.append(dots(x, series.middle[beyond], colour, SYMBOLS[side], size))
    numbered = side == "robust" and watched.evidence is None
    layout = _layout(track, up, (cutoff, f"limit<br>{number(cutoff)}", colour), chosen, numbered)
    return Chart(side_title(track, side), figure(traces, **layout), _how(track, side, series))


def evidence_chart(track: Track, chosen: int | None = None) -> Chart:
    """The statistic of the MEWMA chart, as a share of its limit."""
    watched = track.watched
    assert watched.evidence is not None
    evidence = watched.evidence[track.places].clip(max=_MOST_EVIDENCE)
    series = Series.of(track.timeline, range(len(evidence)), evidence)
    top = 1.1 * float(np.fmax.reduce(evidence, initial=1.3))
    up = axis("× the limit", type="linear", range=[0, top], fixedrange=True)
    layout = _layout(track, up, (1, "limit", ROBUST), chosen, numbered=True)
    traces = _line(track, series, ROBUST, "evidence")
    words = rule_words(watched.analysis) + _shading_words(track)
    words += f" The line stops at {_MOST_EVIDENCE}." * bool((evidence == _MOST_EVIDENCE).any())
    return Chart(evidence_title(track), figure(traces, **layout), words)


def _line(track: Track, series: Series, colour: str, name: str) -> list[Json]:
    """A drag along the last trace chooses the reference, by places in the whole table."""
    traces = series.traces(colour, name)
    traces[-1] |= {"meta": "timeline", "customdata": track.places[traces[-1]["customdata"] - 1] + 1}
    return traces


def _layout(
    track: Track, up: Json, limit: tuple[float, str, str], chosen: int | None, numbered: bool
) -> Json:
    watched, timeline, (level, text, colour) = track.watched, track.timeline, limit
    shaded = watched.longest(_MOST_SHADED, track.name)
    shaded = list(dict.fromkeys(shaded if chosen is None else [chosen, *shaded]))
    spans = {k: track.span(watched.alarms[k]) for k in shaded}
    shapes = [
        span(timeline, each[0], each[-1], faded(ROBUST, 0.17 if k == chosen else 0.07))
        for k, each in spans.items()
    ]
    beside = {"xref": "paper", "x": 1, "xanchor": "left", "text": text, "align": "left"}
    height = float(np.log10(level)) if up["type"] == "log" else level
    labels = [beside | {"y": height, "font": {"color": colour}}]
    if stretch := track.own(watched.stretch):
        shapes.append(span(timeline, stretch[0], stretch[-1], faded(TRUTH, 0.09)))
        at = {"x": positions(timeline, [stretch[0]])[0], "xanchor": "left", "yanchor": "top"}
        labels.append(at | {"yref": "paper", "y": 1, "text": "reference", "font": {"color": TRUTH}})
    if numbered:
        labels += _badges(track, {k: spans[k] for k in shaded[:_MOST_NUMBERED]}, chosen)
    return {
        "xaxis": time_axis(timeline, range(len(timeline.order))),
        "yaxis": up,
        "shapes": [*shapes, rule(level, "y", colour)],
        "annotations": labels,
        "margin": {"l": 52, "r": 44, "t": 20 if numbered else 6, "b": 22},
        "dragmode": "select",
        "selectdirection": "h",
    }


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


def _badges(track: Track, spans: dict[int, range], chosen: int | None) -> list[Json]:
    """Numbered marks along the top, which choose an alarm when clicked. None covers another."""
    times = track.timeline.times.astype(float)
    room, kept = 0.03 * (times[-1] - times[0]), dict[int, int]()
    for k, places in spans.items():
        middle = places[len(places) // 2]
        if all(abs(times[middle] - times[other]) > room for other in kept.values()):
            kept[k] = middle
    return [
        {
            "name": str(k + 1),
            "x": positions(track.timeline, [middle])[0],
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


def _shading_words(track: Track) -> str:
    count = sum(alarm.group == track.name for alarm in track.watched.alarms)
    which = f"The {_MOST_SHADED} longest alarms" if count > _MOST_SHADED else "Alarms"
    return f" {which} are shaded blue." * bool(count)


def _how(track: Track, side: str, series: Series) -> str:
    if side == "classical":
        return "Each row’s distance from the mean and covariance of all the reference’s rows."
    words = "Each row’s distance from the reference’s robust estimate."
    if track.watched.evidence is None:
        words += _shading_words(track)
    if series.extremes:
        size = series.places[1] - series.places[0]
        words += f" The line is the median of each {size:,} rows, and the grey their range."
    return words
