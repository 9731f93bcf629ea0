"""The settings that only the Threshold page has. A field's name is also its query key."""

from dataclasses import dataclass

from mahaviz.spec.fields import Choice, Number, Settings, Switch, setting
from mahaviz.spec.settings import RULES


@dataclass(frozen=True)
class ThresholdPage(Settings):
    """What the Threshold page weighs a cut-off against."""

    unit: str | None = setting(None, Choice(("rate", "share", "rows", "distance")))
    pin_rule: str | None = setting(None, Choice(RULES))
    pin: float | None = setting(None, Number(1e-12, 1e9))  # the pinned alpha or distance
    review_cost: float = setting(10.0, Number(0, 1e12))
    miss_cost: float = setting(200.0, Number(0, 1e12))
    present: bool = setting(False, Switch())
