"""The settings of alarms and of the Monitor page. A field's name is also its query key."""

from dataclasses import dataclass

from mahaviz.spec.fields import Number, Settings, Switch, Text, setting

LONGEST_RUN = 10_000
_PLACE = Number(1, 10**9, whole=True)


@dataclass(frozen=True)
class Monitoring(Settings):
    """What counts as normal, and what counts as an alarm."""

    # The id of an uploaded table or model. Without one, a stretch of the table is the reference.
    reference: str | None = setting(None, Text())
    # That stretch: its first and last row, counted in time order from 1.
    reference_from: int | None = setting(None, _PLACE)
    reference_to: int | None = setting(None, _PLACE)
    file_order: bool = setting(False, Switch())  # use no time column, though the table has one
    run: int = setting(
        3, Number(1, LONGEST_RUN, whole=True), "how many flagged rows in a row make an alarm", "N"
    )
    alarm: int | None = setting(None, _PLACE)  # the chosen one, counted in time order from 1
