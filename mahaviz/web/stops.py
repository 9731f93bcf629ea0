"""What the Threshold page shows at every stop of its slider, so that a drag needs no server.

Each stop is drawn by the page's own code, so a drag shows what a release there would.
assets/threshold.js paints the result.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mahaviz.errors import DataError
from mahaviz.figures.style import Chart, Json, to_json
from mahaviz.web.pages.threshold import DRAGGED, dragged_update, lazy_sweeps, stops_key
from mahaviz.web.panels.cutoff import Dial
from mahaviz.web.queues import BusyError
from mahaviz.web.view import View
from mahaviz.web.workbench import Workbench

_ROW_STYLE = ("type", "mode", "meta", "marker")
_CURVE_DIGITS = 4  # of a curve's extent: finer than a pixel


def stops_json(bench: Workbench, request: Mapping[str, Any]) -> str:
    """The stops of the elements in `request["only"]`, as JSON text. "{}" where there are none."""
    view, client = View.of(bench, request["query"]), str(request["client"])
    ids = [name for name in DRAGGED if name in request["only"]]

    def make() -> str:
        with bench.experiments.turn(client):
            return to_json({"key": key, **_stops(view, ids)})

    try:
        with bench.scheduler.serving(client):
            key = stops_key(view)
            return bench.cache.get((*view.fit_key, "stops", key, *ids), make, len) if key else "{}"
    except BusyError as busy:
        return to_json({"busy": busy.seconds})
    except DataError:
        return "{}"  # the page itself shows the refusal


def _stops(view: View, ids: Sequence[str]) -> Json:
    dial, sweeps = Dial.of(view), lazy_sweeps(view)
    texts: dict[str, list[str]] = {}
    charts: dict[str, _ChartStops] = {}
    for value in dial.values:
        view.bench.priority.give_way()
        there = replace(view, spec=view.spec.changed(**{dial.key: value}), live=True)
        update = dragged_update(there, sweeps)
        for name in filter(update.__contains__, ids):
            content = given() if callable(given := update[name]) else given
            if isinstance(content, Chart):
                charts.setdefault(name, _ChartStops()).add(content)
            else:
                texts.setdefault(name, []).append(str(content))
    return {
        "values": dial.values,
        "amounts": [dial.amount_at(value) for value in dial.values],
        "elements": {name: {"texts": each} for name, each in texts.items()}
        | {name: chart.record() for name, chart in charts.items()},
    }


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
