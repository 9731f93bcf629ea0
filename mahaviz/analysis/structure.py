"""Set aside what would make the MCD singular, and run its search on the rest.

Heavily repeated rows count once. Then each rule takes one column out of the search: for good if
every row obeys it, and otherwise to be scored by its residual.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from mahaviz.analysis.rules import FEW_OFF_A_SUM, Rule, RuleFinder
from mahaviz.errors import DataError
from mahaviz.spec import Method
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.mcd import ExactFitError, MCDFit, fit_mcd, support_size
from mahaviz.stats.sampling import Rows, sample_among, sample_rows

# A value that fills this share of the MCD's subset can collapse the fit, though short of h rows.
_CROWDED = 0.6
# After this many searches, every crowded column is set aside without waiting for a collapse.
_PATIENCE = 4
_NARROWINGS = 6


@dataclass(frozen=True, eq=False)
class Structure:
    """A table split into free columns, on which the MCD was fitted, and columns under a rule."""

    values: Floats  # every row of the kept columns
    kept: tuple[int, ...]  # their places in the input
    dependent: tuple[Rule, ...]  # why the others went, in the input's columns
    rules: tuple[Rule, ...]  # in the kept columns; none refers to the target of an earlier one
    free: tuple[int, ...]
    copies: tuple[Mask, ...]  # sets of equal rows that count once
    counted: Mask
    h: int
    fit: MCDFit | None  # of the counted rows' free columns, if there are any

    def free_cells(self, rows: Rows) -> Floats:
        return self.values[rows][:, list(self.free)]


def find_structure(values: Floats, names: Sequence[str], method: Method) -> Structure:
    copies = _copies(values)
    counted, stand_in = _count_once(len(values), copies)
    search = _Search(values[counted] if copies else values, names, method)
    search.run()
    kept = sorted([*search.free, *(rule.target for rule in search.rules)])
    rules = tuple(
        replace(r, target=kept.index(r.target), slopes=r.slopes[kept], off=r.off[stand_in])
        for r in search.rules
    )
    free = tuple(map(kept.index, search.free))
    values, dependent = columns_of(values, kept), tuple(search.dependent)
    return Structure(
        values, tuple(kept), dependent, rules, free, copies, counted, search.h, search.fit
    )


def columns_of(values: Floats, columns: Sequence[int]) -> Floats:
    """Some columns, in ascending order; no copy if they are all."""
    return values if len(columns) == values.shape[1] else values[:, columns]


def search_with(values: Floats, method: Method) -> MCDFit:
    return fit_mcd(
        values, method.support_fraction, method.method, method.search_seed, method.assume_centered
    )


class _Search:
    def __init__(self, values: Floats, names: Sequence[str], method: Method) -> None:
        self.values, self.method = values, method
        self.finder = RuleFinder(values, names, method.assume_centered)
        self.free = list(range(len(names)))
        self.rules: list[Rule] = []
        self.dependent: list[Rule] = []
        self.fit: MCDFit | None = None
        self._searches = 0
        self._swept = False  # the free columns are known to hold no rule that most rows obey

    @property
    def h(self) -> int:
        return support_size(len(self.values), len(self.free), self.method.support_fraction)

    def run(self) -> None:
        while self.free and (rule := self._next_rule()):
            self.fit = None
            self.free.remove(rule.target)
            if rule.off_count:
                self.rules.append(rule)
            else:  # earlier rules may lean on the column that now goes
                self.dependent.append(rule)
                self.free = sorted([*self.free, *(earlier.target for earlier in self.rules)])
                self.rules, self._swept = [], False
            if not self.free and not self.rules:
                raise DataError("No column varies. Choose columns whose values differ.")

    def _next_rule(self) -> Rule | None:
        finder = self.finder
        if not self._swept and (rule := finder.among(finder.sample, self.free, self.h)):
            return rule
        # A large subset takes in the rows that break a rule, and the reweighting then drops them.
        if not self._swept and self.h > (1 - FEW_OFF_A_SUM) * len(self.values):
            rule = self._rule_of_most_rows()
            if rule and rule.strict:
                return rule
        tied = self.h if self._searches < _PATIENCE else _CROWDED * self.h
        rule = next(finder.common_values(self.free, tied), None) or self._rule_from_search()
        if rule and rule.off_count > FEW_OFF_A_SUM * len(self.values) and not self._swept:
            # A sum with typos could no longer be found once a tie had taken one of its columns.
            if firmer := self._rule_of_most_rows():
                return firmer
            self._swept = True
        return rule

    def _rule_from_search(self) -> Rule | None:
        self._searches += 1
        try:
            self.fit = search_with(columns_of(self.values, self.free), self.method)
        except ExactFitError as error:
            rule = self._rule_among(self.values, error.on_plane)
            return rule or self.finder.from_plane(
                self.free, error.normal, error.offset, error.on_plane
            )
        return self._rule_among(self.values, self.fit.support) or self._collapse(self.fit)

    def _rule_of_most_rows(self) -> Rule | None:
        sample = self.finder.sample
        wide = replace(self.method, method="fast", support_fraction=1 - FEW_OFF_A_SUM)
        try:
            rows = search_with(columns_of(sample, self.free), wide).support
        except ExactFitError as error:
            rows = error.on_plane
        return self._rule_among(sample, rows)

    def _rule_among(self, values: Floats, mask: Mask) -> Rule | None:
        return self.finder.among(values[sample_among(mask)], self.free, self.h)

    def _collapse(self, fit: MCDFit) -> Rule | None:
        """A rule onto which the fit has shrunk, so that the usual row off it is far out."""
        if fit.h == len(self.values):
            return None
        crowd = max(_CROWDED * fit.h, 10)
        for rule in chain(self.finder.common_values(self.free, crowd), self._thinnest(fit, crowd)):
            normal = (np.eye(len(rule.slopes))[rule.target] - rule.slopes)[self.free]
            gaps = np.abs(rule.residuals(self.values)[rule.off])
            crowded = rule.off_count and np.count_nonzero(fit.support & ~rule.off) >= crowd
            if crowded and np.median(gaps) ** 2 > 1.2 * (normal @ fit.covariance @ normal):
                return rule
        return None

    def _thinnest(self, fit: MCDFit, crowd: float) -> Iterator[Rule]:
        """The plane, if any, that the rows midway across the subset's thinnest side close in on."""
        rows = self.values[sample_among(fit.support)]
        z = (rows[:, self.free] - fit.raw_location) / np.sqrt(np.diag(fit.raw_covariance))
        size, middle = int(_CROWDED * len(rows)), np.arange(len(rows))
        if len(self.free) == 1 or size < 2 * len(self.free) + 10:
            return
        for _ in range(_NARROWINGS):
            gaps = z[middle] - z[middle].mean(axis=0)
            across = z @ np.linalg.eigh(gaps.T @ gaps)[1][:, 0]
            middle = np.argsort(np.abs(across - np.sort(across)[len(z) // 2]))[:size]
        if rule := self.finder.among(rows[middle], self.free, crowd):
            yield rule


def _copies(values: Floats) -> tuple[Mask, ...]:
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
