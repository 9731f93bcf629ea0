"""Lines of a text file that have more or fewer cells than its header."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mahaviz.data.layout.head import Rows
from mahaviz.data.schema.parsed import ParsedCells
from mahaviz.errors import DataError
from mahaviz.notices import Notice, RowList
from mahaviz.notices import reading_layout as say
from mahaviz.notices.phrases import counted


def align_names(
    names: list[str], width: int, rows: Rows, widths: Sequence[int], separator: str | None
) -> tuple[list[str], int, list[Notice]]:
    """The name of each column, the number of cells due in a row, and any doubt of them.

    `width` is that of the header, and `rows` are the first rows of data.
    """
    if not widths:
        return names, width, []
    if names[0] == "#" and separator == "space" and max(widths) < width:
        names, width = [*names[1:], ""], width - 1  # the comment sign of numpy.savetxt
    if _starts_with_row_names(rows, widths, width):
        # Between commas, the extra cell may as well be the second half of a number like 1,234.
        notices: list[Notice] = [say.HeaderWidth(width, width + 1)] if separator == "comma" else []
        return ["row names", *names[:-1]], width + 1, notices
    if any(names[max(widths) :]) and separator != "tab":  # no name holds a tab
        return names, width, [say.HeaderWidth(width, max(widths))]
    return names, width, []


def _starts_with_row_names(rows: Rows, widths: Sequence[int], names: int) -> bool:
    """Whether the header is one cell short because R's write.table leaves its row names unnamed."""
    if np.mean(np.equal(widths, names + 1)) < 0.9 or not any(row[names] for row in rows):
        return False
    first = [row[0] for row in rows if row[names]]
    fractions = sum(bool(re.fullmatch(r"-?\d*[.,]\d+", cell)) for cell in first)
    return len(set(first)) == len(first) and 2 * fractions < len(first)


def check_last_row(
    columns: Sequence[ParsedCells], widths: NDArray[np.int32], width: int, line: int
) -> None:
    """Refuse a file that stops in the middle of a row of data."""
    cut = columns[: widths[-1]]
    if len(cut) >= width or len(cut) >= (usual := min(width, int(np.median(widths)))):
        return
    if np.count_nonzero(widths[:-1] == len(cut)) > len(widths) / 10:
        return
    last = len(widths) - 1
    # A note has words where numbers belong, or is a single cell that starts like no other row.
    is_note = any(
        c.mostly_numbers and re.search(r"[^-+\d.,eE]", c.text(last)) and c.words[last] for c in cut
    )
    if len(cut) == 1 and not cut[0].mostly_numbers:
        is_note = not cut[0].text(last - 1).startswith(cut[0].text(last))
    if not is_note and any(column.text(last) for column in cut):
        raise DataError(
            f"The file looks truncated: it stops in line {line:,}, after {len(cut)} of "
            f"{counted(usual, 'cell')}. Save or download it again, or delete that line."
        )


def without_extra_cells(
    columns: Sequence[ParsedCells], widths: NDArray[np.int32], needed: int, width: int, later: bool
) -> tuple[list[ParsedCells], NDArray[np.intp], list[Notice]]:
    """Keep `width` columns, and return the longer rows, whose numbers may lie in the wrong ones.

    Many such rows are refused, except in a `later` batch of a file.
    """
    long = np.zeros(len(widths), dtype=bool)
    for column in columns[width:]:
        long |= ~column.missing
    kept, notices = list(columns[:width]), list[Notice]()
    if long.any() and not kept[-1].mostly_numbers:
        # A closing comment with the separator in it leaves every number in its place.
        comment = long & kept[-1].words
        for column in kept[:-1]:
            comment &= ~column.words if column.mostly_numbers else ~column.numbers
        if len(rows := RowList(np.flatnonzero(comment & columns[width].words))):
            notices.append(say.LongComments(rows, width))
            long[rows.positions] = False
    rows = RowList(np.flatnonzero(long))
    if len(rows) > max(2, len(widths) / 5) and not later:
        raise DataError(
            f"The header has {counted(width, 'cell')}, but there are more in {rows}. "
            "Check the separator and the header row, name every column, and put quotes around "
            "cells that hold the separator."
        )
    if len(rows):
        kept = [
            replace(c, values=np.where(long, np.nan, c.values), missing=c.missing | long)
            for c in kept
        ]
        notices.append(say.LongRows(rows, width))
    if len(short := np.flatnonzero(widths < needed)):
        notices.append(say.ShortRows(RowList(short), needed))
    return kept, rows.positions, notices
