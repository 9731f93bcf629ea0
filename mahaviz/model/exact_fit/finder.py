"""Find linear relations that most rows obey."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from mahaviz.caching import cached_property
from mahaviz.errors import DataError
from mahaviz.model.exact_fit.regression import Regression
from mahaviz.model.exact_fit.relation import CheckedRelation, Relation
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import rounding_step, sample_among, sample_rows, typical_gap

# A residual this small, as a share of the columns' spread, is arithmetic and not data.
_EXACT = 1e-7
# Rounding explains a residual only if it is this small beside the column's spread.
_FINE_ROUNDING = 0.05
# Rows this many spreads out are kept from the regressions, whose precision they would use up.
_EXTREME = 1e4
# A column with so many near copies is a point on a smooth curve, such as a spectrum. Its neighbours
# predict it up to rounding, so only a relation that holds to the last digits counts there.
_NEAR_COPIES, _NEAR_COPY, _SINGULAR = 5, 0.99, 1e-10
_DERIVED = re.compile(r"total|sum(?![a-z])|mean|average|avg|diff|copy|합계|총|평균", re.IGNORECASE)


class RelationFinder:
    """Proposes relations from a sample of the rows, and checks each on all of them."""

    def __init__(self, values: Floats, names: Sequence[str], through_origin: bool) -> None:
        self.values, self.names, self.through_origin = values, names, through_origin
        self.sample = values[sample_rows(len(values))]
        self.centre = np.median(self.sample, axis=0)
        self.spread = typical_gap(self.sample - self.centre)
        for j in np.flatnonzero(self.spread == 0):
            self.spread[j] = typical_gap(values[:, [j]] - self.centre[j])[0] or 1
        self._recent: deque[tuple[Floats, Mask, Regression]] = deque(maxlen=2)

    @cached_property
    def _smooth(self) -> Mask:
        """The columns that have many near copies."""
        z = ((self.sample - self.centre) / self.spread).clip(-3, 3)
        z /= np.maximum(np.linalg.norm(z, axis=0), 1e-300)
        return np.asarray(np.count_nonzero(np.abs(z.T @ z) > _NEAR_COPY, axis=0) > _NEAR_COPIES)

    @cached_property
    def _steps(self) -> Floats:
        return np.array([rounding_step(column) for column in self.sample.T])

    @cached_property
    def _modes(self) -> list[tuple[float, float]]:
        """Each column's most common value, and its share of the sample."""
        found = (np.unique(column, return_counts=True) for column in self.sample.T)
        return [(v[counts.argmax()], counts.max() / len(self.sample)) for v, counts in found]

    def common_values(self, columns: Sequence[int], at_least: float) -> Iterator[CheckedRelation]:
        """The columns in which that many rows have one value, the most tied first."""
        n, p = self.values.shape
        for j in sorted(columns, key=lambda j: -self._modes[j][1]):
            value, share = self._modes[j]
            if share > at_least / n - 0.05 and not (self.through_origin and value):
                found = self._check(self._exact(self._relation(j, np.zeros(p), float(value))))
                if n - found.off_count >= at_least:
                    yield found

    def among(
        self, rows: Floats, columns: Sequence[int], at_least: float
    ) -> CheckedRelation | None:
        """The first relation that these rows obey, and that many or nearly all of the table's."""
        fitted = self._regression(rows, columns)
        if fitted.n <= len(columns):
            return None
        # The diagonal of R holds what is left of each column after those before it.
        left = (
            np.abs(np.diagonal(np.linalg.qr(fitted.factor[:, columns], mode="r"))) / fitted.n**0.5
        )
        bound = np.where(self._smooth[list(columns)], _SINGULAR, 1.3 * _FINE_ROUNDING)
        for k in np.flatnonzero(left < bound).tolist():
            found = self._shortest(fitted, columns[k], list(columns[:k]))
            obeyed = found and (found.strict or len(found.off) - found.off_count >= at_least)
            if found and obeyed and not self._follows_from_ties(found):
                return found
        return None

    def from_plane(
        self, columns: Sequence[int], normal: Floats, offset: float, on: Mask
    ) -> CheckedRelation:
        """The relation for a plane that the MCD search met, with the rows `on` it."""
        weights = np.zeros(len(self.names))
        weights[columns] = normal
        weights[np.abs(weights * self.spread) < _EXACT * np.abs(weights * self.spread).max()] = 0
        target = self._derived(weights)
        slopes = -weights / weights[target]
        slopes[target] = 0
        relation = self._relation(target, slopes, float(offset / weights[target]))
        misses = np.abs(relation.misses(self.values[on]))
        if np.median(misses) > 0.01 * self.spread[target]:
            raise DataError(
                "The MCD's subset has to hold rows so far out that the spread of the others is"
                " lost in rounding. Lower the support fraction, or remove the extreme rows."
            )
        return self._check(replace(relation, tolerance=float(misses.max())))

    def _relation(self, target: int, slopes: Floats, constant: float) -> Relation:
        return Relation(target, slopes, constant, self.centre, self.spread)

    def _check(self, relation: Relation) -> CheckedRelation:
        return CheckedRelation(relation, relation.off(self.values))

    def _follows_from_ties(self, found: CheckedRelation) -> bool:
        """Columns that are nearly always 0 obey any relation between them."""
        if not len(found.relation.terms) or not found.off_count:
            return False
        return bool(self._modes[found.relation.target][1] > 0.99 - found.off.mean())

    def _regression(self, rows: Floats, columns: Sequence[int]) -> Regression:
        """Of the rows that are not extreme in those columns. It is reused for the same rows."""
        usual = self._usual(rows, columns)
        same = (
            each for given, kept, each in self._recent if given is rows and (kept == usual).all()
        )
        if (found := next(same, None)) is None:
            found = Regression(
                rows[usual], self.spread, self.through_origin, range(len(self.names))
            )
            self._recent.append((rows, usual, found))
        return found

    def _usual(self, rows: Floats, columns: Sequence[int]) -> Mask:
        near = np.abs(rows[:, columns] - self.centre[columns]) < _EXTREME * self.spread[columns]
        return np.asarray(near.all(axis=1))

    def _shortest(self, rows: Regression, target: int, others: list[int]) -> CheckedRelation | None:
        """The shortest relation that gives the target from the other columns in these rows."""
        relation, left = self._regress(rows, target, others)
        if not self._explained(relation, left):
            return None
        relation = self._without_needless_terms(rows, relation, left)
        weights = -relation.slopes
        weights[target] = 1
        target = self._derived(weights)
        weights[target] = 0
        relation, left = self._regress(rows, target, np.flatnonzero(weights).tolist())
        exact = self._check(self._exact(relation, left))
        # Rounding is allowed for only where it is plainly needed, as it hides small typos.
        n = len(self.values)
        rounded = self._up_to_rounding(relation, rows.n) if exact.off_count > 0.08 * n else None
        if rounded and rounded.off_count < exact.off_count - 0.05 * n:
            return rounded
        return self._with_round_numbers(exact, rows, left)

    def _without_needless_terms(
        self, rows: Regression, relation: Relation, left: float
    ) -> Relation:
        """Drop the terms that the residual does not miss: all at once, or else smallest first."""
        terms, sizes = relation.terms, np.abs(relation.slopes) * self.spread
        missed = sizes[terms] * rows.own_parts(terms)
        doubtful = terms[missed < 2 * (self._as_good(relation, left) + self._slack(relation))]
        one_by_one = doubtful[np.argsort(sizes[doubtful], kind="stable"), None]
        for dropped in [doubtful, *one_by_one]:
            rest = np.setdiff1d(relation.terms, dropped).tolist()
            shorter, more = self._regress(rows, relation.target, rest)
            if more <= self._as_good(relation, left) + self._slack(relation):
                relation = shorter
                if dropped is doubtful:
                    break
        return relation

    def _regress(
        self, rows: Regression, target: int, others: Sequence[int]
    ) -> tuple[Relation, float]:
        """The least-squares relation, and the standard deviation of its residuals."""
        slopes, constant, left = rows.fit(target, others)
        return self._relation(target, slopes, constant), left

    def _explained(self, relation: Relation, left: float) -> bool:
        """Whether arithmetic or rounding accounts for residuals of that size."""
        return left <= self._slack(relation) or left <= 1.4 * self._rounding(relation)[0]

    def _as_good(self, relation: Relation, left: float) -> float:
        """The residual that a simpler relation may leave. The MCD's rows understate rounding."""
        exact = left <= self._slack(relation)
        return 1.2 * (left if exact else max(left, self._rounding(relation)[0]))

    def _sizes(self, relation: Relation) -> Floats:
        sizes = np.abs(relation.slopes)
        sizes[relation.target] = 1
        return sizes

    def _slack(self, relation: Relation) -> float:
        """The residual that floating-point arithmetic may leave."""
        return float(self._sizes(relation) @ (_EXACT * self.spread + 1e-15 * np.abs(self.centre)))

    def _rounding(self, relation: Relation) -> tuple[float, float]:
        """The standard deviation and the bound of the residual that fine rounding leaves."""
        steps, fine = self._sizes(relation) * self._steps, _FINE_ROUNDING * self.spread
        steps[steps > np.sqrt(12) * fine[relation.target]] = 0  # counts
        noise = float(np.linalg.norm(steps) / np.sqrt(12))
        if not len(relation.terms) or noise > fine[relation.target]:
            return 0.0, 0.0
        return noise, min(float(steps.sum()) / 2, 5 * noise)

    def _derived(self, weights: Floats) -> int:
        """Which of a plane's columns was most likely computed from the others."""
        columns = np.flatnonzero(weights)
        if named := [j for j in columns.tolist() if _DERIVED.search(self.names[j])]:
            columns = np.array(named)
        sizes = np.abs(weights * self.spread)
        largest = columns[sizes[columns].argmax()]
        alone = np.count_nonzero(np.sign(weights) == np.sign(weights[largest])) == 1
        return int(largest if alone and sizes[largest] > 1.15 * sizes[columns[-1]] else columns[-1])

    def _with_round_numbers(
        self, found: CheckedRelation, rows: Regression, left: float
    ) -> CheckedRelation:
        """The relation with the roundest numbers that fit these rows as well."""
        relation, terms = found.relation, found.relation.terms
        cells = rows.values[:, terms]
        allowed = self._as_good(relation, left) + 1e-3 * self._slack(relation)
        for digits in range(1, 7):
            slopes = np.zeros(len(self.names))
            slopes[terms] = [float(f"{slope:.{digits}g}") for slope in relation.slopes[terms]]
            gaps = rows.values[:, relation.target] - cells @ slopes[terms]
            if gaps.std() > allowed:
                continue
            shifts = (float(f"{gaps.mean():.{k}g}") for k in range(1, 16))
            for constant in [0.0] if self.through_origin else chain([0.0], shifts):
                if np.sqrt(np.mean((gaps - constant) ** 2)) <= allowed:
                    tidy = self._check(replace(relation, slopes=slopes, constant=constant))
                    if tidy.off_count <= found.off_count:
                        return tidy
        return found

    def _exact(self, relation: Relation, left: float = 0) -> Relation:
        """The relation with the tolerance of floating-point arithmetic."""
        slack = self._slack(relation)
        tolerance = slack + 20 * left * (left <= slack)
        return replace(relation, tolerance=tolerance, tolerance_per_spread=tolerance)

    def _rounded(self, relation: Relation, fitted_rows: int, times: float = 1) -> Relation:
        """The relation with the tolerance of its columns' rounding and its slopes' error."""
        noise, bound = self._rounding(relation)
        return replace(
            relation,
            tolerance=times * (bound + noise / 2),
            tolerance_per_spread=times * 3 * noise / fitted_rows**0.5,
            rounded=True,
        )

    def _up_to_rounding(self, relation: Relation, fitted_rows: int) -> CheckedRelation | None:
        """The relation up to rounding, if all but a few rows obey it so."""
        if not self._rounding(relation)[0]:
            return None
        # The MCD's rows are those that rounding happened to suit, so fit all that come close.
        close = sample_among(~self._rounded(relation, fitted_rows, times=2).off(self.values))
        columns = [relation.target, *relation.terms]
        usual = self.values[close[self._usual(self.values[close], columns)]]
        rows = Regression(usual, self.spread, self.through_origin, columns)
        if rows.n < len(relation.terms) + 10:
            return None
        relation, left = self._regress(rows, relation.target, list(relation.terms))
        if not 0 < left <= 1.4 * self._rounding(relation)[0]:
            return None
        found = self._check(self._rounded(relation, rows.n))
        return self._with_round_numbers(found, rows, left) if found.strict else None
