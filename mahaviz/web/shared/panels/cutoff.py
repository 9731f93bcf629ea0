"""Controls for the threshold, in the unit that the user thinks in."""

import math
from dataclasses import dataclass

from mahaviz.analysis import Analysis
from mahaviz.analysis.equivalents import (
    CUTOFFS,
    MOST_SHARE,
    ROWS_PER_FALSE_ALARM,
    same_rows,
    share_rows,
)
from mahaviz.caching import cached_property
from mahaviz.findings.headline import threshold_words
from mahaviz.findings.threshold import unit_change_note
from mahaviz.notices.phrases import counted
from mahaviz.spec import RULES, Threshold
from mahaviz.web.shared.controls import Field, Patch, pick, select, steps, typed
from mahaviz.web.shared.view import View

# Each unit's name, and the rule that it sets.
_UNITS = {
    "rate": ("False alarms", "calibrated"),
    "fdr": ("False flags", "fdr"),
    "share": ("Share of rows", "share"),
    "rows": ("Rows to review", "share"),
    "distance": ("Distance", "distance"),
}
_ROUND = (*steps(1, 1.6, 0.1), 1.8, 2, 2.2, 2.5, 2.7, 3, 3.3, 3.6, *steps(4, 6, 0.5), 7, 8, 9)
_ROUND_NUMBERS = [round(m * 10.0**e, 6) for e in range(8) for m in _ROUND]


def _round_numbers(low: float, high: float) -> list[float]:
    return [number for number in _ROUND_NUMBERS if low <= number <= high]


def threshold_patch(threshold: Threshold, unit: str | None = None) -> Patch:
    """The change of link that sets a threshold."""
    return {
        "rule": None if threshold.rule == Threshold().rule else threshold.rule,
        "alpha": threshold.alpha if threshold.cutoff is None else None,
        "cutoff": threshold.cutoff,
        "unit": unit if unit == "rows" else None,
    }


@dataclass(frozen=True)
class Dial:
    """The threshold's slider and box, in one unit. `n` is the number of scored rows."""

    threshold: Threshold
    unit: str
    n: int

    @classmethod
    def of(cls, view: View) -> "Dial":
        threshold = view.spec.threshold if view.refused else view.threshold
        n = 100 if view.refused else int(view.analysis.scored.sum())
        unit = threshold.rule if threshold.rule in _UNITS else "rate"
        if unit == "share" and view.spec.threshold_page.unit == "rows":
            unit = "rows"
        return cls(threshold, unit, n)

    @property
    def key(self) -> str:
        """The query key that holds `value`."""
        return "cutoff" if self.unit == "distance" else "alpha"

    @property
    def value(self) -> float:
        return (self.threshold.cutoff or 3.0) if self.unit == "distance" else self.threshold.alpha

    @cached_property
    def values(self) -> list[float]:
        """The slider's stops, with the present value. Further right flags more rows."""
        return sorted({*self._stops(), self.value}, reverse=self.unit == "distance")

    def words(self, value: float) -> str:
        if self.unit == "rows":
            return f"the {counted(share_rows(value, self.n), 'most outlying row')}"
        return threshold_words(self.threshold.rule, value)

    def slider(self, label: str, help: str) -> Field:
        options = [(self.words(value), {self.key: value}) for value in self.values]
        return pick("slider", "threshold", label, help, options, self.values.index(self.value))

    def _stops(self) -> list[float]:
        if self.unit == "rate":
            return [1 / rows for rows in _round_numbers(4, 100_000)]
        if self.unit in ("share", "fdr"):
            return [0.001, 0.002, *steps(0.005, 0.5, 0.005)]
        if self.unit == "rows":
            rows = {*range(1, 40), *map(round, _round_numbers(40, self.n / 2))}
            return [k / self.n for k in rows if k <= self.n / 2]
        return [*steps(1, 8, 0.1), *_round_numbers(8, 50)]

    def amount_at(self, value: float) -> float:
        """A value as it is typed: the N of "1 in N", a percentage, rows or a distance."""
        if self.unit == "rows":
            return share_rows(value, self.n)
        return float(f"{ {'rate': 1 / value, 'distance': value}.get(self.unit, 100 * value):.12g}")

    def amount(self) -> Field:
        """The box in which the same setting is typed."""
        key, shown = self.key, self.amount_at(self.value)
        if self.unit == "rate":
            help = "Normal rows for each false alarm."
            low, high = ROWS_PER_FALSE_ALARM
            return typed(key, "1 false alarm in", help, shown, low, high, reciprocal=True)
        if self.unit == "share":
            return typed(key, "Percent of rows", "The share to flag.", shown, 1e-6, 99.9, per=100)
        if self.unit == "fdr":
            help = "The false discovery rate: the share of the flags that are chance."
            return typed(key, "Percent of flags", help, shown, 1e-10, 99.9, per=100)
        if self.unit == "rows":
            most = math.floor(MOST_SHARE * self.n)
            return typed(key, "Rows", "How many to review.", shown, 1, most, True, self.n)
        return typed(key, "Distance", "Rows beyond it are flagged.", shown, *CUTOFFS)

    def units(self, analysis: Analysis) -> tuple[Field, list[str]]:
        """Buttons that change the unit and keep the robust flags; and why each cannot, or ""."""
        nearest = {rule: same_rows(analysis, rule) for rule in {r for _, r in _UNITS.values()}}
        options, notes = [], []
        for unit, (name, rule) in _UNITS.items():
            threshold, exact = nearest[rule]
            stays = unit == self.unit
            options.append((name, {} if stays else threshold_patch(threshold, unit)))
            notes.append("" if stays or exact else unit_change_note(analysis, rule))
        return pick(
            "segments", "unit", "Set it as", "", options, list(_UNITS).index(self.unit)
        ), notes


def rule_field(view: View) -> Field:
    help = "The textbook rule flags too many rows of a small table."
    field = select(
        "rule", "Rule", help, RULES, view.spec.threshold.rule, {"unit": None, "cutoff": None}
    )
    if not view.refused and not view.live:  # a typed distance starts with the same flags
        start = threshold_patch(same_rows(view.analysis, "distance")[0])
        field["options"][list(RULES).index("distance")] = (RULES["distance"], start)
    return field
