"""The lines of a file that are no rows of its table, each with its reason and a way back."""

from collections.abc import Mapping

from dash import html

from mahaviz.data.account import Account
from mahaviz.data.origin import SkippedLines
from mahaviz.data.table import Table
from mahaviz.figures.style import Json
from mahaviz.notices.reading_account import LINE_REASONS
from mahaviz.web.shared.elements import scroller, setting_button, tag

_MOST_LINES = 100  # for each reason
_LETTERS = 120


def skipped_count(entries: Account) -> int:
    """How many lines were left out, beside that of the names."""
    return sum(len(part.lines) for part in entries.skipped if part.reason != "names")


def skipped_table(table: Table, entries: Account, also: Mapping[str, object]) -> list[html.Div]:
    """`also` is set along with any change of the rows."""
    if not skipped_count(entries):
        return []
    rows = sorted(
        (row for part in entries.skipped for row in _rows(table, part, also)),
        key=lambda row: row[0],
    )
    unit = "File column" if table.options.transpose else "Line"
    names = [tag("Th", name, scope="col") for name in (unit, "Why", "Text", "Change")]
    parts = [
        tag("Caption", "Lines that are not rows of the table"),
        tag("Thead", tag("Tr", names)),
        tag("Tbody", [row for _, row in rows]),
    ]
    return [scroller("Skipped lines", tag("Table", parts))]


def _rows(table: Table, part: SkippedLines, also: Mapping[str, object]) -> list[tuple[int, Json]]:
    why, rows = LINE_REASONS[part.reason], []
    for line, cells in zip(part.lines.tolist(), part.cells(_MOST_LINES), strict=False):
        text = " · ".join(filter(None, cells))
        text = text if len(text) <= _LETTERS else f"{text[:_LETTERS]}…"
        way = _way_back(table, part.reason, line)
        button = way and setting_button(way[0], {**also, **way[1]})
        rows.append((line, _row(f"{line:,}", why, text, button or "")))
    if len(part.lines) > _MOST_LINES:
        first, last = part.lines[[_MOST_LINES, -1]].tolist()
        rest = f"{len(part.lines) - _MOST_LINES:,} more lines"
        rows.append((first, _row(f"{first:,} to {last:,}", why, rest, "")))
    return rows


def _row(line: str, *cells: object) -> Json:
    return tag("Tr", [tag("Th", line, scope="row"), *(tag("Td", cell) for cell in cells)])


def _way_back(table: Table, reason: str, line: int) -> tuple[str, dict[str, object]] | None:
    """The words and settings of a button that makes a line a row."""
    if reason == "total":
        return "Keep totals", {"totals": "keep"}
    if reason in ("names", "repeat", "extra_cells") or not len(table.lines):
        return None
    if line > table.lines[0]:
        return "End the data here", {"last_row": line}
    header = table.reading and table.reading.header_row
    return None if header and line < header else ("Start the data here", {"first_row": line})
