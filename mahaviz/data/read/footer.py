"""Find where the data ends, above totals, notes and further tables."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from mahaviz.data.columns import Column
from mahaviz.notices import Notice, Worded
from mahaviz.notices.phrases import listed, quoted

_LOOK_BACK = 100
_SUMMARY = re.compile(
    r"\W*((grand|sub|column|overall)[- ]?)?(totals?|totale|totaal|totaux|gesamt\w*|insgesamt"
    r"|sums?|summe|somme|suma|mean|average|avg|median|mittelwert|moyenne|stdev|std\.?( ?dev)?"
    r"|standard deviation|variance|합 ?계|총 ?계|총합계?|소계|평균|표준편차|合計|合计|总计)"
    r"\W*(\(.*\)\W*)?",
    re.IGNORECASE,
)
# These may also name a person or a place, so they count only with other evidence.
_MAYBE_SUMMARY = re.compile(r"(min|max|minimum|maximum|sd|se|n|count|all|계|전체)\W*", re.I)
_TOTAL_OF = re.compile(r"\W*(grand )?total\b.*|.*\btotal\W*", re.IGNORECASE)
_NOTE = re.compile(r"^[#*※(]|:\s|:$|^(source|notes?|end|주|출처|자료)\b", re.IGNORECASE)


def summary_rows(
    values: Sequence[NDArray[np.float64]], label: Callable[[int], str], rows: NDArray[np.intp]
) -> tuple[int, list[Notice]]:
    """How many of `rows` are left without the closing totals and means, and the notice of it."""
    end = len(rows)
    for place in range(len(rows) - 1, max(len(rows) - _LOOK_BACK, 1), -1):
        row, word = rows[place], label(rows[place])
        if _SUMMARY.fullmatch(word) and word not in map(label, rows[:place][-_LOOK_BACK:]):
            end = place
        elif _MAYBE_SUMMARY.fullmatch(word):
            if any(_sums_up(values, row, f) for f in (np.sum, np.mean, np.min, np.max)):
                end = place
        else:
            # "Total sales" needs one sum, to tell it from a firm of that name. No label needs most.
            parts = [[column] for column in values] if _TOTAL_OF.fullmatch(word) else [values]
            if any(_sums_up(part, row, np.sum) for part in parts):
                end = place
            break
    if end == len(rows):
        return end, []
    names = [quoted(word) if (word := label(row)) else "a row of sums" for row in rows[end:]]
    message = (
        f"Left out below row {end:,}, as a summary of the rows above and not data: "
        f"{listed(names, len(names))}."
    )
    return end, [Worded("total_row", message)]


def _sums_up(
    values: Sequence[NDArray[np.float64]],
    row: int,
    statistic: Callable[[NDArray[np.float64]], np.float64],
) -> bool:
    """Whether most of a row's numbers are that statistic of the column above them."""
    agrees = []
    for column in values:
        if np.isfinite(column[row]) and column[row] != 0:
            above = column[:row][np.isfinite(column[:row])]
            with np.errstate(over="ignore", invalid="ignore"):
                agrees.append(len(above) > 4 and abs(statistic(above) / column[row] - 1) < 1e-4)
    return 2 * sum(agrees) > len(agrees)


def row_label(columns: Sequence[Column], row: int) -> str:
    """The first word of a row."""
    return next((column.text(row) for column in columns if column.words[row]), "")


def rows_above_notes(
    columns: Sequence[Column], rows: NDArray[np.intp], short: NDArray[np.bool_]
) -> int:
    """How many of `rows`, the ones that are not empty, lie above the notes and further tables."""
    numeric = [column for column in columns if column.mostly_numbers]
    numbers = np.add.reduce([c.numbers for c in numeric], dtype=np.int32)[rows]
    words = np.add.reduce([c.words for c in numeric], dtype=np.int32)[rows]
    gaps = np.flatnonzero(np.diff(rows) > 1) + 1

    names = np.flatnonzero((numbers == 0) & (words >= max(2, len(numeric) / 2)))
    second = np.intersect1d(gaps, np.r_[names, (names - 1)[numbers[names - 1] == 0]])
    end = int(second[0]) if len(second) else len(rows)

    for place in range(end - 1, max(end - _LOOK_BACK, 0), -1):
        row, word = rows[place], row_label(columns, rows[place])
        filled = sum(not column.missing[row] for column in columns)
        if not word or (2 * numbers[place] > len(numeric) and not _NOTE.search(word)):
            break
        if numbers[place] and any(p.fullmatch(word) for p in (_SUMMARY, _MAYBE_SUMMARY, _TOTAL_OF)):
            break
        # A note starts in a column of numbers, stands apart, or reads like one. A name does not.
        misplaced = words[place] and 2 * filled <= len(columns) + (numbers[place] > 0)
        apart = place in gaps or (short[row] and not numbers[place])
        if misplaced or apart or _unlike_labels(columns, word, rows[: min(place, _LOOK_BACK)]):
            end = place
    return end


def _unlike_labels(columns: Sequence[Column], word: str, rows: NDArray[np.intp]) -> bool:
    labels = [row_label(columns, row) for row in rows[: len(rows) // 2 + 1]]
    if _NOTE.search(word):
        return not any(map(_NOTE.search, labels))
    return word.count(" ") > 2 + max(label.count(" ") for label in labels)
