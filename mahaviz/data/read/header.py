"""Find the column names and the first row of data, among titles, export details and units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from mahaviz.data.numbers import are_missing, are_numbers
from mahaviz.notices import Notice, Remedy, Worded
from mahaviz.notices.phrases import quoted

Rows = Sequence[Sequence[str]]

_UNIT = re.compile(
    r"[(\[].*[)\]]|:?[-=_]{3,}:?|[-%‰°€$£₩]|°[CF]|[kmµμunc]?(g|m|mol|Pa|Hz)[23²³]?|[mµ][lLsVA]"
    r"|\w{1,4}/\w{1,3}[23²³]?|s|sec|min|hr?s?|years?|yrs?|days?|lbs?|in|ft|ppm|ppb|bpm|mmHg|units?"
    r"|USD|EUR|KRW|kW|kWh|bar|psi|deg ?[CF]?"
)
_RUN = 3


@dataclass(frozen=True)
class Header:
    """Rows count from 0."""

    row: int | None
    first_data: int
    notices: tuple[Notice, ...] = ()


class _Head:
    """The first rows of a grid, each judged by what it holds in the columns of numbers."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        cells, shape = [cell for row in rows for cell in row], (len(rows), len(rows[0]))
        self.filled = np.array(list(map(bool, cells))).reshape(shape)
        self.number = are_numbers(cells).reshape(shape)
        self.word = ~self.number & ~are_missing(cells).reshape(shape)
        counts = self.number.sum(axis=1)
        typical = np.median(np.repeat(counts, counts)) if counts.any() else 1
        body = counts >= typical / 2
        least = np.maximum(self.word[body].sum(axis=0), body.sum() // 5)
        self.numeric = self.number[body].sum(axis=0) > least
        self.used = self.filled[body].sum(axis=0) > body.sum() // 5
        self.numbers = self.number[:, self.numeric].sum(axis=1)
        self.words = self.word[:, self.numeric].sum(axis=1)
        self.blank = self.filled.sum(axis=1) == 0
        self.data = (self.numbers > self.words) & (2 * self.filled.sum(axis=1) > self.used.sum())
        self.named = (self.words >= self.numbers) & (2 * self.words >= max(self.numeric.sum(), 1))
        # R and pandas leave the first column, their row names, without a name.
        wanted = self.used & (np.arange(shape[1]) > 0)
        self.full = (self.filled[:, self.used].sum(axis=1) >= 0.75 * self.used.sum()) | (
            self.filled[:, wanted].all(axis=1) & wanted.any()
        )

    def cells(self, row: int, chosen: NDArray[np.bool_]) -> list[str]:
        return list(compress(self.rows[row], chosen))

    def names(self, row: int) -> int:
        return len(set(self.cells(row, self.used & self.word[row])))

    def holds_units(self, row: int) -> bool:
        cells = self.cells(row, self.numeric & self.filled[row])
        units = [cell for cell in cells if _UNIT.fullmatch(cell)]
        if set(units) == {"-"} and any("-" in below for below in self.rows[row + 1 :]):
            return False  # in this table a dash is a missing value
        return not self.numbers[row] and len(units) > 0 and 2 * len(units) >= len(cells)

    def more_names(self, row: int) -> bool:
        """Several different words. One word, even if repeated, is a stray among the data."""
        words = set(self.cells(row, self.numeric & self.word[row]))
        return bool(self.named[row]) and len(words) > 1 and not self.holds_units(row)

    def continues_header(self, row: int) -> bool:
        """Units, more names, or the index's name, which pandas puts below names in two lines."""
        names_index = row > 1 and not self.filled[row, 1:].any() and not self.filled[row - 1, 0]
        return self.holds_units(row) or self.more_names(row) or bool(names_index)


def find_header(rows: Rows, given: int | None) -> Header:
    """`given` is the user's header row, from 1, or 0 for none."""
    head = _Head(rows)
    if given == 0:
        return Header(None, 0)
    if given:
        return Header(given - 1, given + (given < len(rows) and head.holds_units(given)))
    top = _top_of_table(head)
    start = _first_run(head, top)
    candidates = [row for row in range(top, start) if head.named[row]]
    best = _best_names(head, candidates)
    if best is None and start == top + 1 and tuple(rows[top]) == ("", "0"):
        return Header(top, start)  # a pandas Series without a name
    if (best is None or not head.full[best]) and _names_are_numbers(head, start):
        sure = not head.filled[start, 0] or head.word[start].any()
        return Header(start, start + 1, () if sure else (_doubt(rows, start, None),))
    if best is None:
        first = next((row for row in range(top, start) if head.numbers[row]), start)
        while first > 0 and head.full[first - 1] and not head.words[first - 1]:
            first -= 1  # a row of missing values
        return Header(None, first, (_no_header(first), *_skipped(head, first)))
    first = best + 1
    while first < start and head.continues_header(first):
        first += 1
    rivals = [r for r in candidates if head.names(r) >= head.names(best) and r != best]
    rivals = [row for row in rivals if abs(row - best) < _RUN and not head.holds_units(row)]
    doubts = [_doubt(rows, best, row) for row in rivals[-1:]]
    if not doubts:
        doubts = [_doubt(rows, best, r) for r in range(best + 1, first) if head.more_names(r)][:1]
    if head.numbers[best] and len(candidates) == 1:
        doubts = [_doubt(rows, best, None)]
    return Header(best, first, (*doubts, *_skipped(head, best)))


def _top_of_table(head: _Head) -> int:
    """The last names after an empty row that have more data below them than above."""
    above = np.cumsum(head.data)
    after_gap = (np.flatnonzero(head.blank[:-1] & (head.named & head.full)[1:]) + 1).tolist()
    small = [row for row in after_gap if 2 * above[row] < above[-1]]
    # Names that merely repeat the first ones, as in files joined end to end, start no new table.
    return int(next((r for r in reversed(small) if head.rows[r] not in head.rows[:r]), 0))


def _first_run(head: _Head, top: int) -> int:
    """Where the data begins in earnest: a line such as "Year,2024" is not enough."""
    rows = top + np.flatnonzero((head.data | head.named)[top:])
    data = head.data[rows]
    runs = (row for i, row in enumerate(rows) if data[i : i + _RUN].all())
    return int(next(runs, len(head.rows)))


def _best_names(head: _Head, candidates: list[int]) -> int | None:
    """The row with the most different names. Of equals, the one nearest to the data."""
    candidates = [row for row in candidates if not head.holds_units(row)] or candidates[:1]
    if not candidates:
        return None
    most = max(map(head.names, candidates))
    equals = [row for row in candidates if head.names(row) == most]
    if head.numeric.sum() == 1:  # there, a stray word looks just like a name
        equals = [row for row in equals if not _is_prose(head.rows[row])][:1] or equals
    elif head.data[equals[0] : equals[-1]].any() and not head.data[: equals[0]].any():
        return equals[0]
    return equals[-1]


def _is_prose(cells: Sequence[str]) -> bool:
    return any(":" in cell or cell.startswith("#") or cell.count(" ") > 1 for cell in cells)


def _names_are_numbers(head: _Head, row: int) -> bool:
    """Whether a row is a series, such as 0, 1, 2 or 2019, 2020, that the data does not follow."""
    if row + 1 >= len(head.rows):
        return False
    cells = head.cells(row, head.number[row])
    if not all(cell.isascii() and cell.isdigit() and len(cell) < 10 for cell in cells):
        return False
    series = list(map(int, cells))
    steps = set(np.diff(series).tolist())
    years = series[0] >= 1900 and series[-1] <= 2100 and min(steps, default=0) > 0
    counts = series[0] in (0, 1) and steps <= {1}
    if not (years or counts or (len(series) > 2 and len(steps) == 1 and min(steps) > 0)):
        return False
    below = compress(zip(*head.rows[row + 1 :], strict=True), head.number[row])
    return not head.filled[row, 0] or all(
        cell not in column for cell, column in zip(cells, below, strict=True)
    )


def _doubt(rows: Rows, taken: int, rival: int | None) -> Notice:
    names = quoted(", ".join(filter(None, rows[taken])))
    if rival is None:
        other, remedy = "If it is data, set the header row to 0", _use("There is no header", 0)
    else:
        other = f"If they are in line {rival + 1}, set the header row to {rival + 1}"
        remedy = _use(f"Take the names from line {rival + 1}", rival + 1)
    message = f"The column names were taken from line {taken + 1}: {names}. {other}."
    return Worded("header_row", message, (remedy,))


def _no_header(first: int) -> Notice:
    message = (
        f"No column names were found, so line {first + 1} is row 1 and the columns are called x1, "
        f"x2 and so on. If that line holds the names, set the header row to {first + 1}."
    )
    return Worded("no_header", message, (_use(f"Take the names from line {first + 1}", first + 1),))


def _skipped(head: _Head, end: int) -> list[Notice]:
    """Titles go without a word, but not what could be rows of data."""
    if not head.data[:end].any():
        return []
    message = (
        f"The table starts in line {end + 1}. Numbers above it, as in line "
        f"{head.data.argmax() + 1}, were left out. If they belong to it, set the header row."
    )
    return [Worded("skipped_lines", message)]


def _use(label: str, header_row: int) -> Remedy:
    return Remedy(label, {"header_row": header_row})
