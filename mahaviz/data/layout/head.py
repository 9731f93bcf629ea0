"""Judge each of a grid's first rows by what it holds in the columns of numbers."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from mahaviz.data.layout.likeness import is_like_labels, serial_pattern, stands_for_a_value
from mahaviz.data.schema.notations import OTHER_VALUES
from mahaviz.data.schema.numbers import are_missing, are_numbers
from mahaviz.data.schema.units import is_unit

Rows = Sequence[Sequence[str]]

_UNIT = re.compile(
    r"[(\[].*[)\]]|:?[-=_]{3,}:?|[-%‰°€$£₩]|°[CF]|[kmµμunc]?(g|m|mol|Pa|Hz)[23²³]?|[mµ][lLsVA]"
    r"|\w{1,4}/\w{1,3}[23²³]?|s|sec|min|hr?s?|years?|yrs?|days?|lbs?|in|ft|ppm|ppb|bpm|mmHg|units?"
    r"|USD|EUR|KRW|kW|kWh|bar|psi|[Dd]eg ?[CF]?|Avg|Smp|Min|Max|Tot|Std|TS|RN|Volts|unitless"
)
_TIME = re.compile(r"\d[-/:]\d\d")


def _units(cells: Sequence[str]) -> list[str]:
    cells = [cell for cell in cells if cell.lower() != "n/a"]
    return [cell for cell in cells if _UNIT.fullmatch(cell) or (is_unit(cell) and len(cell) > 1)]


class Head:
    """Masks of cells (`filled`, `number`, `word`), of columns (`numeric`, `used`) and of rows."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        cells, shape = [cell for row in rows for cell in row], (len(rows), len(rows[0]))
        self.filled = np.array(list(map(bool, cells))).reshape(shape)
        self.number = are_numbers(cells).reshape(shape)
        self.word = ~self.number
        self.word[~self.number] = ~are_missing(list(compress(cells, self.word.ravel().tolist())))
        self._count_notations_as_numbers()
        counts = self.number.sum(axis=1)
        typical = np.median(np.repeat(counts, counts)) if counts.any() else 1
        self.body = body = counts >= typical / 2
        least = np.maximum(self.word[body].sum(axis=0), body.sum() // 5)
        self.numeric = self.number[body].sum(axis=0) > least
        self.used = self.filled[body].sum(axis=0) > body.sum() // 5
        self.numbers = self.number[:, self.numeric].sum(axis=1)
        self.words = self.word[:, self.numeric].sum(axis=1)
        self.blank = self.filled.sum(axis=1) == 0
        self.data = (self.numbers > self.words) & (2 * self.filled.sum(axis=1) > self.used.sum())
        self.named = (self.words >= self.numbers) & (2 * self.words >= max(self.numeric.sum(), 1))
        # R and pandas leave the first column, their row names, without a name.
        wanted = self.used & (np.arange(shape[1]) > 0)
        self.full = (self.filled[:, self.used].sum(axis=1) >= 0.75 * self.used.sum()) | (
            self.filled[:, wanted].all(axis=1) & wanted.any()
        )
        below_names = np.maximum.accumulate(self.named & self.full)
        for row in np.flatnonzero(below_names[:-1] & self.named[1:]).tolist():
            self.named[row + 1] = not self.is_like_data(row + 1)

    def _count_notations_as_numbers(self) -> None:
        """A duration is a value in a column of durations. Over them, "10K" is a name."""
        for j in np.flatnonzero(self.word.sum(axis=0) > 0.3 * self.filled.sum(axis=0)).tolist():
            rows = np.flatnonzero(self.word[:, j])
            texts = [self.rows[row][j] for row in rows.tolist()]
            sample = texts[:: len(texts) // 8 + 1]
            for fits in OTHER_VALUES:
                if len(texts) > 2 and 2 * sum(bool(fits(text)) for text in sample) > len(sample):
                    fitting = set(filter(fits, set(texts)))
                    self.number[rows, j] = [text in fitting for text in texts]
                    self.word[:, j] &= ~self.number[:, j]
                    break

    def cells(self, row: int, chosen: NDArray[np.bool_]) -> list[str]:
        return list(compress(self.rows[row], chosen))

    def distinct_names(self, row: int) -> int:
        return len(set(self.cells(row, self.used & self.word[row])))

    def is_like_data(self, row: int) -> bool:
        """Whether a row has a label like those of the data, or words that stand for values."""
        words = self.cells(row, self.numeric & self.word[row])
        if (
            words
            and 2 * sum(map(stands_for_a_value, words)) > len(words)
            and not self.holds_units(row)
        ):
            return True
        if self.rows[row] in self.rows[:row]:
            return False  # a repeat of the names
        labelled = np.flatnonzero(self.used & ~self.numeric & self.filled[row])[:3]
        below = list(compress(self.rows[row + 1 :], self.body[row + 1 :]))[:50]
        numbered = self.number[row, self.used.argmax()] and self.numbers[row] == 1
        return bool(numbered and not self.number[row - 1, self.used.argmax()]) or any(
            is_like_labels(self.rows[row][j], [cells[j] for cells in below]) for j in labelled
        )

    def count_units(self, row: int) -> int:
        return len(_units(self.cells(row, self.used & self.filled[row])))

    def holds_units(self, row: int) -> bool:
        cells = self.cells(row, self.numeric & self.filled[row])
        units = _units(cells)
        if set(units) == {"-"} and any("-" in below for below in self.rows[row + 1 :]):
            return False  # in this table a dash is a missing value
        return not self.numbers[row] and len(units) > 0 and 2 * len(units) >= len(cells)

    def holds_json(self, row: int) -> bool:
        cells = self.cells(row, self.used & self.filled[row])
        return bool(cells) and all(cell[0] + cell[-1] == "{}" for cell in cells)

    def holds_questions(self, row: int) -> bool:
        """Whether a row spells out the short names in the row above it."""
        if not (row and self.named[row] and self.named[row - 1] and self.full[row - 1]):
            return False
        above, own = (self.cells(each, self.numeric) for each in (row - 1, row))
        short = all(above) and len(set(above)) == len(above)
        longer = len("".join(own)) > 2 * len("".join(above))
        return short and longer and 2 * sum(" " in cell for cell in own) >= len(own)

    def is_unlike_labels(self, row: int) -> bool:
        """Whether the rows of data are numbered, as S1, S2 and so on, and this one is not."""
        below = list(compress(self.rows[row + 1 :], self.data[row + 1 :]))[:50]
        labelled = np.flatnonzero(self.used & ~self.numeric)[:3].tolist()
        numbered = any(serial_pattern(cells[j] for cells in below) for j in labelled)
        return numbered and not self.is_like_data(row)

    def lacks_a_time(self, row: int) -> bool:
        """Whether a row has no digit where the data starts with a time, and no number either."""
        first = int(self.used.argmax())
        below = [cells[first] for cells in compress(self.rows[row + 1 :], self.data[row + 1 :])]
        timed = bool(below) and all(_TIME.search(cell) for cell in below[:5])
        return timed and not self.number[row].any() and not re.search(r"\d", self.rows[row][first])

    def describes_columns(self, row: int) -> bool:
        tests = (self.holds_units, self.holds_json, self.holds_questions)
        return any(holds(row) for holds in tests)
