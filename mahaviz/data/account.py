"""What became of every column and every line of a file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from mahaviz.data.origin import SkippedLines
from mahaviz.data.table import Table
from mahaviz.notices import reading_account as say
from mahaviz.spec import Selection

_LISTED_LINES = 1000


@dataclass(frozen=True)
class ColumnEntry:
    name: str
    place: int  # in the file, from 1
    roles: tuple[str, ...]  # of "measurement", "label", "group", "time", "truth" and "context"
    reason: str | None  # if it has no role: a key of notices.reading_account.COLUMN_REASONS


@dataclass(frozen=True)
class Account:
    """Every cell of the file that is not empty is in one of these columns or lines."""

    columns: tuple[ColumnEntry, ...]
    skipped: tuple[SkippedLines, ...]

    def sentences(self) -> list[str]:
        """The account in brief: nothing if the file is a header and rows of measurements."""
        roles = [(role, c.name) for c in self.columns for role in c.roles if role != "measurement"]
        unused: dict[str, list[str]] = {}
        for column in self.columns:
            if column.reason:
                unused.setdefault(column.reason, []).append(column.name)
        lines = [(s.reason, s.lines.tolist()) for s in self.skipped if s.reason != "names"]
        return say.brief_account(roles, unused, lines)

    def to_json(self) -> dict[str, Any]:
        """All the columns, and up to 1,000 lines for each reason, as plain values."""
        return {
            "columns": [asdict(c) | {"roles": list(c.roles)} for c in self.columns],
            "skipped_lines": [
                {
                    "reason": s.reason,
                    "count": len(s.lines),
                    "lines": s.lines[:_LISTED_LINES].tolist(),
                }
                for s in self.skipped
            ],
        }


def account(
    table: Table,
    selection: Selection,
    used: Sequence[str] | None = None,
    context: Sequence[str] = (),
) -> Account:
    """`selection` has its defaults filled in. `used` holds those of its columns that a fit kept.

    `context` holds those that it compares rows by.
    """
    chosen = set(selection.columns)
    measured = chosen if used is None else set(used)
    others = {role: getattr(selection, role) for role in ("label", "group", "time", "truth")}
    entries = []
    for name, kind in table.roles.kinds.items():
        roles = ("measurement",) * (name in measured) + tuple(
            r for r in others if others[r] == name
        )
        roles = roles or ("context",) * (name in context)
        reason = "set_aside" if name in chosen else "not_chosen" if kind == "measurement" else kind
        entries.append(ColumnEntry(name, table.places[name], roles, None if roles else reason))
    skipped = sorted(table.origin.skipped, key=lambda part: part.lines[0])
    return Account(tuple(entries), tuple(skipped))
