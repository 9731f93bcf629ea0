"""A program that takes the cells out of a workbook, or an SPSS or Stata file, under caps.

The readers of these formats are native code. A few kilobytes can make them ask for gigabytes, and
a failed allocation ends their process, so they get one of their own: see isolated.py. To start in
milliseconds, this file imports nothing from mahaviz.

It reads marshalled requests from standard input, and answers each with (status, result).
"""

from __future__ import annotations

import marshal
import sys
from array import array
from itertools import islice

TYPE_CHECKING = False  # importing typing, like pickle, takes as long as reading a small sheet
if TYPE_CHECKING:
    from typing import Any

_BLOCK_CELLS = 200_000
_NAN = float("nan")


class TooLarge(Exception):
    """The content passes the limit on text."""


def list_sheets(book: Any) -> list[tuple[str, bool]]:
    """The name of each sheet of cells, and whether it is visible."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = (s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet)
    return [(sheet.name, sheet.visible == SheetVisibleEnum.Visible) for sheet in sheets]


def sheet_cells(book: Any, name: str, most_letters: int) -> dict[str, Any]:
    """A sheet without its empty columns, and with one row for each run of empty rows.

    A column is its place from 1, its floats (NaN: none), and the rows and values of other cells.
    """
    sheet = book.get_sheet_by_name(name)
    if not sheet.height:
        return {"lines": array("q"), "columns": [], "merged": []}
    width, lines, letters = sheet.width, array("q"), 0
    columns: list[Any] = [(sheet.start[1] + j + 1, array("d"), [], []) for j in range(width)]
    rows = _rows_with_single_gaps(sheet, lines)
    while block := list(islice(rows, _BLOCK_CELLS // width + 1)):
        for (_, numbers, at, others), cells in zip(columns, zip(*block, strict=True), strict=True):
            kinds = set(map(type, cells))
            if kinds == {float}:
                numbers.extend(cells)
                continue
            rest = [k for k, cell in enumerate(cells) if type(cell) is not float and cell != ""]
            at += [len(numbers) + k for k in rest]
            others += [cells[k] for k in rest]
            letters += sum(len(cells[k]) for k in rest if type(cells[k]) is str)
            numbers.extend([cell if type(cell) is float else _NAN for cell in cells])
        if letters > most_letters:
            raise TooLarge
    used = [column for column in columns if column[2] or any(n == n for n in column[1])]
    return {"lines": lines, "columns": used, "merged": sheet.merged_cell_ranges or []}


def _rows_with_single_gaps(sheet: Any, lines: array[int]) -> Any:
    """The rows, while their numbers are noted in `lines`."""
    empty, after_gap = [""] * sheet.width, False
    for line, row in enumerate(sheet.iter_rows(), 1):
        gap = row == empty
        if not (gap and after_gap):
            lines.append(line)
            yield row
        after_gap = gap


def labelled_cells(
    path: str, most_rows: int, most_letters: int, encoding: str | None
) -> dict[str, Any]:
    """The stored values of an SPSS or Stata file, and what the file declares about them."""
    import pyreadstat

    spss = path.endswith(".sav")
    read = pyreadstat.read_sav if spss else pyreadstat.read_dta
    columns, about = read(
        path,
        user_missing=spss,
        row_limit=most_rows,
        output_format="dict",
        encoding=encoding,
        disable_datetime_conversion=True,  # it wraps durations at 24 hours, and knows few formats
    )
    texts = (name for name, kind in about.readstat_variable_types.items() if kind == "string")
    if sum(len(cell or "") for name in texts for cell in columns[name]) > most_letters:
        raise TooLarge
    return {
        "columns": columns,
        "descriptions": about.column_names_to_labels,
        "labels": about.variable_value_labels,
        "missing": about.missing_ranges,
        "formats": about.original_variable_types,
        "measures": about.variable_measure,
    }


def _cap(memory: int, seconds: int) -> None:
    """Limit this process, as far as the system lets it."""
    if sys.platform == "win32":
        return
    import resource

    caps = {resource.RLIMIT_AS: memory, resource.RLIMIT_CPU: seconds, resource.RLIMIT_CORE: 0}
    for kind, most in caps.items():
        soft, hard = resource.getrlimit(kind)
        if soft == resource.RLIM_INFINITY or most < soft:
            try:  # noqa: SIM105 (contextlib takes longer to import than a small sheet to read)
                resource.setrlimit(kind, (most, hard))
            except (ValueError, OSError):  # macOS has no cap on memory
                pass


def _status(error: BaseException) -> str:
    if type(error).__name__ == "PasswordError":
        return "password"
    large = isinstance(error, MemoryError | TooLarge) or "limit" in str(error)
    return "too large" if large else "damaged"


def _packed(answer: Any, plain: bool) -> bytes:
    """A letter for the format, the length in 8 bytes, and the answer."""
    try:
        body = marshal.dumps(answer) if plain else b""
    except ValueError:  # it holds dates
        body = b""
    if body:
        return b"m" + len(body).to_bytes(8) + body
    import pickle

    body = pickle.dumps(answer, pickle.HIGHEST_PROTOCOL)
    return b"p" + len(body).to_bytes(8) + body


def main(path: str, memory: str, seconds: str) -> None:
    _cap(int(memory), int(seconds))
    book = None
    while request := marshal.load(sys.stdin.buffer):
        task, *arguments = request
        result: Any
        try:
            if task == "labelled":
                result = labelled_cells(path, *arguments)
            elif task == "sheets":
                from python_calamine import CalamineWorkbook

                book = CalamineWorkbook.from_path(path)
                result = list_sheets(book)
            elif task == "height":
                result = book and book.get_sheet_by_name(*arguments).height
            else:
                result = sheet_cells(book, *arguments)
            answer = _packed(("ok", result), plain=task != "labelled")
        except BaseException as error:  # a panic in Rust is not an Exception
            answer = _packed((_status(error), None), plain=True)
        sys.stdout.buffer.write(answer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
