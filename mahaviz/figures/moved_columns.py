"""The columns that moved in an alarm: ranked, and against their normal bands."""

import numpy as np
import pandas as pd

from mahaviz.analysis.alarms import BAND
from mahaviz.analysis.monitoring import Watched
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
    line,
    literal,
    rule,
    short,
)
from mahaviz.figures.time_series import Series, positions, span, time_axis
from mahaviz.findings.alarms import CLEAR_SHIFT, band_title, band_words, cause, movement
from mahaviz.notices.phrases import counted, number
from mahaviz.stats.estimates import Floats

_MOST_BARS = 6
_MOST_STRIPS = 3
_LEAST_CONTEXT = 40  # rows on each side of the alarm
_ARROWS = {"rose": "↑ ", "fell": "↓ ", "swung": "↕ "}


def moved_ranking(watched: Watched, chosen: int) -> Chart:
    alarm, columns = watched.alarms[chosen], watched.columns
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
        + f" {counted(rest, 'other column')} moved less." * (rest > 0),
    )


def moved_bands(watched: Watched, chosen: int) -> Chart:
    """The columns that moved most, one above another, during an alarm and around it."""
    alarm, timeline, analysis = watched.alarms[chosen], watched.timeline, watched.analysis
    context = max(_LEAST_CONTEXT, (alarm.end - alarm.start) // 2)
    places = range(max(alarm.start - context, 0), min(alarm.end + context + 1, len(timeline.order)))
    ranked = np.argsort(-alarm.shift_sizes, kind="stable")[:_MOST_STRIPS].tolist()
    traces: list[Json] = []
    labels, axes = [], {}
    for k, column in enumerate(ranked):
        name, y = watched.columns[column], f"y{k + 1 if k else ''}"
        series = Series.of(timeline, places, watched.cells(column, places))
        edges = _drawn_edges(watched.bands(column, places)[series.places - places.start], series)
        traces += _band(series, edges, y) + series.traces(MUTED, name, yaxis=y)
        if series.extremes is None:
            out = np.flatnonzero((series.middle < edges[:, 0]) | (series.middle > edges[:, 1]))
            x = positions(timeline, series.places[out])
            traces.append(dots(x, series.middle[out], ROBUST, "diamond", 5, yaxis=y))
        domain = [1 - (k + 1) / len(ranked), 1 - k / len(ranked) - 0.075]
        axes[f"yaxis{y[1:]}"] = {
            "domain": domain,
            "nticks": 4,
            "showgrid": False,
            "fixedrange": True,
        }
        text = f"<b>{short(name, 40)}</b>"
        if (edges == edges[0]).all():
            ends = (analysis.table.as_written(name, e, _digits(*edges[0])) for e in edges[0])
            text += f"  normally {literal(' to '.join(ends))}"
        corner = {"xref": "paper", "yref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom"}
        corner["xshift"] = -44  # over the ticks, for a phone's width
        labels.append(corner | {"y": domain[1], "text": text, "font": {"color": INK}})
    return Chart(
        band_title(watched, alarm),
        figure(
            traces,
            xaxis=time_axis(timeline, places) | {"anchor": y},
            shapes=[span(timeline, alarm.start, alarm.end, faded(ROBUST, 0.08))],
            annotations=labels,
            margin={"t": 4, "r": 44, "b": 24},
            **axes,
        ),
        f"{band_words(watched, ranked)} The alarm is shaded blue.",
    )


def _band(series: Series, edges: Floats, y: str) -> list[Json]:
    """The two edges, with a point only where they change, and the shade between them."""
    changes = np.append(True, (edges[1:] != edges[:-1]).any(axis=1))
    changes[-1] = True
    x = positions(series.timeline, series.places[changes])
    low, high = (line(x, edge.copy(), TRUTH, 0, yaxis=y) for edge in edges[changes].T)
    low["line"]["shape"] = high["line"]["shape"] = "hv"
    return [low, high | {"fill": "tonexty", "fillcolor": faded(TRUTH, 0.13)}]


def _digits(low: float, high: float) -> int:
    """Enough significant digits to give a band's width to two."""
    size, width = max(abs(low), abs(high)), high - low
    return int(np.floor(np.log10(size)) - np.floor(np.log10(width))) + 2 if width > 0 else 4


def _drawn_edges(edges: Floats, series: Series) -> Floats:
    """A row without a band takes its neighbour's, and an open side ends at the farthest value."""
    edges = pd.DataFrame(edges).ffill().bfill().to_numpy()
    seen = np.hstack([series.middle, *(series.extremes or ()), edges.ravel()])
    seen = seen[np.isfinite(seen)]
    return np.asarray(edges.clip(seen.min(), seen.max())) if len(seen) else np.zeros_like(edges)
