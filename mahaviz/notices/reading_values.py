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
    taken: bool  # as missing

    @property
    def message(self) -> str:
        parts = (
            f"{code} ({counted(sum(counts.values()), 'cell')} of {names(list(counts))})"
            for code, counts in self.found.items()
        )
        codes, one = listed(parts, len(self.found)), len(self.found) == 1
        look = f"{codes} {'looks like a code' if one else 'look like codes'} for a missing value"
        if self.taken:
            return f"{look}, so those cells count as missing."
        return f"{look}. Those cells were analysed as numbers all the same."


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
            "They were scored but left out of the fit, which they would bend. A distance rarely "
            "flags such rows, so check them yourself."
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
        plain = all(map(str.isascii, self.texts))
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
    columns: tuple[str, ...],
    count: int,
    example: tuple[str, str],
    steps: tuple[tuple[str, float], ...],
    halved: bool,
) -> Notice:
    """The notice of one of the notations "suffix", "duration", "rating" and "limit"."""
    facts = (columns, count, *example)
    if notation == "limit":
        remedies = [Remedy("Treat them as missing", {"detection_limits": "missing"})]
        remedies += [Remedy("Use the limits", {"detection_limits": "limit"})] * halved
        return DetectionLimits(*facts, halved, remedies=tuple(remedies))
    key = {"suffix": "suffixes", "duration": "durations", "rating": "ratings"}[notation]
    undo = (Remedy("Keep them as text", {key: "text"}),)
    if notation == "rating":
        return RatingWords(*facts, steps, remedies=undo)
    return (SuffixedNumbers if notation == "suffix" else Durations)(*facts, remedies=undo)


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
