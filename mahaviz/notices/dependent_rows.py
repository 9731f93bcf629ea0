"""Notices about rows that depend on their neighbours."""

from dataclasses import dataclass

from mahaviz.notices.notice import Notice
from mahaviz.notices.phrases import names, quoted


@dataclass(frozen=True)
class SerialDependence(Notice):
    code = "serial_dependence"
    columns: tuple[str, ...]
    correlation: float  # between neighbours, in the first of the columns
    time: str | None  # a column that orders the rows
    named: bool = False  # it is the time column already, but the blocks could not be fitted
    dated: bool = False  # `time` holds dates

    @property
    def message(self) -> str:
        if self.named:
            advice = "There are too few rows to calibrate for this: use a longer stretch."
        elif self.time:
            advice = f"Name {quoted(self.time)} as the time column to calibrate for this."
        else:
            advice = "If the rows are in time order, name a time column to calibrate for this."
        return (
            f"Each row resembles the one before it in {names(self.columns)} (correlation up to"
            f" {min(self.correlation, 0.99):.2f}). The false-alarm rate is promised for independent"
            f" rows, so more may be flagged, and in runs. {advice}"
        )
