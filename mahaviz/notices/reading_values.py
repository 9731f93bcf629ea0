"""Notices about how the cells of a table were read as values."""

from collections.abc import Mapping
from dataclasses import dataclass

from mahaviz.notices.notice import Notice, Remedy, RowList
from mahaviz.notices.phrases import choices, counted, listed, names, quoted


@dataclass(frozen=True)
class MissingCodes(Notice):
    """Numbers such as -99 that seem to stand for missing."""

    code = "missing_codes"
    found: Mapping[str, Mapping[str, int]]  # for each code, its number of cells in each column

    @property
    def message(self) -> str:
        parts = (
            f"{code} ({counted(sum(counts.values()), 'cell')} of {names(list(counts))})"
            for code, counts in self.found.items()
        )
        codes, one = listed(parts, len(self.found)), len(self.found) == 1
        look = f"{codes} {'looks like a code' if one else 'look like codes'} for a missing value"
        return f"{look}, so those cells count as missing."


def missing_codes(found: Mapping[str, Mapping[str, int]]) -> Notice:
    remedy = Remedy("Keep them as numbers", {"missing_codes": "numbers"})
    return MissingCodes(found, remedies=(remedy,))


@dataclass(frozen=True)
class LongTexts(Notice):
    """Texts that are too long for a cell of a workbook."""

    code = "long_text"
    columns: tuple[str, ...]
    count: int
    limit: int

    @property
    def message(self) -> str:
        return (
            f"In {names(self.columns)}, Excel's limit of {self.limit:,} characters is passed by "
            f"{counted(self.count, 'cell')}. In a workbook such a text is cut; a CSV file keeps "
            "all of it."
        )


@dataclass(frozen=True)
class StraightLining(Notice):
    """Respondents who give one answer to every rating item."""

    code = "straight_lining"
    rows: RowList

    @property
    def message(self) -> str:
        return (
            f"{counted(len(self.rows), 'row')} give one answer to every rating item: {self.rows}. "
            "They were scored but left out of the fit, which they would bend. Check them, "
            "flagged or not."
        )


@dataclass(frozen=True)
class DecimalDoubt(Notice):
    code = "decimal_mark"
    column: str
    text: str
    value: float
    other: str  # the mark that was not taken

    @property
    def message(self) -> str:
        return (
            f"No cell shows which decimal mark the table uses, so {quoted(self.text)} in column "
            f"{quoted(self.column)} was read as {self.value:.10g}. If that is wrong, set the "
            f"decimal mark to {self.other}."
        )


@dataclass(frozen=True)
class OtherDecimalMark(Notice):
    code = "decimal_mark"
    column: str
    mark: str
    table_mark: str

    @property
    def message(self) -> str:
        return (
            f"Column {quoted(self.column)} was read with a decimal {self.mark}, "
            f"though the rest of the table has a decimal {self.table_mark}."
        )


@dataclass(frozen=True)
class _WordsAmongNumbers(Notice):
    column: str
    rows: RowList
    texts: tuple[str, ...]  # of the first rows

    @property
    def cells(self) -> str:
        pairs = zip(self.texts, self.rows.names(len(self.texts)), strict=True)
        cells = listed((f"{quoted(text)} in row {row}" for text, row in pairs), len(self.rows))
        plain = all(map(str.isascii, self.texts)) or self.code == "mixed_units"
        return cells if plain else f"{cells} (if that looks garbled, set the encoding)"


@dataclass(frozen=True)
class StrayText(_WordsAmongNumbers):
    code = "stray_text"

    @property
    def message(self) -> str:
        return (
            f"Column {quoted(self.column)} has {counted(len(self.rows), 'cell')} that could not be "
            f"read as a number, now counted as missing: {self.cells}."
        )


@dataclass(frozen=True)
class ForeignUnits(_WordsAmongNumbers):
    code = "mixed_units"
    unit: str

    @property
    def message(self) -> str:
        return (
            f"Column {quoted(self.column)} is in {quoted(self.unit)}. It has "
            f"{counted(len(self.rows), 'cell')} in a unit that cannot be converted to that, now "
            f"counted as missing: {self.cells}."
        )


