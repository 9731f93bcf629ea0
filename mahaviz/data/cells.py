"""A column's cells as they came, before their meaning is decided."""

import datetime
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

EXACT_INTEGERS = 2**53  # a float holds every whole number up to this
CELL_LETTERS = 32_767  # the most that a cell of a workbook holds
INVISIBLE = " \t\r\n\xa0\u2009\u202f\u3000\u200b\ufeff\x00\x1a"
_FEW_COLUMNS = 8
_NUMBER_TYPES = (float, int, Decimal, np.floating, np.integer)
_OTHER_TYPES = (bool, np.bool_, datetime.date, datetime.time, datetime.timedelta)


@dataclass(frozen=True)
class Cells:
    """Texts, and beside them what a workbook or a DataFrame stores as something other than text."""

    texts: pa.ChunkedArray  # empty where a number is stored
    stored: NDArray[np.floating[Any]] | None = None  # the stored numbers; NaN elsewhere
    typed: NDArray[np.bool_] | None = None  # where the text stands for a date, time or boolean

    @classmethod
    def of_numbers(cls, values: NDArray[np.floating[Any]]) -> "Cells":
        return cls(pa.chunked_array([pa.repeat("", len(values))]), values)

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> "Cells":
        return Cells(
            self.texts[rows] if isinstance(rows, slice) else _take(self.texts, rows),
            None if self.stored is None else self.stored[rows],
            None if self.typed is None else self.typed[rows],
        )

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in vars(self).values() if part is not None)

    def lengths(self) -> NDArray[np.int32]:
        """The bytes in each text."""
        return np.asarray(pc.binary_length(self.texts))

    def equal(self, text: str) -> NDArray[np.bool_]:
        """Which cells hold just this text, but for the spaces around it."""
        same = np.asarray(pc.equal(pc.utf8_trim(self.texts, INVISIBLE), text), dtype=bool)
        return same if self.stored is None else same & np.isnan(self.stored)

    def all_text(self) -> pa.ChunkedArray:
        """Every cell as text, stored numbers too."""
        if self.stored is None or (none := np.isnan(self.stored)).all():
            return self.texts
        return pc.if_else(pa.array(none), self.texts, number_texts(self.stored))

    def strings(self) -> list[str]:
        """Every cell as a string, without the spaces around it."""
        texts = [text.strip() for text in self.texts.to_pylist()]
        if self.stored is None:
            return texts
        # Only as NumPy's own type does a single-precision 0.1 print as 0.1.
        numbers = self.stored.tolist() if self.stored.itemsize == 8 else self.stored
        return [text or cell_text(value) for text, value in zip(texts, numbers, strict=True)]

    def replaced(self, changes: Mapping[int, str | float]) -> "Cells":
        """A copy with other texts in some rows, or other stored numbers."""
        rows = sorted(changes)
        mask = np.zeros(len(self), dtype=bool)
        mask[rows] = True
        new = cells_from(changes[row] for row in rows)
        given = new.all_text() if self.stored is None else new.texts
        texts = pc.replace_with_mask(self.texts, pa.array(mask), given.combine_chunks())
        stored = None
        if self.stored is not None:
            stored = self.stored.copy()
            stored[rows] = new.stored
        return Cells(texts, stored, None if self.typed is None else self.typed & ~mask)


def cells_from(objects: Iterable[Any]) -> Cells:
    """The cells of a column of Python objects of any types."""
    texts, stored, typed = [], [], []
    for row, cell in enumerate(objects):
        if type(cell) is float or (type(cell) is not str and _fits_a_float(cell)):
            texts.append("")
            stored.append(cell)
            continue
        texts.append(cell_text(cell))
        stored.append(np.nan)
        if isinstance(cell, _OTHER_TYPES):
            typed.append(row)
    mask = np.zeros(len(texts), dtype=bool)
    mask[typed] = True
    numbers = np.array(stored, dtype=float)
    return Cells(pa.chunked_array([texts], pa.string()), numbers, mask if typed else None)


def sparse_cells(floats: NDArray[np.float64], rows: list[int], others: list[Any]) -> Cells:
    """The cells of a column of floats, which has other objects in some rows."""
    if not rows:
        return Cells.of_numbers(floats)
    if set(map(type, others)) == {str}:
        given = Cells(pa.chunked_array([others], pa.string()))
    else:
        given = cells_from(others)
        floats[rows] = given.stored
    indices = np.full(len(floats), len(rows))
    indices[rows] = np.arange(len(rows))
    texts = pa.chunked_array([*given.texts.chunks, [""]], pa.string()).take(indices)
    return Cells(texts, floats, None if given.typed is None else np.r_[given.typed, False][indices])


