"""Set aside what would make the MCD singular, and run its search on the rest.

Heavily repeated rows count once. Then each relation takes one column out of the search: for good
if every row obeys it, and otherwise to be scored by its residual.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from mahaviz.errors import DataError
from mahaviz.model.exact_fit.finder import RelationFinder
from mahaviz.model.exact_fit.relation import FEW_OFF_A_SUM, CheckedRelation
from mahaviz.spec import ESTIMATORS, Method
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.estimators import RobustFit, fit_robust
from mahaviz.stats.mcd import ExactFitError, support_size
from mahaviz.stats.reweighting import TEXTBOOK
from mahaviz.stats.sampling import Rows, sample_among, sample_rows

# A value that fills this share of the MCD's subset can collapse the fit, though short of h rows.
_CROWDED = 0.6
# After this many searches, every crowded column is set aside without waiting for a collapse.
_PATIENCE = 4
_NARROWINGS = 6


@dataclass(frozen=True, eq=False)
class Structure:
    """Rows split into free columns, which the estimator fitted, and columns under a relation."""

    values: Floats  # every row of the kept columns
    kept: tuple[int, ...]  # their places in the input
    dependent: tuple[CheckedRelation, ...]  # why the others went, in the input's columns
    # In the kept columns; none refers to the target of an earlier one.
    relations: tuple[CheckedRelation, ...]
    free: tuple[int, ...]
    copies: tuple[Mask, ...]  # sets of equal rows that count once
    counted: Mask
    h: int
    fit: RobustFit | None  # of the counted rows' free columns, if there are any


def find_structure(values: Floats, names: Sequence[str], method: Method) -> Structure:
    """Fit an estimator to rows, around whatever exact fits they hold."""
    estimator, (n, p) = ESTIMATORS[method.method], values.shape
    if estimator.wide or (estimator.gaps and np.isnan(values).any()):
        fit, every = fit_robust(values, method), tuple(range(p))
        return Structure(values, every, (), (), every, (), np.ones(n, dtype=bool), fit.h, fit)
    copies = heavy_copies(values)
    counted, stand_in = _count_once(n, copies)
    probe = method if estimator.searches_rows else replace(method, method="fast")
    search = _Search(values[counted] if copies else values, names, probe)
    search.run()
    if search.free and not estimator.searches_rows:
        search.fit = fit_robust(columns_of(search.values, search.free), method)
    kept = sorted([*search.free, *(found.relation.target for found in search.relations)])
    return Structure(
        values=columns_of(values, kept),
        kept=tuple(kept),
        dependent=tuple(search.dependent),
        relations=tuple(
            CheckedRelation(found.relation.within(kept), found.off[stand_in])
            for found in search.relations
        ),
        free=tuple(map(kept.index, search.free)),
        copies=copies,
        counted=counted,
        h=search.fit.h if search.fit else search.h,
        fit=search.fit,
    )


def columns_of(values: Floats, columns: Sequence[int]) -> Floats:
    """Some columns, in ascending order; no copy if they are all."""
    return values if len(columns) == values.shape[1] else values[:, columns]


class _Search:
    def __init__(self, values: Floats, names: Sequence[str], method: Method) -> None:
        self.values, self.method = values, method
        self.finder = RelationFinder(values, names, method.assume_centered)
        self.free = list(range(len(names)))
        self.relations: list[CheckedRelation] = []
        self.dependent: list[CheckedRelation] = []
        self.fit: RobustFit | None = None
        self._searches = 0
        self._subset: Floats | None = None  # a sample of the rows that the last search chose
        self._swept = False  # the free columns hold no relation that most rows obey

    @property
    def h(self) -> int:
        return support_size(len(self.values), len(self.free), self.method.support_fraction)

    def run(self) -> None:
        while self.free and (found := self._next_relation()):
            self.fit = None
            self.free.remove(found.relation.target)
            if found.off_count:
                self.relations.append(found)
            else:  # earlier relations may lean on the column that now goes
                self.dependent.append(found)
                self.free = sorted(
                    [*self.free, *(earlier.relation.target for earlier in self.relations)]
                )
                self.relations, self._swept = [], False
            if not self.free and not self.relations:
                raise DataError("No column varies. Choose columns whose values differ.")

    def _next_relation(self) -> CheckedRelation | None:
        finder = self.finder
        if self._subset is not None:  # rows that obey one relation often obey the next as well
            found = finder.among(self._subset, self.free, self.h)
            if found and found.strict:
                return found
        if not self._swept and (found := finder.among(finder.sample, self.free, self.h)):
            return found
        # A large subset takes in the rows off a relation, and the reweighting then drops them.
        if not self._swept and self.h > (1 - FEW_OFF_A_SUM) * len(self.values):
            found = self._relation_of_most_rows()
            if found and found.strict:
                return found
        tied = self.h if self._searches < _PATIENCE else _CROWDED * self.h
        found = next(finder.common_values(self.free, tied), None) or self._relation_from_search()
        if found and found.off_count > FEW_OFF_A_SUM * len(self.values) and not self._swept:
            # A sum with typos could no longer be found once a tie had taken one of its columns.
            if firmer := self._relation_of_most_rows():
                return firmer
            self._swept = True
        return found

    def _relation_from_search(self) -> CheckedRelation | None:
        self._searches += 1
        try:
            self.fit = fit_robust(columns_of(self.values, self.free), self.method)
        except ExactFitError as error:
            found = self._relation_among(self.values, error.on_plane)
            return found or self.finder.from_plane(
                self.free, error.normal, error.offset, error.on_plane
            )
        return self._relation_among(self.values, self.fit.support) or self._collapse(self.fit)

    def _relation_of_most_rows(self) -> CheckedRelation | None:
        sample = self.finder.sample
        wide = replace(self.method, method="fast", support_fraction=1 - FEW_OFF_A_SUM)
        try:
            rows = fit_robust(columns_of(sample, self.free), wide).support
        except ExactFitError as error:
            rows = error.on_plane
        return self._relation_among(sample, rows)

    def _relation_among(self, values: Floats, mask: Mask) -> CheckedRelation | None:
        self._subset = values[sample_among(mask)]
        return self.finder.among(self._subset, self.free, self.h)

    def _collapse(self, fit: RobustFit) -> CheckedRelation | None:
        """A relation onto which the fit has shrunk, so that the usual row off it is far out."""
        if fit.h == len(self.values):
            return None
        crowd = max(_CROWDED * fit.h, 10)
        for found in chain(self.finder.common_values(self.free, crowd), self._thinnest(fit, crowd)):
            normal = (
                np.eye(len(found.relation.slopes))[found.relation.target] - found.relation.slopes
            )[self.free]
            gaps = np.abs(found.relation.residuals(self.values)[found.off])
            crowded = found.off_count and np.count_nonzero(fit.support & ~found.off) >= crowd
            if crowded and np.median(gaps) ** 2 > 1.2 * (
                normal @ fit.robust(TEXTBOOK).estimate.covariance @ normal
            ):
                return found
        return None

    def _thinnest(self, fit: RobustFit, crowd: float) -> Iterator[CheckedRelation]:
        """The plane, if any, that the rows midway across the subset's thinnest side close in on."""
        rows = self.values[sample_among(fit.support)]
        z = (rows[:, self.free] - fit.raw.location) / fit.raw.spread
        size, middle = int(_CROWDED * len(rows)), np.arange(len(rows))
        if len(self.free) == 1 or size < 2 * len(self.free) + 10:
            return
        for _ in range(_NARROWINGS):
            gaps = z[middle] - z[middle].mean(axis=0)
            across = z @ np.linalg.eigh(gaps.T @ gaps)[1][:, 0]
            middle = np.argsort(np.abs(across - np.sort(across)[len(z) // 2]))[:size]
        if found := self.finder.among(rows[middle], self.free, crowd):
            yield found


def heavy_copies(values: Floats) -> tuple[Mask, ...]:
    """The sets of equal rows that make up much of a table whose other rows all differ.

    In a table of counts or ratings, repeats are natural, and every one of them counts.
    """
    sample = values[sample_rows(len(values))]
    m, p = sample.shape
    if p == 1 or len(np.unique(sample[:, 0])) > 0.9 * m:
        return ()
    rows, counts = np.unique(sample, axis=0, return_counts=True)
    heavy = counts >= max(4, 0.05 * m)
    if counts[heavy].sum() < 0.15 * m:
        return ()
    others_differ = np.count_nonzero(counts == 1) > 0.9 * np.count_nonzero(~heavy)
    share_no_cell = all(len(np.unique(column)) == len(rows) for column in rows.T)
    if not others_differ and not share_no_cell:
        return ()
    if len(rows) < p + 2:
        raise DataError(
            f"Nearly all rows are copies of each other: only {len(rows)} differ, and {p} columns"
            f" need at least {p + 2}. Check the table for repeated rows, or choose fewer columns."
        )
    order = np.argsort(-counts[heavy], kind="stable")
    return tuple((values == row).all(axis=1) for row in rows[heavy][order])


def _count_once(n: int, copies: Sequence[Mask]) -> tuple[Mask, Rows | slice]:
    """The rows that count and, for every row, the place among them of its stand-in."""
    if not copies:
        return np.ones(n, dtype=bool), slice(None)
    first = np.arange(n)
    for rows in copies:
        first[rows] = rows.argmax()
    counted = first == np.arange(n)
    return counted, (np.cumsum(counted) - 1)[first]
