"""Find where the data ends, above notes and further tables. When in doubt, a row is data."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mahaviz.data.layout.likeness import is_like_labels, stands_for_a_value
from mahaviz.data.layout.totals import is_summary_word
from mahaviz.data.schema.parsed import ParsedCells

_LOOK_BACK = 100
_NOTE = re.compile(
    r"^[#*※©(]|:\s|:$|^(source|notes?|end|page|generated|exported|printed|confidential|주|출처|자료)\b"
    r"|^\d+ (rows?|records?)\b",
    re.IGNORECASE,
)


def rows_above_notes(
    columns: Sequence[ParsedCells], rows: NDArray[np.intp], short: NDArray[np.bool_]
) -> int:
    """How many of `rows`, the ones that are not empty, lie above the notes and further tables."""
    footer = _Footer(columns, rows)
    end = footer.next_table()
    for place in range(end - 1, max(end - _LOOK_BACK, 0), -1):
        row = int(rows[place])
        numbers, cells = footer.count_numbers(row), footer.cells(row)
        first = next((j for j, cell in enumerate(cells) if cell), 0)
        text = cells[first]
        if not columns[first].words[row] or footer.is_like_data(row):
            break
        reads_as_note = footer.reads_as_note(first, text)
        if 2 * numbers > len(footer.numeric) and not (reads_as_note and ":" in text):
            break
        if numbers and is_summary_word(text):
            break
        alone = sum(map(bool, cells)) == 1
        misplaced = columns[first].mostly_numbers and (
            " " in text or (bool(numbers) and first == 0 and ":" in text)
        )
        apart = row > rows[place - 1] + 1 or (short[row] and alone)
        if reads_as_note or (not numbers and misplaced and alone) or apart:
            end = place
    return end


class _Footer:
    """The rows at the end of a table, compared with those at its start."""

    def __init__(self, columns: Sequence[ParsedCells], rows: NDArray[np.intp]) -> None:
        self.columns, self.rows = columns, rows
        self.numeric = [column for column in columns if column.mostly_numbers]
        self._labels: dict[int, list[str]] = {}

    def labels(self, j: int) -> list[str]:
        """A column's cells in the first rows."""
        if j not in self._labels:
            first = self.rows[: min(len(self.rows) // 2 + 1, _LOOK_BACK)]
            self._labels[j] = self.columns[j].cells[first].strings()
        return self._labels[j]

    def cells(self, row: int) -> list[str]:
        return [
            "0" if c.numbers[row] else "" if c.missing[row] else c.text(row) for c in self.columns
        ]

    def count_numbers(self, row: int) -> int:
        return sum(bool(column.numbers[row]) for column in self.numeric)

    def is_like_data(self, row: int) -> bool:
        """Whether a row has a label like the others, or only words that stand for values."""
        words = [column.text(row) for column in self.numeric if column.words[row]]
        if words and all(map(stands_for_a_value, words)):
            return True
        labelled = (j for j, c in enumerate(self.columns) if c.words[row] and not c.mostly_numbers)
        return any(is_like_labels(self.columns[j].text(row), self.labels(j)) for j in labelled)

    def reads_as_note(self, j: int, text: str) -> bool:
        labels = self.labels(j)
        if _NOTE.search(text):
            return not any(map(_NOTE.search, labels))
        return text.count(" ") > 2 + max(label.count(" ") for label in labels)

    def next_table(self) -> int:
        """The place of the first row after a gap that has new column names, or a title and them."""
        for place in (np.flatnonzero(np.diff(self.rows) > 1) + 1).tolist():
            for row in self.rows[place : place + 2].tolist():
                if any(column.numbers[row] for column in self.numeric):
                    break
                words = [column.text(row) for column in self.numeric if column.words[row]]
                names = len(set(words)) == len(words) >= max(2, len(self.numeric) / 2)
                if names and not self.is_like_data(row):
                    return int(place)
        return len(self.rows)
