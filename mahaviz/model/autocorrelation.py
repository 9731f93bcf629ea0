"""Calibrate a model for rows that depend on their neighbours in time."""

from dataclasses import replace

import numpy as np

from mahaviz.data.table import Table
from mahaviz.model.fitting import fit_model
from mahaviz.model.model import Model
from mahaviz.model.scoring import distances, model_inputs
from mahaviz.model.timeline import timeline_of
from mahaviz.spec import Limits
from mahaviz.stats.autocorrelation import OUTLIER_RATE, BlockedLaw, blocked_laws, dependence_in_time
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.reweighting import CALIBRATED
from mahaviz.stats.sampling import Rows

_SIDES = "robust", "classical"


def calibrated_in_time(model: Model, table: Table, limits: Limits | None = None) -> Model:
    """The model with wider laws, if it has a time column along which the rows are dependent.

    `table` is the one to which it was fitted. The textbook rule stays as it is.
    """
    if model.selection.time is None:
        return model
    timeline = timeline_of(table, model.selection.time)
    inputs = model_inputs(model, table)
    regular = regular_rows(model, distances(model, inputs, "robust"))
    tested = timeline.shuffled_ties()
    if dependence_in_time(inputs.values, tested[regular[tested]]) is None:
        return model

    selection = replace(model.selection, columns=model.inputs, truth=None, outlier_value=None)

    def refit(training: Rows, held_out: Rows) -> tuple[Floats, ...]:
        part = fit_model(table.take(training), selection, model.method, limits)[0]
        seen = model_inputs(part, table.take(held_out))
        return tuple(
            _on_scale_of(model, part, side, distances(part, seen, side)) for side in _SIDES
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


def regular_rows(model: Model, robust_distances: Floats) -> Mask:
    """The fitted rows that are not far out. A run of outliers is no sign of dependence."""
    return robust_distances <= model.ellipses.side("robust").law.cutoff(OUTLIER_RATE)


def is_calibrated_in_time(model: Model) -> bool:
    return isinstance(model.ellipses.side("robust").new_row_law, BlockedLaw)


def _on_scale_of(model: Model, part: Model, side: str, found: Floats) -> Floats:
    """Distances under `part`, which may have kept other columns or components than `model`."""
    own, theirs = (m.ellipses.side(side).new_row_law for m in (model, part))
    return found if own.p == theirs.p else found * np.divide(own.cutoff(0.5), theirs.cutoff(0.5))
