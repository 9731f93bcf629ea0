"""The settings that only Learn and Compare have. A field's name is also its query key."""

from dataclasses import dataclass

from mahaviz.spec.fields import Number, Settings, setting

_ANGLE = Number(-180, 180)


@dataclass(frozen=True)
class Lesson(Settings):
    """What a lesson's control sets, where Explore has no setting for it."""

    # Two probes on one circle around the mean. Angles are in degrees from the first axis.
    radius: float = setting(34.0, Number(1, 60))
    angle_a: float = setting(56.0, _ANGLE)
    angle_b: float = setting(146.0, _ANGLE)
    whitened: float = setting(0.0, Number(0, 1))
    planted: int = setting(1, Number(1, 14, whole=True))  # how many of hbk's outliers stay
    stage: int = setting(0, Number(0, 100, whole=True))  # of the replayed MCD search
    bend: float = setting(0.0, Number(0, 4))


@dataclass(frozen=True)
class Comparison(Settings):
    """What every detector on the Compare page is asked for."""

    share: float = setting(0.2, Number(0.01, 0.5))
