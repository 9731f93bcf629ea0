"""A linear relation between columns: one is a constant, or a weighted sum of others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mahaviz.caching import cached_property
from mahaviz.notices.exact_fit import Equation
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows

# The largest share of rows that can be off a relation and still count as breaking it.
FEW_OFF_A_SUM = 0.2


@dataclass(frozen=True, eq=False)
class Relation:
    """Column `target` equals `row @ slopes + constant`, within a tolerance.

    The tolerance grows with the number of spreads by which the farthest term lies off its centre.
    """

    target: int
    slopes: Floats
    constant: float
    centre: Floats
    spread: Floats
    tolerance: float = 0.0
    tolerance_per_spread: float = 0.0
    rounded: bool = False  # it holds only as far as the columns' rounding allows

    @property
    def terms(self) -> Rows:
        return np.flatnonzero(self.slopes)

    def expected(self, values: Floats) -> Floats:
        return np.asarray(values[:, self.terms] @ self.slopes[self.terms] + self.constant)

    def misses(self, values: Floats) -> Floats:
        """Each row's target less its expected value."""
        return np.asarray(values[:, self.target] - self.expected(values))

    def residuals(self, values: Floats) -> Floats:
        """The misses beyond the tolerance; 0 for a row that obeys, or has a gap."""
        reach, misses = np.zeros(len(values)), self.misses(values)
        for j in self.terms:
            np.maximum(reach, np.abs(values[:, j] - self.centre[j]) / self.spread[j], out=reach)
        return np.where(
            np.abs(misses) > self.tolerance + self.tolerance_per_spread * reach, misses, 0.0
        )

    def off(self, values: Floats) -> Mask:
        return np.asarray(self.residuals(values) != 0)

    def within(self, columns: Sequence[int]) -> Self:
        """The same relation, for rows of only those columns."""
        places = list(columns)
        return replace(
            self,
            target=places.index(self.target),
            slopes=self.slopes[places],
            centre=self.centre[places],
            spread=self.spread[places],
        )

    def equation(self, names: Sequence[str]) -> Equation:
        terms = tuple((float(self.slopes[j]), names[j]) for j in self.terms)
        return Equation(names[self.target], terms, self.constant, self.rounded)


@dataclass(frozen=True, eq=False)
class CheckedRelation:
    """A relation, and the rows of one table that are off it."""

    relation: Relation
    off: Mask

    @cached_property
    def off_count(self) -> int:
        return int(np.count_nonzero(self.off))

    @property
    def strict(self) -> bool:
        """Whether the rows off it are few enough to be errors. If not, it is a tie."""
        n, terms = len(self.off), len(self.relation.terms)
        # Hundreds of rows that differ from a value are a rare event, such as a claim, not typos.
        few = FEW_OFF_A_SUM * n if terms else min(0.09 * n, 0.02 * n + 30)
        return self.off_count <= max(1, few) and n - self.off_count >= terms + 5


@dataclass(frozen=True, eq=False)
class StrictRelation:
    """A relation that only errors break, and the distance that a break adds to its row."""

    relation: Relation
    unit: float  # the residual that is worth a distance of 1
    least: float  # the distance of the smallest break

    def distances(self, values: Floats) -> Floats:
        sizes = np.abs(self.relation.residuals(values))
        return np.where(sizes > 0, np.maximum(sizes / self.unit, self.least), 0.0)
