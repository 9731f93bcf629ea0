"""Calibrate a model for rows that depend on their neighbours in time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mahaviz.data.table import Table
from mahaviz.model.fitting import fit_model
from mahaviz.model.model import Model
from mahaviz.model.scoring import Inputs, distances, model_inputs
from mahaviz.model.series import long_series
from mahaviz.spec import Limits, Selection
from mahaviz.stats.autocorrelation import OUTLIER_RATE, BlockedLaw, blocked_laws, dependence_in_time
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.reweighting import CALIBRATED
from mahaviz.stats.sampling import Rows

_SIDES = "robust", "classical"


def calibrated_in_time(model: Model, table: Table, limits: Limits | None = None) -> Model:
    """The model with wider laws, if it has a time column along which the rows are dependent.

    `table` is the one to which it was fitted. The textbook rule stays as it is.
    """
    if model.selection.time is None or model.follows:
        return model
    inputs = model_inputs(model, table)
    timeline = inputs.walk.timeline
    regular = regular_rows(model, distances(model, inputs, "robust"))
    tested = timeline.shuffled_ties()
    if model.method.adaptive:  # a row's neighbours are those of its own machine
        tested = (
            tested
            if inputs.groups is None
            else tested[np.argsort(inputs.groups[tested], kind="stable")]
        )
    if model.optimism == 1 and dependence_in_time(inputs.values, tested[regular[tested]]) is None:
        return model

    selection = replace(model.selection, columns=model.inputs, truth=None, outlier_value=None)
    if model.method.adaptive and long_series(inputs.walk):
        table, selection = _after_steps(model, inputs)

    def refit(training: Rows, held_out: Rows) -> tuple[Floats, ...]:
        part = fit_model(table.take(training), selection, model.method, limits)[0]
        seen = model_inputs(part, table.take(held_out))
        return tuple(
            model.optimism * _on_scale_of(model, part, side, distances(part, seen, side))
            for side in _SIDES
        )

    pair = model.ellipses.pairs[CALIBRATED.name]
    robust, classical = blocked_laws(
        timeline.order[inputs.scored[timeline.order]],
        (pair.robust.new_row_law, pair.classical.new_row_law),
        regular,
        refit,
    )
    widened = replace(
        pair,
        robust=replace(pair.robust, law=robust, new_row_law=robust),
        classical=replace(pair.classical, law=classical, new_row_law=classical),
    )
    if not isinstance(robust, BlockedLaw):  # no block could be fitted
        return model
    pairs = {**model.ellipses.pairs, CALIBRATED.name: widened}
    return replace(model, ellipses=replace(model.ellipses, pairs=pairs))


def _after_steps(model: Model, inputs: Inputs) -> tuple[Table, Selection]:
    """A table that needs no step, since a step in time cannot be fitted to scattered rows."""
    own, columns = model.selection, tuple(model.columns)
    frame = pd.DataFrame(inputs.values, columns=columns)
    group = own.group if model.grouping and own.group not in columns else None
    if group:
        frame[group] = inputs.walk.table.frame[group]
    fine = tuple(name for name in columns if name not in model.ellipses.coarse)
    selection = Selection(columns, group=group, untransformed=columns, in_ellipse=fine)
    return Table(frame, inputs.walk.table.name), selection


def regular_rows(model: Model, robust_distances: Floats) -> Mask:
    """The fitted rows that are not far out. A run of outliers is no sign of dependence."""
    return robust_distances <= model.ellipses.side("robust").law.cutoff(OUTLIER_RATE)


def is_calibrated_in_time(model: Model) -> bool:
    return isinstance(model.ellipses.side("robust").new_row_law, BlockedLaw)


def _on_scale_of(model: Model, part: Model, side: str, found: Floats) -> Floats:
    """Distances under `part`, which may have kept other columns or components than `model`."""
    own, theirs = (m.ellipses.side(side).new_row_law for m in (model, part))
    return found if own.p == theirs.p else found * np.divide(own.cutoff(0.5), theirs.cutoff(0.5))
