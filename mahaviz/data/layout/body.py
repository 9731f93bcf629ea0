"""The body of a table: which of the rows and columns below the header are data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mahaviz.data.grid import Grid
from mahaviz.data.layout.footer import rows_above_notes
from mahaviz.data.layout.ragged import check_last_row, without_extra_cells
from mahaviz.data.layout.top import Top
from mahaviz.data.layout.totals import summary_rows
from mahaviz.data.names import unique_names
from mahaviz.data.origin import Origin
from mahaviz.data.schema.decimal_mark import DecimalMarks, decide_marks
from mahaviz.data.schema.parsed import ParsedCells, parse_columns
from mahaviz.data.schema.records import Schema
from mahaviz.data.sizes import check_rows
from mahaviz.errors import DataError
from mahaviz.notices import Notice
from mahaviz.notices import reading_layout as say
from mahaviz.spec import Limits, ReadOptions

_LABEL_COLUMNS = 4  # the label of a total is looked for in this many columns with words


@dataclass(frozen=True)
class Layout:
    """The cells of the table by column name, and the record of everything else."""

    columns: Mapping[str, ParsedCells]
    indices: Mapping[str, int]  # of the columns in the grid
    marks: DecimalMarks
    origin: Origin
    notices: tuple[Notice, ...]


def find_body(
    grid: Grid,
    top: Top,
    options: ReadOptions,
    limits: Limits,
    schema: Schema | None = None,
    earlier: Layout | None = None,
    more: bool = False,
) -> Layout:
    """In a file read in batches, `earlier` is the first one, and `more` says that rows follow."""
    start, total = top.first_data, len(grid.lines)
    stop = total if options.last_row is None else max(start, grid.row_at(options.last_row + 1))
    if stop == start < total:
        raise DataError("The last row lies above the first row of data. Choose a later one.")
    check_rows((stop - start) // 4, limits)
    cells, widths = [column[start:stop] for column in grid.columns], grid.widths[start:stop]
    names = unique_names([*top.names, *[""] * (len(cells) - len(top.names))])
    if earlier and earlier.marks.shown:
        extra = (earlier.marks.table,) * len(cells)
        marks = replace(
            earlier.marks, columns=(earlier.marks.columns + extra)[: len(cells)], notices=()
        )
    else:
        texts = [column.texts for column in cells]
        marks = decide_marks(names, texts, grid.reading.separator, options.decimal, schema)
    columns = parse_columns(cells, marks.columns)
    if schema:
        known = {name: schema.columns[own] for name, own in schema.matched(names).items()}
        columns = [
            replace(column, numeric=True)
            if name in known and known[name].role == "measurement"
            else column
            for name, column in zip(names, columns, strict=True)
        ]

    rows, repeats = _rows_with_content(columns, top)
    filled = [j + 1 for j, c in enumerate(columns[: top.width]) if not c.missing.all()]
    needed = max(filled, default=1)
    ends_here = options.last_row is None and not more
    end = len(rows)
    if ends_here and end:
        if grid.ends_midline:
            check_last_row(columns, widths, top.width, int(grid.lines[-1]))
        end = rows_above_notes(columns, rows, widths < needed)
    rows, notes = rows[:end], rows[end:]
    columns, below = _only(columns, rows), _numbers_below(grid, columns, notes, start)

    totals: dict[int, str] = {}
    if options.totals != "keep":
        values = [column.values for column in columns if column.mostly_numbers]
        labels = [c.cells.texts for c in columns if c.words.any() and not c.numeric][
            :_LABEL_COLUMNS
        ]
        at_top = options.first_row is None and not earlier
        totals = summary_rows(values, labels, at_top, ends_here, batch=bool(schema))
    summed = rows[list(totals)] + start
    if totals:
        kept = np.delete(np.arange(len(rows)), list(totals))
        columns, rows = _only(columns, kept), rows[kept]
    check_rows(len(rows), limits)

    beyond = [np.flatnonzero(~column.cells.equal("")) for column in columns[top.width :]]
    columns, long, ragged = without_extra_cells(
        columns, widths[rows], needed, top.width, bool(earlier)
    )
    indices, side_notes = (earlier.indices, []) if earlier else _named_columns(columns, top)
    unused = (
        [c for j, c in enumerate(columns) if j not in set(indices.values())]
        if len(indices) < len(columns)
        else []
    )
    beyond += [np.flatnonzero(~column.cells.equal("")) for column in unused]
    skipped = (
        *top.skipped,
        *grid.skip("repeat", repeats + start),
        *grid.skip("total", summed),
        *grid.skip("extra_cells", rows[np.unique(np.concatenate([rows[:0], *beyond]))] + start),
        *grid.skip("note", notes + start),
        *grid.skip("by_hand", np.arange(stop, total)),
    )
    lines = grid.lines[start:][rows]
    origin = Origin(
        lines,
        {name: grid.places[j] for name, j in indices.items()},
        headings={name: top.headings[j] for name, j in indices.items() if top.reading.header_row},
        descriptions={n: top.descriptions[j] for n, j in indices.items() if top.descriptions[j]},
        gaps={
            n: lines[long] for n, j in indices.items() if len(long) and columns[j].mostly_numbers
        },
        side_notes=frozenset(side_notes),
        percentages=frozenset(n for n, j in indices.items() if grid.places[j] in grid.percentages),
        skipped=skipped,
    )
    notices = [*top.notices, *marks.notices, *below]
    if totals:
        notices.append(say.total_rows(grid.lines[summed].tolist(), list(totals.values())))
    notices += ragged
    notices += [say.SideNote(name) for name in side_notes if columns[indices[name]].numbers.any()]
    named = {name: columns[j] for name, j in indices.items()}
    return Layout(named, indices, marks, origin, tuple(notices))


def _only(columns: Sequence[ParsedCells], rows: NDArray[np.intp]) -> list[ParsedCells]:
    """Some rows, rising. One run of them needs no copy."""
    if len(rows) == len(columns[0].values):
        return list(columns)
    run = len(rows) and rows[-1] - rows[0] == len(rows) - 1
    return [column[slice(rows[0], rows[-1] + 1) if run else rows] for column in columns]


def _rows_with_content(
    columns: Sequence[ParsedCells], top: Top
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows that are not empty, and apart from them the repeats of the header."""
    has_number = np.zeros(len(columns[0].values), dtype=bool)
    for column in columns:
        has_number |= column.numbers
        if has_number.all():
            return np.arange(len(has_number)), np.arange(0)
    rows = np.flatnonzero(~has_number)

    def equal_to(texts: Sequence[str]) -> NDArray[np.intp]:
        left = rows
        for column, text in zip(columns, texts, strict=False):
            if len(left):
                left = left[column.cells[left].equal(text)]
        return left

    empty = equal_to([""] * len(columns))
    repeats = np.setdiff1d(np.concatenate([empty, *map(equal_to, top.repeats)]), empty)
    return np.delete(np.arange(len(has_number)), np.r_[empty, repeats]), repeats


