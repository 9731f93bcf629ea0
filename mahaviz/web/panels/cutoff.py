"""Controls for the threshold, in the unit that the user thinks in."""

import math
from dataclasses import dataclass

from mahaviz.analysis import Analysis
from mahaviz.findings.headline import threshold_words
from mahaviz.findings.words import count
from mahaviz.spec import RULES, Threshold
from mahaviz.web.controls import Field, Patch, pick, select, steps, typed
from mahaviz.web.view import View

UNITS = {
    "rate": "False alarms",
    "share": "Share of rows",
    "rows": "Rows to review",
    "distance": "Distance",
}
_ROUND = (
    1,
    1.1,
    1.2,
    1.3,
    1.4,
    1.5,
    1.6,
    1.8,
    2,
    2.2,
    2.5,
    2.7,
    3,
    3.3,
    3.6,
    4,
    4.5,
    5,
    5.5,
    6,
    7,
    8,
    9,
)


def _round_numbers(low: float, high: float) -> list[float]:
    numbers = (round(m * 10.0**e, 6) for e in range(-3, 8) for m in _ROUND)
    return [number for number in numbers if low <= number <= high]


@dataclass(frozen=True)
class Dial:
    """A threshold as a number in one unit. `n` is the number of scored rows."""

    threshold: Threshold
    unit: str
    n: int

    @classmethod
    def of(cls, view: View) -> "Dial":
        threshold = view.spec.threshold if view.refused else view.threshold
        n = 100 if view.refused else int(view.analysis.scored.sum())
        unit = threshold.rule if threshold.rule in UNITS else "rate"
        if unit == "share" and view.spec.threshold_page.unit == "rows":
            unit = "rows"
        return cls(threshold, unit, n)

    @property
    def key(self) -> str:
        return "cutoff" if self.unit == "distance" else "alpha"

    @property
    def value(self) -> float:
        return (self.threshold.cutoff or 3.0) if self.unit == "distance" else self.threshold.alpha

    def words(self, value: float) -> str:
        if self.unit == "rows":
            return f"the {count(round(value * self.n), 'most outlying row')}"
        return threshold_words(self.threshold.rule, value)

    def slider(self, label: str, help: str) -> Field:
        """Further right flags more rows, in every unit."""
        values = sorted({*self._stops(), self.value}, reverse=self.unit == "distance")
        options = [(self.words(value), {self.key: value}) for value in values]
        return pick("slider", "threshold", label, help, options, values.index(self.value))

    def _stops(self) -> list[float]:
        if self.unit == "rate":
            return [1 / rows for rows in _round_numbers(4, 100_000)]
        if self.unit == "share":
            return [0.001, 0.002, *steps(0.005, 0.5, 0.005)]
        if self.unit == "rows":
            rows = {*range(1, 40), *map(round, _round_numbers(40, self.n / 2))}
            return [k / self.n for k in rows if k <= self.n / 2]
        return [*steps(1, 8, 0.1), *_round_numbers(8, 50)]

    def amount(self) -> Field:
        """The same setting, typed."""
        key, value = self.key, self.value
        if self.unit == "rate":
            shown = float(f"{1 / value:.6g}")
            return typed(
                key,
                "1 false alarm in",
                "Normal rows for each false alarm.",
                shown,
                1.01,
                1e12,
                reciprocal=True,
            )
        if self.unit == "share":
            return typed(
                key,
                "Percent of rows",
                "The share to flag.",
                round(100 * value, 8),
                1e-6,
                99.9,
                per=100,
            )
        if self.unit == "rows":
            most = math.floor(0.999 * self.n)
            return typed(
                key, "Rows", "How many to review.", round(value * self.n), 1, most, True, self.n
            )
        return typed(key, "Distance", "Rows beyond it are flagged.", value, 0.001, 1e9)

    def units(self, analysis: Analysis) -> Field:
        """A change of unit keeps the robust cut-off about where it is."""
        robust = analysis.robust
        share = min(max(robust.count, 1) / self.n, 0.999)
        rate = min(max(float(robust.law.p_values(robust.cutoff)), 1e-12), 0.5)
        patches: dict[str, Patch] = {
            "rate": {"rule": None, "alpha": 1 / float(f"{1 / rate:.3g}")},
            "share": {"rule": "share", "alpha": share},
            "rows": {"rule": "share", "alpha": share, "unit": "rows"},
            "distance": {
                "rule": "distance",
                "cutoff": min(max(round(robust.cutoff, 2), 0.01), 1e9),
            },
        }
        cleared = dict.fromkeys(["unit", "alpha", "cutoff"])
        options = [
            (words, {} if unit == self.unit else {**cleared, **patches[unit]})
            for unit, words in UNITS.items()
        ]
        return pick("segments", "unit", "Set it as", "", options, list(UNITS).index(self.unit))


def rule_field(view: View) -> Field:
    help = "Only the calibrated rule keeps its promised rate in small tables."
    return select(
        "rule", "Rule", help, RULES, view.spec.threshold.rule, {"unit": None, "cutoff": None}
    )
