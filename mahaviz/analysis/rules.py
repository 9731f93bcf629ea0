"""Linear rules that most rows obey: a column is one value, or a weighted sum of others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mahaviz.caching import cached_property
from mahaviz.errors import DataError
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows, rounding_step, sample_among, sample_rows, typical_gap

# A residual this small, as a share of the columns' spread, is arithmetic and not data.
_EXACT = 1e-7
# Rounding explains a residual only if it is this small beside the column's spread.
_FINE_ROUNDING = 0.05
# Rows this many spreads out are kept from the regressions, whose precision they would use up.
_WILD = 1e4
# The largest share of rows that can be off a rule and still count as breaking it.
FEW_OFF_A_SUM = 0.2
_DERIVED = re.compile(r"total|sum(?![a-z])|mean|average|avg|diff|copy|합계|총|평균", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Rule:
    """Column `target` equals `row @ slopes + constant` in every row but those that are `off`."""

    target: int
    slopes: Floats
    constant: float
    off: Mask
    rounded: bool = False  # it holds only as far as the columns' rounding allows

    @property
    def terms(self) -> Rows:
        return np.flatnonzero(self.slopes)

    @cached_property
    def off_count(self) -> int:
        return int(np.count_nonzero(self.off))

    @property
    def strict(self) -> bool:
        """Whether the rows off it are few enough to be errors. If not, it is a common value."""
        n = len(self.off)
        # Hundreds of rows that differ from a value are a rare event, such as a claim, not typos.
        few = FEW_OFF_A_SUM * n if len(self.terms) else min(0.09 * n, 0.02 * n + 30)
        return self.off_count <= max(1, few) and n - self.off_count >= len(self.terms) + 5

    def expected(self, values: Floats) -> Floats:
        return np.asarray(values[:, self.terms] @ self.slopes[self.terms] + self.constant)

    def residuals(self, values: Floats) -> Floats:
        return np.where(self.off, values[:, self.target] - self.expected(values), 0.0)


class RuleFinder:
    """Proposes rules from a sample of the rows, and checks each on all of them."""

    def __init__(self, values: Floats, names: Sequence[str], through_origin: bool) -> None:
        self.values, self.names, self.through_origin = values, names, through_origin
        self.sample = values[sample_rows(len(values))]
        self.centre = np.median(self.sample, axis=0)
        self.spread = typical_gap(self.sample - self.centre)
        for j in np.flatnonzero(self.spread == 0):
            self.spread[j] = typical_gap(values[:, [j]] - self.centre[j])[0]

    @cached_property
    def _steps(self) -> Floats:
        return np.array([rounding_step(column) for column in self.sample.T])

    @cached_property
    def _modes(self) -> list[tuple[float, float]]:
        """Each column's most common value, and its share of the sample."""
        found = (np.unique(column, return_counts=True) for column in self.sample.T)
        return [(v[counts.argmax()], counts.max() / len(self.sample)) for v, counts in found]

    def common_values(self, columns: Sequence[int], at_least: float) -> Iterator[Rule]:
        """The columns in which that many rows have one value, the most tied first."""
        n, p = self.values.shape
        for j in sorted(columns, key=lambda j: -self._modes[j][1]):
            value, share = self._modes[j]
            if share > at_least / n - 0.05 and not (self.through_origin and value):
                rule = self._exactly(Rule(j, np.zeros(p), float(value), np.empty(0, bool)))
                if n - rule.off_count >= at_least:
                    yield rule

    def among(self, rows: Floats, columns: Sequence[int], at_least: float) -> Rule | None:
        """The first rule that these rows obey, and that many or nearly all rows of the table."""
        rows = self._tame(rows, columns)
        if len(rows) <= len(columns):
            return None
        # The diagonal of R holds what is left of each column after those before it.
        R = np.linalg.qr(self._standard(rows)[:, columns], mode="r")
        thin = np.abs(np.diag(R)) < 1.3 * _FINE_ROUNDING * np.sqrt(len(rows))
        for k in np.flatnonzero(thin).tolist():
            rule = self._through(rows, columns[k], list(columns[:k]))
            obeyed = rule and (rule.strict or len(rule.off) - rule.off_count >= at_least)
            if rule and obeyed and not self._is_a_tie_in_disguise(rule):
                return rule
        return None

    def _is_a_tie_in_disguise(self, rule: Rule) -> bool:
        """Columns that are nearly always 0 obey any rule between them."""
        tied = self._modes[rule.target][1]
        return bool(len(rule.terms) and rule.off_count and tied > 0.99 - rule.off.mean())

    def from_plane(self, columns: Sequence[int], normal: Floats, offset: float, on: Mask) -> Rule:
        """The rule for a plane that the MCD search met, taken as it is."""
        weights = np.zeros(len(self.names))
        weights[columns] = normal
        weights[np.abs(weights * self.spread) < _EXACT * np.abs(weights * self.spread).max()] = 0
        target = self._derived(weights)
        slopes = -weights / weights[target]
        slopes[target] = 0
        rule = Rule(target, slopes, float(offset / weights[target]), ~on)
        if np.median(self._misses(rule)[0][on]) > 0.01 * self.spread[target]:
            raise DataError(
                "The MCD's subset has to hold rows so far out that the spread of the others is"
                " lost in rounding. Lower the support fraction, or remove the extreme rows."
            )
        return rule

    def _tame(self, rows: Floats, columns: Sequence[int]) -> Floats:
        return rows[(np.abs(rows - self.centre) < _WILD * self.spread)[:, columns].all(axis=1)]

    def _standard(self, rows: Floats) -> Floats:
        return np.asarray((rows - (0 if self.through_origin else rows.mean(axis=0))) / self.spread)

    def _through(self, rows: Floats, target: int, others: list[int]) -> Rule | None:
        """The shortest rule that gives the target from the other columns in these rows."""
        rule, left = self._regress(rows, target, others)
        if not self._explained(rule, left):
            return None
        for j in sorted(others, key=lambda j: abs(rule.slopes[j]) * self.spread[j]):
            if abs(rule.slopes[j]) * self.spread[j] < 1e3 * max(left, _EXACT * self.spread[target]):
                shorter = self._regress(rows, target, [k for k in rule.terms if k != j])
                if shorter[1] <= self._as_good(rule, left) + self._slack(rule):
                    rule = shorter[0]
        weights = -rule.slopes
        weights[target] = 1
        target = self._derived(weights)
        weights[target] = 0
        rule, left = self._regress(rows, target, np.flatnonzero(weights).tolist())
        exact = self._exactly(rule, left)
        # Rounding is allowed for only where the rule plainly needs it, as it hides small typos.
        n = len(self.values)
        rounded = self._roughly(rule, len(rows)) if exact.off_count > 0.08 * n else None
        if rounded and rounded.off_count < exact.off_count - 0.05 * n:
            return rounded
        return self._tidied(exact, rows, left)

    def _regress(self, rows: Floats, target: int, others: Sequence[int]) -> tuple[Rule, float]:
        """The least-squares rule, and the standard deviation of its residuals."""
        z = self._standard(rows)
        fitted = np.linalg.lstsq(z[:, others], z[:, target], rcond=1e-10)[0]
        left = np.linalg.norm(z[:, target] - z[:, others] @ fitted)
        left /= np.sqrt(max(len(rows) - len(others) - 1, 1))
        slopes = np.zeros(len(self.names))
        slopes[others] = fitted * self.spread[target] / self.spread[others]
        constant = 0.0 if self.through_origin else float(np.mean(rows[:, target] - rows @ slopes))
        return Rule(target, slopes, constant, np.empty(0, bool)), float(left * self.spread[target])

    def _explained(self, rule: Rule, left: float) -> bool:
        """Whether arithmetic or rounding accounts for residuals of that size."""
        return left <= self._slack(rule) or left <= 1.4 * self._rounding(rule)[0]

    def _as_good(self, rule: Rule, left: float) -> float:
        """The residual that a simpler rule may leave. The MCD's rows understate the rounding."""
        return 1.2 * (left if left <= self._slack(rule) else max(left, self._rounding(rule)[0]))

    def _sizes(self, rule: Rule) -> Floats:
        sizes = np.abs(rule.slopes)
        sizes[rule.target] = 1
        return sizes

    def _slack(self, rule: Rule) -> float:
        return float(self._sizes(rule) @ (_EXACT * self.spread + 1e-15 * np.abs(self.centre)))

    def _rounding(self, rule: Rule) -> tuple[float, float]:
        """The standard deviation and the bound of the residual that fine rounding leaves."""
        steps = self._sizes(rule) * self._steps
        steps[steps > np.sqrt(12) * _FINE_ROUNDING * self.spread[rule.target]] = 0  # counts
        noise = float(np.linalg.norm(steps) / np.sqrt(12))
        if not len(rule.terms) or noise > _FINE_ROUNDING * self.spread[rule.target]:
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

    def _tidied(self, rule: Rule, rows: Floats, left: float) -> Rule:
        """The rule with the roundest numbers that fit these rows as well."""
        allowed = self._as_good(rule, left) + 1e-3 * self._slack(rule)
        for digits in range(1, 7):
            slopes = np.array([float(f"{slope:.{digits}g}") for slope in rule.slopes])
            gaps = rows[:, rule.target] - rows @ slopes
            shifts = [float(f"{gaps.mean():.{k}g}") for k in range(1, 16)]
            for constant in [0.0] if self.through_origin else [0.0, *shifts]:
                if np.sqrt(np.mean((gaps - constant) ** 2)) <= allowed:
                    tidy = replace(rule, slopes=slopes, constant=constant)
                    return replace(tidy, off=tidy.residuals(self.values) != 0)
        return rule

    def _misses(self, rule: Rule) -> tuple[Floats, Floats]:
        """Each row's absolute residual, and how many spreads out its farthest term lies."""
        reach = np.zeros(len(self.values))
        for j in rule.terms:
            np.maximum(
                reach, np.abs(self.values[:, j] - self.centre[j]) / self.spread[j], out=reach
            )
        return np.abs(self.values[:, rule.target] - rule.expected(self.values)), reach

    def _exactly(self, rule: Rule, left: float = 0) -> Rule:
        """The rule, with the rows that arithmetic does not excuse."""
        (misses, reach), slack = self._misses(rule), self._slack(rule)
        return replace(rule, off=misses > (slack + 20 * left * (left <= slack)) * (1 + reach))

    def _roughly(self, rule: Rule, fitted_rows: int) -> Rule | None:
        """The rule up to rounding, if all but a few rows obey it so."""
        if not self._rounding(rule)[0]:
            return None
        # The MCD's rows are those that rounding happened to suit, so fit all that come close.
        close = sample_among(self._beyond_rounding(rule, fitted_rows) < 2)
        rows = self._tame(self.values[close], [rule.target, *rule.terms])
        if len(rows) < len(rule.terms) + 10:
            return None
        rule, left = self._regress(rows, rule.target, list(rule.terms))
        if not 0 < left <= 1.4 * self._rounding(rule)[0]:
            return None
        rule = replace(rule, off=self._beyond_rounding(rule, len(rows)) > 1, rounded=True)
        return self._tidied(rule, rows, left) if rule.strict else None

    def _beyond_rounding(self, rule: Rule, fitted_rows: int) -> Floats:
        """Each row's residual, in units of what rounding and the slopes' error can cause."""
        (misses, reach), (noise, bound) = self._misses(rule), self._rounding(rule)
        return np.asarray(misses / (bound + noise * (0.5 + 3 * reach / np.sqrt(fitted_rows))))