def cells_of(column: pd.Series) -> Cells:
    """The cells of a DataFrame's column."""
    if pd.api.types.is_float_dtype(column):
        width = np.float32 if str(column.dtype).lower() == "float32" else np.float64
        values = column.to_numpy(dtype=width, na_value=np.nan)
        return Cells.of_numbers(values)
    if pd.api.types.is_object_dtype(column):
        if pd.api.types.infer_dtype(column) == "string":
            return Cells(pa.chunked_array([pa.array(column, pa.string()).fill_null("")]))
        return cells_from(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = pa.array(list(map(cell_text, column.cat.categories)), pa.string())
        codes = column.cat.codes.to_numpy()
        return Cells(pa.chunked_array([levels.take(pa.array(codes, mask=codes < 0)).fill_null("")]))
    exact = pd.api.types.is_integer_dtype(column) or isinstance(column.dtype, pd.StringDtype)
    texts = pa.array(column if exact else column.astype(str).where(column.notna()))
    typed = np.ones(len(column), dtype=bool) if column.dtype.kind in "bMm" else None
    texts = texts.cast(pa.string()).fill_null("")
    return Cells(
        texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts]), None, typed
    )


def float_matrix(
    frame: pd.DataFrame, names: Sequence[str], rows: slice | NDArray[np.intp] = slice(None)
) -> NDArray[np.float64]:
    """Some columns of numbers, with NaN for a missing cell. A few are quickest one at a time."""
    if not 0 < len(names) <= _FEW_COLUMNS:
        return frame.iloc[rows][list(names)].to_numpy(dtype=float, na_value=np.nan)
    columns = [frame[name].array[rows].to_numpy(dtype=float, na_value=np.nan) for name in names]
    return np.array(columns).T


def number_texts(values: NDArray[np.floating[Any]]) -> pa.Array:
    """The shortest text that reads back as each number; whole numbers in full; "" for NaN."""
    texts = pa.array(values, from_pandas=True).cast(pa.string()).fill_null("")
    long = (np.abs(values) >= 1e9) & (np.abs(values) < 2.0**63) & (values == np.round(values))
    if not long.any():
        return texts
    whole = pa.array(values[long].astype(np.int64)).cast(pa.string())
    return pc.replace_with_mask(texts, pa.array(long), whole)


def cell_text(cell: Any) -> str:
    """A cell as a spreadsheet shows it: 3 and not 3.0, a date without its midnight."""
    if isinstance(cell, str):
        return cell
    if type(cell) is float and cell % 1 > 0:
        return str(cell)
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, float | np.floating):
        if math.isnan(cell):
            return ""
        return str(int(cell)) if cell.is_integer() and abs(float(cell)) < 2.0**63 else str(cell)
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, datetime.timedelta):
        return duration_text(cell.total_seconds())
    return str(cell)


def duration_text(seconds: float) -> str:
    """Seconds as h:mm:ss, with a fraction if there is one."""
    minutes, rest = divmod(round(abs(seconds), 6), 60)
    hours, minutes = divmod(int(minutes), 60)
    tail = f"{rest:09.6f}".rstrip("0").removesuffix(".")
    return f"{'-' if seconds < 0 else ''}{hours}:{minutes:02}:{tail}"


def _fits_a_float(cell: Any) -> bool:
    """Whether a cell is a number that loses no whole digit as a float."""
    if not isinstance(cell, _NUMBER_TYPES) or isinstance(cell, bool | np.timedelta64):
        return False
    return isinstance(cell, float | np.floating) or not abs(float(cell)) >= EXACT_INTEGERS


def _take(texts: pa.ChunkedArray, rows: NDArray[np.intp]) -> pa.ChunkedArray:
    """As `take`, which copies every chunk into one however few rows are wanted."""
    if not len(rows):
        return texts[:0]
    if len(rows) == 1:
        return texts.slice(int(rows[0]) % len(texts), 1)
    if texts.num_chunks == 1:
        return texts.take(rows)
    if len(rows) < 2000:
        return pa.chunked_array([[texts[row].as_py() for row in rows.tolist()]], pa.string())
    return texts[int(rows.min()) : int(rows.max()) + 1].take(rows - rows.min())
