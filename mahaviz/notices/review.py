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
    long_lines: int  # rows with cells beyond the table's columns
    formats: bool  # the source is a workbook
    transposed: bool

    @property
    def message(self) -> str:
        counts = [(self.lines, "other line"), (self.sheets, "other sheet")]
        parts = [counted(count, noun) for count, noun in counts if count]
        parts += ["formats", "formulas"] * self.formats
        parts += [f"extra cells in {counted(self.long_lines)}"] * bool(self.long_lines)
        turned = ", with the file's columns as rows" * self.transposed
        lacking = f", without the file's {listed(parts)}" * bool(parts)
        return f"This format holds the table alone{turned}{lacking}."


@dataclass(frozen=True)
class _Formulas(Notice):
    cells: tuple[str, ...]  # the first few, named as in the file as it came
    count: int

    @property
    def _named(self) -> str:
        return f"{counted(self.count, 'formula')} ({listed(self.cells, self.count)})"


@dataclass(frozen=True)
class OutdatedFormulas(_Formulas):
    """Formulas whose saved results the decisions have made wrong, and which are saved without."""

    code = "outdated_formulas"

    @property
    def message(self) -> str:
        return (
            f"The decisions change the result of {self._named}. A spreadsheet works it out on"
            " opening. Other programs find it empty until you have saved the file from one."
        )


@dataclass(frozen=True)
class BrokenFormulas(_Formulas):
    """Formulas that refer to a cell of an excluded row."""

    code = "broken_formulas"

    @property
    def message(self) -> str:
        return (
            f"A cell of an excluded row is needed by {self._named}, which will show #REF!. To"
            " avoid that, set the row's cells to missing instead."
        )


@dataclass(frozen=True)
class UnfollowedFormulas(_Formulas):
    """Formulas whose references cannot be moved with their cells."""

    code = "unfollowed_formulas"

    @property
    def message(self) -> str:
        return (
            f"Check {self._named}: INDIRECT, OFFSET and references across several sheets do not"
            " follow the rows that move up after an exclusion."
        )


@dataclass(frozen=True)
class OldPivotTables(Notice):
    """A pivot table holds its own copy of the rows."""

    code = "old_pivot_tables"

    @property
    def message(self) -> str:
        return "The workbook's pivot tables hold the old values and rows until you refresh them."


@dataclass(frozen=True)
class _Lines(Notice):
    lines: tuple[int, ...]  # of the file as it came, from 1
    across: bool  # they are its columns

    @property
    def _named(self) -> str:
        noun = ("column" if self.across else "line") + "s" * (len(self.lines) > 1)
        return f"{noun} {listed(map(str, self.lines), len(self.lines))} of your file"


@dataclass(frozen=True)
class OldTotals(_Lines):
    """Totals that are numbers, and no formulas."""

    code = "old_totals"

    @property
    def message(self) -> str:
        return f"The totals in {self._named} are plain numbers, and stay as they were."


@dataclass(frozen=True)
class NotesRemoved(_Lines):
    """Cells beside the table that go with an excluded row."""

    code = "notes_removed"

    @property
    def message(self) -> str:
        return f"An excluded row goes whole, and so do the cells beside the table in {self._named}."
