"""Lines of a text file that have more or fewer cells than its header."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mahaviz.data.columns import Column, tidy_name
from mahaviz.data.read.header import Header, Rows
from mahaviz.errors import DataError
from mahaviz.notices import Notice, Worded
from mahaviz.notices.phrases import counted, numbered


def align_names(
    head: Rows, widths: NDArray[np.int32], header: Header, separator: str | None
) -> tuple[list[str], int, list[Notice]]:
    """The name given to each column, the number of cells due in a row, and any doubt of them."""
    rows = head[header.first_data :]
    lines = [w for w, row in zip(widths[header.first_data :], rows, strict=False) if any(row)]
    if header.row is None:
        return [""] * len(head[0]), int(np.median(lines or 1)), []
    names, width = list(map(tidy_name, head[header.row])), int(widths[header.row])
    if not lines:
        return names, width, []
    if names[0] == "#" and separator == "space" and max(lines) < width:
        names, width = [*names[1:], ""], width - 1  # the comment sign of numpy.savetxt
    if _starts_with_row_names(rows, lines, width):
        # Between commas, the extra cell may as well be the second half of a number like 1,234.
        advice = "The first cell of each row was taken as its name."
        notices = [_misfit(width, width + 1, advice)] if separator == "comma" else []
        return ["row names", *names[:-1]], width + 1, notices
    if any(names[max(lines) :]):
        advice = "The names were given to the columns from the left."
        return names, width, [_misfit(width, max(lines), advice)]
    return names, width, []


def _misfit(names: int, cells: int, advice: str) -> Notice:
    message = (
        f"The header has {counted(names, 'cell')} and the rows have {cells:,}. {advice} If that "
        "is wrong, put quotes around the names or cells that hold the separator."
    )
    return Worded("ragged_rows", message)


def _starts_with_row_names(rows: Rows, widths: Sequence[int], names: int) -> bool:
    """Whether the header is one cell short because R's write.table leaves its row names unnamed."""
    if np.mean(np.equal(widths, names + 1)) < 0.9 or not any(row[names] for row in rows):
        return False
    first = [row[0] for row in rows if row[names]]
    fractions = sum(bool(re.fullmatch(r"-?\d*[.,]\d+", cell)) for cell in first)
    return len(set(first)) == len(first) and 2 * fractions < len(first)


def check_last_row(
    columns: Sequence[Column], widths: NDArray[np.int32], width: int, start: int
) -> None:
    """Refuse a file that stops in the middle of a row of data."""
    usual = min(width, int(np.median(widths)))
    cut = columns[: widths[-1]]
    if len(cut) >= usual or np.count_nonzero(widths[:-1] == len(cut)) > len(widths) / 10:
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
            f"The file looks truncated: it stops in line {start + len(widths):,}, after "
            f"{len(cut)} of {counted(usual, 'cell')}. Save or download it again, or delete that "
            "line."
        )


def mend_ragged(
    columns: Sequence[Column], widths: NDArray[np.int32], needed: int, width: int
) -> tuple[list[Column], list[Notice]]:
    """Keep `width` columns. A longer row loses its numbers, which may lie in the wrong ones."""
    long = np.zeros(len(widths), dtype=bool)
    for column in columns[width:]:
        long |= ~column.missing
    short = widths < needed
    if np.count_nonzero(long) > max(2, len(widths) / 5):
        raise DataError(
            f"The header has {counted(width, 'cell')}, but there are more in {numbered(long)}. "
            "Check the separator and the header row, name every column, and put quotes around "
            "cells that hold the separator."
        )
    kept, notices = list(columns[:width]), []
    if long.any():
        kept = [
            replace(c, values=np.where(long, np.nan, c.values), missing=c.missing | long)
            for c in kept
        ]
        message = (
            f"There are more than {counted(width, 'cell')} in {numbered(long)}, so the numbers "
            "there count as missing. Put quotes around cells that hold the separator."
        )
        notices.append(Worded("ragged_rows", message))
    if short.any():
        message = (
            f"There are fewer than {counted(needed, 'cell')} in {numbered(short)}. The last cells "
            "were taken as missing; check that the others are in the right columns."
        )
        notices.append(Worded("ragged_rows", message))
    return kept, notices
