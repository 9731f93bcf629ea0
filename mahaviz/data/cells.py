"""A column's cells before anyone has decided what they mean."""

import datetime
import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

_NUMBER_TYPES = (float, int, Decimal, np.floating, np.integer)


@dataclass(frozen=True)
class Cells:
    """Texts, and beside them the cells that a workbook or a frame stores as numbers."""

    texts: pa.ChunkedArray  # empty where a number is stored
    stored: NDArray[np.float64] | None = None  # NaN where none is

    def below(self, row: int) -> "Cells":
        return Cells(self.texts[row:], None if self.stored is None else self.stored[row:])

    def shown(self, count: int) -> list[str]:
        """The first cells as text."""
        texts = [text.strip() for text in self.texts[:count].to_pylist()]
        if self.stored is None:
            return texts
        return [t or cell_text(v) for t, v in zip(texts, self.stored[:count].tolist(), strict=True)]


def cells_from(objects: Iterable[Any]) -> Cells:
    """The cells of a column of Python objects of any types."""
    texts, stored = [], []
    for cell in objects:
        is_number = isinstance(cell, _NUMBER_TYPES) and not isinstance(cell, bool)
        texts.append("" if is_number else cell_text(cell))
        stored.append(cell if is_number else np.nan)
    return Cells(pa.chunked_array([texts], pa.string()), np.array(stored, dtype=float))


def cell_text(cell: Any) -> str:
    """A cell as a spreadsheet shows it: 3 and not 3.0, a date without its midnight."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)
