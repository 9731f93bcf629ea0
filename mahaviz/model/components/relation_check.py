"""The check of a sum or another exact relation between columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from mahaviz.errors import DataError
from mahaviz.model.exact_fit.relation import FEW_OFF_A_SUM, Relation, StrictRelation
from mahaviz.model.exact_fit.structure import find_structure
from mahaviz.model.parts import Check, CheckedRows, Ranges
from mahaviz.model.transformations import Transformation, axis_names
from mahaviz.notices import Adaptation, Notice, Remedy, RowList
from mahaviz.notices.adaptation import with_names
from mahaviz.notices.exact_fit import BrokenInNewRows, Equation
from mahaviz.notices.phrases import quoted, significant
from mahaviz.spec import Method, Selection
from mahaviz.stats.coarseness import standard_units
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.mcd import support_size
from mahaviz.stats.search.quick import quick_subset

_ROWS = 2000
_SPARE_RATE, _BY_CHANCE = 0.02, 0.001
_THIN = 0.02  # a variance, in standard units, that is well above that across any relation
_ROUNDING = 1e-9  # of a sum, so that the value that it was meant to be lies within its range


@dataclass(frozen=True, eq=False)
class RelationCheck(Check):
    columns: tuple[str, ...]  # to which the relation's places refer
    axes: tuple[str, ...]  # their names in its equation
    strict: StrictRelation
    allowed: int = 0  # 1 or -1 if the first column may lie above or below what the relation gives

    @classmethod
    def among(
        cls, columns: Sequence[str], strict: StrictRelation, logs: Mapping[str, Transformation]
    ) -> Self:
        """The check of a relation that holds in rows of these columns."""
        relation = strict.relation
        places = sorted([relation.target, *relation.terms.tolist()])
        own = tuple(columns[j] for j in places)
        narrow = replace(strict, relation=relation.within(places))
        return cls(own, tuple(axis_names(own, logs)), narrow)

    @property
    def reads(self) -> tuple[str, ...]:
        relation = self.strict.relation
        return tuple(self.columns[j] for j in (relation.target, *relation.terms))

    @property
    def equation(self) -> Equation:
        return self.strict.relation.equation(self.axes)

    def distances(self, rows: CheckedRows) -> Floats:
        cells = self._cells(rows)
        sizes = self.strict.distances(cells)
        return (
            sizes * ~(self.allowed * self.strict.relation.misses(cells) > 0)
            if self.allowed
            else sizes
        )

    def ranges(self, rows: CheckedRows) -> Ranges:
        cells, relation = self._cells(rows), self.strict.relation
        due = relation.expected(cells)
        slack = relation.tolerance + _ROUNDING * np.abs(due)
        expected, low, high = (rows.own_units(self.reads[0], due + k * slack) for k in (0, -1, 1))
        sizes = np.sign(relation.misses(cells)) * self.distances(rows)
        return Ranges(expected, low, high, sizes)

    def mended(self, rows: CheckedRows) -> dict[str, Floats]:
        cells = self._cells(rows)
        return {name: rows.own_units(name, self._due(cells, name)) for name in self.reads[1:]}

    def reasons(self, rows: CheckedRows, column: str) -> list[str]:
        cells, j, texts = self._cells(rows), self.columns.index(column), []
        for cell, due in zip(cells[:, j], self._due(cells, column), strict=True):
            digits = 10 if significant(cell) == significant(due) else 6
            text = f"{self.axes[j]} {significant(cell, 12)} breaks the rule {self.equation}"
            texts.append(text + f", which gives {significant(due, digits)}" * bool(self.reads[1:]))
        return texts

    def notices(self, rows: CheckedRows, failed: RowList) -> Iterator[Notice]:
        yield BrokenInNewRows(self.equation, failed)

    def describe(self, selection: Selection) -> Iterator[Adaptation]:
        if self.allowed:  # its range check tells of the column
            return
        name = self.reads[0]
        sentence = (
            f"Column {quoted(name)} stays out of the ellipse, and is checked against"
            f" {self.equation}."
        )
        undo = Remedy("Put it in the ellipse", with_names(selection, "in_ellipse", name))
        yield Adaptation("relation", sentence, (undo,))

    def _cells(self, rows: CheckedRows) -> Floats:
        return np.array([rows[name] for name in self.columns]).T

    def _due(self, cells: Floats, column: str) -> Floats:
        """What the relation gives for one of its columns, from the others."""
        relation, j = self.strict.relation, self.columns.index(column)
        if j == relation.target:
            return relation.expected(cells)
        return np.asarray(cells[:, j] + relation.misses(cells) / relation.slopes[j])


def exact_relations(rows: Floats, names: Sequence[str]) -> list[tuple[list[str], Relation]]:
    """The linear relations that all complete rows obey, or all but a few, each with its columns.

    They are sought before any transformation, which would bend them.
    """
    complete = np.asarray(~np.isnan(rows).any(axis=1))
    cells = rows[complete]
    if len(names) < 2 or len(cells) < max(len(names) + 10, len(rows) / 4):
        return []
    if not _is_thin(cells[:_ROWS]):
        return []
    try:
        found = find_structure(cells[:_ROWS], names, Method())
    except DataError:  # the complete rows are copies of a few
        return []
    kept = [names[j] for j in found.kept]
    relations = [(list(names), each.relation) for each in found.dependent]
    relations += [(kept, each.relation) for each in found.relations if each.strict]
    return [
        (columns, relation)
        for columns, relation in relations
        if len(relation.terms)
        and _holds(relation, rows[:, [names.index(n) for n in columns]], complete)
    ]


def _holds(relation: Relation, rows: Floats, complete: Mask) -> bool:
    """Whether the rows that lack some other cell obey it about as often as the complete ones."""
    off, tested = relation.off(rows), ~np.isnan(relation.misses(rows)) & ~complete
    rate = min(2 * off[complete].mean() + _SPARE_RATE, FEW_OFF_A_SUM)
    return bool(special.bdtrc(off[tested].sum() - 1, tested.sum(), rate) > _BY_CHANCE)


def _is_thin(rows: Floats) -> bool:
    """Whether most rows lie near a plane, which is quicker to tell than which relations hold."""
    centre, spread, noise = standard_units(rows := rows[: max(500, 5 * rows.shape[1])])
    cells = ((rows - centre) / spread).clip(-1e5, 1e5)
    h = support_size(len(cells), len(centre), 1 - FEW_OFF_A_SUM)
    subset = quick_subset(cells, noise / spread / 10, h)
    return bool(np.linalg.eigvalsh(np.cov(cells[subset].T))[0] < _THIN)