@dataclass(frozen=True)
class UnreadTimes(_WordsAmongNumbers):
    code = "unread_times"

    @property
    def message(self) -> str:
        return (
            f"Column {quoted(self.column)} has {counted(len(self.rows), 'cell')} that could not be "
            f"read as a time: {self.cells}. Such a row keeps its place after the row above it."
        )


@dataclass(frozen=True)
class DateOrderDoubt(Notice):
    code = "date_order"
    column: str
    text: str
    order: str  # the one that was taken

    @property
    def message(self) -> str:
        first, other = ("day", "month") if self.order == "day_first" else ("month", "day")
        return (
            f"No date in column {quoted(self.column)} shows whether the day or the month comes "
            f"first, so {quoted(self.text)} was read with the {first} first. If that is wrong, set "
            f"the date order to {other}_first."
        )


def date_order_doubt(column: str, text: str, order: str) -> Notice:
    other = "month" if order == "day_first" else "day"
    remedy = Remedy(f"Read the {other} first", {"date_order": f"{other}_first"})
    return DateOrderDoubt(column, text, order, remedies=(remedy,))


@dataclass(frozen=True)
class TextColumn(_WordsAmongNumbers):
    code = "text_column"
    numbers: int

    @property
    def message(self) -> str:
        return (
            f"Column {quoted(self.column)} was read as text, as it has "
            f"{counted(len(self.rows), 'word')} among {counted(self.numbers, 'number')}: "
            f"{self.cells}. If you choose it for the analysis, the words count as missing."
        )


@dataclass(frozen=True)
class InfiniteValues(Notice):
    code = "infinite_values"
    column: str
    rows: RowList

    @property
    def message(self) -> str:
        return f"Column {quoted(self.column)} is infinite in {self.rows}, which counts as missing."


@dataclass(frozen=True)
class MixedUnits(Notice):
    code = "mixed_units"
    column: str
    units: tuple[str, ...]  # "" for none

    @property
    def message(self) -> str:
        units = listed(
            (quoted(unit) if unit else "no unit" for unit in self.units), len(self.units)
        )
        return (
            f"Column {quoted(self.column)} mixes {units}. Its numbers were taken as they stand; "
            "convert them to one unit if they differ."
        )


@dataclass(frozen=True)
class _Assumption(Notice):
    """Cells in a notation that takes an assumption, with one of them and its value."""

    columns: tuple[str, ...]
    count: int
    text: str
    value: str

    @property
    def example(self) -> str:
        return f"{quoted(self.text)} is {self.value}"


@dataclass(frozen=True)
class SuffixedNumbers(_Assumption):
    code = "suffixed_numbers"

    @property
    def message(self) -> str:
        return f"In {names(self.columns)}, suffixes were read as multipliers: {self.example}."


@dataclass(frozen=True)
class Durations(_Assumption):
    code = "durations"

    @property
    def message(self) -> str:
        return f"In {names(self.columns)}, times were read as durations in seconds: {self.example}."


@dataclass(frozen=True)
class HoursAndMinutes(_Assumption):
    code = "durations"

    @property
    def message(self) -> str:
        return (
            f"In {names(self.columns)}, times were read as hours and minutes: "
            f"{self.example} minutes."
        )


@dataclass(frozen=True)
class ConvertedUnits(_Assumption):
    code = "converted_units"

    @property
    def message(self) -> str:
        return (
            f"In {names(self.columns)}, {counted(self.count, 'cell')} had another unit than the "
            f"column, and {'was' if self.count == 1 else 'were'} converted: {self.example}."
        )


@dataclass(frozen=True)
class MarkedNumbers(_Assumption):
    code = "marked_numbers"

    @property
    def message(self) -> str:
        return (
            f"In {names(self.columns)}, a letter or sign after a number was taken for a footnote "
            f"mark in {counted(self.count, 'cell')}: {self.example}."
        )


