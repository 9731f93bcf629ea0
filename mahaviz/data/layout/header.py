"""Find the rows of column names and the first row of data, among titles, details and units."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise, product

import numpy as np
import pyarrow as pa

from mahaviz.data.grid import Grid
from mahaviz.data.layout.head import Head
from mahaviz.data.names import tidy_name, unique_names
from mahaviz.data.schema.numbers import MARKS, parse_numbers
from mahaviz.data.schema.records import Schema
from mahaviz.notices import Notice
from mahaviz.notices import reading_layout as say

Spans = Mapping[tuple[int, int], int]

_RUN = 3  # this many rows of numbers in a row are data
_MOST_NAME_ROWS = 3
_SERIES = 6  # so many values in order are no chance
_SEARCHED_ROWS = 200


@dataclass(frozen=True)
class Header:
    """Rows of the grid, from 0. Those between the names and the data describe the columns."""

    name_rows: range  # empty if there are no names
    first_data: int
    notices: tuple[Notice, ...] = ()


def find_header(head: Head, grid: Grid) -> Header:
    top = _top_of_table(head)
    start = _first_run(head, top)
    candidates = [row for row in range(top, start) if head.named[row]]
    best = _best_names(head, candidates)
    if best is None and start == top + 1 and tuple(head.rows[top]) == ("", "0"):
        return Header(range(top, start), start)  # a pandas Series without a name
    if (best is None or not head.full[best]) and _names_are_numbers(head, start):
        sure = not head.filled[start, 0] or head.word[start].any()
        doubts = () if sure else (_doubt(head, grid, start, None),)
        return Header(range(start, start + 1), start + 1, doubts)
    if best is None:
        first = next((row for row in range(top, start) if head.numbers[row]), start)
        while first > 0 and head.full[first - 1] and not head.words[first - 1]:
            first -= 1  # a row of missing values
        line = int(grid.lines[min(first, len(grid.lines) - 1)])
        return Header(range(0), first, (say.no_header(line), *_numbers_above(head, grid, first)))
    rows = _stacked_rows(head, grid.spans, best, start)
    first = rows.stop
    while first < start and _continues_header(head, first):
        first += 1
    notices = _doubts(head, grid, candidates, rows, first)
    return Header(rows, first, (*notices, *_numbers_above(head, grid, rows.start)))


def given_header(head: Head, row: int, count: int) -> Header:
    """The header whose names the user says are in `count` rows from `row` on."""
    first = end = min(row + count, len(head.rows))
    while first < len(head.rows) and (
        head.lacks_a_time(first) or (head.describes_columns(first) and not head.is_like_data(first))
    ):
        first += 1
    return Header(range(row, end), first)


def known_header(head: Head, grid: Grid, schema: Schema) -> Header | None:
    """The first rows that hold the most of a schema's names, whatever lies below them."""
    best, most = range(0), 0
    for start, count in product(range(min(len(head.rows), _SEARCHED_ROWS)), (1, 2, 3)):
        rows = range(start, min(start + count, len(head.rows)))
        names = [name for name in column_names(head, grid.spans, rows) if name]
        found = len(schema.matched(unique_names(names)))
        enough = 2 * found >= min(len(names), len(schema.columns))
        if enough and (found > most or (found == most > 0 and rows.stop == best.stop)):
            best, most = rows, found
        if most and start >= best.stop + 1 and 2 * most >= len(schema.columns):
            break
    return given_header(head, best.start, len(best)) if best else None


def column_names(head: Head, spans: Spans, rows: range) -> list[str]:
    """Each column's name, joined from top to bottom. A heading covers the blank cells beside it."""
    if len(rows) == 1:
        return list(map(tidy_name, head.rows[rows.start]))
    levels = [list(map(tidy_name, head.rows[row])) for row in rows]
    for depth, (row, level) in enumerate(zip(rows[:-1], levels, strict=False)):
        merged = any(at == row for at, _ in spans)
        end = -1
        for j in range(len(level)):
            if head.filled[row, j]:
                end = spans.get((row, j), j if merged else len(level))
            elif j <= end and any(lower[j] for lower in levels[depth + 1 :]):
                same_parent = all(upper[j] == upper[j - 1] for upper in levels[:depth])
                level[j] = level[j - 1] if same_parent else ""
    unnamed = re.compile(r"Unnamed: \d+_level_\d+")  # pandas' word for a blank
    parts = (
        [p for p in column if p and not unnamed.fullmatch(p)]
        for column in zip(*levels, strict=True)
    )
    return [" ".join(dict.fromkeys(column)) for column in parts]


