"""The file that a table was read from, given back with some cells changed and rows removed."""

from collections.abc import Callable, Collection
from typing import IO, TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.caching import cached_property
from mahaviz.data.origin import Reading
from mahaviz.data.table import Table
from mahaviz.data.write.patch import NewCell, Patch, Position
from mahaviz.data.write.patch_text import patch_text
from mahaviz.notices import Notice
from mahaviz.notices.review import NotesRemoved, OldTotals

if TYPE_CHECKING:
    from mahaviz.data.write.xlsx.book import Workbook

Rows = NDArray[np.intp]
BOUND_SIGNS = tuple("<>≤≥")
_DAY_MINUTES = 1440  # a workbook stores a duration in days


class SourceFile:
    def __init__(self, read: Callable[[], bytes], table: Table) -> None:
        assert table.reading is not None
        self._read, self._table = read, table
        self._reading: Reading = table.reading
        self._across = table.options.transpose
        self.is_workbook = table.reading.format == "xlsx"

    @cached_property
    def _workbook(self) -> "Workbook | None":
        if not self.is_workbook:
            return None
        from mahaviz.data.write.xlsx.book import Workbook

        book = Workbook(self._read(), self._reading.sheet or "")
        return None if book.ending == "xlsb" else book

    @property
    def nbytes(self) -> int:
        return self._table.nbytes + (self._workbook.nbytes if self._workbook else 0)

    @property
    def format(self) -> str | None:
        """ "csv" for any text, "xlsx" or "xlsm". None if the file cannot be changed in place."""
        if self._reading.format == "text":
            return "csv"
        return self._workbook.ending if self._workbook else None

    def patch(self, changed: Table, cells: Collection[tuple[int, str]], removed: Rows) -> Patch:
        """`changed` is the table with other values in some `cells`, and with all its rows."""
        table, gone = self._table, set(removed.tolist())
        by_column: dict[str, list[int]] = {}
        for row, column in cells:
            if row not in gone:
                by_column.setdefault(column, []).append(row)
        new: dict[Position, NewCell] = {}
        for column, rows in by_column.items():
            texts = table.written(column, rows), changed.written(column, rows)
            made = map(NewCell, *texts, self._stored(changed, column, rows))
            new.update(zip((self._position(row, column) for row in rows), made, strict=True))
        places = table.places.values()
        lines = range(min(places), max(places) + 1) if self._across else range(0)
        return Patch(new, sorted(table.lines[removed].tolist()), self._across, lines)

    def notices(self, cells: Collection[tuple[int, str]], removed: Rows) -> list[Notice]:
        """What the file will not keep, or not bring up to date. It is asked after every decision,
        so it needs no patch."""
        if not len(cells) and not len(removed):
            return []
        book, totals, found = self._workbook, self._skipped("total"), list[Notice]()
        lines = sorted(self._table.lines[removed].tolist())
        if book:
            gone = set(removed.tolist())
            changed = [self._position(*cell) for cell in cells if cell[0] not in gone]
            found = book.notices(changed, lines, self._across)
        if typed := [k for k in totals if not (book and book.has_formula(k, self._across))]:
            found.append(OldTotals(tuple(typed), self._across))
        if book and (noted := sorted(self._lines_with_notes.intersection(lines))):
            found.append(NotesRemoved(tuple(noted), self._across))
        return found

    def write(self, patch: Patch, file: IO[bytes]) -> None:
        if self._workbook:
            self._workbook.write(patch, file)
        else:
            patch_text(self._read(), self._reading, patch, file)

    def _position(self, row: int, column: str) -> Position:
        line, place = int(self._table.lines[row]), self._table.places[column]
        return (place, line) if self._across else (line, place)

    def _stored(self, changed: Table, column: str, rows: list[int]) -> list[float | None]:
        """The numbers that a workbook stores: none among texts such as "3 kg", nor for "<0.1"."""
        if not self._workbook:
            return [None] * len(rows)
        cells, new = self._table.cells(column), changed.cells(column, np.array(rows))
        values = pd.to_numeric(changed.frame[column].iloc[rows], errors="coerce").to_numpy(float)
        texts = int(np.count_nonzero(cells.lengths()))
        if form := self._table.schema.columns[column].duration:
            among_numbers = cells.typed is not None and 2 * cells.typed.sum() > texts
            values = values / (_DAY_MINUTES * (1 if form == "h:mm" else 60))
        else:
            among_numbers = 2 * texts <= len(cells)
        bounds = np.array([text.startswith(BOUND_SIGNS) for text in new.strings()])
        is_number = (among_numbers | (new.lengths() == 0)) & np.isfinite(values) & ~bounds
        return [v if number else None for v, number in zip(values.tolist(), is_number, strict=True)]

    def _skipped(self, reason: str) -> list[int]:
        found = (each.lines for each in self._table.origin.skipped if each.reason == reason)
        return [line for lines in found for line in lines.tolist()]

    @cached_property
    def _lines_with_notes(self) -> set[int]:
        """The table's lines that also hold cells beside it."""
        table, lines = self._table, set(self._skipped("extra_cells"))
        for name in table.origin.side_notes:
            lines.update(table.lines[~table.cells(name).equal("")].tolist())
        return lines
