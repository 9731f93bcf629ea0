"""References such as Sheet1!$B$2:B9, and what becomes of them when rows or columns are removed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from mahaviz.data.write.patch import Position

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
BROKEN = "#REF!"
_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d+", r"\$?[A-Z]{1,3}", r"\$?\d+"
_SHEET = r"'(?:[^']|'')+'|(?:\[\d+\])?[\w.]+(?::[\w.]+)?"
_BRACKETS = r"\[(?:'.|[^\[\]]|\[(?:'.|[^\[\]])*+\])*+\]"
# Texts and whole words are matched too, so that nothing inside them passes for a reference.
_TOKEN = re.compile(
    rf'"(?:[^"]|"")*+"|(?:(?P<sheet>{_SHEET})!)?(?:'
    rf"(?P<area>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(!\[])"
    rf"|(?P<name>[\w.\\]+)(?P<after>\(|{_BRACKETS})?|{BROKEN})|{_BRACKETS}"
)
_CORNER = re.compile(r"(\$?)([A-Z]*)(\$?)(\d*)")


class Area(NamedTuple):
    """Rows and columns from 1, with both ends inside."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def of(cls, text: str) -> "Area":
        corners = [_corner(part) for part in text.split(":")]
        rows = [row for row, _ in corners if row] or [1, LAST_ROW]
        columns = [column for _, column in corners if column] or [1, LAST_COLUMN]
        return cls(min(rows), min(columns), max(rows), max(columns))

    def holds(self, cell: Position) -> bool:
        return self.top <= cell[0] <= self.bottom and self.left <= cell[1] <= self.right

    def cells(self) -> Iterator[Position]:
        for row in range(self.top, self.bottom + 1):
            yield from ((row, column) for column in range(self.left, self.right + 1))


class Token(NamedTuple):
    """A reference, a name or a function in a formula."""

    sheet: str | None  # in lower case, as sheets are named whatever their case
    area: str | None
    name: str | None
    after: str | None  # "(" after a function, or the brackets after a table's name


def tokens(formula: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(formula):
        if found["area"] or found["name"]:
            yield Token(_sheet(found["sheet"]), found["area"], found["name"], found["after"])


def position(name: str) -> Position:
    """The row and column of a cell such as B7."""
    letters = name.rstrip("0123456789")
    return int(name[len(letters) :]), column_number(letters)


def cell_name(cell: Position) -> str:
    return f"{column_letters(cell[1])}{cell[0]}"


@cache
def column_number(letters: str) -> int:
    return column_number(letters[:-1]) * 26 + ord(letters[-1]) - 64 if letters else 0


@cache
def column_letters(number: int) -> str:
    return column_letters((number - 1) // 26) + chr((number - 1) % 26 + 65) if number else ""


def copied(formula: str, down: int, right: int) -> str:
    """A formula as it reads when copied to another cell."""

    def corner(text: str) -> str:
        fixed_column, letters, fixed_row, digits = _parts(text)
        if letters and not fixed_column:
            letters = column_letters((column_number(letters) + right - 1) % LAST_COLUMN + 1)
        if digits and not fixed_row:
            digits = str((int(digits) + down - 1) % LAST_ROW + 1)
        return f"{fixed_column}{letters}{fixed_row}{digits}"

    return _with_areas(formula, lambda _, area: ":".join(map(corner, area.split(":"))))


@dataclass(frozen=True)
class Removal:
    """Rows that leave a sheet or, if `across`, columns. The later ones move up or left."""

    sheet: str  # in lower case
    numbers: Sequence[int]  # rising
    across: bool

    def has(self, number: int) -> bool:
        return bisect_right(self.numbers, number) > bisect_left(self.numbers, number)

    def takes(self, cell: Position) -> bool:
        return self.has(cell[self.across])

    def moved(self, number: int) -> int:
        """The new number of a row or column or, for a removed one, of the next that stays."""
        return number - bisect_left(self.numbers, number)

    def count_in(self, area: Area) -> int:
        first, last = self.ends(area)
        return bisect_right(self.numbers, last) - bisect_left(self.numbers, first)

    def swallows(self, area: Area) -> bool:
        first, last = self.ends(area)
        return self.count_in(area) > last - first

    def ends(self, area: Area) -> tuple[int, int]:
        return (area.left, area.right) if self.across else (area.top, area.bottom)

    def steps_to_kept(self, cell: Position) -> Position:
        """How far down and right the next cell that stays lies."""
        steps = 0
        while self.has(cell[self.across] + steps):
            steps += 1
        return (0, steps) if self.across else (steps, 0)

    def area(self, text: str) -> str | None:
        """An area of the sheet as it is afterwards; None if nothing of it is left."""
        if self.swallows(area := Area.of(text)):
            return None
        first, last = self.ends(area)
        limit = LAST_COLUMN if self.across else LAST_ROW
        new = {last: last if last == limit else self.moved(last + 1) - 1, first: self.moved(first)}

        def corner(text: str) -> str:
            fixed_column, letters, fixed_row, digits = _parts(text)
            if self.across and letters:
                letters = column_letters(new[column_number(letters)])
            elif digits and not self.across:
                digits = str(new[int(digits)])
            return f"{fixed_column}{letters}{fixed_row}{digits}"

        return ":".join(map(corner, text.split(":")))

    def formula(self, text: str, home: str | None) -> str:
        """A formula of the sheet `home` as it is afterwards. As in a spreadsheet, a reference to
        nothing but removed cells becomes #REF!."""

        def change(sheet: str | None, area: str) -> str:
            return (self.area(area) or BROKEN) if (sheet or home) == self.sheet else area

        return _with_areas(text, change) if self.numbers else text


def _with_areas(formula: str, change: Callable[[str | None, str], str]) -> str:
    def replace(found: re.Match[str]) -> str:
        if not (area := found["area"]):
            return found[0]
        return found[0].removesuffix(area) + change(_sheet(found["sheet"]), area)

    return _TOKEN.sub(replace, formula)


def _sheet(written: str | None) -> str | None:
    if written and written.startswith("'"):
        written = written[1:-1].replace("''", "'")
    return written and written.lower()


def _parts(corner: str) -> tuple[str, str, str, str]:
    """The column's dollar sign and letters, and the row's dollar sign and digits."""
    found = _CORNER.fullmatch(corner.upper())
    if not found:
        raise ValueError(f"{corner!r} is no reference")
    first, letters, second, digits = found.groups()
    return (first, letters, second, digits) if letters else ("", "", first, digits)


def _corner(text: str) -> Position:
    _, letters, _, digits = _parts(text)
    return int(digits or 0), column_number(letters)
