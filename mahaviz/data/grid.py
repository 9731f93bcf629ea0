"""All the cells of a text file or a sheet as they stand, titles and notes included."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mahaviz.data.cells import Cells
from mahaviz.data.origin import Reading, SkippedLines
from mahaviz.data.sizes import check_shape
from mahaviz.notices import Notice
from mahaviz.spec import Limits

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_LETTERS = 15, 30, 80


@dataclass(frozen=True)
class Grid:
    columns: Sequence[Cells]
    reading: Reading
    lines: NDArray[np.intp]  # the line or sheet row in which each row starts, from 1
    places: Sequence[int]  # of each column, from 1
    widths: NDArray[np.int32]  # of each row, in cells
    # (row, column) of a cell that is merged across columns -> the last of these columns
    spans: Mapping[tuple[int, int], int] = field(default_factory=dict)
    percentages: frozenset[int] = frozenset()  # the places of fractions that are shown as such
    ends_midline: bool = False
    notices: tuple[Notice, ...] = ()
    skipped: tuple[SkippedLines, ...] = ()

    def head(self, count: int) -> list[tuple[str, ...]]:
        """The first rows, as text."""
        return list(zip(*(cells[:count].strings() for cells in self.columns), strict=True))

    def row_at(self, line: int) -> int:
        """The first row that starts in a line or after it."""
        return int(np.searchsorted(self.lines, line))

    def skip(self, reason: str, rows: NDArray[np.intp]) -> tuple[SkippedLines, ...]:
        """The record of some rows that are left out. Empty rows need none."""
        rows = rows if reason == "names" else rows[self.filled(rows) > 0]
        if not len(rows):
            return ()
        return (SkippedLines(reason, self.lines[rows], [cells[rows] for cells in self.columns]),)

    def filled(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """How many cells of each of some rows are not empty."""
        counts = np.zeros(len(rows), dtype=np.intp)
        for cells in self.columns if len(rows) else ():
            counts += ~cells[rows].equal("")
        return counts


def transposed(grid: Grid, limits: Limits) -> Grid:
    """The grid with rows and columns exchanged, without the titles and notes around it."""
    rows = np.arange(len(grid.lines))
    filled = grid.filled(rows)
    long = np.flatnonzero(2 * filled > filled.max(initial=0))
    if not len(long):
        return grid
    above, kept, below = np.split(rows, [long[0], long[-1] + 1])
    check_shape(len(grid.columns), len(kept), limits)
    texts = pa.chunked_array([c for cells in grid.columns for c in cells.texts.chunks], pa.string())
    stored = [cells.stored for cells in grid.columns if cells.stored is not None]
    joined = Cells(
        pa.chunked_array([texts.combine_chunks()]), np.concatenate(stored) if stored else None
    )
    starts = np.arange(len(grid.columns)) * len(rows)
    return replace(
        grid,
        columns=[joined[starts + row] for row in kept],
        lines=np.array(grid.places),
        places=grid.lines[kept].tolist(),
        widths=np.full(len(starts), len(kept), dtype=np.int32),
        spans={},
        percentages=frozenset(),
        ends_midline=False,
        skipped=(*grid.skip("title", above), *grid.skip("note", below)),
    )


def with_preview(
    reading: Reading, rows: Sequence[Sequence[str]], lines: Sequence[int], header: int = 0
) -> Reading:
    """The reading with the first rows, down to some below the header's row."""
    shown = rows[: _PREVIEW_ROWS + min(header, 100)]
    preview = tuple(tuple(c[:_PREVIEW_LETTERS] for c in row[:_PREVIEW_COLUMNS]) for row in shown)
    return replace(reading, preview=preview, preview_lines=tuple(lines[: len(shown)]))
