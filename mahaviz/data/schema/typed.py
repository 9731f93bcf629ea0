"""Typed columns together: their frame, their schema, and the notices of how they were read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow.compute as pc

from mahaviz.data.cells import CELL_LETTERS, cell_text, cells_of
from mahaviz.data.origin import Assumed, Origin
from mahaviz.data.schema.apply import Column, Source, read_column
from mahaviz.data.schema.records import ColumnSchema, Schema
from mahaviz.data.schema.units import unit_in_name
from mahaviz.notices import Notice
from mahaviz.notices import reading_values as say

_WIDE = 100


@dataclass(frozen=True, eq=False)
class Typed:
    frame: pd.DataFrame
    schema: Schema
    origin: Origin
    notices: tuple[Notice, ...]

    def source(self, name: str) -> Source:
        """A column as it came."""
        return self.origin.cells[name] if name in self.origin.cells else self.frame[name]

    def _reads_alike(self, wanted: ColumnSchema) -> bool:
        """Whether a column is sure to have the same values under another schema."""
        own, values = self.schema.columns[wanted.name], self.frame[wanted.name]
        if wanted.name in self.origin.cells:
            return (own.type, wanted.type) == ("text", "label") and not values.hasnans
        if values.dtype.kind in "iuf":
            return not wanted.missing_codes
        return wanted.type != "number"

    def renamed(self, names: Mapping[str, str]) -> "Typed":
        own = (replace(c, name=names.get(n, n)) for n, c in self.schema.columns.items())
        schema = replace(self.schema, columns={column.name: column for column in own})
        return Typed(
            self.frame.rename(columns=names), schema, self.origin.renamed(names), self.notices
        )

    def read_as(self, wanted: Iterable[ColumnSchema]) -> "Typed":
        """The same cells under other schemas. Only the columns that they change are read again."""
        schemas = {schema.name: schema for schema in wanted}
        columns = {
            name: read_column(self.source(name), schema, self.origin.gaps_in(name))
            for name, schema in schemas.items()
            if schema != self.schema.columns[name] and not self._reads_alike(schema)
        }
        typed = replace(self, schema=replace(self.schema, columns=self.schema.columns | schemas))
        if not columns:
            return typed
        frame = self.frame.copy(deep=False)
        for name, column in columns.items():
            if column.cells is None and column.series.dtype != frame[name].dtype:
                columns[name] = replace(column, cells=cells_of(frame[name]))
            frame[name] = column.series
        return _with_record(replace(typed, frame=frame), columns)


def assembled(
    columns: Mapping[str, Column], schema: Schema, origin: Origin, notices: Iterable[Notice]
) -> Typed:
    """`schema` gives what holds for the whole table, and gets that of each column."""
    series = {name: column.series.array for name, column in columns.items()}
    # A copy joins columns of one type in a block, which makes the rows of a wide table quick.
    frame = pd.DataFrame(series, copy=len(series) > _WIDE)
    schema = replace(schema, columns={name: column.schema for name, column in columns.items()})
    typed = _with_record(Typed(frame, schema, origin, tuple(notices)), columns)
    return replace(typed, notices=(*typed.notices, *_long_texts(columns)))


def stored(frame: pd.DataFrame, origin: Origin) -> Typed:
    """A frame whose columns need no reading."""
    columns = {
        str(name): ColumnSchema(str(name), "number" if dtype.kind in "iuf" else "text")
        for name, dtype in frame.dtypes.items()
    }
    named = {n: replace(columns[n], unit=u) for n in columns if (u := unit_in_name(n))}
    return Typed(frame, Schema(columns | named), origin, ())


def _with_record(typed: Typed, columns: Mapping[str, Column]) -> Typed:
    """With the cells and notices of some columns in place of their earlier ones."""
    origin = typed.origin
    cells = {name: c.cells for name, c in columns.items() if c.cells is not None}
    commas = {
        n for n, c in columns.items() if c.schema.type == "number" and c.schema.decimal == "comma"
    }
    origin = replace(
        origin,
        cells={**origin.cells, **cells},
        assumed={**origin.assumed, **{n: c.assumed for n, c in columns.items()}},
        coded={**origin.coded, **{n: c.coded for n, c in columns.items()}},
        decimal_commas=origin.decimal_commas.difference(columns) | commas,
    )
    typed = replace(typed, origin=origin)
    kept = [
        notice
        for notice in typed.notices
        if not isinstance(notice, say.ABOUT_THE_TABLE)
        and not (isinstance(notice, say.ABOUT_A_COLUMN) and notice.column in columns)
    ]
    own = [notice for column in columns.values() for notice in column.notices]
    return replace(typed, notices=(*kept, *_assumptions(typed), *own, *_missing_codes(origin)))


def _assumptions(typed: Typed) -> list[Notice]:
    """One notice for each notation, however many columns use it."""
    notices: list[Notice] = []
    uses: dict[str, dict[str, Assumed]] = {}
    for name, assumed in typed.origin.assumed.items():
        for notation, use in assumed.items():
            hours = notation == "duration" and typed.schema.columns[name].duration == "h:mm"
            uses.setdefault("hours" if hours else notation, {})[name] = use
    for kind, found in uses.items():
        name, first = next(iter(found.items()))
        schema = typed.schema.columns[name]
        value = cell_text(first.value) + (f" {schema.unit}" if kind == "unit" else "")
        facts = tuple(found), sum(use.count for use in found.values()), first.text, value
        steps = _rating_steps(typed, name) if kind == "rating" else ()
        notices.append(say.assumption(kind, facts, steps, schema.bounds == "half"))
    return notices


def _rating_steps(typed: Typed, name: str) -> tuple[tuple[str, float], ...]:
    """Each value of a column of ratings, rising, with one text that has it."""
    rows = typed.frame[name].dropna().drop_duplicates().sort_values()
    texts = typed.origin.cells[name][rows.index.to_numpy()].strings()
    return tuple(zip(texts, rows.tolist(), strict=True))


def _missing_codes(origin: Origin) -> list[Notice]:
    found: dict[str, dict[str, int]] = {}
    for name, counts in origin.coded.items():
        for code, count in counts.items():
            found.setdefault(f"{code:.12g}", {})[name] = count
    return [say.missing_codes(found)] if found else []


def _long_texts(columns: Mapping[str, Column]) -> list[Notice]:
    counts = {
        name: pc.sum(pc.greater(pc.utf8_length(c.cells.texts), CELL_LETTERS)).as_py()
        for name, c in columns.items()
        if c.cells and not c.is_numeric and c.cells.lengths().max(initial=0) > CELL_LETTERS
    }
    names = tuple(name for name, count in counts.items() if count)
    return [say.LongTexts(names, sum(counts.values()), CELL_LETTERS)] if names else []
