"""The file that a review gives back."""

from dataclasses import dataclass
from typing import IO

from mahaviz.analysis.decisions import Decisions, cleaned_table, corrected_table, require_rows
from mahaviz.data.export import write_table
from mahaviz.data.table import Table
from mahaviz.data.write.source_file import SourceFile
from mahaviz.errors import DataError
from mahaviz.notices import Notice
from mahaviz.notices.review import OnlyTheTable

FORMATS = ("csv", "xlsx", "xlsm")
WORKBOOKS = ("xlsx", "xls", "ods")


@dataclass(eq=False)
class CleanedFile:
    """In the format of its source, the source with the decisions made in it. In any other format,
    or without a source, the cleaned table alone."""

    table: Table  # as it came
    decisions: Decisions
    format: str  # one of the FORMATS
    source: SourceFile | None = None

    def __post_init__(self) -> None:
        if self.source and self.source.format != self.format:
            self.source = None
        if self.format == "xlsm" and not self.source:
            raise DataError("Only a workbook with macros is written as .xlsm. Ask for .xlsx.")

    @property
    def _changed_cells(self) -> list[tuple[int, str]]:
        changes = self.decisions.changes
        return list(zip(changes["row"].tolist(), changes["column"].tolist(), strict=True))

    def notices(self) -> list[Notice]:
        """What the file will lack of its source."""
        if self.source:
            return self.source.notices(self._changed_cells, self.decisions.excluded)
        reading, skipped = self.table.reading, self.table.origin.skipped
        if reading is None:
            return []
        lines = sum(len(s.lines) for s in skipped if s.reason not in ("names", "extra_cells"))
        long = sum(len(s.lines) for s in skipped if s.reason == "extra_cells")
        sheets, formats = max(len(reading.sheets) - 1, 0), reading.format in WORKBOOKS
        lacking = OnlyTheTable(lines, sheets, long, formats, self.table.options.transpose)
        return [lacking] if any(lacking.parameters.values()) else []

    def write(self, file: IO[bytes]) -> list[Notice]:
        """Return a notice of anything that turned out not to fit the format."""
        require_rows(self.table, self.decisions)
        if self.source:
            changed = corrected_table(self.table, self.decisions)
            patch = self.source.patch(changed, self._changed_cells, self.decisions.excluded)
            self.source.write(patch, file)
            return []
        cleaned = cleaned_table(self.table, self.decisions)
        return write_table(cleaned, file, self.format, own_dialect=True)
