"""Notices about where a table was found in its file. Lines are the file's own, from 1."""

from collections.abc import Sequence
from dataclasses import dataclass

from mahaviz.notices.notice import Notice, Remedy, RowList
from mahaviz.notices.phrases import counted, listed, names, quoted
from mahaviz.notices.reading_account import line_numbers

_QUOTE_CELLS = "Put quotes around cells that hold the separator."


@dataclass(frozen=True)
class SeparatorDoubt(Notice):
    code = "separator"
    example: str

    @property
    def message(self) -> str:
        return (
            f"Lines such as {self.example} were read as two columns. If they are one column with "
            "a decimal comma, set the separator to semicolon."
        )


def separator_doubt(example: str) -> Notice:
    return SeparatorDoubt(
        example, remedies=(Remedy("Read one column", {"separator": "semicolon"}),)
    )


@dataclass(frozen=True)
class NoHeader(Notice):
    code = "no_header"
    line: int

    @property
    def message(self) -> str:
        return (
            f"No column names were found, so line {self.line} is row 1 and the columns are called "
            f"x1, x2 and so on. If that line holds the names, set the header row to {self.line}."
        )


def no_header(line: int) -> Notice:
    return NoHeader(line, remedies=(_names_from(line),))


@dataclass(frozen=True)
class HeaderDoubt(Notice):
    """Another line might hold the names. A rival of 0 stands for none at all."""

    code = "header_row"
    line: int
    names: str
    rival: int

    @property
    def message(self) -> str:
        other = f"they are in line {self.rival}" if self.rival else "it is data"
        return (
            f"The column names were taken from line {self.line}: {quoted(self.names)}. "
            f"If {other}, set the header row to {self.rival}."
        )


def header_doubt(line: int, taken: str, rival: int) -> Notice:
    remedies = [_names_from(rival)]
    if rival > line:
        remedies.append(
            Remedy(f"Start the data in line {rival}", {"header_row": line, "first_row": rival})
        )
    return HeaderDoubt(line, taken, rival, remedies=tuple(remedies))


@dataclass(frozen=True)
class StackedNames(Notice):
    code = "header_row"
    first: int
    last: int
    example: str

    @property
    def message(self) -> str:
        lines = line_numbers(range(self.first, self.last + 1))
        return f"The column names were joined from {lines}, as in {quoted(self.example)}."


def stacked_names(first: int, last: int, example: str) -> Notice:
    remedy = Remedy(f"Take the names from line {last} alone", {"header_row": last})
    return StackedNames(first, last, example, remedies=(remedy,))


def _names_from(line: int) -> Remedy:
    label = f"Take the names from line {line}" if line else "There is no header"
    return Remedy(label, {"header_row": line})


@dataclass(frozen=True)
class NumbersAbove(Notice):
    code = "skipped_lines"
    start: int  # of the table
    example: int

    @property
    def message(self) -> str:
        return (
            f"The table starts in line {self.start}. Numbers above it, as in line {self.example}, "
            "were left out. If they belong to it, set the header row."
        )


@dataclass(frozen=True)
class NumbersBelow(Notice):
    code = "skipped_lines"
    line: int
    text: str

    @property
    def message(self) -> str:
        return (
            f"Line {self.line:,} ({quoted(self.text)}) and all below it were left out as notes or "
            "another table. If they are data, set the last row."
        )


def numbers_below(first: int, last: int, text: str) -> Notice:
    return NumbersBelow(
        first, text, remedies=(Remedy(f"Read on to line {last:,}", {"last_row": last}),)
    )


@dataclass(frozen=True)
class TotalRows(Notice):
    code = "total_row"
    lines: tuple[int, ...]
    labels: tuple[str, ...]

    @property
    def message(self) -> str:
        labels = dict.fromkeys(quoted(text) if text else "a row of sums" for text in self.labels)
        return (
            f"Left out as a summary of other rows and not data: {listed(labels, len(labels))}, "
            f"in {line_numbers(self.lines)}."
        )


def total_rows(lines: Sequence[int], labels: Sequence[str]) -> Notice:
    remedy = Remedy(
        "Keep them as rows" if len(lines) > 1 else "Keep it as a row", {"totals": "keep"}
    )
    return TotalRows(tuple(lines), tuple(labels), remedies=(remedy,))


@dataclass(frozen=True)
class SideNote(Notice):
    code = "skipped_column"
    column: str

    @property
    def message(self) -> str:
        return (
            f"{self.column.capitalize()} has no name and only a few cells, so it was taken for a "
            "note beside the table. It is analysed only if you choose it."
        )


@dataclass(frozen=True)
class HeaderWidth(Notice):
    """The header has one cell fewer than the rows, or several more."""

    code = "ragged_rows"
    names: int
    cells: int

    @property
    def message(self) -> str:
        taken = (
            "The first cell of each row was taken as its name."
            if self.cells > self.names
            else "The names were given to the columns from the left."
        )
        return (
            f"The header has {counted(self.names, 'cell')} and the rows have {self.cells:,}. "
            f"{taken} If that is wrong, put quotes around names or cells that hold the separator."
        )


@dataclass(frozen=True)
class LongRows(Notice):
    code = "ragged_rows"
    rows: RowList
    width: int

    @property
    def message(self) -> str:
        return (
            f"There are more than {counted(self.width, 'cell')} in {self.rows}, so the numbers "
            f"there count as missing. {_QUOTE_CELLS}"
        )


@dataclass(frozen=True)
class LongComments(Notice):
    code = "ragged_rows"
    rows: RowList
    width: int

    @property
    def message(self) -> str:
        return (
            f"There are more than {counted(self.width, 'cell')} in {self.rows}. The numbers are in "
            "their places, so the rest was taken for more text of the last cell, and left out."
        )


@dataclass(frozen=True)
class ShortRows(Notice):
    code = "ragged_rows"
    rows: RowList
    width: int

    @property
    def message(self) -> str:
        return (
            f"There are fewer than {counted(self.width, 'cell')} in {self.rows}. The last cells "
            "were taken as missing; check that the others are in the right columns."
        )


@dataclass(frozen=True)
class RowsInCell(Notice):
    code = "ragged_rows"
    line: int
    count: int

    @property
    def message(self) -> str:
        return (
            f"A quoted cell that starts in line {self.line:,} holds {counted(self.count, 'line')} "
            'like the rows of the table. If they are rows, remove the quotes (") around them.'
        )


@dataclass(frozen=True)
class Transposed(Notice):
    code = "transposed"
    rows: int
    columns: int

    @property
    def message(self) -> str:
        return (
            f"The table has {counted(self.rows, 'row')} and {self.columns:,} columns. If its "
            "rows are the variables and its columns the samples, transpose it."
        )


def transposed(rows: int, columns: int) -> Notice:
    return Transposed(rows, columns, remedies=(Remedy("Transpose the table", {"transpose": True}),))


@dataclass(frozen=True)
class OtherSheets(Notice):
    code = "other_sheets"
    sheet: str
    others: tuple[str, ...]

    @property
    def message(self) -> str:
        return f"Sheet {quoted(self.sheet)} was read. The workbook also has {names(self.others)}."


def other_sheets(sheet: str, others: Sequence[str]) -> Notice:
    remedies = tuple(Remedy(f"Read {quoted(other)}", {"sheet": other}) for other in others[:3])
    return OtherSheets(sheet, tuple(others), remedies=remedies)