def _stacked_rows(head: Head, spans: Spans, best: int, start: int) -> range:
    """The rows that make up the names together with the best one."""
    rows = range(best, best + 1)
    while len(rows) < _MOST_NAME_ROWS:
        below, above = range(rows.start, rows.stop + 1), range(rows.start - 1, rows.stop)
        alike = _alike_names(head, spans, rows)
        if _may_hold_names(head, rows.stop, start) and _alike_names(head, spans, below) < alike:
            rows = below
        elif rows.start and _holds_headings(head, spans, above, alike):
            rows = above
        elif len(rows) > 1 and rows.stop < start and _is_lowest_level(head, rows.stop):
            rows = below
        else:
            break
    return rows


def _is_lowest_level(head: Head, row: int) -> bool:
    """Whether a row under stacked names is one more of them, though they differ without it."""
    words = head.words[row] == head.numeric.sum()
    return bool(words) and not head.is_like_data(row) and not head.describes_columns(row)


def _alike_names(head: Head, spans: Spans, rows: range) -> int:
    """How many columns of numbers these rows leave without a name of their own."""
    names = list(compress(column_names(head, spans, rows), head.numeric))
    if head.numeric[0] and not names[0]:
        names = names[1:]  # row numbers
    return len(names) - len(set(names) - {""})


