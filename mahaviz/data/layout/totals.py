"""Find the rows that sum up other rows: totals at either end, and subtotals between."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mahaviz.data.schema.numbers import matches

Values = Sequence[NDArray[np.float64]]  # the columns of numbers
Places = NDArray[np.intp]

_LOOK_BACK = 100
_SMALL_BATCH = 30
_MOST_COLUMNS = 40
_LONGEST_BLOCK = 5000  # of rows under an unlabelled subtotal
_TOTAL = "totals?|totale|totaal|totaux|합 ?계|총 ?계|총합계?|合計|合计|总计"
_SUBTOTAL = "sub[- ]?totals?|zwischensumme|sous-total|subtotaal|소 ?계|小計|小计"
_SUMMARY = re.compile(
    rf"\W*((grand|column|overall)[- ]?)?({_TOTAL}|{_SUBTOTAL}|gesamt\w*|insgesamt|sums?|summe|somme"
    r"|suma|mean|average|avg|median|mittelwert|moyenne|stdev|std\.?( ?dev)?|standard deviation"
    r"|variance|평균|표준편차)\W*(\(.*\)\W*)?",
    re.IGNORECASE,
)
# These may also name a person, a place or a firm, so the numbers must bear them out.
_MAYBE_SUMMARY = re.compile(r"(min|max|minimum|maximum|sd|se|n|count|all|계|전체)\W*", re.I)
_TOTAL_OF = re.compile(
    rf"\W*(grand )?({_TOTAL}|{_SUBTOTAL}|summe|all)\b.*"
    rf"|.*(\b|(?=[소합]))({_TOTAL}|{_SUBTOTAL}|gesamt|ergebnis|계|요약)\W*",
    re.IGNORECASE,
)
# An RE2 pattern that every label of a subtotal contains.
_SUBTOTAL_PART = r"(?i)tota|sum|gesamt|ergebnis|mean|average|avg|^\s*all\b|계|전체|평균|요약|計|计"


def is_summary_word(text: str) -> bool:
    return len(text) < 200 and any(p.fullmatch(text) for p in (_SUMMARY, _MAYBE_SUMMARY, _TOTAL_OF))


def summary_rows(
    values: Values,
    texts: Sequence[pa.ChunkedArray],
    top: bool = True,
    bottom: bool = True,
    batch: bool = False,
) -> dict[int, str]:
    """The totals among some rows, with their labels, given their columns of numbers and of text.

    Without `top` or `bottom`, the table may go on at that end, or the user has set it. In a small
    `batch`, a label or a sum alone may be chance, so it takes both.
    """
    if not values or len(values[0]) < 3:
        return {}
    values, count = values[:_MOST_COLUMNS], len(values[0])

    def label(row: int) -> str:
        cells = [(column[row].as_py() or "").strip() for column in texts]
        words = [cell for cell in cells if re.search(r"[^\W\d]", cell)]
        return next(filter(is_summary_word, words), words[0] if words else "")

    found = _labelled_subtotals(values, texts, label)
    if batch and count < _SMALL_BATCH:
        return {row: label(row) for row in found}
    for wanted, step in ((bottom, 1), (top, -1)):
        if wanted:
            rest = np.delete(np.arange(count), found)[::step] if found else None
            found += _edge_totals(values, label, rest, step)
    rest = (
        np.delete(np.arange(count), found) if found else np.arange(min(count, 2 * _LONGEST_BLOCK))
    )
    if (
        top
        and bottom
        and len(values) > 1
        and _has_unlabelled_block(values, rest[: 2 * _LONGEST_BLOCK])
    ):
        found += _unlabelled_subtotals(values, np.delete(np.arange(count), found))
    kept = {row for row, wanted in ((0, top), (count - 1, bottom)) if not wanted and row in found}
    # A subtotal at an open end still is one.
    kept = {row for row in kept if not re.search(_SUBTOTAL, label(row), re.IGNORECASE)}
    return {row: label(row) for row in sorted(set(found) - kept)}


def _edge_totals(
    values: Values, label: Callable[[int], str], rest: Places | None, step: int
) -> list[int]:
    """The totals and means at the bottom (step 1) or the top (-1) of the rows that are left."""
    rows = range(len(values[0]))[::step] if rest is None else rest
    columns = [column[::step] if rest is None else column[rest] for column in values]
    end = len(rows)
    for place in range(len(rows) - 1, max(len(rows) - _LOOK_BACK, 1), -1):
        word = label(int(rows[place]))[:200]
        before = (label(int(row)) for row in rows[max(place - _LOOK_BACK, 0) : place])
        if _SUMMARY.fullmatch(word) and word not in before:
            end = place
        elif _MAYBE_SUMMARY.fullmatch(word) and word not in before:
            if any(_agrees(columns, place, f) for f in (np.sum, np.mean, np.min, np.max)):
                end = place
        elif place > _LONGEST_BLOCK and not _stands_out(columns, place):
            break
        else:
            # "Total sales" needs one sum, to tell it from a firm of that name. No label needs most.
            parts = [[c] for c in columns] if _TOTAL_OF.fullmatch(word) else [columns]
            if any(_agrees(part, place, np.sum) for part in parts) or _agrees(
                columns, place, _half_sum
            ):
                end = place
            break
    return [int(row) for row in rows[end:]]


def _stands_out(values: Values, row: int) -> bool:
    """Whether a row is as large as a sum of thousands of rows: a quick test before adding up."""
    ratios = (np.abs(column[row]) > 5 * np.abs(column[:_LOOK_BACK]) for column in values)
    return any(larger.mean() > 0.8 for larger in ratios)


def _half_sum(values: NDArray[np.float64]) -> np.float64:
    """A grand total, where subtotals count every row a second time."""
    return np.float64(values.sum() / 2)


def _agrees(
    values: Values, row: int, statistic: Callable[[NDArray[np.float64]], np.float64]
) -> bool:
    """Whether most of a row's numbers are that statistic of the column before them."""
    given = [column for column in values if np.isfinite(column[row]) and column[row] != 0]
    misses = 0
    for column in given:
        before = column[:row]
        with np.errstate(over="ignore", invalid="ignore"):
            if not np.isfinite(result := statistic(before)):
                before = before[np.isfinite(before)]
                result = statistic(before) if len(before) else result
            misses += not (len(before) > 4 and abs(result / column[row] - 1) < 1e-4)
        if 2 * misses >= len(given):
            return False
    return bool(given)


