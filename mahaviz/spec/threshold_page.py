"""Costs, and the settings that only the Threshold page has. A field's name is its query key."""

from dataclasses import dataclass

from mahaviz.spec.fields import Choice, Number, Settings, Switch, setting
from mahaviz.spec.settings import RULES

MOST_COST = 1e12


@dataclass(frozen=True)
class Costs(Settings):
    """What a review and a missed outlier cost, in any one unit."""

    review_cost: float = setting(
        10.0, Number(0, MOST_COST), "the cost of reviewing a flagged row", "COST"
    )
    miss_cost: float = setting(
        200.0, Number(0, MOST_COST), "the cost of a true outlier that is not flagged", "COST"
    )


@dataclass(frozen=True)
class ThresholdPage(Costs):
    """The costs, the slider's unit, the pinned threshold and Present mode."""

    unit: str | None = setting(None, Choice(("rate", "fdr", "share", "rows", "distance")))
    pin_rule: str | None = setting(None, Choice(RULES))
    pin: float | None = setting(None, Number(1e-12, 1e9))  # the pinned alpha or distance
    present: bool = setting(False, Switch())
