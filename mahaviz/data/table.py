"""A table: its values, its cells as they were written, and the record of how it was read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from mahaviz.caching import cached_property
from mahaviz.data.cells import Cells, cell_text, cells_of, duration_text
from mahaviz.data.columns import assemble
from mahaviz.data.frames import as_frame, finite_floats, frame_columns, is_bare
from mahaviz.data.origin import Origin, ReadError, Reading
from mahaviz.data.schema.conversion import as_numbers
from mahaviz.data.schema.missing_codes import Codes, code_notice, find_codes
from mahaviz.data.schema.numbers import parse_numbers
from mahaviz.data.schema.roles import Roles, column_roles
from mahaviz.data.schema.times import read_times
from mahaviz.notices import Notice, RowList
from mahaviz.notices.phrases import LISTED, significant
from mahaviz.notices.reading_values import ConvertedColumn, TwoValuedColumns
from mahaviz.spec import ReadOptions

__all__ = ["Changes", "ReadError", "Reading", "Table", "table_from"]

Rows = Sequence[int] | NDArray[np.integer[Any]]
# (row from 0, column name) -> a number, a text as typed, or None for an empty cell
Changes = Mapping[tuple[int, str], float | str | None]

_DETECT = ReadOptions()
_LONG_DECIMALS = re.compile(r"-?(?=[\d.,]{14})\d+[.,]\d{7,}([eE][-+]?\d+)?")


@dataclass(frozen=True, eq=False)
class Table:
    """A frame with unique names and a RangeIndex. Columns hold numbers (NaN: missing) or text.

    Change rows and cells with `take` and `with_cells`, which keep the written cells in step.
    """

    frame: pd.DataFrame
    name: str
    notices: tuple[Notice, ...] = ()
    reading: Reading | None = None
    origin: Origin = field(default_factory=Origin)
    options: ReadOptions = _DETECT
    # The codes that count as missing, by column. None until `for_model` has decided.
    missing_codes: Codes | None = None

    @cached_property
    def roles(self) -> Roles:
        return column_roles(self.frame, self.origin)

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
        if self.origin.notations.get(column) == "duration":
            return duration_text(round(value, 0 if abs(value) >= 600 else 2))
        text = significant(value, digits)
        return text.replace(".", ",") if column in self.origin.decimal_commas else text

    def times(self, column: str) -> NDArray[Any]:
        """A column as datetime64 (NaT: missing) if it holds dates or Unix times, else as floats."""
        return read_times(self.frame[column])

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
            stores = old.stored is not None and self.origin.notations.get(name) != "duration"
            cells[name] = old.replaced(
                {row: v if stores else self._text(name, row, v) for row, v in values.items()}
            )
            numeric = frame[name].dtype.kind in "iuf"
            column = frame[name].astype(float) if numeric else frame[name].copy()
            new: Any = [
                self._number(name, v) if numeric else cell_text(v) or None for v in values.values()
            ]
            column.iloc[list(values)] = new
            frame[name] = column
        return replace(self, frame=frame, origin=replace(self.origin, cells=cells))

    def for_model(self, model: str) -> "Table":
        """The table as a model takes it, with a notice that names codes for missing such as -99.

        The option `missing_codes` says whether they count as missing. Without it they do under
        the adaptive model, and stay numbers under the Gaussian one.
        """
        if self.missing_codes is not None or not (self._codes or self._two_valued):
            return self
        asked = self.options.missing_codes
        taken = asked == "missing" if asked else model == "adaptive"
        return self._with_codes_missing if taken else self._with_codes_kept

    def with_numbers(self, columns: Sequence[str]) -> "Table":
        """The table with those of some text columns that can be numbers made so: ids, dates..."""
        texts = [c for c in columns if c in self.frame and self.frame[c].dtype.kind not in "iuf"]
        found = {name: made for name in texts if (made := self._as_numbers(name, slice(None)))}
        if not found:
            return self
        cells = {**self.origin.cells, **{name: self.cells(name) for name in found}}
        return replace(
            self,
            frame=self.frame.assign(**{name: values for name, (values, _) in found.items()}),
            notices=(*self.notices, *(ConvertedColumn(n, how) for n, (_, how) in found.items())),
            origin=replace(self.origin, cells=cells),
        )

    def can_be_numbers(self, column: str) -> bool:
        """Whether a column is numbers, or `with_numbers` can make it so, by its first rows."""
        if self.frame[column].dtype.kind in "iuf":
            return self.roles.kinds[column] != "empty"
        return self._as_numbers(column, slice(500)) is not None

    def _as_numbers(self, column: str, rows: slice) -> tuple[NDArray[np.float64], str] | None:
        decimal = (self.reading and self.reading.decimal) or "point"
        is_date, codes = self.roles.kinds[column] == "date", self.origin.codes.get(column, {})
        return as_numbers(self.frame[column].iloc[rows], is_date, decimal, codes)

    def without_codes(self, codes: Codes) -> "Table":
        """A copy in which the given codes, and no others, count as missing."""
        numeric = {
            c: v for c, v in codes.items() if c in self.frame and self.frame[c].dtype.kind in "iuf"
        }
        frame, cells = self.frame.copy(deep=False), dict(self.origin.cells)
        for name, values in numeric.items():
            cells[name] = self.cells(name)
            frame[name] = frame[name].mask(frame[name].isin(values))
        notices = (*self.notices, *code_notice(self.frame, numeric, taken=True))
        origin = replace(self.origin, cells=cells)
        return replace(self, frame=frame, notices=notices, origin=origin, missing_codes=codes)

    @cached_property
    def _codes(self) -> Codes:
        return find_codes(self.frame, self.roles.measurements)

    @cached_property
    def _with_codes_missing(self) -> "Table":
        table = self.without_codes(self._codes)
        return replace(table, notices=(*table.notices, *self._two_valued))

    @cached_property
    def _with_codes_kept(self) -> "Table":
        notices = (*self.notices, *code_notice(self.frame, self._codes, taken=False))
        return replace(self, notices=(*notices, *self._two_valued), missing_codes={})

    @cached_property
    def _two_valued(self) -> list[Notice]:
        """One or two such columns are likely a group or the truth. More are likely items."""
        names = tuple(name for name, kind in self.roles.kinds.items() if kind == "two_values")
        return [TwoValuedColumns(names)] if len(names) > 2 else []

    def _text(self, column: str, row: int, value: float | str) -> str:
        """A new value as text, with the decimal mark and the unit of the cell that it replaces."""
        if isinstance(value, str) or np.isnan(value):
            return cell_text(value)
        if self.origin.notations.get(column) == "duration":
            return duration_text(value)
        text = cell_text(value)
        text = text.replace(".", ",") if column in self.origin.decimal_commas else text
        units = re.fullmatch(r"([^-+\d.,]*)[-+\d.,]+(\D*)", self.written(column, [row])[0])
        if units and any(units.groups()):
            with_unit = f"{units[1]}{text}{units[2]}"
            return with_unit if self._number(column, with_unit) == value else text
        return text

    def _number(self, column: str, value: float | str) -> float:
        if not isinstance(value, str):
            return value
        mark = "comma" if column in self.origin.decimal_commas else "point"
        return float(parse_numbers(pa.chunked_array([[value]]), mark).values[0])


def table_from(data: Any, options: ReadOptions = _DETECT) -> Table:
    """The table in a DataFrame, a Series, an array or a nested list."""
    given = as_frame(data)
    origin = Origin(bare=is_bare(data))
    if (frame := finite_floats(given)) is not None:
        return Table(frame, "the table", (), None, origin, options)
    columns, marks = frame_columns(given, options)
    frame, origin, notices = assemble(columns, origin, options)
    frame = frame if columns else pd.DataFrame(index=pd.RangeIndex(len(given)))
    return Table(frame, "the table", (*marks, *notices), None, origin, options)
