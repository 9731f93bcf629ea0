"""A table: its values, its cells as they were written, and the record of how it was read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.caching import cached_property
from mahaviz.data.cells import Cells, cell_text, cells_of
from mahaviz.data.frames import as_frame, finite_floats, frame_columns, is_bare
from mahaviz.data.origin import Origin, ReadError, Reading
from mahaviz.data.schema.apply import as_parsed, read_column, read_texts
from mahaviz.data.schema.conversion import as_numbers
from mahaviz.data.schema.infer import (
    Untyped,
    apply_schema,
    as_labels,
    infer_schema,
    reapply_schema,
    with_roles,
)
from mahaviz.data.schema.notations import BELOW, written_duration
from mahaviz.data.schema.numbers import matches
from mahaviz.data.schema.records import ColumnSchema, DurationForm, Role, Schema
from mahaviz.data.schema.roles import Roles, column_roles
from mahaviz.data.schema.time_columns import chosen_time
from mahaviz.data.schema.times import Times
from mahaviz.data.schema.typed import Typed, stored
from mahaviz.data.schema.units import FRACTION
from mahaviz.data.schema.values import read_values
from mahaviz.notices import Notice, RowList
from mahaviz.notices.phrases import LISTED, significant
from mahaviz.spec import ReadOptions, Selection

__all__ = ["Changes", "Levels", "ReadError", "Reading", "Table", "table_from"]

Rows = Sequence[int] | NDArray[np.integer[Any]]
# (row from 0, column name) -> a number, a text as typed, or None for an empty cell
Changes = Mapping[tuple[int, str], float | str | None]

_DETECT = ReadOptions()
_LONG_DECIMALS = re.compile(r"-?(?=[\d.,]{14})\d+[.,]\d{7,}([eE][-+]?\d+)?")


_BARE = re.compile(r"[-+\d.,e]*")
_CONTEXT: tuple[Role, ...] = ("text", "category", "two_values", "id")


@dataclass(frozen=True, eq=False)
class Levels:
    """A column as labels: each row's index among the distinct ones, or -1 for an empty cell."""

    codes: NDArray[np.intp]
    names: tuple[str, ...]  # as written, in the order of their first rows


