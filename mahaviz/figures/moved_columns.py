"""The columns that moved in an alarm: ranked, and against their normal bands."""

import numpy as np
import pandas as pd

from mahaviz.analysis.monitoring import Watched
from mahaviz.analysis.shifts import BAND, judges_by_others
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
    """For a shift; a sensor that failed has none."""
    alarm, columns = watched.alarms[chosen].episode, watched.columns
    assert alarm
    origin = "expected" if judges_by_others(watched.analysis.scored_table.model) else "normal"
    ranked = np.argsort(-alarm.shift_sizes, kind="stable")[:_MOST_BARS]
    sizes = alarm.shift_sizes[ranked]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": sizes,
        "y": list(range(len(ranked))),
        "width": min(0.7, 0.14 * len(ranked)),
        "marker": {
            "color": [ROBUST if size > BAND or not k else PLAIN for k, size in enumerate(sizes)]
        },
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
        f"Alarm {chosen + 1:,}: {cause(watched, watched.alarms[chosen])}",
        figure(
            [bars],
            xaxis=axis(f"Standard deviations from {origin}", range=[0, 1.2 * max(sizes[0], BAND)]),
            yaxis=category_axis([short(columns[j]) for j in ranked]),
            shapes=[rule(BAND, "x", TRUTH, "dot", 1) | {"layer": "below"}],
            margin={"t": 4, "b": 36},
        ),
        "Root mean square over the alarm. The dotted line is the normal band’s edge."
        + f" {counted(rest, 'other column')} moved less." * (rest > 0),
    )


def moved_bands(watched: Watched, chosen: int) -> Chart:
    """The columns that moved most, one above another, during an alarm and around it."""
    alarm, track, analysis = watched.alarms[chosen], watched.track_of(chosen), watched.analysis
    timeline, during, ranked = track.timeline, track.span(alarm), [alarm.column]
    context = max(_LEAST_CONTEXT, len(during) // 2)
    places = range(max(during.start - context, 0), min(during.stop + context, len(timeline.order)))
    if alarm.episode:
        order = np.argsort(-alarm.episode.shift_sizes, kind="stable")[:_MOST_STRIPS]
        ranked = [watched.columns[j] for j in order]
    traces: list[Json] = []
    labels, axes = [], {}
    for k, name in enumerate(ranked):
        y, series = f"y{k + 1 if k else ''}", Series.of(timeline, places, track.cells(name, places))
        expected = _drawn_edges(track.expected(name, series.places, alarm.column), series)
        edges = expected[:, ::2]
        traces += _band(series, expected, y) + series.traces(MUTED, name, yaxis=y)
        if series.extremes is None:
            out = np.flatnonzero((series.middle < edges[:, 0]) | (series.middle > edges[:, 1]))
            x = positions(timeline, series.places[out])
            traces.append(dots(x, series.middle[out], ROBUST, "diamond", 5, yaxis=y))
        domain = [1 - (k + 1) / len(ranked), 1 - k / len(ranked) - (0.075 if ranked[1:] else 0.13)]
        axes[f"yaxis{y[1:]}"] = {
            "domain": domain,
            "nticks": 4,
            "showgrid": False,
            "fixedrange": True,
        }
        text = f"<b>{short(name, 40)}</b>"
        if (edges == edges[0]).all():
            digits = _digits(*edges[0])
            ends = dict.fromkeys(analysis.table.as_written(name, e, digits) for e in edges[0])
            text += f"  normally {literal(' to '.join(ends))}"
        corner = {"xref": "paper", "yref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom"}
        corner["xshift"] = -44  # over the ticks, for a phone's width
        labels.append(corner | {"y": domain[1], "text": text, "font": {"color": INK}})
    return Chart(
        band_title(watched, chosen),
        figure(
            traces,
            xaxis=time_axis(timeline, places) | {"anchor": y},
            shapes=[span(timeline, during[0], during[-1], faded(ROBUST, 0.08))],
            annotations=labels,
            margin={"t": 4, "r": 44, "b": 24},
            **axes,
        ),
        f"{band_words(watched, ranked)} The alarm is shaded blue.",
    )


def _band(series: Series, edges: Floats, y: str) -> list[Json]:
    """The two edges, the shade between them and the centre, with a point only at a change."""
    changes = np.append(True, (edges[1:] != edges[:-1]).any(axis=1))
    changes[-1] = True
    x = positions(series.timeline, series.places[changes])
    low, centre, high = (
        line(x, edge.copy(), TRUTH, width, yaxis=y)
        for edge, width in zip(edges[changes].T, (0, 1.2, 0), strict=True)
    )
    for each in low, centre, high:
        each["line"]["shape"] = "linear" if changes.mean() > 0.5 else "hv"
    return [low, high | {"fill": "tonexty", "fillcolor": faded(TRUTH, 0.13)}, centre]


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
