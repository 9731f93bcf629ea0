"""Values against time, for any number of rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mahaviz.figures.style import PLAIN, Json, axis, faded, line, literal
from mahaviz.model.timeline import Timeline
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

MOST_DRAWN = 3000
_BUCKETS = 800
_PAUSE = 0.02  # the line breaks at a step longer than this share of the axis, and than most steps


def positions(timeline: Timeline, places: Any) -> list[Any]:
    """Places on a plot's time axis. Dates go as text, as plotly reads numbers in the local zone."""
    times: NDArray[Any] = timeline.times[np.asarray(places, dtype=np.intp)]
    if timeline.has_dates:
        return [text.removesuffix(".000") for text in np.datetime_as_string(times, "ms").tolist()]
    return list((times + (timeline.column is None)).tolist())


def time_axis(timeline: Timeline, places: range) -> Json:
    ends = positions(timeline, [places[0], places[-1]])
    options: Json = {"type": "date" if timeline.has_dates else "linear", "showgrid": False}
    options |= {"range": ends} if ends[0] != ends[1] else {}
    options |= {"showline": True, "linecolor": faded(PLAIN, 0.6), "ticks": "outside"}
    options |= {"ticklen": 3, "tickcolor": faded(PLAIN, 0.6), "fixedrange": True}
    return options if timeline.has_dates else axis(timeline.column or "Row", **options)


def span(timeline: Timeline, first: int, last: int, colour: str, **more: Any) -> Json:
    """A stretch of time, shaded over the plot's height. Its outline keeps a short one visible."""
    x0, x1 = positions(timeline, [first, last])
    shape = {"type": "rect", "x0": x0, "x1": x1, "yref": "paper", "y0": 0, "y1": 1}
    outline = {"color": colour, "width": 1.5}
    return shape | {"fillcolor": colour, "line": outline, "layer": "below", **more}


@dataclass(frozen=True, eq=False)
class Series:
    """Each row's value or, of many rows, the median and the range of each bucket of them."""

    timeline: Timeline
    places: Rows  # of each row, or of each bucket's first
    middle: Floats
    extremes: tuple[Floats, Floats] | None = None

    @classmethod
    def of(cls, timeline: Timeline, places: range, values: Floats) -> "Series":
        """`values` are those of `places`."""
        if len(places) <= MOST_DRAWN:
            return cls(timeline, np.array(places), values)
        size = -(-len(places) // _BUCKETS)
        padded = np.append(values, np.full(-len(values) % size, np.nan))
        buckets = np.sort(padded.reshape(-1, size))  # NaN goes last
        last = (np.count_nonzero(~np.isnan(buckets), axis=1) - 1).clip(min=0)
        middle, high = (buckets[np.arange(len(last)), at] for at in (last // 2, last))
        return cls(timeline, np.array(places[::size]), middle, (buckets[:, 0], high))

    def traces(self, colour: str, name: str, **more: Any) -> list[Json]:
        """The last is the line. Its `customdata` holds each point's place, from 1."""
        times = self.timeline.times[self.places].astype(float)
        steps = np.diff(times, append=times[-1])
        pauses = 1 + np.flatnonzero(steps > max(_PAUSE * np.ptp(times), 5 * np.median(steps)))
        places = np.insert(self.places, pauses, self.places[pauses - 1])
        x = positions(self.timeline, places)
        hover = f"%{{x}}<br>{literal(name)}: %{{y:,.5~r}}<extra></extra>"
        y = np.insert(self.middle, pauses, np.nan).astype(np.float32)
        main = line(x, y, colour, 1.2, customdata=places + 1, hovertemplate=hover, **more)
        if self.extremes is None:
            return [main]
        # A stroke from each bucket's least value to its greatest.
        strokes = np.column_stack([*self.extremes, np.full(len(self.places), np.nan)]).ravel()
        at = positions(self.timeline, self.places.repeat(3))
        return [line(at, strokes.astype(np.float32), faded(colour, 0.3), 1.3, **more), main]