@dataclass(frozen=True, eq=False)
class Table:
    """A frame with unique names and a RangeIndex. Columns hold numbers, text or stored times.

    Change rows and cells with `take` and `with_cells`, which keep the written cells in step.
    """

    frame: pd.DataFrame
    name: str
    notices: tuple[Notice, ...] = ()
    reading: Reading | None = None
    origin: Origin = field(default_factory=Origin)
    options: ReadOptions = _DETECT
    read_by: Schema | None = None  # None for a frame that was made, and not read
    _times: dict[str, Times] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(
        cls,
        given: Untyped,
        name: str,
        reading: Reading | None,
        options: ReadOptions,
        schema: Schema | None,
    ) -> "Table":
        """The table of some columns, read under a schema, or else under one inferred from them."""
        if schema:
            return cls._of_typed(apply_schema(given, schema, options), None, name, reading, options)
        return cls._of_typed(*infer_schema(given, options), name, reading, options)

    @classmethod
    def _of_typed(
        cls,
        typed: Typed,
        roles: Roles | None,
        name: str,
        reading: Reading | None,
        options: ReadOptions,
    ) -> "Table":
        table = cls(typed.frame, name, typed.notices, reading, typed.origin, options, typed.schema)
        if roles:
            vars(table)["roles"] = roles  # spares finding them again
        return table

    @cached_property
    def schema(self) -> Schema:
        """How each column is read."""
        if self.read_by:
            return self.read_by
        as_they_are = replace(self.options, missing_codes="numbers")
        return with_roles(stored(self.frame, self.origin), as_they_are)[0].schema

    @cached_property
    def roles(self) -> Roles:
        columns = self.read_by.columns if self.read_by else {}
        return column_roles(self.frame, self.origin, {n: c.role for n, c in columns.items()})

    @cached_property
    def context(self) -> dict[str, Role]:
        """The columns that may sort the rows into kinds: text, codes, yes or no, and ids."""
        columns = self.schema.columns.items()
        return {name: own.role for name, own in columns if own.role in _CONTEXT}

    def levels(self, column: str) -> Levels:
        """Any column as labels, in which 1.10 is not 1.1, and NA is a label like another."""
        own, labels = self.schema.columns[column], self.frame[column]
        if own.type in ("number", "text") and column in self.origin.cells:
            gaps = self.origin.gaps_in(column)
            labels = read_column(self.origin.cells[column], as_labels(own), gaps).series
        codes, values = pd.factorize(labels)
        return Levels(codes, tuple(map(cell_text, values.tolist())))

    @cached_property
    def lines(self) -> NDArray[np.intp]:
        """Each row's line or sheet row in its file, or else its position, from 1. 0 if new."""
        lines = self.origin.lines
        return np.arange(1, len(self.frame) + 1) if lines is None else lines

    @cached_property
    def places(self) -> Mapping[str, int]:
        """Each column's place in its file, or else its position, from 1."""
        return self.origin.places or {name: j for j, name in enumerate(self.frame.columns, 1)}

    @property
    def nbytes(self) -> int:
        written = sum(cells.nbytes for cells in self.origin.cells.values())
        return int(self.frame.memory_usage().sum()) + written

    def cells(self, column: str, rows: slice | NDArray[np.intp] = slice(None)) -> Cells:
        """Cells of a column as they came."""
        if column in self.origin.cells:
            return self.origin.cells[column][rows]
        return cells_of(self.frame[column].iloc[rows])

    def written(self, column: str, rows: Rows) -> list[str]:
        """Cells as the user wrote them, such as "1:06:35", "000628" or "<0.075"; "" if empty."""
        at = np.asarray(rows, dtype=np.intp)
        if column not in self.origin.cells and (values := self.frame[column]).dtype == np.float64:
            return list(map(cell_text, values.to_numpy()[at].tolist()))
        return self.cells(column, at).strings()

    def shown(self, column: str, rows: Rows) -> list[str]:
        """As `written`, but a program's long decimals end at a thousandth of the usual spread."""
        texts = self.written(column, rows)
        long = [k for k, text in enumerate(texts) if _LONG_DECIMALS.fullmatch(text)]
        if not long or self.frame[column].dtype.kind != "f":
            return texts
        values = self.frame[column].to_numpy()
        sample = values[:: 1 + len(values) // 1000]
        sample = sample[np.isfinite(sample)]
        spread = np.ptp(np.percentile(sample, [25, 75])) if len(sample) else 0
        for k in long:
            if np.isfinite(value := float(values[rows[k]])) and value:
                size, unit = np.floor(np.log10([abs(value), spread or abs(value)]))
                texts[k] = self.as_written(column, value, int(np.clip(4 + size - unit, 2, 12)))
        return texts

    def as_written(self, column: str, value: float, digits: int = 4) -> str:
        """A computed value, such as an expected one, in the notation of a column."""
        if form := self._duration(column):
            return written_duration(
                round(value, 0 if abs(value) >= 600 or form == "h:mm" else 2), form
            )
        text = significant(value, digits)
        return text.replace(".", ",") if column in self.origin.decimal_commas else text

    def unit(self, column: str) -> str:
        """The unit of a column's numbers, such as "kg", "%" or "$"; "" if none is known."""
        unit = self.schema.columns[column].unit
        return unit if unit and unit != FRACTION else ""

    def value_of(self, column: str, text: str) -> float:
        """A text as a cell of a column: 3100 for "3.1 kg" among grams. NaN if it does not fit."""
        return float(read_texts([text], self.schema.columns[column])[0])

    def unreadable(self, column: str) -> NDArray[np.intp]:
        """The rows in which a column of numbers has a word, or a unit that cannot be converted."""
        rows, values, words = self._gaps(column)
        return rows[words | np.isinf(values)]

    def coded(self, column: str) -> NDArray[np.intp]:
        """The rows in which a column has a code for missing, such as -99."""
        rows, values, _ = self._gaps(column)
        return rows[np.isin(values, self.schema.columns[column].missing_codes)]

    def below_limit(self, column: str) -> NDArray[np.bool_]:
        """The rows whose number stands for a cell such as <0.1."""
        if "limit" not in self.origin.assumed.get(column, {}):
            return np.zeros(len(self.frame), dtype=bool)
        written = matches(self.cells(column).texts, rf"^\s*[{BELOW}]")
        return written & self.frame[column].notna().to_numpy()

    def _gaps(self, column: str) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.bool_]]:
        """The rows without a number, what their cells read as, and which of them are words."""
        own, rows = self.schema.columns[column], np.arange(0)
        if own.type == "number" and column in self.origin.cells:
            rows = np.setdiff1d(
                np.flatnonzero(self.frame[column].isna()), self.origin.gaps_in(column)
            )
        read = read_values(as_parsed(self.cells(column, rows), own.decimal), own).parsed
        return rows, read.values, read.words

    def times(self, column: str) -> NDArray[Any]:
        """Each row's time on its writer's clock: datetime64 (NaT: missing), or plain floats.

        Any of the columns that make up a time, such as a date and a time of day, gives all of it.
        """
        return self._read_times(column).local

    def instants(self, column: str) -> NDArray[Any]:
        """As `times`, but to sort by: they run on where the zone changes or the clocks go back."""
        return self._read_times(column).instants

    def _read_times(self, column: str) -> Times:
        if column not in self._times:
            self._times[column] = chosen_time(self._typed, column, self.options.date_order)[1]
        return self._times[column]

    def take(self, rows: Rows) -> "Table":
        """The table of some rows, by position. -1 stands for a new, empty row."""
        chosen = np.asarray(rows, dtype=np.intp)
        new = chosen < 0
        names = self.frame.columns if new.any() else self.origin.cells
        cells = {name: self.cells(name, np.maximum(chosen, 0)) for name in names}
        if empty := dict.fromkeys(np.flatnonzero(new).tolist(), ""):
            cells = {name: each.replaced(empty) for name, each in cells.items()}
        origin = replace(self.origin, lines=np.where(new, 0, self.lines[chosen]), cells=cells)
        frame = self.frame.reindex(chosen).reset_index(drop=True)
        notices = (self._renumbered(notice, chosen) for notice in self.notices)
        return replace(self, frame=frame, notices=tuple(filter(None, notices)), origin=origin)

    def _renumbered(self, notice: Notice, chosen: NDArray[np.intp]) -> Notice | None:
        """A notice about rows as it stands once `chosen` are taken. None if they are all gone."""
        rows = notice.parameters.get("rows")
        if not isinstance(rows, RowList):
            return notice
        kept = np.flatnonzero(np.isin(chosen, rows.positions))
        changed: dict[str, Any] = {"rows": RowList(kept)}
        if "texts" in notice.parameters:
            changed["texts"] = tuple(
                self.written(notice.parameters["column"], chosen[kept[:LISTED]])
            )
        return replace(notice, **changed) if len(kept) else None

    def with_cells(self, changes: Changes) -> "Table":
        """A copy with other values in some cells. All the others stay as they were written."""
        by_column: dict[str, dict[int, float | str]] = {}
        for (row, name), value in changes.items():
            by_column.setdefault(name, {})[row] = "" if value is None else value
        frame, cells = self.frame.copy(deep=False), dict(self.origin.cells)
        for name, values in by_column.items():
            old = self.cells(name)
            texts: dict[int, float | str] = {
                row: self._text(name, row, value) for row, value in values.items()
            }
            if old.stored is not None:  # a number is stored as one, unless it is written with more
                texts |= {row: v for row, v in values.items() if _BARE.fullmatch(str(texts[row]))}
            cells[name] = old.replaced(texts)
            numeric = frame[name].dtype.kind in "iuf"
            column = frame[name].astype(float) if numeric else frame[name].copy()
            new: Any = [
                self._number(name, v) if numeric else cell_text(v) or None for v in values.values()
            ]
            column.iloc[list(values)] = new
            frame[name] = column
        return replace(self, frame=frame, origin=replace(self.origin, cells=cells))

    def under(self, schema: Schema) -> "Table":
        """The table as another one's schema reads it, with that schema's names for its columns."""
        if schema is self.read_by:
            return self
        return self._with(reapply_schema(self._typed, schema, self.options))

    def for_selection(self, selection: Selection) -> "Table":
        """The table with its columns read as their chosen roles need, and a schema that says so."""
        numbers = {*selection.columns, selection.time}
        labels = [name for name in (selection.label, selection.group) if name not in numbers]
        table = self.with_numbers(selection.columns).with_labels(list(filter(None, labels)))
        return table.with_time(selection.time)

    def with_numbers(self, columns: Sequence[str]) -> "Table":
        """The table with those of some text columns that can be numbers made so: ids, dates..."""
        known = self.schema.columns
        texts = [name for name in columns if name in known and known[name].type != "number"]
        return self._read_as(filter(None, (self._as_numbers(name, slice(None)) for name in texts)))

    def with_labels(self, columns: Sequence[str]) -> "Table":
        """The table with some columns as they were written, whatever they looked like."""
        known = self.schema.columns
        return self._read_as(as_labels(known[name]) for name in columns if name in known)

    def with_time(self, column: str | None) -> "Table":
        """The table with notices of the cells of a time column that are in doubt or unreadable."""
        if column not in self.frame:
            return self
        typed, times = chosen_time(self._typed, str(column), self.options.date_order)
        table = self._with(typed)
        table._times[str(column)] = times
        return table

    def can_be_numbers(self, column: str) -> bool:
        """Whether a column is numbers, or `with_numbers` can make it so, by its first rows."""
        if self.frame[column].dtype.kind in "iuf":
            return self.roles.kinds[column] != "empty"
        return self._as_numbers(column, slice(500)) is not None

    def _as_numbers(self, column: str, rows: slice) -> ColumnSchema | None:
        own, cells = self.schema.columns[column], self.frame[column].iloc[rows]
        if cells.dtype.kind in "iuf":
            return replace(own, type="number")
        return as_numbers(cells, own, self.origin.codes.get(column, {}))

    @property
    def _typed(self) -> Typed:
        return Typed(self.frame, self.schema, self.origin, self.notices)

    def _read_as(self, schemas: Iterable[ColumnSchema]) -> "Table":
        return self._with(self._typed.read_as(wanted)) if (wanted := list(schemas)) else self

    def _with(self, typed: Typed) -> "Table":
        roles = vars(self).get("roles") if typed.frame is self.frame else None
        if roles and any(typed.schema.columns[n].role != role for n, role in roles.kinds.items()):
            roles = None
        return self._of_typed(typed, roles, self.name, self.reading, self.options)

    def _duration(self, column: str) -> DurationForm | None:
        return self.read_by.columns[column].duration if self.read_by else None

    def _text(self, column: str, row: int, value: float | str) -> str:
        """A new value as text, with the decimal mark and the unit of the cell that it replaces."""
        if isinstance(value, str) or np.isnan(value):
            return cell_text(value)
        if form := self._duration(column):
            return written_duration(value, form)
        text = cell_text(value)
        text = text.replace(".", ",") if column in self.origin.decimal_commas else text
        units = re.fullmatch(r"([^-+\d.,]*)[-+\d.,]+(\D*)", self.written(column, [row])[0])
        if units and any(units.groups()):
            # The cell may have had another unit than its column.
            spelled = (f"{units[1]}{text}{units[2]}", f"{text} {self.unit(column)}")
            return next(
                (each for each in spelled if self.value_of(column, each) == value), text
            ).strip()
        return text

    def _number(self, column: str, value: float | str) -> float:
        return self.value_of(column, value) if isinstance(value, str) else value


def table_from(data: Any, options: ReadOptions = _DETECT, schema: Schema | None = None) -> Table:
    """The table in a DataFrame, a Series, an array or a nested list."""
    given = as_frame(data)
    origin = Origin(bare=is_bare(data))
    if (frame := finite_floats(given)) is None:
        return Table.of(
            frame_columns(given, origin, options, schema), "the table", None, options, schema
        )
    typed = stored(frame, origin)
    if schema and len(schema.matched(frame.columns)) == len(frame.columns):
        return Table._of_typed(
            reapply_schema(typed, schema, options), None, "the table", None, options
        )
    table = Table._of_typed(*with_roles(typed, options), "the table", None, options)
    return table.under(schema) if schema else table
