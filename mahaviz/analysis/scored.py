"""A table under a model: the distances of its rows, before any threshold."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from mahaviz.caching import cached_property
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.model import Model, Training, fit_model
from mahaviz.model.autocorrelation import calibrated_in_time
from mahaviz.model.components.ellipses import Part
from mahaviz.model.scoring import Inputs, distances, filled_values, model_inputs, parts
from mahaviz.model.selecting import cell_texts, check_rows, true_outliers
from mahaviz.model.walk import Carried
from mahaviz.model.watch_fitting import with_watch
from mahaviz.spec import Limits, Method, Selection
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.laws import Law
from mahaviz.stats.reweighting import CALIBRATED, Reweighting
from mahaviz.stats.sampling import Rows

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Distances:
    """An estimate, each row's distance from it, and the law of those distances on clean rows."""

    estimate: Estimate
    law: Law
    distances: Floats


@dataclass(frozen=True, eq=False)
class ScoredTable:
    """Every per-row array has the table's length. What few callers need waits for its first use."""

    table: Table
    model: Model
    inputs: Inputs
    training: Training | None  # None if the model was fitted to other rows
    _remembered: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for this table, and not again for each threshold."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        return cast(T, self._remembered[key])

    def side(self, name: str, reweighting: Reweighting = CALIBRATED) -> Distances:
        """The "classical" or the "robust" distances."""
        side, key = self.model.ellipses.side(name, reweighting), (name, reweighting)
        found = self.remember(key, lambda: distances(self.model, self.inputs, *key))
        return Distances(side.estimate, side.law if self.training else side.new_row_law, found)

    def parts(self, name: str, reweighting: Reweighting = CALIBRATED) -> list[Part]:
        """The groups, each with its "classical" or "robust" estimate; or else the whole table."""
        return parts(self.model, self.inputs, name, reweighting)

    @cached_property
    def selection(self) -> Selection:
        """The model's, less the label, time and truth columns that this table lacks."""
        selection, frame = self.model.selection, self.table.frame
        absent = {
            key: None for key in ("label", "time", "truth") if vars(selection)[key] not in frame
        }
        return replace(selection, **absent)  # type: ignore[arg-type]

    @property
    def method(self) -> Method:
        return self.model.method

    @cached_property
    def gaps(self) -> Mask:
        """The scored rows that lack a cell in one of the model's columns."""
        if self.model.ellipses.gap_law is None:
            return np.zeros(len(self.scored), dtype=bool)
        return np.asarray(np.isnan(self.inputs.values.sum(axis=1)) & self.scored)

    @cached_property
    def values(self) -> Floats:
        """The model's columns in its units. A scored row's gaps hold their robust expectations."""
        return filled_values(self.model, self.inputs) if self.gaps.any() else self.inputs.values

    @property
    def scored(self) -> Mask:
        return self.inputs.scored

    @cached_property
    def support(self) -> Mask:
        """The MCD's subset or, where no one search decided the fit, the h nearest rows."""
        if self.training and self.training.support is not None:
            return self.training.support
        support = np.zeros(len(self.scored), dtype=bool)
        if self.training:
            rows = np.flatnonzero(self.training.counted)
            nearest = np.argsort(self.side("robust").distances[rows], kind="stable")
            support[rows[nearest[: self.model.ellipses.h]]] = True
        return support

    @cached_property
    def truth_known(self) -> Mask | None:
        """The rows of the chosen level whose truth is not blank."""
        if self.selection.truth is None:
            return None
        return self.table.frame[self.selection.truth].notna().to_numpy() & self.inputs.wanted

    @cached_property
    def truth(self) -> Mask | None:
        """The rows of the chosen level that are known to be outliers, scored or not."""
        outliers = true_outliers(self.table, self.selection)
        return None if outliers is None else outliers & self.inputs.wanted

    @cached_property
    def labels(self) -> NDArray[np.object_] | None:
        label = self.selection.label
        return None if label is None else np.array(cell_texts(self.table.frame[label]), object)

    def labels_of(self, rows: Sequence[int]) -> list[str]:
        """The labels of a few rows; "" where there is none."""
        label = self.selection.label
        return cell_texts(self.table.frame[label].iloc[list(rows)]) if label else [""] * len(rows)

    def free_cells(self, rows: Rows) -> Floats:
        """Some rows of the columns that the estimator was given, with groups moved together."""
        cells = self.values[rows]
        if self.model.grouping:
            pooled = self.model.ellipses.side("robust").estimate.location
            for part in self.parts("robust"):
                cells[part.rows[rows]] += pooled - part.estimate.location
        return cells[:, list(self.training.free)] if self.training else cells

    @property
    def nbytes(self) -> int:
        """Its size once everything is computed, without the table."""
        per_row = 48 + 64 * (self.selection.label is not None)
        return int(
            self.inputs.values.nbytes * (1 + self.gaps.any() + 2 * bool(self.model.context))
            + len(self.scored) * per_row
        )


def fit_table(
    table: Table, selection: Selection, method: Method, limits: Limits | None = None
) -> ScoredTable:
    """Fit a model to a table, and apply it to the same table."""
    table = table.for_selection(selection)
    try:
        model, training = fit_model(table, selection, method, limits)
    except DataError as refusal:
        if hints := [str(notice) for notice in table.notices if notice.code == "transposed"]:
            raise DataError(f"{refusal} {hints[0]}") from None
        raise
    model = calibrated_in_time(model, table, limits)
    inputs = model_inputs(model, table, seen=True)
    return ScoredTable(table, with_watch(model, inputs), inputs, training)


def score_table(
    model: Model, table: Table, limits: Limits | None = None, before: Carried | None = None
) -> ScoredTable:
    """Apply a model to rows that it has not seen, which may follow an earlier batch."""
    check_rows(table, limits or Limits.from_environment())
    table = table.under(model.schema).with_time(model.selection.time)
    return ScoredTable(table, model, model_inputs(model, table, before=before), None)
