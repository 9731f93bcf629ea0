"""What the Threshold page shows at every stop of its slider, so that a drag needs no server.

Each stop is drawn by the page's own code, so a drag shows what a release there would.
assets/threshold.js paints the result.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Any

import numpy as np

from mahaviz.errors import DataError
from mahaviz.figures.style import Chart, Json, to_json
from mahaviz.web.shared.page import Update
from mahaviz.web.shared.panels.cutoff import Dial
from mahaviz.web.shared.queues import BusyError
from mahaviz.web.shared.view import View
from mahaviz.web.shared.workbench import Workbench
from mahaviz.web.threshold.page import (
    DRAGGED,
    SLICE_SECONDS,
    dragged_update,
    lazy_sweeps,
    stops_key,
)

_BYTES = 1_500_000  # about the most that a screen's stops take
_PAUSE_SECONDS = 0.01
_ROW_STYLE = ("type", "mode", "meta", "marker")
_CURVE_DIGITS = 4  # of a curve's extent: finer than a pixel


def stops_json(bench: Workbench, request: Mapping[str, Any]) -> str:
    """The stops of the elements in `request["only"]`, as JSON text. "{}" where there are none.

    They are drawn a slice at a time. Until the last, the answer says when to ask again.
    """
    view, client = View.of(bench, request["query"]), str(request["client"])
    ids = [name for name in DRAGGED if name in request["only"]]
    try:
        with bench.scheduler.serving(client):
            if (key := stops_key(view)) is None:
                return "{}"
            name = (*view.fit_key, "stops", key, *ids)
            stops = bench.cache.get(name, lambda: _Stops(key, ids), lambda _: _BYTES)
            if stops.json is None:
                with bench.experiments.turn(client):
                    stops.advance(view)
            return stops.json or to_json({"busy": _PAUSE_SECONDS})
    except BusyError as busy:
        return to_json({"busy": busy.seconds})
    except (DataError, FileNotFoundError):
        return "{}"  # the page itself shows the refusal


@dataclass
class _Stops:
    """Some elements at the stops that are drawn so far, and at the end as JSON text."""

    key: str
    ids: Sequence[str]
    drawn: int = 0
    texts: dict[str, list[str]] = field(default_factory=dict)
    charts: dict[str, "_ChartStops"] = field(default_factory=dict)
    json: str | None = None

    def advance(self, view: View) -> None:
        dial, sweeps, end = Dial.of(view), lazy_sweeps(view), monotonic() + SLICE_SECONDS
        for value in dial.values[self.drawn :]:
            view.bench.priority.give_way()
            there = replace(view, spec=view.spec.changed(**{dial.key: value}), live=True)
            self._add(dragged_update(there, sweeps))
            if monotonic() > end:
                break
        if self.drawn == len(dial.values) and self.json is None:
            elements = {name: {"texts": each} for name, each in self.texts.items()}
            elements |= {name: chart.record() for name, chart in self.charts.items()}
            amounts = list(map(dial.amount_at, dial.values))
            record = {"values": dial.values, "amounts": amounts, "elements": elements}
            self.json, self.texts, self.charts = to_json({"key": self.key, **record}), {}, {}

    def _add(self, update: Update) -> None:
        given = {name: update[name] for name in self.ids if name in update}
        contents = {name: each() if callable(each) else each for name, each in given.items()}
        for name, content in contents.items():
            if isinstance(content, Chart):
                self.charts.setdefault(name, _ChartStops()).add(content)
            else:
                self.texts.setdefault(name, []).append(str(content))
        self.drawn += 1


@dataclass
class _ChartStops:
    """One plot at each stop. A trace or layout that recurs is kept once, as are the rows."""

    pool: list[Json] = field(default_factory=list)
    places: dict[str, int] = field(default_factory=dict)  # in the pool, by JSON text
    stops: list[Json] = field(default_factory=list)
    points: Any = field(default_factory=lambda: np.empty((3, 0)))  # rising row numbers, x and y
    sketched: bool = False

    def add(self, chart: Chart) -> None:
        traces, layout = chart.figure["data"], chart.figure["layout"]
        stop: Json = {"title": chart.title, "how": chart.how}
        self.sketched = "sketchable" in layout.get("meta", ())
        if self.sketched:
            traces = [trace for trace in traces if trace["type"] == "scatter"]
            stop["members"] = self._members(traces)
            traces = list(map(_for_sketching, traces))
        else:
            stop["layout"] = self._pooled(layout)
        self.stops.append(stop | {"data": list(map(self._pooled, traces))})

    def record(self) -> Json:
        x, y = map(_rounded, self.points[1:])
        return {"pool": self.pool, "stops": self.stops, "sketched": self.sketched, "x": x, "y": y}

    def _pooled(self, part: Json) -> int:
        place = self.places.setdefault(to_json(part), len(self.pool))
        if place == len(self.pool):
            self.pool.append(part)
        return place

    def _members(self, traces: list[Json]) -> str:
        """A digit for each row: its trace's place among those of rows. All stops draw the same."""
        marks = [trace for trace in traces if trace.get("meta") == "rows"]
        if not self.stops and marks:
            points = np.hstack([[t["customdata"][:, 0], t["x"], t["y"]] for t in marks])
            self.points = points[:, np.argsort(points[0])]
        members = np.full(self.points.shape[1], ord("-"), np.uint8)
        for k, trace in enumerate(marks):
            members[np.searchsorted(self.points[0], trace["customdata"][:, 0])] = ord("0") + k
        return members.tobytes().decode()


def _for_sketching(trace: Json) -> Json:
    """The style of rows without their places; any other trace with fewer digits."""
    if trace.get("meta") == "rows":
        return {key: trace[key] for key in _ROW_STYLE}
    return trace | {axis: _rounded(trace[axis]) for axis in "xy" if len(trace[axis]) > 10}


def _rounded(values: Any) -> Any:
    values = np.asarray(values, dtype=float)
    finite = np.sort(values[np.isfinite(values)])
    # The middle half sets the precision, as a far row may be off the plot.
    extent = finite[3 * len(finite) // 4] - finite[len(finite) // 4] if len(finite) else 0
    if not 1e-200 < extent < 1e200:
        return values
    return values.round(_CURVE_DIGITS - 1 - int(np.floor(np.log10(extent))))
