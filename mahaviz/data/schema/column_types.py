"""Decide from its cells whether a column holds numbers, and in what unit and notation."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from mahaviz.data.cells import EXACT_INTEGERS, INVISIBLE
from mahaviz.data.names import Hint, named_like_id
from mahaviz.data.origin import Origin
from mahaviz.data.schema.apply import (
    Column,
    has_long_numbers,
    named_cells,
    read_column,
    read_texts,
    values_column,
)
from mahaviz.data.schema.notations import (
    MARKED,
    are_below_limit,
    duration_form,
    durations,
    is_sure_suffix,
)
from mahaviz.data.schema.numbers import cell_units, matches
from mahaviz.data.schema.parsed import ParsedCells
from mahaviz.data.schema.patterns import is_flat, is_regular
from mahaviz.data.schema.ratings import find_scales
from mahaviz.data.schema.records import ColumnSchema, ColumnType, DurationForm, Role
from mahaviz.data.schema.units import FRACTION, WITH_UNIT, is_unit, unit_in_name
from mahaviz.data.schema.values import Rows, read_values
from mahaviz.notices import reading_values as say
from mahaviz.spec import ReadOptions

_SAMPLE_ROWS = 200
_CLOCK_ROWS = 5000
_MOST_RATING_WORDS = 30
_DATE = re.compile(r"\d+[-/.]\w+[-/.]\d")
_MOST_ANSWERS = 12  # so few texts such as "7 hours" may be the choices of a form


def typed_columns(
    sources: Mapping[str, ParsedCells | pd.Series], origin: Origin, options: ReadOptions
) -> dict[str, Column]:
    """Each column as numbers or as text. Its role and missing codes are still to be found."""
    parsed = {name: s for name, s in sources.items() if isinstance(s, ParsedCells)}
    words = {} if options.ratings == "text" else {n: _few_words(c) for n, c in parsed.items()}
    scales = find_scales({name: counts for name, counts in words.items() if counts})
    columns: dict[str, Column] = {}
    for name, source in sources.items():
        before = next(reversed(columns.values()), None)
        schema = ColumnSchema(
            name,
            decimal=source.decimal if isinstance(source, ParsedCells) else "point",
            suffixes="none" if options.suffixes == "text" else "sure",
            scale=scales.get(name),
            bounds=options.detection_limits or "half",
        )
        if isinstance(source, ParsedCells):
            columns[name] = _typed(source, schema, origin, options, before)
        elif source.dtype.kind not in "iuf":
            columns[name] = read_column(source, replace(schema, type="text"), origin.gaps_in(name))
        elif has_long_numbers(source):
            columns[name] = read_column(source, replace(schema, type="label", role="id"))
        else:
            schema = replace(schema, unit=unit_in_name(name))
            columns[name] = read_column(source, schema, origin.gaps_in(name))
    return columns


def with_notations(
    parsed: ParsedCells, schema: ColumnSchema, description: str = "", timed: bool = True
) -> ColumnSchema:
    """The schema with the unit, suffixes and form of duration that the cells show."""
    named = unit_in_name(schema.name) or (
        description and unit_in_name(f"({description.strip('()[]')})")
    )
    if not parsed.units and not parsed.words.any():
        return replace(schema, unit=named) if named else schema
    cells = parsed.cells[_sample(~parsed.missing)].strings()
    if timed and (form := _duration([*cells, *_few_words(parsed)])):
        return replace(schema, duration=form)
    words = parsed.cells[_sample(parsed.words)].strings()
    if schema.suffixes == "sure" and any(map(is_sure_suffix, words)):
        schema = replace(schema, suffixes="all")
    return replace(schema, unit=_unit(parsed, words, named or None))


def _typed(
    plain: ParsedCells,
    schema: ColumnSchema,
    origin: Origin,
    options: ReadOptions,
    before: Column | None,
) -> Column:
    name, gaps = schema.name, origin.gaps_in(schema.name)

    def text(kind: ColumnType = "text", role: Role = "measurement") -> Column:
        return read_column(plain, replace(blank, type=kind, role=role, scale=None))

    blank = schema
    if _holds_ids(name, plain):
        return text("label", "id")
    description = origin.descriptions.get(name, "")
    schema = with_notations(plain, schema, description, options.durations != "text")
    if name in origin.percentages:
        schema = replace(schema, unit=FRACTION)
    if schema.duration and not options.durations:
        if _is_clock(name, plain, after_date=bool(before and _holds_dates(before))):
            return text(role="date")
        if schema.duration == "m:ss" and Hint.HOURS.fits(f"{name} {description}"):
            schema = replace(schema, duration="h:mm")
    if len(plain.values) > _SAMPLE_ROWS and not plain.mostly_numbers:
        trial = read_values(plain[_sample(~plain.missing)], schema).parsed
        if trial.words.sum() > 9 * trial.numbers.sum():  # spares reading a million names
            return text()
    read = read_values(plain, schema)
    parsed, bounds = read.parsed, read.assumed.get("limit")
    numbers, words = (int(np.count_nonzero(c)) for c in (parsed.numbers, parsed.words))
    if words > 4 * numbers or (bounds and numbers == bounds.count):  # such as <18 and >65
        return text()
    if words > len(read.foreign) and not _words_are_strays(parsed):
        if len(np.unique(plain.values[plain.numbers])) < 2:  # such as f, r and 4
            return text()
        cells = named_cells(parsed.cells, np.flatnonzero(parsed.words))
        return replace(text(), notices=(say.TextColumn(name, *cells, numbers),))
    if bounds:
        texts = pc.unique(pc.utf8_trim(plain.cells.texts.filter(plain.words), INVISIBLE)).tolist()
        limits = read_texts(texts, replace(schema, bounds="limit"))[are_below_limit(texts)]
        schema = replace(schema, detection_limits=tuple(np.unique(limits[limits > 0]).tolist()))
    return values_column(read, schema, gaps)


def _sample(wanted: NDArray[np.bool_]) -> Rows:
    rows = np.flatnonzero(wanted)
    return rows[:: len(rows) // _SAMPLE_ROWS + 1]


def _duration(cells: list[str]) -> DurationForm | None:
    """The form of a column of durations. Among plain numbers, 12:30 is a slip."""
    forms = Counter(filter(None, map(duration_form, cells)))
    if not forms:
        return None
    read = ~np.isnan(durations(cells, "words"))
    # Beside "4 or fewer hours", "8 hours" is one of a few answers, and not a measured time.
    unread = {cell for cell, ok in zip(cells, read, strict=True) if not ok and " " in cell}
    if 2 * read.sum() < len(cells) or sum(any(map(str.isdigit, c)) for c in unread) > 0.15 * len(
        set(cells)
    ):
        return None
    return "h:mm:ss" if forms["h:mm:ss"] else forms.most_common(1)[0][0]


def _unit(parsed: ParsedCells, words: list[str], named: str | None) -> str | None:
    """The unit that most cells have. Bare numbers have the one in the column's name, if any."""
    counts = Counter[str]()
    if parsed.numbers.any():
        rows = _sample(parsed.numbers) if len(parsed.units) < 2 else np.flatnonzero(parsed.numbers)
        units = cell_units(parsed.cells.texts.take(rows))
        shares = np.bincount(np.asarray(units.indices)) * parsed.numbers.sum() / len(rows)
        counts.update(dict(zip(units.dictionary.to_pylist(), shares.tolist(), strict=True)))
    many = len(set(words)) > _MOST_ANSWERS
    for word in words:
        found = WITH_UNIT.fullmatch(word)
        if MARKED.fullmatch(word) and parsed.units <= {"s"}:  # which is a mark too
            counts[""] += parsed.words.sum() / len(words)
        if not found or is_sure_suffix(word) or MARKED.fullmatch(word):
            continue
        # Beside 3.1 kg, 3100g has a unit. Alone, so has 61 bpm, unless it is one of a few answers.
        if is_unit(found[3]) and (parsed.units or many or (found[2] and len(found[3]) > 1)):
            counts[found[3]] += parsed.words.sum() / len(words)
        elif many and found[2] and not parsed.mostly_numbers:
            counts[found[3]] += 0.5 * parsed.words.sum() / len(words)
    bare = counts.pop("", 0)
    if not counts:
        return named
    unit = max(sorted(counts), key=counts.__getitem__)
    if not parsed.units and not is_unit(unit) and counts[unit] < 0.4 * parsed.words.sum():
        return named  # such as the streets of addresses
    if bare > counts.total():
        return named or (unit if len(counts) > 1 else None)
    return unit


