"""Give values to cells in a unit or a notation, as their column's schema says."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mahaviz.data.cells import INVISIBLE, Cells
from mahaviz.data.origin import Assumed, Notation
from mahaviz.data.schema import notations
from mahaviz.data.schema.numbers import are_missing, cell_units, parse_numbers
from mahaviz.data.schema.parsed import ParsedCells, parse_cells
from mahaviz.data.schema.ratings import is_no_answer
from mahaviz.data.schema.records import ColumnSchema
from mahaviz.data.schema.units import WITH_UNIT, converted

Rows = NDArray[np.intp]

_NO_ROWS = np.arange(0)


@dataclass(frozen=True)
class Values:
    """Cells once their units and notations are read, but before codes count as missing."""

    parsed: ParsedCells
    assumed: Mapping[Notation, Assumed]
    foreign: Rows  # the words that are numbers in a unit that cannot be converted


def read_values(parsed: ParsedCells, schema: ColumnSchema) -> Values:
    """Give values to the cells with units, ratings, durations, suffixes, bounds or marks."""
    assumed: dict[Notation, Assumed] = {}
    foreign = _NO_ROWS
    if schema.duration:
        parsed = _only_bare_numbers(parsed, schema)
    elif schema.unit and parsed.units - {schema.unit}:
        parsed, foreign, assumed = _in_own_unit(parsed, schema.unit)
    rows = np.flatnonzero(~parsed.numbers if schema.levels else parsed.words)
    if not len(rows) or not len(rows := np.setdiff1d(rows, foreign, assume_unique=True)):
        return Values(parsed, assumed, foreign)
    coded = pc.utf8_trim(parsed.cells.texts.take(rows), INVISIBLE).combine_chunks()
    coded = coded.dictionary_encode()
    texts, places = np.array(coded.dictionary.to_pylist(), object), np.asarray(coded.indices)
    found = np.full(len(texts), np.nan)
    for notation, read in _readers(schema).items():
        left = np.isnan(found)
        if not left.any():
            break
        found[left] = read(texts[left].tolist())
        if len(own := np.flatnonzero((left & ~np.isnan(found))[places])) and notation:
            first = places[own[0]]
            assumed[notation] = Assumed(len(own), texts[first], float(found[first]))
    values, missing, left = parsed.values.copy(), parsed.missing.copy(), np.isnan(found)
    left[left] = [_means_missing(text, schema) for text in texts[left]]
    values[rows], missing[rows] = found[places], left[places]
    return Values(replace(parsed, values=values, missing=missing), assumed, foreign)


def _readers(schema: ColumnSchema) -> dict[Notation | None, notations.Reader]:
    """The notations that a column allows. None stands for one that needs no notice."""
    plain = partial(_plain_numbers, schema=schema)
    readers: dict[Notation | None, notations.Reader] = {}
    if schema.levels:
        levels = {text.casefold(): value for text, value in schema.levels.items()} | schema.levels
        return {
            None: lambda ts: np.array([levels.get(t, levels.get(t.casefold(), np.nan)) for t in ts])
        }
    if scale := schema.scale:
        readers["rating"] = lambda texts: np.array(list(map(scale.value, texts)))
    if schema.duration:
        readers["duration"] = partial(notations.durations, form=schema.duration)
    elif unit := schema.unit:
        readers[None] = partial(_with_units, schema=schema, wanted=lambda own: own == unit)
        readers["unit"] = partial(_with_units, schema=schema, wanted=lambda own: own != unit)
    if schema.suffixes != "none":
        unsure = schema.suffixes == "all"
        readers["suffix"] = partial(notations.suffixed_numbers, plain=plain, unsure=unsure)
    if schema.bounds != "missing":
        share = 1 if schema.bounds == "limit" else 0.5
        readers["limit"] = partial(notations.bounded_numbers, plain=plain, share=share)
    if schema.unit in (None, "%") and not schema.duration:
        readers["mark"] = partial(notations.marked_numbers, plain=plain)
    return readers


def _plain_numbers(texts: Sequence[str], schema: ColumnSchema) -> NDArray[np.float64]:
    """Numbers in no notation, in the column's unit."""
    if not any(texts):
        return np.full(len(texts), np.nan)
    parsed = parse_cells(Cells(pa.chunked_array([texts], pa.string())), schema.decimal)
    if not schema.unit:
        return parsed.values
    values = _in_own_unit(parsed, schema.unit)[0].values
    return np.where(parsed.words, _with_units(texts, schema, bool), values)


def _with_units(
    texts: Sequence[str], schema: ColumnSchema, wanted: Callable[[str], bool]
) -> NDArray[np.float64]:
    """Numbers with a unit that only the column makes plain, such as 3100g or 61 bpm."""
    found = [m if (m := WITH_UNIT.fullmatch(t)) and wanted(m[3]) else None for t in texts]
    numbers = pa.chunked_array([[match[1] if match else "" for match in found]], pa.string())
    values = parse_numbers(numbers, schema.decimal).values
    units = np.array([match[3] if match else "" for match in found], object)
    for unit in set(units) - {""}:
        values[units == unit] = converted(values[units == unit], unit, schema.unit or "")
    return values


def _in_own_unit(
    parsed: ParsedCells, own: str
) -> tuple[ParsedCells, Rows, dict[Notation, Assumed]]:
    """The cells in the column's unit, the rows that cannot be converted, and what was converted."""
    rows = np.flatnonzero(parsed.numbers)
    units = cell_units(parsed.cells.texts.take(rows))
    values = parsed.values.copy()
    for place, unit in enumerate(units.dictionary.to_pylist()):
        if unit not in ("", own):
            at = rows[np.asarray(units.indices) == place]
            values[at] = converted(values[at], unit, own)
    lost = np.isnan(values[rows])
    assumed: dict[Notation, Assumed] = {}
    if len(changed := rows[~lost & (values[rows] != parsed.values[rows])]):
        assumed["unit"] = Assumed(len(changed), parsed.text(changed[0]), float(values[changed[0]]))
    return replace(parsed, values=values), rows[lost], assumed


def _only_bare_numbers(parsed: ParsedCells, schema: ColumnSchema) -> ParsedCells:
    """Among durations, "45 min" is still to be read. Beside it, a bare 45 could be anything."""
    if schema.duration == "words":
        unread = parsed.cells.lengths() > 0
    elif parsed.units:
        units = cell_units(parsed.cells.texts)
        unread = np.asarray(pc.not_equal(units.dictionary, ""))[np.asarray(units.indices)]
    else:
        return parsed
    return replace(parsed, values=np.where(unread, np.nan, parsed.values))


def _means_missing(text: str, schema: ColumnSchema) -> bool:
    if schema.levels:
        return bool(are_missing([text])[0])
    if schema.scale and is_no_answer(text):
        return True
    return text[:1] == ":" and bool(notations.MARKED.fullmatch(text))