def _numbers_below(
    grid: Grid, columns: Sequence[ParsedCells], notes: NDArray[np.intp], start: int
) -> list[Notice]:
    """Notes need no notice, but lines that could be rows of data do."""
    if not len(notes) or not any(column.numbers[notes].any() for column in columns):
        return []
    text = next(filter(None, (column.text(int(notes[0])) for column in columns)), "")
    first, last = grid.lines[notes[[0, -1]] + start].tolist()
    return [say.numbers_below(first, last, text)]


def _named_columns(columns: Sequence[ParsedCells], top: Top) -> tuple[dict[str, int], list[str]]:
    """The index of each column by its name, and the nameless ones that hold only a few notes."""
    shares = [
        1 if name else np.mean(~c.missing) if len(c.missing) else 0
        for c, name in zip(columns, top.names, strict=False)
    ]
    main = [j for j, share in enumerate(shares) if share > 0.2]
    side = [j for j, share in enumerate(shares) if 0 < share <= 0.2]
    given = [top.names[j] if top.reading.header_row else f"x{k}" for k, j in enumerate(main, 1)]
    names = unique_names([*given, *(f"column {j + 1}" for j in side)])
    by_place = sorted(zip([*main, *side], names, strict=True))
    return {name: j for j, name in by_place}, names[len(main) :]
