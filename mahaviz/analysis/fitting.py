"""The slow half of an analysis: everything that does not depend on the threshold."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mahaviz.analysis.checks import fit_checks
from mahaviz.analysis.rule_notices import structure_notices
from mahaviz.analysis.scoring import score_structure
from mahaviz.analysis.selecting import cell_texts, choose, resolved, true_outliers
from mahaviz.analysis.structure import Structure, find_structure
from mahaviz.analysis.subgroups import Groupings
from mahaviz.caching import cached_property
from mahaviz.data.table import Table
from mahaviz.notices import Notice
from mahaviz.spec import Limits, Method, Selection
from mahaviz.stats.cutoffs import Scores
from mahaviz.stats.estimates import Floats, Mask


@dataclass(frozen=True, eq=False)
class Fitted:
    """A table after the MCD search. What only some callers need is computed on first use."""

    table: Table
    selection: Selection
    considered: Selection  # before any column was left out for what its scored rows hold
    method: Method
    scored: Mask
    truth: Mask | None
    structure: Structure  # of the scored rows
    preparation: tuple[Notice, ...]
    _scores: dict[bool, tuple[Scores, Scores]] = field(default_factory=dict)

    def scores(self, textbook: bool) -> tuple[Scores, Scores]:
        """The classical and the robust scores, with a distance for every row of the table."""
        if textbook not in self._scores:
            classical, robust = (
                replace(side, distances=self.in_table_order(side.distances, np.nan))
                for side in score_structure(self.structure, textbook, self.method.assume_centered)
            )
            self._scores[textbook] = classical, robust
        return self._scores[textbook]

    def in_table_order(self, of_scored: NDArray[Any], fill: float) -> NDArray[Any]:
        """An array of the scored rows, with `fill` put in for the others."""
        if len(of_scored) == len(self.scored):
            return of_scored
        whole = np.full_like(of_scored, fill, shape=(len(self.scored), *of_scored.shape[1:]))
        whole[self.scored] = of_scored
        return whole

    @property
    def h(self) -> int:
        return self.structure.h

    @cached_property
    def values(self) -> Floats:
        return self.in_table_order(self.structure.values, np.nan)

    @cached_property
    def support(self) -> Mask:
        """The MCD's subset or, where no column is free of ties, the h rows nearest the centre."""
        rows = np.flatnonzero(self.scored)[self.structure.counted]
        if self.structure.fit:
            rows = rows[self.structure.fit.support]
        else:
            rows = rows[np.argsort(self.scores(False)[1].distances[rows], kind="stable")[: self.h]]
        support = np.zeros(len(self.scored), dtype=bool)
        support[rows] = True
        return support

    @cached_property
    def labels(self) -> NDArray[np.object_] | None:
        label = self.selection.label
        return None if label is None else np.array(cell_texts(self.table.frame[label]), object)

    @cached_property
    def groupings(self) -> Groupings:
        return Groupings(self.table, self.selection, self.scored)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        return (*self.table.notices, *self.preparation, *fit_checks(self))

    @property
    def nbytes(self) -> int:
        """Its size once everything is computed, without the table."""
        values, rows = self.structure.values, len(self.scored)
        copied = len(values) < rows
        per_row = 40 + copied * 8 * values.shape[1] + 64 * (self.selection.label is not None)
        return int(values.nbytes + rows * (per_row + len(self.structure.rules)))


def fit_table(
    table: Table, selection: Selection, method: Method, limits: Limits | None = None
) -> Fitted:
    """Choose the rows and columns, and run the MCD search on them."""
    selection = resolved(table, selection, limits or Limits.from_environment())
    usable, truth = choose(table, selection), true_outliers(table, selection)
    structure = find_structure(usable.values, usable.columns, method)
    found = structure_notices(structure, replace(selection, columns=usable.columns), usable.scored)
    kept = tuple(usable.columns[j] for j in structure.kept)
    log = tuple(name for name in selection.log if name in kept)
    return Fitted(
        table=table,
        selection=replace(selection, columns=kept, log=log),
        considered=replace(selection, columns=usable.considered),
        method=method,
        scored=usable.scored,
        truth=None if truth is None else truth & usable.scored,
        structure=structure,
        preparation=(*usable.notices, *found),
    )
