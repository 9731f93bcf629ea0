"""The settings of alarms and of the Monitor page. A field's name is also its query key."""

from dataclasses import dataclass

from mahaviz.spec.fields import Number, Settings, Switch, Text, setting

LONGEST_RUN = 10_000
RUN, INTERVAL = 3, 5000  # unless they are set
_PLACE = Number(1, 10**9, whole=True)


@dataclass(frozen=True)
class Alarming(Settings):
    """What raises an alarm. A model keeps these."""

    run: int | None = setting(
        None,
        Number(1, LONGEST_RUN, whole=True),
        "raise an alarm at this many flagged rows in a row, and accumulate no evidence",
        "N",
    )
    interval: int | None = setting(
        None,
        Number(20, 10**9, whole=True),
        f"the sound rows to one false alarm, at least (default: {INTERVAL})",
        "ROWS",
    )

    def over(self, saved: "Alarming") -> "Alarming":
        """These settings or, if there are none, a model's own."""
        return saved if self == Alarming() else self


@dataclass(frozen=True)
class Monitoring(Settings):
    """What counts as normal, and what the page shows."""

    # The id of an uploaded table or model. Without one, a stretch of the table is the reference.
    reference: str | None = setting(None, Text())
    # That stretch: its first and last row, counted in time order from 1. Their times overrule.
    reference_from: int | None = setting(None, _PLACE)
    reference_to: int | None = setting(None, _PLACE)
    reference_start: str | None = setting(None, Text())
    reference_end: str | None = setting(None, Text())
    file_order: bool = setting(False, Switch())  # use no time column, though the table has one
    no_group: bool = setting(False, Switch())  # one machine, though a column suggests several
    machine: str | None = setting(None, Text())  # the one that is drawn
    alarm: int | None = setting(None, _PLACE)  # the chosen one, counted in time order from 1