def _labelled_subtotals(
    values: Values, texts: Sequence[pa.ChunkedArray], label: Callable[[int], str]
) -> list[int]:
    """The rows that are called a total and that sum up the block above them, or the one below.

    "Total" may also be an ordinary value of a column, as in a list of eclipses, so most of the
    rows so called must add up.
    """
    hits = np.zeros(len(values[0]), dtype=bool)
    for column in texts:
        ends = (column[:_LONGEST_BLOCK], column[-_LONGEST_BLOCK:])
        if len(hits) < 10 * _LONGEST_BLOCK or any(matches(e, _SUBTOTAL_PART).any() for e in ends):
            hits |= matches(column, _SUBTOTAL_PART)
    if not hits.any() or hits.sum() > len(hits) / 2:
        return []
    candidates = np.flatnonzero(hits)
    if len(candidates) > 2 * _LOOK_BACK and not any(
        is_summary_word(label(r)) for r in candidates[:_LOOK_BACK].tolist()
    ):
        return []
    labels = {row: text for row in candidates.tolist() if is_summary_word(text := label(row))}
    if not labels:
        return []
    rows = np.array(list(labels))
    bounds = np.r_[-1, rows, len(hits)]
    blocks = ((bounds[:-2] + 1, rows), (rows + 1, bounds[2:]))
    borne_out = max((_sum_up(values, rows, *block) for block in blocks), key=np.count_nonzero)
    sure = [row for row, text in labels.items() if re.search(_SUBTOTAL, text, re.IGNORECASE)]
    if 2 * borne_out.sum() < len(rows):
        return sure
    words = {labels[row] for row in rows[borne_out].tolist()}
    return sorted({*sure, *(row for row, text in labels.items() if text in words)})


def _sum_up(values: Values, rows: Places, starts: Places, ends: Places) -> NDArray[np.bool_]:
    """Which rows hold the sums or means of their blocks, in two columns or in half of them."""
    given, agreeing = np.zeros(len(rows)), np.zeros(len(rows))
    for column in values:
        finite = np.isfinite(column)
        with np.errstate(all="ignore"):
            running = np.r_[0, np.cumsum(np.where(finite, column, 0))], np.r_[0, np.cumsum(finite)]
            total, count = (each[ends] - each[starts] for each in running)
            error = np.minimum(
                *(np.abs(each / column[rows] - 1) for each in (total, total / count))
            )
        given += finite[rows] & (column[rows] != 0)
        agreeing += error < 1e-3
    return (agreeing > 0) & ((agreeing >= 2) | (2 * agreeing >= given))


def _has_unlabelled_block(values: Values, rows: Places) -> bool:
    first = np.nan_to_num(np.transpose([column[rows] for column in values]))
    return any(_block_size(first, leading) for leading in (True, False))


def _unlabelled_subtotals(values: Values, rows: Places) -> list[int]:
    """The subtotals, if all the rows fall into blocks that each start, or each end, with one."""
    matrix = np.nan_to_num(np.transpose([column[rows] for column in values]))
    for leading in (True, False):
        found, start = [], 0
        while size := _block_size(matrix[start : start + 100], leading) or _block_size(
            matrix[start:], leading
        ):
            found.append(int(rows[start if leading else start + size - 1]))
            start += size
        if start == len(rows) and len(found) > 1:
            return found
    return []


def _block_size(matrix: NDArray[np.float64], leading: bool) -> int:
    """The rows in the first block, with its subtotal first or last. 0 if there is none."""
    part = matrix[:_LONGEST_BLOCK]
    if len(part) < 3:
        return 0
    with np.errstate(all="ignore"):
        sums = np.cumsum(part[1:] if leading else part[:-1], axis=0)
        close = np.abs(sums / (part[0] if leading else part[1:]) - 1) < 1e-5
    sizes = np.flatnonzero(2 * close[1:].sum(axis=1) > part.shape[1]) + 3
    return int(sizes[0]) if len(sizes) else 0
