"""From cells to named columns of numbers or text, with a notice for every cell that is lost."""

import unicodedata
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mahaviz.caching import cached_property
from mahaviz.data.cells import Cells, cell_text
from mahaviz.data.decimal_mark import DecimalMarks, decide_marks
from mahaviz.data.numbers import INVISIBLE, as_text, matches, parse_numbers
from mahaviz.data.roles import named_like_id
from mahaviz.notices import Notice, Worded
from mahaviz.notices.phrases import counted, listed, numbered, quoted

_EXACT_INTEGERS = 2.0**53


@dataclass(frozen=True)
class Column:
    """Each cell is a number, missing, or a word."""

    name: str
    texts: pa.ChunkedArray
    values: NDArray[np.float64]
    missing: NDArray[np.bool_]
    units: frozenset[str] = frozenset()

    @cached_property
    def numbers(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.values)

    @cached_property
    def words(self) -> NDArray[np.bool_]:
        return ~(self.numbers | self.missing)

    @cached_property
    def mostly_numbers(self) -> bool:
        return bool(np.count_nonzero(self.numbers) > np.count_nonzero(self.words))

    def text(self, row: int) -> str:
        """One cell, as it was written."""
        written: str = self.texts[row].as_py() or ""
        stored = not written and self.numbers[row]
        return cell_text(float(self.values[row])) if stored else written.strip()

    def equals(self, rows: NDArray[np.intp], text: str) -> NDArray[np.bool_]:
        cells = pc.utf8_trim(self.texts.take(rows), INVISIBLE)
        return np.asarray(pc.equal(cells, text), dtype=bool)

    def only(self, rows: NDArray[np.bool_]) -> Self:
        count = np.count_nonzero(rows)
        kept = slice(count) if rows[:count].all() else rows
        texts = self.texts[kept] if isinstance(kept, slice) else self.texts.filter(rows)
        return replace(self, texts=texts, values=self.values[kept], missing=self.missing[kept])


def unique_names(names: Iterable[str]) -> list[str]:
    """Name a nameless column by its place, and number the repeats of a name."""
    given = [name or f"column {place}" for place, name in enumerate(names, 1)]
    reserved, repeats = set(given), dict.fromkeys(given, 0)
    unique = []
    for name in given:
        repeats[name] += 1
        while repeats[name] > 1 and f"{name} ({repeats[name]})" in reserved:
            repeats[name] += 1
        unique.append(name if repeats[name] == 1 else f"{name} ({repeats[name]})")
    return unique


def tidy_name(text: str) -> str:
    """A header cell on one line, with composed letters, as a user would type it."""
    visible = text.replace("\ufeff", "").replace("\u200b", "")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def parse_columns(
    names: Sequence[str], cells: Sequence[Cells], decimal: str | None, separator: str | None = None
) -> tuple[list[Column], DecimalMarks]:
    """Read the cells under the given decimal mark, or under the one that they show."""
    if decimal:
        marks = DecimalMarks(decimal, (decimal,) * len(cells))
    else:
        marks = decide_marks(names, [c.texts for c in cells], separator)
    with ThreadPoolExecutor(min(4, pa.cpu_count())) as pool:
        return list(pool.map(_parse, names, cells, marks.columns)), marks


def _parse(name: str, cells: Cells, decimal: str) -> Column:
    read = parse_numbers(cells.texts, decimal)
    if cells.stored is None:
        return Column(name, cells.texts, read.values, read.missing, read.units)
    none = np.isnan(cells.stored)
    values = np.where(none, read.values, cells.stored)
    return Column(name, cells.texts, values, read.missing & none, read.units)


def settle(column: Column) -> tuple[pd.Series, list[Notice]]:
    """Make the column numbers or text, and say what that cost."""
    numbers, words = (int(np.count_nonzero(c)) for c in (column.numbers, column.words))
    if words > 4 * numbers or _holds_ids(column):
        return _text_series(column), []
    if words and not _words_are_strays(column):
        message = (
            f"Column {quoted(column.name)} was read as text, as it has "
            f"{counted(words, 'word')} among {counted(numbers, 'number')}: "
            f"{_cells(column, column.words)}. To analyse it, empty or correct those cells."
        )
        return _text_series(column), [Worded("text_column", message)]
    values, notices = without_infinities(column.name, column.values)
    if words:
        message = (
            f"Column {quoted(column.name)} has {counted(words, 'cell')} that could not be read "
            f"as a number, now counted as missing: {_cells(column, column.words)}."
        )
        notices.append(Worded("stray_text", message))
    return pd.Series(_whole_if_possible(values), copy=False), notices + _unit_notices(column)


def without_infinities(
    name: str, values: NDArray[np.float64]
) -> tuple[NDArray[np.float64], list[Notice]]:
    infinite = np.isinf(values)
    if not infinite.any():
        return values, []
    message = f"Column {quoted(name)} is infinite in {numbered(infinite)}, which counts as missing."
    return np.where(infinite, np.nan, values), [Worded("infinite_values", message)]


def _words_are_strays(column: Column) -> bool:
    """A few words, or a few spellings such as "<0.1"; not the codes of a column like "A17"."""
    if not column.mostly_numbers:
        return False
    few = int(np.count_nonzero(column.words)) <= len(column.values) / 5
    return few or len(pc.unique(column.texts.filter(column.words))) <= 10


def _holds_ids(column: Column) -> bool:
    """Whether the cells are ids that reading them as numbers would damage."""
    first = column.values[:1000]
    first = first[np.isfinite(first)]
    if not len(first) or np.any(first != np.round(first)):
        return False
    if first.min() > _EXACT_INTEGERS:
        return bool(matches(column.texts[:1000], r"^\d+$").sum() == len(first))
    if not named_like_id(column.name, distinct=len(np.unique(first)) > 0.9 * len(first)):
        return False
    return bool(column.words.any() or matches(column.texts, r"^0\d").any())


def _text_series(column: Column) -> pd.Series:
    texts = column.texts
    if column.numbers.any():
        stored = column.numbers & matches(texts, "^$")
        shown = pa.array([cell_text(v) for v in column.values[stored].tolist()], pa.string())
        texts = pc.replace_with_mask(texts.combine_chunks(), pa.array(stored), shown)
    series: pd.Series = as_text(texts).to_pandas()
    return series


def _whole_if_possible(values: NDArray[np.float64]) -> NDArray[np.float64] | NDArray[np.int64]:
    """Integers where all are, so that an id shows as 17 and not as 17.0."""
    whole = all(np.array_equal(part, np.round(part)) for part in (values[:100], values))
    fits = whole and np.abs(values).max(initial=0) <= _EXACT_INTEGERS
    return values.astype(np.int64) if fits else values


def _unit_notices(column: Column) -> list[Notice]:
    """Cells in different units are compared at face value, which the user must know."""
    units = sorted(map(quoted, column.units))
    if column.units == {"%"}:
        signed = matches(column.texts, "%")[column.numbers]
        if signed.any() and not signed.all():
            units.append("no unit")
    if len(units) < 2:
        return []
    message = (
        f"Column {quoted(column.name)} mixes {listed(units, len(units))}. Its numbers were "
        "taken as they stand; convert them to one unit if they differ."
    )
    return [Worded("mixed_units", message)]


def _cells(column: Column, chosen: NDArray[np.bool_]) -> str:
    rows = np.flatnonzero(chosen)
    named = (f"{quoted(column.text(row))} in row {row + 1}" for row in map(int, rows))
    cells = listed(named, len(rows))
    return cells if cells.isascii() else f"{cells} (if that looks garbled, set the encoding)"
