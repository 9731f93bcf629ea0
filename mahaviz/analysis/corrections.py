"""What a typed correction means, and how its cell is written."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np

from mahaviz.data.cells import cell_text
from mahaviz.data.schema.notations import SUFFIXED
from mahaviz.data.table import Table
from mahaviz.data.write.source_file import BOUND_SIGNS
from mahaviz.errors import DataError
from mahaviz.notices.phrases import quoted

MOST_LETTERS = 100
_PLAIN = re.compile(r"[-+−]?[\d.,'’\s]+(?:[eE][-+]?\d+)?")
_AFFIXED = re.compile(r"([^-+\d.,<>≤≥(]*)[-+\d.,]+([^\d)]*)")
_UNIT = re.compile(r"\d\s*([^\d\s$€£¥₩₹).,-]\D*)$")  # a currency sign changes no number
_SAMPLE_ROWS = 200


def typed_correction(table: Table, column: str, text: str) -> tuple[float, str]:
    """The value of a typed text in its column's unit, and the text if the cell is to keep it.

    A bare number is in the column's unit and notation, such as 1,5; or else has a decimal point.
    """
    text = text.strip()
    if len(text) > MOST_LETTERS or re.search(r"[\x00-\x1f]", text):
        raise DataError(f"A value is one line of at most {MOST_LETTERS} characters. Shorten it.")
    value = table.value_of(column, text)
    if np.isnan(value):
        with suppress(ValueError):
            value = float(text)
    if not np.isfinite(value):
        example = in_column_unit(table, column, _usual_value(table, column))
        raise DataError(
            f"{quoted(text)} is not a number that fits {column}. Type one such as {example}."
        )
    if _PLAIN.fullmatch(text):
        return value, ""
    own, notations = table.schema.columns[column], table.origin.assumed.get(column, {})
    unit = _UNIT.search(text)
    if unit and not (own.unit or own.scale or own.duration or own.levels):
        named = re.search(rf"(?<![^\W_]){re.escape(unit[1])}(?![^\W_])", column)
        if not named and not (SUFFIXED.fullmatch(text) and "suffix" in notations):
            example = table.as_written(column, _usual_value(table, column))
            raise DataError(
                f"{column} names no unit, so {quoted(text)} cannot be converted. Type a bare number"
                f" like the others, such as {example}."
            )
    # A column of bare numbers stays so, for the programs that read the file next.
    bare = not (any(_usual_affixes(table, column)) or notations or text.startswith(BOUND_SIGNS))
    return value, "" if bare else text


def cell_texts(table: Table, column: str, olds: list[str], values: list[float]) -> list[str]:
    """The text of each corrected cell where the old one has no unit to pass on, as with -99 among
    "3.1 kg"; and else "", for a number that is written as the old cell was."""
    if (affixes := _usual_affixes(table, column)) == ("", ""):
        return [""] * len(olds)
    return [
        "" if _affixes(old) == affixes else _affixed(table, column, value, affixes)
        for old, value in zip(olds, values, strict=True)
    ]


def in_column_unit(table: Table, column: str, value: float) -> str:
    """A number as the column's cells are written, such as "3.1 kg"."""
    rounded = float(f"{value:.12g}")
    affixed = _affixed(table, column, rounded, _usual_affixes(table, column))
    return affixed or table.as_written(column, value, 12)


def in_cell_unit(table: Table, column: str, old: str, number: float) -> tuple[float, str]:
    """A correction without a typed text, as the first release recorded it: a number in the unit of
    the cell that it replaces. Return its value, and its text if that unit is not the column's."""
    if table.unit(column) and not SUFFIXED.fullmatch(old):
        before, after = _affixes(old)
        text = f"{before}{_digits(table, column, number)}{after}"
        if (before or after) and np.isfinite(value := table.value_of(column, text)):
            return value, text * (value != number)
    return number, ""


def _affixes(text: str) -> tuple[str, str]:
    found = _AFFIXED.fullmatch(text)
    return (found[1], found[2]) if found else ("", "")


def _usual_affixes(table: Table, column: str) -> tuple[str, str]:
    """What most of a column's cells have before and after their number."""
    if not table.unit(column):
        return "", ""
    rows = np.flatnonzero(table.frame[column].iloc[: 50 * _SAMPLE_ROWS].notna())[:_SAMPLE_ROWS]
    counts = Counter(map(_affixes, table.written(column, rows)))
    return counts.most_common(1)[0][0] if counts else ("", "")


def _affixed(table: Table, column: str, value: float, affixes: tuple[str, str]) -> str:
    """Empty unless there are affixes, and the text reads back as the value."""
    text = f"{affixes[0]}{_digits(table, column, value)}{affixes[1]}"
    return text if any(affixes) and table.value_of(column, text) == value else ""


def _digits(table: Table, column: str, value: float) -> str:
    text = cell_text(value)
    return text.replace(".", ",") if column in table.origin.decimal_commas else text


def _usual_value(table: Table, column: str) -> float:
    values = table.frame[column].dropna()
    return float(values.quantile(0.5, interpolation="lower")) if len(values) else 1.5