@dataclass(frozen=True)
class RatingWords(_Assumption):
    code = "rating_words"
    steps: tuple[tuple[str, float], ...]  # of the first column, rising

    @property
    def message(self) -> str:
        steps = ", ".join(f"{quoted(text)} {value:g}" for text, value in self.steps)
        return f"In {names(self.columns)}, ratings were read as evenly spaced numbers: {steps}."


@dataclass(frozen=True)
class DetectionLimits(_Assumption):
    code = "detection_limits"
    halved: bool

    @property
    def message(self) -> str:
        rule = "half its limit, and one above at its limit" if self.halved else "its limit"
        return (
            f"In {names(self.columns)}, a bound stands in place of a value in "
            f"{counted(self.count, 'cell')}. A value below a limit was set to {rule}: "
            f"{self.example}."
        )


def assumption(
    notation: str,
    facts: tuple[tuple[str, ...], int, str, str],
    steps: tuple[tuple[str, float], ...],
    halved: bool,
) -> Notice:
    """The notice of a notation, given its columns, its number of cells, and one with its value."""
    if notation in ("unit", "mark"):
        return (ConvertedUnits if notation == "unit" else MarkedNumbers)(*facts)
    if notation == "limit":
        remedies = [Remedy("Treat them as missing", {"detection_limits": "missing"})]
        remedies += [Remedy("Use the limits", {"detection_limits": "limit"})] * halved
        return DetectionLimits(*facts, halved, remedies=tuple(remedies))
    key = {"suffix": "suffixes", "rating": "ratings"}.get(notation, "durations")
    undo = (Remedy("Keep them as text", {key: "text"}),)
    if notation == "rating":
        return RatingWords(*facts, steps, remedies=undo)
    kind = {"suffix": SuffixedNumbers, "hours": HoursAndMinutes}.get(notation, Durations)
    return kind(*facts, remedies=undo)


@dataclass(frozen=True)
class DeclaredMissing(Notice):
    code = "declared_missing"
    columns: tuple[str, ...]
    count: int

    @property
    def message(self) -> str:
        return (
            f"In {names(self.columns)}, values that the file declares missing count as missing: "
            f"{counted(self.count, 'cell')}."
        )


def declared_missing(counts: Mapping[str, int]) -> Notice:
    remedy = Remedy("Keep them as numbers", {"missing_codes": "numbers"})
    return DeclaredMissing(tuple(counts), sum(counts.values()), remedies=(remedy,))


@dataclass(frozen=True)
class UnsavedFormulas(Notice):
    code = "unsaved_formulas"
    count: int
    first: str  # its place, such as "D2"
    zeros: bool  # saved as 0, not as nothing

    @property
    def message(self) -> str:
        return (
            f"The sheet has {counted(self.count, 'formula')} without a saved value, starting in "
            f"{self.first}; such cells read as {'0' if self.zeros else 'empty'}. Open the workbook "
            "in a spreadsheet program, let it recalculate, and save it."
        )


@dataclass(frozen=True)
class TwoValuedColumns(Notice):
    """Several columns of 0 and 1 or the like, which may be the items of a test."""

    code = "two_valued_columns"
    columns: tuple[str, ...]

    @property
    def message(self) -> str:
        return (
            f"{len(self.columns):,} columns have only two values, which suit no distance, so they "
            f"are left out unless you choose them: {choices(self.columns)}."
        )


CONVERSIONS = {
    "numbers": "by its numbers; other cells count as missing",
    "days": "as days since 1970",
    "seconds": "as seconds",
    "codes": "by the codes behind its labels",
    "yes_no": "with 1 for yes and 0 for no",
    "two_values": "with 0 and 1 for its two values, in alphabetical order",
}


@dataclass(frozen=True)
class ConvertedColumn(Notice):
    code = "converted_column"
    column: str
    conversion: str  # a key of CONVERSIONS

    @property
    def message(self) -> str:
        how = CONVERSIONS[self.conversion]
        return f"Column {quoted(self.column)} is text, and was analysed {how}."


# The notices that a new reading of some columns replaces.
ABOUT_A_COLUMN = (StrayText, ForeignUnits, TextColumn, InfiniteValues, MixedUnits, ConvertedColumn)
ABOUT_THE_TABLE = (_Assumption, MissingCodes)
