"""The schema: plain frozen records that say how each column of a table is read.

A model saves them, so renaming a field or a value takes a migration.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from mahaviz.data.names import tidy_name
from mahaviz.data.schema.ratings import Scale

Role = Literal[
    "text", "id", "date", "row_number", "category", "two_values", "comment", "result", "side_note",
    "empty", "measurement",
]  # fmt: skip
# Text has words for missing, such as NA. A label has none: it stays as it is written. So does a
# code, which a frame holds as numbers for as long as they all are plain whole ones. "unknown" is
# for a model that was saved without a schema, and leaves the reading to each batch.
ColumnType = Literal["number", "text", "label", "code", "unknown"]
DateOrder = Literal["day_first", "month_first", "year_first"]
# The value of "h:mm" is in minutes, and of the others in seconds. "words" is as in "1h 20min".
DurationForm = Literal["h:mm:ss", "m:ss", "h:mm", "words"]
# What a number stands for: Unix time in one of four units, 20240131, or Excel's days since 1900.
NumberTime = Literal["s", "ms", "us", "ns", "compact", "excel"]


@dataclass(frozen=True)
class TimeSchema:
    """How a column becomes points in time."""

    numbers: NumberTime | None = None
    order: DateOrder | None = None  # of dates such as 05/01/26; None if no date has shown it
    zone: int = 0  # minutes ahead of UTC, for a cell that names no zone
    # The columns that make up the time together: "date" and "clock", or "year", "month", "day",
    # "day_of_year", "hour", "minute" and "second". Empty if the column stands alone.
    parts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ColumnSchema:
    """A cell's value depends on the cell and on this record, and on nothing else."""

    name: str
    type: ColumnType = "number"
    decimal: str = "point"
    unit: str | None = None
    suffixes: Literal["none", "sure", "all"] = "sure"  # "all" takes 3m and 2b for millions too
    duration: DurationForm | None = None
    scale: Scale | None = None
    bounds: str = "half"  # what a cell such as <0.1 is: a value of the option `detection_limits`
    missing_codes: tuple[float, ...] = ()
    # For text that is analysed all the same: a key of notices.reading_values.CONVERSIONS, and the
    # number of each text.
    conversion: str | None = None
    levels: dict[str, float] = field(default_factory=dict)
    # The fields below do not change the value of a cell.
    role: Role = field(default="measurement", compare=False)
    detection_limits: tuple[float, ...] = field(default=(), compare=False)  # those seen in <0.1
    time: TimeSchema | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.decimal not in ("point", "comma"):
            raise ValueError(f"{self.decimal!r} is no decimal mark")


@dataclass(frozen=True)
class Schema:
    columns: dict[str, ColumnSchema]  # by name, in the table's order
    separator: str | None = None  # of the text file that showed the decimal mark
    decimal: str | None = None  # None if no cell has shown it

    def knows_decimal(self, separator: str | None) -> bool:
        """Whether its decimal marks hold for a text. Another separator is another dialect."""
        return self.decimal is not None and separator in (None, self.separator)

    def matched(self, names: Iterable[str]) -> dict[str, str]:
        """The schema's name for each of some names that has one, whatever its letter case."""
        given = list(names)
        found = {name: name for name in given if name in self.columns}
        if len(found) in (len(given), len(self.columns)):
            return found
        free = {_folded(name): name for name in reversed(self.columns) if name not in found}
        for name in given:
            if name not in found and (own := free.pop(_folded(name), None)) is not None:
                found[name] = own
        return found


def _folded(name: str) -> str:
    return tidy_name(name).casefold()
