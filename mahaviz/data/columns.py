"""From parsed cells to typed columns of numbers or text, with a notice for every assumption."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from mahaviz.data.cells import CELL_LETTERS, EXACT_INTEGERS, INVISIBLE, Cells, cell_text
from mahaviz.data.names import Hint, named_like_id
from mahaviz.data.origin import Notation, Origin
from mahaviz.data.schema.notations import bounded_numbers, durations, suffixed_numbers
from mahaviz.data.schema.numbers import as_text, matches
from mahaviz.data.schema.parsed import ParsedCells
from mahaviz.data.schema.ratings import Scale, find_scales, is_no_answer
from mahaviz.notices import Notice, RowList
from mahaviz.notices import reading_values as say
from mahaviz.notices.phrases import LISTED
from mahaviz.spec import ReadOptions

_SAMPLE_ROWS = 200
_WIDE = 100
_MOST_RATING_WORDS = 30


@dataclass(frozen=True)
class Column:
    """A column of a table: its values, and the cells that they were read from."""

    series: pd.Series
    cells: Cells | None = None  # None if the values say it all
    notation: Notation | None = None
    decimal: str = "point"
    scale: Scale | None = None
    notices: tuple[Notice, ...] = ()
    # For each notation in use: its number of cells, and one cell with its value.
    assumed: Mapping[Notation, tuple[int, str, float]] = field(default_factory=dict)

    @property
    def is_numeric(self) -> bool:
        return self.series.dtype.kind in "iuf"


def type_columns(
    parsed: Mapping[str, ParsedCells],
    options: ReadOptions,
    like: Mapping[str, Column] | None = None,
) -> dict[str, Column]:
    """Make each column numbers or text. `like` holds earlier rows, whose types are followed."""
    if like is not None:
        return {name: _like(name, cells, options, like[name]) for name, cells in parsed.items()}
    words = {} if options.ratings == "text" else {n: _few_words(c) for n, c in parsed.items()}
    scales = find_scales({name: counts for name, counts in words.items() if counts})
    return {name: _typed(name, cells, options, scales.get(name)) for name, cells in parsed.items()}


def assemble(
    columns: Mapping[str, Column], origin: Origin, options: ReadOptions
) -> tuple[pd.DataFrame, Origin, list[Notice]]:
    """The frame of some columns, their origin with their cells added, and their notices."""
    series = {name: column.series.array for name, column in columns.items()}
    origin = replace(
        origin,
        cells={name: c.cells for name, c in columns.items() if c.cells is not None},
        notations={n: c.notation for n, c in columns.items() if c.notation} | {**origin.notations},
        decimal_commas=frozenset(
            name for name, c in columns.items() if c.is_numeric and c.decimal == "comma"
        ),
    )
    notices = [notice for column in columns.values() for notice in column.notices]
    # A copy joins columns of one type in a block, which makes the rows of a wide table quick.
    frame = pd.DataFrame(series, copy=len(series) > _WIDE)
    return frame, origin, [*_assumptions(columns, options), *notices, *_long_texts(columns)]


def number_column(name: str, values: NDArray[np.float64], cells: Cells | None = None) -> Column:
    """A column of floats, in which an infinity counts as missing."""
    infinite = np.isinf(values)
    if not infinite.any():
        return Column(pd.Series(values, copy=False), cells)
    notice = say.InfiniteValues(name, RowList(np.flatnonzero(infinite)))
    cells = cells or Cells.of_numbers(values)
    return Column(pd.Series(np.where(infinite, np.nan, values)), cells, notices=(notice,))


def text_column(cells: Cells, notation: Notation | None = None) -> Column:
    return Column(as_text(cells.all_text()).to_pandas(), cells, notation)


def _typed(name: str, plain: ParsedCells, options: ReadOptions, scale: Scale | None) -> Column:
    if _holds_ids(name, plain):
        return text_column(plain.cells, "id")
    parsed, assumed = _with_notations(plain, options, scale)
    if "duration" in assumed and not options.durations and _is_clock(name, parsed):
        return text_column(plain.cells, "clock")
    numbers, words = (int(np.count_nonzero(c)) for c in (parsed.numbers, parsed.words))
    bands = "limit" in assumed and numbers < 1.1 * assumed["limit"][0]  # such as <18 and >65
    if words > 4 * numbers or bands:
        return text_column(plain.cells)
    if words and not _words_are_strays(parsed):
        if not plain.numbers.any():
            return text_column(plain.cells)
        notice = say.TextColumn(name, *_word_cells(parsed), numbers)
        return replace(text_column(plain.cells), notices=(notice,))
    return _numeric(name, parsed, assumed, scale)


def _like(name: str, plain: ParsedCells, options: ReadOptions, earlier: Column) -> Column:
    if not earlier.is_numeric:
        return text_column(plain.cells, earlier.notation)
    if earlier.series.isna().all():
        return _typed(name, plain, options, None)
    parsed, assumed = _with_notations(plain, options, earlier.scale)
    return _numeric(name, parsed, assumed, earlier.scale)


def _numeric(
    name: str,
    parsed: ParsedCells,
    assumed: Mapping[Notation, tuple[int, str, float]],
    scale: Scale | None,
) -> Column:
    column = number_column(name, parsed.values, parsed.cells)
    strays = [say.StrayText(name, *_word_cells(parsed))] if parsed.words.any() else []
    units = [] if "duration" in assumed else _mixed_units(name, parsed)
    return replace(
        column,
        series=_whole_if_possible(column.series),
        notation=next(iter(assumed), None),
        decimal=parsed.decimal,
        scale=scale,
        notices=(*column.notices, *strays, *units),
        assumed=assumed,
    )


def _with_notations(
    parsed: ParsedCells, options: ReadOptions, scale: Scale | None
) -> tuple[ParsedCells, dict[Notation, tuple[int, str, float]]]:
    """Give values to the words that are ratings, durations, suffixed numbers or bounds."""
    assumed: dict[Notation, tuple[int, str, float]] = {}
    if not parsed.words.any():
        return parsed, assumed
    share = 1 if options.detection_limits == "limit" else 0.5
    readers: dict[Notation, Callable[[Sequence[str]], NDArray[np.float64]]] = {}
    if scale:
        readers["rating"] = lambda texts: np.array([scale.value(text) for text in texts])
    # Among plain numbers, 12:30 is a slip. Beside "45 min", it is a duration.
    if options.durations != "text" and (not parsed.mostly_numbers or "min" in parsed.units):
        readers["duration"] = durations
    if options.suffixes != "text":
        readers["suffix"] = lambda texts: suffixed_numbers(texts, parsed.decimal)
    if options.detection_limits != "missing":
        readers["limit"] = lambda texts: bounded_numbers(texts, parsed.decimal, share)
    for notation, read in readers.items():
        timed = notation == "duration" and "min" in parsed.units
        rows = np.flatnonzero(~parsed.missing if timed else parsed.words)
        sample = rows[:: len(rows) // _SAMPLE_ROWS + 1]
        if not len(rows) or np.isnan(read(parsed.cells[sample].strings())).all():
            continue
        coded = (
            pc.utf8_trim(parsed.cells.texts.take(rows), INVISIBLE)
            .combine_chunks()
            .dictionary_encode()
        )
        texts, codes = coded.dictionary.to_pylist(), np.asarray(coded.indices)
        values, missing = parsed.values.copy(), parsed.missing.copy()
        values[rows] = read(texts)[codes]
        if notation == "rating":
            missing[rows] = np.array(list(map(is_no_answer, texts)))[codes]
        rows = rows[~np.isnan(values[rows])]
        if not len(rows):  # a reader may judge the whole column otherwise than its sample
            continue
        example = int(rows[0])
        assumed[notation] = (len(rows), parsed.text(example), float(values[example]))
        parsed = replace(parsed, values=values, missing=missing)
    return parsed, assumed


def _few_words(parsed: ParsedCells) -> dict[str, int]:
    """The count of each word of a column, unless there are too many words for a rating scale."""
    if not parsed.words.any():
        return {}
    texts = parsed.cells.texts
    if len(pc.unique(texts[:_SAMPLE_ROWS])) > _MOST_RATING_WORDS:
        return {}
    counts = pc.value_counts(pc.utf8_trim(texts.filter(parsed.words), INVISIBLE))
    if len(counts) > _MOST_RATING_WORDS:
        return {}
    return {entry["values"]: entry["counts"] for entry in counts.to_pylist()}


def _is_clock(name: str, parsed: ParsedCells) -> bool:
    """Whether cells such as 08:15:00 are times of day: by their even steps, or by the name."""
    seconds = parsed.values[parsed.numbers]
    if seconds.max() >= 86_400 or len(seconds) < 3:
        return False
    steps = np.diff(seconds)
    even = np.median(steps) > 0 and np.mean(steps == np.median(steps)) > 0.8
    padded = matches(parsed.cells.texts[:_SAMPLE_ROWS], r"^\d\d:|^$").all()
    in_order = padded and np.mean(steps >= 0) > 0.95 and Hint.TIME.fits(name)
    return bool(even or in_order or Hint.CLOCK.fits(name))


def _words_are_strays(parsed: ParsedCells) -> bool:
    """A few words, or a few spellings such as "n.d."; not the codes of a column like "A17"."""
    if not parsed.mostly_numbers:
        return False
    few = int(np.count_nonzero(parsed.words)) <= len(parsed.values) / 5
    return few or len(pc.unique(parsed.cells.texts.filter(parsed.words))) <= 10


def _holds_ids(name: str, parsed: ParsedCells) -> bool:
    """Whether the cells are ids that would lose zeros, letters or digits as numbers."""
    first = parsed.values[:1000]
    first = first[np.isfinite(first)]
    if not len(first) or np.any(first != np.round(first)):
        return False
    texts = parsed.cells.texts
    if np.fmax.reduce(np.abs(parsed.values)) >= EXACT_INTEGERS:
        digits = matches(texts[:1000], r"^\s*-?\d+\s*$")
        long = np.median(np.abs(first)) > 1e14  # and not one slip among ordinary numbers
        if long and 2 * digits.sum() > len(first):
            return True
    if named_like_id(name, distinct=len(np.unique(first)) > 0.9 * len(first)):
        too_long = np.fmax.reduce(parsed.values) >= EXACT_INTEGERS
        return bool(parsed.words.any() or too_long or matches(texts, r"^\s*0\d").any())
    padded = matches(texts[:1000], r"^\s*0\d{3,}\s*$").sum()
    return bool(padded >= max(2, len(first) / 50)) and not Hint.QUANTITY.fits(name)


def _whole_if_possible(series: pd.Series) -> pd.Series:
    """Integers where all are, so that an id shows as 17 and not as 17.0."""
    values = series.to_numpy()
    whole = all(np.array_equal(part, np.round(part)) for part in (values[:100], values))
    fits = whole and np.abs(values).max(initial=0) <= EXACT_INTEGERS
    return series.astype(np.int64) if fits else series


def _word_cells(parsed: ParsedCells) -> tuple[RowList, tuple[str, ...]]:
    rows = np.flatnonzero(parsed.words)
    return RowList(rows), tuple(parsed.cells[rows[:LISTED]].strings())


def _mixed_units(name: str, parsed: ParsedCells) -> list[Notice]:
    """Cells in different units are compared at face value, which the user must know."""
    units = sorted(parsed.units)
    if units == ["%"] and not matches(parsed.cells.texts, "%")[parsed.numbers].all():
        units.append("")
    return [say.MixedUnits(name, tuple(units))] if len(units) > 1 else []


def _assumptions(columns: Mapping[str, Column], options: ReadOptions) -> list[Notice]:
    """One notice for each notation, however many columns use it."""
    notices: list[Notice] = []
    for notation in ("suffix", "duration", "rating", "limit"):
        uses = {name: c.assumed[notation] for name, c in columns.items() if notation in c.assumed}
        if uses:
            _, text, value = next(iter(uses.values()))
            count = sum(count for count, *_ in uses.values())
            steps = _rating_steps(columns[next(iter(uses))]) if notation == "rating" else ()
            example, halved = (text, cell_text(value)), options.detection_limits != "limit"
            notices.append(say.assumption(notation, tuple(uses), count, example, steps, halved))
    return notices


def _rating_steps(column: Column) -> tuple[tuple[str, float], ...]:
    """Each value of a column of ratings, rising, with one text that has it."""
    assert column.cells
    rows = column.series.dropna().drop_duplicates().sort_values()
    return tuple(zip(column.cells[rows.index.to_numpy()].strings(), rows.tolist(), strict=True))


def _long_texts(columns: Mapping[str, Column]) -> list[Notice]:
    counts = {
        name: pc.sum(pc.greater(pc.utf8_length(c.cells.texts), CELL_LETTERS)).as_py()
        for name, c in columns.items()
        if c.cells and not c.is_numeric and c.cells.lengths().max(initial=0) > CELL_LETTERS
    }
    names = tuple(name for name, count in counts.items() if count)
    return [say.LongTexts(names, sum(counts.values()), CELL_LETTERS)] if names else []