def _may_hold_names(head: Head, row: int, start: int) -> bool:
    if row >= len(head.rows) - 1 or head.holds_json(row):
        return False
    if row < start:
        return not head.numbers[row] and not head.is_like_data(row)
    # Numbers are names if they repeat under each heading, as years do.
    cells = head.cells(row, head.numeric & head.filled[row])
    period = len(set(cells))
    repeats = 1 < period < len(cells) and cells == cells[:period] * (len(cells) // period)
    rising = all(a.isdigit() and b.isdigit() and a < b for a, b in pairwise(cells[:period]))
    return row == start and repeats and rising


def _holds_headings(head: Head, spans: Spans, rows: range, alike: int) -> bool:
    """Whether the first of the rows has headings over groups of columns, and is no title."""
    row = rows.start
    cells, at = head.rows[row], np.flatnonzero(head.filled[row]).tolist()
    if not at or not head.used[at].all() or any(re.search("^#|:( |$)", cells[j]) for j in at):
        return False
    over = list(compress(column_names(head, spans, rows), head.numeric))
    under = list(compress(column_names(head, spans, rows[1:]), head.numeric))
    pairs = zip(over, under, strict=True)
    headings = {name.removesuffix(lower).strip() for name, lower in pairs if name}
    if len(headings - {""}) < 2 and not (
        len(headings) == 2 and at[0] > 0 and _is_wide(head, spans, row)
    ):
        return False
    if _alike_names(head, spans, rows) < alike:
        return True
    # A name that stands alone, as merged over both rows, leaves a gap below it.
    gaps = [
        head.used & head.filled[a] & ~head.filled[b] for a, b in ((row, row + 1), (row + 1, row))
    ]
    if len(at) > 1 and not head.numbers[row] and all(gap.any() for gap in gaps):
        return True
    spaced = len(at) > 1 and all(b - a > 1 or not head.numeric[a] for a, b in pairwise(at))
    return not head.numbers[row] and (
        _is_wide(head, spans, row) or (spaced and len(headings - {""}) > 1)
    )


def _is_wide(head: Head, spans: Spans, row: int) -> bool:
    """Whether a heading in the row is merged across columns, or repeated in the next."""
    return any(at == row for at, _ in spans) or any(
        a and a == b for a, b in pairwise(head.rows[row])
    )


def _continues_header(head: Head, row: int) -> bool:
    """Units, questions, more names, or the index's name, which pandas puts below two rows."""
    if head.lacks_a_time(row):
        return True
    if head.is_like_data(row):
        return False
    names_index = row > 1 and not head.filled[row, 1:].any() and not head.filled[row - 1, 0]
    return head.describes_columns(row) or _more_names(head, row) or bool(names_index)


def _more_names(head: Head, row: int) -> bool:
    """A different word for every column. A word that repeats is a stray among the data."""
    words = head.cells(row, head.numeric & head.word[row])
    return bool(head.named[row]) and len(set(words)) == head.numeric.sum() > 1


def _top_of_table(head: Head) -> int:
    """The last names after an empty row that have more data below them than above."""
    above = np.cumsum(head.data)
    after_gap = (np.flatnonzero(head.blank[:-1] & (head.named & head.full)[1:]) + 1).tolist()
    small = [row for row in after_gap if 2 * above[row] < above[-1]]
    # Names that merely repeat the first ones, as in files joined end to end, start no new table.
    new = (r for r in reversed(small) if head.rows[r] not in head.rows[:r])
    return int(next((r for r in new if not (above[r] >= _RUN and _is_stray_row(head, r))), 0))


def _is_stray_row(head: Head, row: int) -> bool:
    return (
        head.is_like_data(row) or head.distinct_names(row) < head.word[row, head.used].sum() / 2 + 1
    )


def _first_run(head: Head, top: int) -> int:
    """The first of several rows of data in a row: one line such as "Year,2024" is not enough."""
    rows = top + np.flatnonzero((head.data | head.named)[top:])
    data = head.data[rows]
    runs = (row for i, row in enumerate(rows) if data[i : i + _RUN].all())
    return int(next(runs, len(head.rows)))


def _best_names(head: Head, candidates: list[int]) -> int | None:
    """The row with the most different names. Of equals, the one nearest to the data."""
    candidates = [row for row in candidates if not head.describes_columns(row)] or candidates[:1]
    if not candidates:
        return None
    most = max(map(head.distinct_names, candidates))
    equals = [row for row in candidates if head.distinct_names(row) == most]
    # Units stand below their names, and are as many. One name such as "days" may be chance.
    equals = [r for r in equals if head.count_units(r) < head.count_units(equals[0]) + 2]
    if head.numeric.sum() == 1 and not head.is_unlike_labels(equals[-1]):
        # There, a stray word looks just like a name.
        equals = [row for row in equals if not _is_prose(head.rows[row])][:1] or equals
    elif head.data[equals[0] : equals[-1]].any() and not head.data[: equals[0]].any():
        return equals[0]
    return equals[-1]


def _is_prose(cells: Sequence[str]) -> bool:
    return any(":" in cell or cell.startswith("#") or cell.count(" ") > 1 for cell in cells)


def _names_are_numbers(head: Head, row: int) -> bool:
    """Whether a row is a series, such as years or wavelengths, that the data does not follow."""
    if row + 1 >= len(head.rows) or not head.number[row].any():
        return False
    places = np.flatnonzero(head.number[row]).tolist()
    cells = [cells[j] for cells in head.rows[row : row + 50] for j in places]
    texts = pa.chunked_array([cells], pa.string())
    values = max(
        (parse_numbers(texts, mark).values for mark in MARKS), key=lambda v: np.isfinite(v).sum()
    )
    series, below = values[: len(places)], values[len(places) :].reshape(-1, len(places))
    steps = np.diff(series)
    if np.isnan(series).any() or not (np.all(steps > 0) or np.all(steps < 0)):
        return False
    whole = all(cell.isdigit() and len(cell) < 10 for cell in cells[: len(places)])
    earliest = 1500 if len(series) > 4 else 1900
    years = whole and len(series) > 1 and series.min() >= earliest and series.max() <= 2100
    counts = whole and series[0] in (0, 1) and np.all(steps == 1)
    even = len(series) > 2 and np.ptp(steps) <= 1e-6 * abs(steps[0])
    if years and np.all(np.abs(steps) == 1):
        return bool(np.mean(np.any(below == series, axis=0)) < 0.5) or not head.filled[row, 0]
    if whole and (counts or (years and steps[0] > 0) or (even and steps[0] > 0)):
        return not head.filled[row, 0] or not np.any(below == series)
    # Any other series must lie well outside the values below it.
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    outside = np.mean(np.maximum(low - series, series - high) > (high - low) / 2) > 0.8
    return bool(outside and (years or even or len(series) >= _SERIES))


def _doubts(head: Head, grid: Grid, candidates: list[int], rows: range, first: int) -> list[Notice]:
    """The notice of another way to read the names, if there is one."""
    best = rows.start
    if len(rows) > 1:
        example = list(compress(column_names(head, grid.spans, rows), head.numeric))[-1]
        return [say.stacked_names(int(grid.lines[best]), int(grid.lines[rows[-1]]), example)]
    if any(map(head.holds_json, range(best + 1, first))):
        return []  # a survey tool's names, questions and import keys
    if head.numbers[best] and len(candidates) == 1:
        return [_doubt(head, grid, best, None)]
    near = [r for r in candidates if r != best and abs(r - best) < _RUN and r < first]
    rivals = [r for r in near if head.distinct_names(r) >= head.distinct_names(best)]
    rivals += [r for r in range(best + 1, first) if _more_names(head, r)]
    rivals = [r for r in rivals if not head.holds_units(r) and not head.holds_json(r)]
    return [_doubt(head, grid, best, row) for row in rivals[-1:]]


def _doubt(head: Head, grid: Grid, taken: int, rival: int | None) -> Notice:
    names = ", ".join(filter(None, head.rows[taken]))[:200]
    return say.header_doubt(
        int(grid.lines[taken]), names, 0 if rival is None else int(grid.lines[rival])
    )


def _numbers_above(head: Head, grid: Grid, top: int) -> list[Notice]:
    """Titles need no notice, but lines that could be rows of data do."""
    if not head.data[:top].any():
        return []
    return [say.NumbersAbove(int(grid.lines[top]), int(grid.lines[head.data.argmax()]))]
