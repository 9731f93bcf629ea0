"""The words for what became of a file's columns and lines."""

from collections.abc import Mapping, Sequence

from mahaviz.notices.phrases import listed, quoted

COLUMN_REASONS = {
    "text": "text",
    "id": "ids or record numbers",
    "date": "dates or times",
    "row_number": "row numbers",
    "category": "codes for groups",
    "two_values": "only two values",
    "comment": "free text",
    "result": "results of an earlier analysis",
    "side_note": "a note beside the table",
    "empty": "empty",
    "not_chosen": "not chosen",
    "set_aside": "set aside by the fit, as a notice says",
}
LINE_REASONS = {
    "title": "above the table",
    "names": "column names",
    "description": "units or descriptions",
    "repeat": "repeat of the header",
    "total": "total",
    "extra_cells": "cells beyond the columns",
    "note": "below the table",
    "by_hand": "outside the chosen rows",
}
_MOST_NAMES = 20


def line_numbers(lines: Sequence[int], unit: str = "line") -> str:
    """Rising numbers with their runs joined, as in "lines 1-3, 44 and 85"."""
    runs: list[list[int]] = []
    for line in lines:
        if runs and runs[-1][1] == line - 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    texts = (str(first) if first == last else f"{first}-{last}" for first, last in runs)
    return f"{unit}{'s' * (len(lines) > 1)} {listed(texts, len(runs))}"


def brief_account(
    roles: Sequence[tuple[str, str]],
    unused: Mapping[str, Sequence[str]],
    skipped: Sequence[tuple[str, Sequence[int]]],
) -> list[str]:
    """Up to three sentences: the other roles, the unused columns, and the skipped lines."""
    parts = {
        "Also used": [f"{quoted(name)} as the {role}" for role, name in roles],
        "Left out": [f"{_names(names)} ({COLUMN_REASONS[why]})" for why, names in unused.items()],
        "Skipped": [f"{line_numbers(lines)} ({LINE_REASONS[why]})" for why, lines in skipped],
    }
    return [f"{title}: {'; '.join(items)}." for title, items in parts.items() if items]


def _names(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMES
    return ", ".join(map(quoted, names[:_MOST_NAMES])) + f" and {rest:,} more" * (rest > 0)
