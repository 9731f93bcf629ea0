"""The step that takes out what the given columns explain, by a robust regression."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.model.draft import Draft
from mahaviz.model.parts import Adjustment, Step, Where
from mahaviz.model.walk import Walk
from mahaviz.notices import Adaptation, Remedy
from mahaviz.notices.adaptation import without_name
from mahaviz.notices.phrases import counted, listed, names, shortened
from mahaviz.spec import Selection
from mahaviz.stats.coarseness import robust_spread
from mahaviz.stats.estimates import Floats
from mahaviz.stats.regression import LinearFit, trimmed_regression
from mahaviz.stats.sampling import Rows

_QUOTED = 3  # given values in a reason


@dataclass(frozen=True, eq=False)
class Given(Step):
    """A cell keeps its residual, divided by the standard error of a prediction at its row."""

    given: tuple[str, ...]
    logged: tuple[str, ...]  # among those
    columns: tuple[str, ...]
    fit: LinearFit
    residual_spread: Floats

    @property
    def reads(self) -> tuple[str, ...]:
        return self.given

    def on(self, walk: Walk) -> Adjustment:
        cells = given_values(walk.table, self.given, self.logged)
        missing = np.isnan(cells)
        np.copyto(cells, self.fit.centre, where=missing)
        return _Residuals(self, walk.table, cells, 1 + self.fit.leverages(cells), missing)

    def axis_name(self, column: str, name: str) -> str:
        return f"{name} given {listed(self.given, len(self.given))}"

    def describe(self, table: Table, selection: Selection) -> Iterator[Adaptation]:
        sentence = (
            f"Each row is compared with what a robust regression on {names(self.given)} predicts,"
            " allowing for its leverage."
        )
        undo = [
            Remedy(f"Judge {shortened(n)} too", without_name(selection, "given", n))
            for n in self.given
        ]
        yield Adaptation("given", sentence, tuple(undo[:_QUOTED]))


@dataclass(frozen=True, eq=False)
class _Residuals(Adjustment):
    step: Given
    table: Table
    cells: Floats  # of the given columns, with gaps at their centres
    variances: Floats
    missing: Floats

    def forward(self, column: str, cells: Floats, rows: Where) -> Floats:
        centre, shift, scale = self._moments(column, rows)
        return np.asarray((cells - centre - shift) / scale + centre)

    def inverse(self, column: str, cells: Floats, rows: Where) -> Floats:
        centre, shift, scale = self._moments(column, rows)
        return np.asarray((cells - centre) * scale + centre + shift)

    def context(self, column: str, rows: Rows) -> list[str]:
        if len(given := self.step.given) > _QUOTED:
            return ["for its given values"] * len(rows)
        named = [[t and f"{name} {t}" for t in self.table.shown(name, rows)] for name in given]
        each_row = (list(filter(None, words)) for words in zip(*named, strict=True))
        return [f"for {listed(words, len(words))}" if words else "" for words in each_row]

    def _moments(self, column: str, rows: Where) -> tuple[float, Floats, Floats]:
        """The column's centre, and what the rows' given values add to it and multiply it by."""
        fit, j = self.step.fit, self.step.columns.index(column)
        unknown = self.missing[rows] * fit.slopes[:, j] / self.step.residual_spread[j]
        variances = self.variances[rows] + np.einsum("ij,ij->i", unknown @ fit.spread, unknown)
        shift = (self.cells[rows] - fit.centre) @ fit.slopes[:, j]
        return fit.intercepts[j], shift, np.sqrt(variances)


def given_values(table: Table, given: Sequence[str], logged: Sequence[str]) -> Floats:
    """Rows by given columns; NaN for a gap, or a value without the logarithm that was asked for."""
    if absent := [name for name in given if name not in table.frame]:
        raise DataError(
            f"The model needs {names(absent)}, which {table.name} lacks. Add or rename the missing"
            " columns, or fit a model in which they are not given."
        )
    cells = np.array([table.frame[n].to_numpy(dtype=float, na_value=np.nan) for n in given]).T
    for j in (j for j, name in enumerate(given) if name in logged):
        cells[:, j] = np.log(np.where(cells[:, j] > 0, cells[:, j], np.nan))
    return cells


def given_step(draft: Draft, given: Sequence[str]) -> Given:
    logged = tuple(name for name in given if name in draft.selection.log)
    cells = given_values(draft.table, given, logged)[draft.places[draft.sample]]
    values = draft.values[draft.sample]
    complete = ~np.isnan(cells).any(axis=1) & ~np.isnan(values).any(axis=1)
    if complete.sum() < (needed := len(given) + 2 * len(draft.columns) + 4):
        raise DataError(
            f"Too few rows: the regression on {names(given)} has"
            f" {counted(int(complete.sum()), 'complete row')}, and needs {needed}. Give fewer"
            " columns, or add rows."
        )
    cells, values = cells[complete], values[complete]
    fit = trimmed_regression(cells, values)
    whole = values.std(axis=0)
    spread = robust_spread(values - fit.predicted(cells))
    # Where the given columns fix another, it is measured in a thousandth of its whole spread.
    for j in np.flatnonzero(spread < 1e-6 * whole):
        spread[j] = draft.noise[draft.columns[j]] = 1e-3 * whole[j]
    draft.coarse = ()
    return Given(tuple(given), logged, tuple(draft.columns), fit, np.maximum(spread, 1e-300))
