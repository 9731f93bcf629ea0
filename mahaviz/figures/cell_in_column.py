"""One cell among the values of its column, beside what was expected of it."""

from dataclasses import dataclass

import numpy as np

from mahaviz.figures.cell_map import HIGH, LOW
from mahaviz.figures.style import INK, PLAIN, TRUTH, Chart, Json, axis, faded, figure, rule, short
from mahaviz.findings.suspect_cells import CellFacts, cell_finding, cell_reading
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

_BINS = 50
_TAIL = 0.01  # the share of values at each end that may lie outside the plot
_REACH = 3  # a value further out than this many widths of the bulk is drawn at the edge


@dataclass(frozen=True, eq=False)
class ColumnHistogram:
    edges: Floats
    counts: Rows
    outside: int  # values beyond the edges


def column_histogram(values: Floats, cell: CellFacts) -> ColumnHistogram:
    """A histogram that spans the bulk of the values, the expected range and, if near, the cell."""
    values = values[np.isfinite(values)]
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], method="nearest") if len(values) else (0, 0)
    quartiles = np.quantile(values, [0.25, 0.75]) if len(values) else (0, 0)
    if spread := quartiles[1] - quartiles[0]:  # more than 1% of the values may be wild
        low, high = max(low, quartiles[0] - 5 * spread), min(high, quartiles[1] + 5 * spread)
    width = (high - low) or abs(high) or 1.0
    near = [
        value
        for value in (cell.value, cell.expected, cell.low, cell.high)
        if low - _REACH * width <= value <= high + _REACH * width
    ]
    ends = (values.min(), values.max()) if len(values) else ()
    near += [end for end in ends if low - width / 2 <= end <= high + width / 2]
    low, high = min([low, *near]), max([high, *near])
    margin = 0.04 * ((high - low) or width)
    edges = np.linspace(low - margin, high + margin, _BINS + 1)
    counts = np.histogram(values, edges)[0]
    return ColumnHistogram(edges, counts, len(values) - int(counts.sum()))


def cell_in_column(histogram: ColumnHistogram, cell: CellFacts) -> Chart:
    edges = histogram.edges
    bars = {
        "type": "bar",
        "x": (edges[:-1] + edges[1:]) / 2,
        "y": histogram.counts,
        "marker": {"color": faded(PLAIN, 0.6)},
        "hovertemplate": "%{y:,} rows near %{x:.4g}<extra></extra>",
    }
    shapes: list[Json] = []
    labels: list[Json] = []

    def mark(value: float, words: str, colour: str, dash: str, height: float) -> None:
        at = float(np.clip(value, edges[0], edges[-1]))
        words = "← " * (value < at) + words + " →" * (value > at)
        right = at > (edges[0] + edges[-1]) / 2
        shapes.append(rule(at, "x", colour, dash, 2.5) | {"y1": height})
        place = {"x": at, "y": height, "yref": "paper", "yanchor": "top"}
        side = {"xanchor": "right" if right else "left", "xshift": -3 if right else 3}
        labels.append(place | side | {"text": words, "font": {"color": colour, "size": 13}})

    if np.isfinite(cell.expected):
        low, high = np.clip([cell.low, cell.high], edges[0], edges[-1]).tolist()
        span = {"type": "rect", "x0": low, "x1": high, "yref": "paper", "y0": 0, "y1": 0.84}
        shapes.append(span | {"fillcolor": faded(TRUTH, 0.13), "line": {"width": 0}})
        mark(cell.expected, f"expected {cell.expected_text}", TRUTH, "dot", 0.84)
    if np.isfinite(cell.value):
        colour = (HIGH if cell.residual > 0 else LOW) if cell.suspect else INK
        mark(cell.value, f"<b>{short(cell.written)}</b>", colour, "solid", 1)
    how = cell_reading(cell)
    if histogram.outside:
        how += f" Values beyond the axis: {histogram.outside:,}."
    slack = 0.005 * (edges[-1] - edges[0])
    return Chart(
        cell_finding(cell),
        figure(
            [bars],
            xaxis=axis(cell.column, range=[edges[0] - slack, edges[-1] + slack], showgrid=False),
            yaxis=axis("Rows", range=[0, 1.5 * max(histogram.counts.max(), 1)], nticks=4),
            bargap=0.08,
            margin={"t": 6, "b": 36},
            shapes=shapes,
            annotations=labels,
        ),
        how,
    )
