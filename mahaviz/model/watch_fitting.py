"""Fit what a model needs to raise alarms, once its ellipses and their laws stand."""

from dataclasses import replace

import numpy as np

from mahaviz.model.autocorrelation import regular_rows
from mahaviz.model.model import Model
from mahaviz.model.scoring import Inputs, distances, filled_values
from mahaviz.model.series import Pace, long_series
from mahaviz.model.steps.followed import Followed
from mahaviz.model.walk import Series
from mahaviz.model.watch import Machine, Watch, charted_values
from mahaviz.stats.coarseness import value_counts
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.series.chart import fit_chart
from mahaviz.stats.series.drift import wanders
from mahaviz.stats.series.failures import fit_sensor

_LOPSIDED = 0.9  # with this share of one value, a column's average is far from Gaussian


def with_watch(model: Model, inputs: Inputs) -> Model:
    """`inputs` are of the table to which the model was fitted."""
    walk, frame = inputs.walk, inputs.walk.table.frame
    columns = {name: frame[name].to_numpy(dtype=float) for name in model.inputs}
    gappy = {name: cells for name, cells in columns.items() if np.isnan(cells.sum())}
    sensors = {name: fit_sensor(cells[inputs.wanted], False) for name, cells in gappy.items()}
    machines = {"": Machine(sensors)}
    if not (found := long_series(walk) if model.method.adaptive else []):
        return replace(model, watch=Watch(machines))
    regular = regular_rows(model, distances(model, inputs, "robust"))
    values = filled_values(model, inputs)
    machines |= {s.name: _machine(model, inputs, s, columns, values, regular) for s in found}
    row_time = 1 / sum(1 / Pace.of(series).step for series in found)
    return replace(model, watch=Watch(machines, True, row_time))


def _machine(
    model: Model,
    inputs: Inputs,
    series: Series,
    columns: dict[str, Floats],
    values: Floats,
    regular: Mask,
) -> Machine:
    cells = {name: column[series.rows] for name, column in columns.items()}
    sensors = {name: fit_sensor(own, True) for name, own in cells.items()}
    # A coarse sensor stays out of the ellipses, but its average is as fine as any.
    coarse = [n for n in model.checked if sensors[n].stuck and _can_be_averaged(cells[n])]
    names = [*model.columns, *coarse]
    rows = charted_values(inputs.walk, values, model.columns, names)[series.rows]
    rows = rows[regular[series.rows] & ~np.isnan(rows).any(axis=1)]
    varies = np.ptp(rows, axis=0) > 0 if len(rows) else np.zeros(len(names), dtype=bool)
    names = [name for name, kept in zip(names, varies, strict=True) if kept]
    centres = next((s.centres(series.name) for s in model.steps if isinstance(s, Followed)), {})
    followed = np.array([centres.get(name, np.nan) for name in names])
    chart = fit_chart(rows[:, varies], followed, model.optimism) if names else None
    return Machine(sensors, chart, tuple(names) if chart else ())


def _can_be_averaged(cells: Floats) -> bool:
    counts = value_counts(cells)
    return (
        counts.max() < _LOPSIDED * len(cells) and not np.isnan(cells).any() and not wanders(cells)
    )
