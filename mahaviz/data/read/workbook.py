"""Read a sheet of an xlsx, xlsb, xls or ods workbook."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from typing import Any

import numpy as np

from mahaviz.data.build import grid_table
from mahaviz.data.cells import Cells, sparse_cells
from mahaviz.data.grid import Grid
from mahaviz.data.origin import ReadError, Reading
from mahaviz.data.read.formats import zip_sizes
from mahaviz.data.read.isolated import Extractor, extractor
from mahaviz.data.read.sheet_xml import Range, sheet_details
from mahaviz.data.schema.records import Schema
from mahaviz.data.sizes import check_rows, check_shape, check_text, most_letters
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices import reading_layout as say
from mahaviz.notices.phrases import names, quoted
from mahaviz.spec import Limits, ReadOptions

_PADDED = re.compile(r'((?:"[\w -]*"|\\[\w-])*)(0(?:0|\\?[- ]|"-")*0)')
_PERCENT = re.compile(r"[-+#0.,]+(?:\\? )?%")
_ENOUGH = (True, 10)  # a sheet with less merit yields to a later one


def read_workbook(
    data: bytes, kind: str, name: str, options: ReadOptions, limits: Limits, schema: Schema | None
) -> Table:
    """The chosen sheet, or else the first visible one that holds a table."""
    sizes = {"": len(data)} if kind == "xls" else zip_sizes(data)
    suffix = "xlsb" if any(part.endswith("workbook.bin") for part in sizes) else kind
    with extractor(data, suffix, "workbook", sum(sizes.values()), limits) as book:
        visible: dict[str, bool] = dict(book.ask("sheets"))
        reading = Reading(kind, sheets=tuple(visible))

        def read(sheet: str) -> Table:
            grid = _grid(book, data, replace(reading, sheet=sheet), limits)
            try:
                return grid_table(grid, name, options, limits, schema)
            except ReadError as error:  # formulas without values may be the cause
                raise ReadError(" ".join(map(str, (error, *grid.notices))), error.reading) from None

        if options.sheet in visible:
            return read(options.sheet)
        if options.sheet is not None:
            choices = names(reading.sheets)
            raise ReadError(
                f"It has no sheet {quoted(options.sheet)}. Choose from {choices}.", reading
            )
        shown = [sheet for sheet in visible if visible[sheet]]
        tables, refusals = {}, []
        for sheet in shown or reading.sheets:
            try:
                tables[sheet] = read(sheet)
            except _SheetError:
                raise
            except ReadError as refusal:
                refusals.append(refusal)
            if sheet in tables and _merit(tables[sheet], schema) >= _ENOUGH:
                break
        if not tables:
            raise refusals[0] if refusals else DataError("The workbook has no sheet of cells.")
        chosen = max(tables, key=lambda sheet: _merit(tables[sheet], schema))
        empty = {e.reading.sheet for e in refusals if e.reading and not e.reading.preview}
        others = [sheet for sheet in shown if sheet != chosen and sheet not in empty]
        if not any(_has_cells(book, sheet) for sheet in others):
            return tables[chosen]
    return replace(
        tables[chosen], notices=(say.other_sheets(chosen, others), *tables[chosen].notices)
    )


def _merit(table: Table, schema: Schema | None) -> tuple[bool, int]:
    """Whether a sheet has the columns that a schema measures, and its number of rows."""
    measured = [n for n, c in schema.columns.items() if c.role == "measurement"] if schema else []
    return 2 * sum(name in table.frame for name in measured) >= len(measured), len(table.frame)


class _SheetError(ReadError):
    """A sheet is damaged or past a limit. It may be the one wanted, so no other stands in."""


def _has_cells(book: Extractor, sheet: str) -> bool:
    try:
        return bool(book.ask("height", sheet))
    except DataError:
        return True


def _grid(book: Extractor, data: bytes, reading: Reading, limits: Limits) -> Grid:
    try:
        book.send("cells", reading.sheet, most_letters(limits) // 2)  # both processes hold it
        details = sheet_details(data, reading.format, reading.sheet or "")
        sheet: dict[str, Any] = book.receive()
        lines = np.frombuffer(sheet["lines"], np.int64)
        check_rows(len(lines) // 4, limits)
        check_shape(len(lines), len(sheet["columns"]), limits)
        places = [place for place, *_ in sheet["columns"]]
        columns = [
            sparse_cells(np.frombuffer(floats).copy(), *rest)
            for _, floats, *rest in sheet["columns"]
        ]
        formats = [details.formats.get(place, "") for place in places]
        columns = list(map(_as_displayed, columns, formats))
        percentages = frozenset(p for p, code in details.formats.items() if _PERCENT.match(code))
        widths = np.full(len(lines), len(columns), dtype=np.int32)
        grid = Grid(
            columns,
            reading,
            lines,
            places,
            widths,
            percentages=percentages,
            notices=details.notices,
        )
        return _unmerged(grid, [*sheet["merged"], *details.merged], limits)
    except DataError as error:
        raise _SheetError(str(error), reading) from None


def _as_displayed(cells: Cells, code: str) -> Cells:
    """Whole numbers under a format such as 00000 or "P-"000 are ids, and become their texts."""
    found = _PADDED.fullmatch(code)
    if not found or cells.stored is None or found[2].count("0") < 3:
        return cells
    prefix, pattern = (re.sub(r'["\\]', "", part) for part in found.groups())
    rows = np.flatnonzero((cells.stored >= 0) & (cells.stored % 1 == 0))
    count, template = pattern.count("0"), pattern.replace("0", "{}")
    texts = {}
    for row, value in zip(rows.tolist(), cells.stored[rows].tolist(), strict=True):
        digits = f"{value:0{count}.0f}"
        texts[row] = prefix + template.format(digits[: 1 - count], *digits[1 - count :])
    return cells.replaced(texts) if texts else cells


def _unmerged(grid: Grid, merged: list[Range], limits: Limits) -> Grid:
    """Repeat a cell in every row that it is merged over, and note the columns that it spans."""
    lines, spans = grid.lines.tolist(), {}
    sources: dict[int, Any] = {}
    filled = grid.filled(np.arange(len(lines) if merged else 0)) > 0
    for (top, left), (bottom, right) in merged:
        row, j = bisect_left(lines, top + 1), bisect_left(grid.places, left + 1)
        if lines[row : row + 1] != [top + 1] or list(grid.places[j : j + 1]) != [left + 1]:
            continue
        end = bisect_right(lines, bottom + 1)
        if right > left:
            spans[row, j] = bisect_right(grid.places, right + 1) - 1
        if end > row + 1:
            if j not in sources:
                sources[j] = np.arange(len(lines))
            sources[j][row:end][filled[row:end]] = row
    columns: list[Cells] = list(grid.columns)
    check_text(sum(columns[j].lengths()[rows].sum() for j, rows in sources.items()), limits)
    for j, rows in sources.items():
        columns[j] = columns[j][rows]
    return replace(grid, columns=columns, spans=spans)
