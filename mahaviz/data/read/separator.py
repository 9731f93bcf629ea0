"""Find the character that separates the cells of a line."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np

from mahaviz.data.schema.notations import SUFFIXED, is_duration
from mahaviz.data.schema.numbers import are_missing, are_numbers
from mahaviz.data.schema.ratings import is_rating
from mahaviz.spec import SEPARATORS

# A tie goes to the one that is least likely to occur inside a cell.
_PREFERENCE = ("tab", "semicolon", "pipe", "comma", "space")
_ROWS = 200
_NO_DIGITS = str.maketrans("", "", "0123456789")


def split_rows(text: str, separator: str, collapse: bool = True) -> list[list[str]]:
    """The cells of the first rows. Under `collapse`, a run of spaces is one separator."""
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text, maxsplit=10 * _ROWS)[: 10 * _ROWS]
    if separator == "space" and collapse:
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=SEPARATORS[separator], skipinitialspace=collapse)
    rows: list[list[str]] = []
    with suppress(csv.Error):  # an endless cell: the rows before it must do
        rows.extend(islice(filter(None, reader), _ROWS))
    return rows


def find_separator(text: str) -> str | None:
    """The separator that best cuts the text into numbers. None for a single column."""
    present = [name for name in _PREFERENCE if SEPARATORS[name] in text]
    scores = {name: _score(text, name) for name in present}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] and not _is_one_column(text, best) else None


def spaces_are_padding(text: str) -> bool:
    """Whether two spaces in a row align the columns, or else enclose an empty cell."""
    exact, loose = (split_rows(text, "space", collapse) for collapse in (False, True))
    if "\t" in text or len(set(map(len, exact))) > 1:
        return True
    return exact != loose and len(set(map(len, loose))) == 1


def all_numbers(lines: list[str]) -> bool:
    """Whether each line is missing or one number as it stands, such as 1,5 or 1 500."""
    fits = are_numbers(lines) | are_missing([line.strip('"') for line in lines])
    return bool(lines) and bool(fits.mean() > 0.9)


def _score(text: str, separator: str) -> float:
    """How much of the text ends up in values, weighted by how regular the rows are."""
    rows = split_rows(text, separator)
    cells = [cell for row in rows for cell in row]
    numbers = are_numbers(cells)
    if 2 * numbers.sum() < len(cells):
        others = {cell for cell in set(cells[:2000]) if _is_other_value(cell)}
        numbers = numbers | [cell in others for cell in cells]
    lengths = [len(cell) - len(cell.translate(_NO_DIGITS)) or len(cell) for cell in cells]
    digits = np.array(lengths) * numbers
    if not digits.any():
        return 0.0
    widths = np.array([len(row) for row in rows])
    by_row = np.add.reduceat(digits, np.cumsum(widths) - widths)
    width, count = Counter(widths[by_row > 0].tolist()).most_common(1)[0]
    if width == 1:
        return 0.0
    first = np.flatnonzero((by_row > 0) & (widths == width))[0]
    has_header = first > 0 and widths[first - 1] == width
    return float(by_row.sum() * count / np.count_nonzero(by_row) * (2 if has_header else 1))


def _is_other_value(cell: str) -> bool:
    return bool(SUFFIXED.fullmatch(cell)) or is_duration(cell) or is_rating(cell)


def _is_one_column(text: str, separator: str) -> bool:
    """Whole numbers like 1,5 under a name that the separator does not cut."""
    lines = [line.strip() for line in text.splitlines()[:_ROWS] if line.strip()]
    first = int((are_numbers(lines) | are_missing(lines)).argmax())
    if first == 0 or not all_numbers(lines[first:]):
        return False
    return SEPARATORS[separator] not in lines[first - 1] or lines[first - 1].count('"') == 2
