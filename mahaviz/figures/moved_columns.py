"""The columns that moved in an alarm: ranked, and against their normal bands."""

import numpy as np

from mahaviz.analysis.monitoring import BAND, Watched
from mahaviz.figures.style import (
    INK,
    MUTED,
    PLAIN,
    ROBUST,
    TRUTH,
    Chart,
    Json,
    axis,
    category_axis,
    dots,
    faded,
    figure,
    literal,
    rule,
    short,
)
from mahaviz.figures.time_series import Series, positions, span, time_axis
from mahaviz.findings.alarms import BAND_WORDS, CLEAR_SHIFT, band_title, cause, movement
from mahaviz.findings.words import count, number
from mahaviz.stats.estimates import Floats

_MOST_BARS = 6
_MOST_STRIPS = 3
_LEAST_CONTEXT = 40  # rows on each side of the alarm
_ARROWS = {"rose": "↑ ", "fell": "↓ ", "swung": "↕ "}


def moved_ranking(watched: Watched, chosen: int) -> Chart:
    alarm, columns = watched.alarms[chosen], watched.analysis.columns
    ranked = np.argsort(-alarm.shift_sizes, kind="stable")[:_MOST_BARS]
    sizes = alarm.shift_sizes[ranked]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": sizes,
        "y": list(range(len(ranked))),
        "width": min(0.7, 0.14 * len(ranked)),
        "marker": {"color": [ROBUST if size > BAND else PLAIN for size in sizes]},
        "text": [
            _ARROWS[movement(alarm, j)] * bool(size > CLEAR_SHIFT) + number(size, 2)
            for j, size in zip(ranked, sizes, strict=True)
        ],
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": [literal(columns[j]) for j in ranked],
        "hovertemplate": "%{hovertext}: %{text}<extra></extra>",
    }
    rest = len(columns) - len(ranked)
    return Chart(
        f"Alarm {chosen + 1:,}: {cause(watched, alarm)}",
        figure(
            [bars],
            xaxis=axis("Standard deviations from normal", range=[0, 1.2 * max(sizes[0], BAND)]),
            yaxis=category_axis([short(columns[j]) for j in ranked]),
            shapes=[rule(BAND, "x", TRUTH, "dot", 1) | {"layer": "below"}],
            margin={"t": 4, "b": 36},
        ),
        "Root mean square over the alarm’s flagged rows. The dotted line is the normal band’s edge."
        + f" {count(rest, 'other column')} moved less." * (rest > 0),
    )


def moved_bands(watched: Watched, chosen: int) -> Chart:
    """The columns that moved most, one above another, during an alarm and around it."""
    alarm, timeline, analysis = watched.alarms[chosen], watched.timeline, watched.analysis
    context = max(_LEAST_CONTEXT, (alarm.end - alarm.start) // 2)
    places = range(max(alarm.start - context, 0), min(alarm.end + context + 1, len(timeline.order)))
    rows = timeline.order[places.start : places.stop]
    ranked = np.argsort(-alarm.shift_sizes, kind="stable")[:_MOST_STRIPS].tolist()
    traces, labels, axes = [], [], {}
    shapes = [span(timeline, alarm.start, alarm.end, faded(ROBUST, 0.08))]
    for k, column in enumerate(ranked):
        name, y = analysis.columns[column], f"y{k + 1 if k else ''}"
        values = analysis.table.frame[name].to_numpy(dtype=float)[rows]
        series = Series.of(timeline, places, np.where(analysis.scored[rows], values, np.nan))
        low, centre, high = watched.band(column)
        traces += series.traces(MUTED, name, yaxis=y)
        if series.extremes is None:
            out = np.flatnonzero((series.middle < low) | (series.middle > high))
            x = positions(timeline, series.places[out])
            traces.append(dots(x, series.middle[out], ROBUST, "diamond", 5, yaxis=y))
        top, edges = 1 - k / len(ranked), _finite_edges(low, high, centre, values)
        across: Json = {"xref": "paper", "x0": 0, "x1": 1, "yref": y, "layer": "below"}
        band = {"type": "rect", "fillcolor": faded(TRUTH, 0.13), "line": {"width": 0}}
        shapes.append(across | band | {"y0": edges[0], "y1": edges[1]})
        domain = [top - 1 / len(ranked), top - 0.075]
        axes[f"yaxis{y[1:]}"] = {
            "domain": domain,
            "nticks": 4,
            "showgrid": False,
            "fixedrange": True,
        }
        normal = " to ".join(analysis.table.as_written(name, e, _digits(*edges)) for e in edges)
        corner = {"xref": "paper", "yref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom"}
        text = f"<b>{short(name, 40)}</b>  normally {literal(normal)}"
        labels.append(corner | {"y": domain[1], "text": text, "font": {"color": INK}})
    return Chart(
        band_title(watched, alarm),
        figure(
            traces,
            xaxis=time_axis(timeline, places) | {"anchor": y},
            shapes=shapes,
            annotations=labels,
            margin={"t": 4, "r": 44, "b": 24},
            **axes,
        ),
        f"{BAND_WORDS} It is green, and the alarm is shaded blue.",
    )


def _digits(low: float, high: float) -> int:
    """Enough significant digits to give a band's width to two."""
    size, width = max(abs(low), abs(high)), high - low
    return int(np.floor(np.log10(size)) - np.floor(np.log10(width))) + 2 if width > 0 else 4


def _finite_edges(low: float, high: float, centre: float, values: Floats) -> list[float]:
    """A transformation may leave a band open on one side. It then ends at the farthest value."""
    seen = np.append(values[np.isfinite(values)], centre)
    return [low if np.isfinite(low) else seen.min(), high if np.isfinite(high) else seen.max()]
