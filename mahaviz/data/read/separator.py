"""Find the character that separates the cells of a line."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np

from mahaviz.data.names import tidy_name
from mahaviz.data.schema.notations import OTHER_VALUES
from mahaviz.data.schema.numbers import are_missing, are_numbers
from mahaviz.data.schema.records import Schema
from mahaviz.spec import SEPARATORS

# A tie goes to the one that is least likely to occur inside a cell.
_PREFERENCE = ("tab", "semicolon", "pipe", "comma", "space")
_ROWS = 200
_SENTENCE = re.compile(r"(?:\b[^\W\d_]+ ){4}|(?:\b[^\W\d_]+ ){2}.*\w[.?!](?:\s|$)")
_NO_DIGITS = str.maketrans("", "", "0123456789")


def split_rows(
    text: str, separator: str, collapse: bool = True, quote: str = '"'
) -> list[list[str]]:
    """The cells of the first rows. Under `collapse`, a run of spaces is one separator."""
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text, maxsplit=10 * _ROWS)[: 10 * _ROWS]
    if separator == "space" and collapse:
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(
        lines, delimiter=SEPARATORS[separator], skipinitialspace=collapse, quotechar=quote
    )
    rows: list[list[str]] = []
    with suppress(csv.Error):  # an endless cell: the rows before it must do
        rows.extend(islice(filter(None, reader), _ROWS))
    return rows


def known_separator(text: str, quote: str, schema: Schema) -> str | None:
    """The separator that cuts some line into the most of a schema's names, if into several."""
    counts = {
        name: max(
            (
                len(schema.matched(map(tidy_name, row)))
                for row in split_rows(text[:20_000], name, quote=quote)
            ),
            default=0,
        )
        for name in _PREFERENCE
        if SEPARATORS[name] in text
    }
    best = max(counts, key=counts.__getitem__, default=None)
    return best if best and counts[best] > 1 else None


def is_prose(text: str, separator: str | None) -> bool:
    """Whether a text is mostly sentences, which the separator does not cut into even rows."""
    if separator not in (None, "space", "comma"):
        return False
    lines = [line for line in text.splitlines()[:_ROWS] if line.strip()]
    wordy = [line for line in lines if _SENTENCE.search(line)]
    if len(wordy) < 2 or 2 * sum(map(len, wordy)) < sum(map(len, lines)):
        return False
    rows = split_rows(text, separator) if separator else [[line] for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (1, 0)
    if separator == "comma" and width > 1 and count >= max(3, 0.9 * len(rows)):
        return False
    even = [cell for row in rows if len(row) == width for cell in row]
    return count < 3 or not np.any(are_numbers(even).reshape(count, width).mean(axis=0) > 0.7)


def find_separator(text: str, quote: str = '"') -> str | None:
    """The separator that best cuts the text into numbers. None for a single column."""
    present = [name for name in _PREFERENCE if SEPARATORS[name] in text]
    scores = {name: _score(text, name, quote) for name in present}
    # Spaces cut a label such as "Patient 1" too, so they yield to tabs that make even rows.
    if any(scores.get(name) and _cuts_evenly(text, name, quote) for name in _PREFERENCE[:3]):
        scores.pop("space", None)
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


def _cuts_evenly(text: str, separator: str, quote: str) -> bool:
    """Whether the later rows have one width, and no cell holds several numbers."""
    rows = split_rows(text, separator, False, quote)
    rows = rows[len(rows) // 2 :]
    even = Counter(map(len, rows)).most_common(1)[0][1] >= 0.8 * len(rows)
    cells = [cell.strip() for row in rows for cell in row]
    several = [cell for cell in cells if re.fullmatch(r"[-+\d.eE]+( +[-+\d.eE]+)+", cell)]
    return even and len(several) - are_numbers(several).sum() < len(rows) / 2


def _score(text: str, separator: str, quote: str) -> float:
    """How much of the text ends up in values, weighted by how regular the rows are."""
    rows = split_rows(text, separator, quote=quote)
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
    return any(fits(cell) for fits in OTHER_VALUES)


def _is_one_column(text: str, separator: str) -> bool:
    """Whole numbers like 1,5 under a name that the separator does not cut."""
    lines = [line.strip() for line in text.splitlines()[:_ROWS] if line.strip()]
    first = int((are_numbers(lines) | are_missing(lines)).argmax())
    if first == 0 or not all_numbers(lines[first:]):
        return False
    return SEPARATORS[separator] not in lines[first - 1] or lines[first - 1].count('"') == 2