def _few_words(parsed: ParsedCells) -> dict[str, int]:
    """The count of each word of a column, unless there are too many words for a rating scale."""
    if not parsed.words.any():
        return {}
    texts = parsed.cells.texts
    if len(pc.unique(texts[:_SAMPLE_ROWS])) > _MOST_RATING_WORDS:
        return {}
    counts = pc.value_counts(texts if parsed.words.all() else texts.filter(parsed.words))
    if len(counts) > _MOST_RATING_WORDS:
        return {}
    words = Counter[str]()
    for entry in counts.to_pylist():
        words[entry["values"].strip(INVISIBLE)] += entry["counts"]
    return words


def _holds_dates(column: Column) -> bool:
    first = [] if column.is_numeric else map(str, column.series.iloc[:9])
    return Hint.DATE.fits(column.schema.name) or any(map(_DATE.match, first))


def _is_clock(name: str, parsed: ParsedCells, after_date: bool) -> bool:
    """Whether cells such as 08:15:00 tell the time, and are no measured durations.

    They do if they come at even steps, if their name says so, or if they are called the time and
    spread evenly or, beside a date, over the working day.
    """
    texts = pc.unique(parsed.cells.texts).to_pylist()
    if len(texts) > _CLOCK_ROWS:
        texts = sorted(texts, key=lambda text: (len(text), text))[:: len(texts) // _CLOCK_ROWS]
    else:
        texts = parsed.cells[: 4 * _CLOCK_ROWS].strings()
    texts = [text for text in map(str.strip, texts) if ":" in text]
    hours = durations(texts, "h:mm") / 60
    if len(hours := hours[~np.isnan(hours)]) < 3:
        return False
    padded = all(text[:2].isdigit() for text in texts)
    if is_regular(hours) and (padded or len(hours) >= 20):
        return True
    if hours.max() > 24:
        return False
    spread = (padded and is_flat(hours)) or (
        after_date and np.ptp(np.quantile(hours, [0.1, 0.9])) > 5
    )
    return Hint.CLOCK.fits(name) or (Hint.TIME_ALONE.fits(name) and bool(spread))


def _words_are_strays(parsed: ParsedCells) -> bool:
    """A few words, or a few spellings such as "n.d."; not the codes of a column like "A17"."""
    if not parsed.mostly_numbers:
        return False
    few = int(np.count_nonzero(parsed.words)) <= len(parsed.values) / 5
    return few or len(pc.unique(parsed.cells.texts.filter(parsed.words))) <= 10


def _holds_ids(name: str, parsed: ParsedCells) -> bool:
    """Whether the cells are ids that would lose zeros, letters or digits as numbers."""
    step = len(parsed.values) // 1000 + 1
    some = parsed.values[::step]
    if not len(some := some[~np.isnan(some)]) or np.any(some != np.round(some)):
        return False
    texts = parsed.cells[np.arange(0, len(parsed.values), step)].texts
    digits = matches(texts, r"^\s*-?\d+\s*$")
    largest = np.fmax.reduce(np.abs(parsed.values))
    # Not one slip among ordinary numbers: most are long, or 94E8 has the length of the others.
    if largest >= EXACT_INTEGERS and np.median(np.abs(some)) > 1e14:
        return bool(2 * digits.sum() > len(some))
    lengths = np.unique(parsed.cells.lengths()[parsed.numbers]) if largest >= 1e5 else np.arange(0)
    if len(lengths) == 1 and 3 < lengths[0] <= np.log10(largest) and 2 * digits.sum() > len(some):
        return True
    if named_like_id(name, distinct=len(np.unique(some)) > 0.9 * len(some)):
        lossy = largest >= EXACT_INTEGERS or matches(parsed.cells.texts, r'^\s*(=")?0\d').any()
        return bool(parsed.words.any() or lossy)
    padded = matches(texts, r'^\s*(=")?0\d{3,}"?\s*$').sum()
    return bool(padded >= max(2, len(some) / 50)) and not Hint.QUANTITY.fits(name)
