"""Notices about a reviewer's decisions."""

from dataclasses import dataclass

from mahaviz.notices.notice import Notice
from mahaviz.notices.phrases import counted, listed


def changes_in_words(corrected: int, missing: int, excluded: int, kept: int = 0) -> str:
    """As in "2 cells corrected and 1 row excluded"; empty if all are zero."""
    counts = [
        (kept, "cell", "kept"),
        (corrected, "cell", "corrected"),
        (missing, "cell", "set to missing"),
        (excluded, "row", "excluded"),
    ]
    parts = [f"{counted(count, noun)} {done}" for count, noun, done in counts if count]
    return listed(parts, len(parts)) if parts else ""


@dataclass(frozen=True)
class CleanedTable(Notice):
    """The table on show has decisions applied."""

    code = "cleaned_table"
    corrected: int
    missing: int
    excluded: int
    behind: bool  # later decisions would change it further

    @property
    def message(self) -> str:
        changes = changes_in_words(self.corrected, self.missing, self.excluded)
        later = " Later decisions are not applied yet." * self.behind
        return f"This is a cleaned table, with {changes or 'no value changed'}.{later}"


@dataclass(frozen=True)
class DecisionsSetAside(Notice):
    """Stored decisions on cells that the present reading of the file does not have."""

    code = "decisions_set_aside"
    count: int

    @property
    def message(self) -> str:
        return (
            f"Set aside: {counted(self.count, 'decision')} on cells that the table does not have"
            " as the file is now read. Nothing is lost, but the cleaned file and the log hold only"
            " the other decisions."
        )


@dataclass(frozen=True)
class ManySuspectCells(Notice):
    """So many rows hold an extreme cell that another model or estimator is likely to do better."""

    code = "many_suspect_cells"

    @property
    def message(self) -> str:
        return "Many rows hold an extreme value. Skewed columns or scattered errors can cause that."


@dataclass(frozen=True)
class OnlyTheTable(Notice):
    """The source of a cleaned file has more in it than the table."""

    code = "only_the_table"
    lines: int
    sheets: int

    @property
    def message(self) -> str:
        counts = [(self.lines, "other line"), (self.sheets, "other sheet")]
        parts = " and ".join(counted(count, noun) for count, noun in counts if count)
        return f"The cleaned file holds the table alone, without the file's {parts}."
