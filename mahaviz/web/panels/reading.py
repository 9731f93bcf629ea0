"""How an upload was read, with controls to correct it."""

from collections.abc import Mapping
from typing import Any

from dash import html

from mahaviz.data.table import ReadError, Reading
from mahaviz.findings.tables import TextTable
from mahaviz.findings.words import listing
from mahaviz.spec import SEPARATORS, ReadOptions
from mahaviz.spec.view import UPLOAD
from mahaviz.web.controls import Controls, Field, fields, select
from mahaviz.web.elements import text_table
from mahaviz.web.page import Update
from mahaviz.web.panels.source import TABLE_KEYS
from mahaviz.web.view import View

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (CP1252)",
    "cp1250": "Central European (CP1250)",
    "cp1251": "Cyrillic (CP1251)",
    "cp949": "Korean (CP949)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB18030)",
    "big5": "Chinese (Big5)",
    "mac_roman": "Mac Roman",
}
_PREVIEW_COLUMNS = 12


def reading_layout() -> html.Details:
    return html.Details(
        [
            html.Summary(id="reading-summary"),
            Controls("reading-controls", "toolbar"),
            html.Div(id="reading-preview"),
        ],
        id="reading",
        hidden=True,
    )


def reading_update(view: View) -> Update:
    error, reading = view.load_error, None
    if view.spec.source.dataset == UPLOAD:
        reading = (
            error.reading if isinstance(error, ReadError) else None if error else view.table.reading
        )
    if reading is None:
        return {"reading": {"hidden": True}}
    return {
        "reading": {"hidden": False} | ({"open": True} if error else {}),
        "reading-summary": f"How the file was read: {_summary(reading)}",
        "reading-controls": fields(*_fields(reading, view.spec.reading)),
        "reading-preview": [text_table(table) for table in _previews(view, reading)],
    }


def _summary(reading: Reading) -> str:
    parts = [
        reading.encoding or reading.format,
        reading.sheet and f"sheet “{reading.sheet}” of {len(reading.sheets)}",
        reading.separator and f"{reading.separator}-separated",
        reading.decimal and f"decimal {reading.decimal}",
        reading.header_row is not None and _header_words(reading.header_row),
    ]
    return listing([part for part in parts if part])


def _header_words(row: int) -> str:
    return f"names in line {row}" if row else "no column names"


def _fields(reading: Reading, asked: ReadOptions) -> list[Field]:
    # Another reading has other columns, so choices among the old ones go.
    fresh = dict.fromkeys(set(TABLE_KEYS) - {"upload", *vars(asked)})

    def choice(key: str, label: str, names: Mapping[Any, str], **also: object) -> Field:
        value = getattr(asked, key)
        offered = {None: "Automatic", **names}
        offered.setdefault(value, str(value))
        return select(key, label, "", offered, value, fresh | also)

    lines = range(max(len(reading.preview), reading.header_row or 0) + 1)
    chosen = []
    if reading.sheets:
        chosen.append(choice("sheet", "Sheet", {s: s for s in reading.sheets}, header_row=None))
    if reading.format == "text":
        chosen.append(choice("encoding", "Encoding", _ENCODINGS))
        chosen.append(choice("separator", "Separator", {name: name for name in SEPARATORS}))
    if reading.format != "parquet":
        chosen.append(
            choice("decimal", "Decimal mark", {"point": "point: 3.5", "comma": "comma: 3,5"})
        )
        chosen.append(choice("header_row", "Header row", {k: _header_words(k) for k in lines}))
    return chosen


def _previews(view: View, reading: Reading) -> list[TextTable]:
    tables = []
    if reading.preview:
        width = min(max(map(len, reading.preview)), _PREVIEW_COLUMNS)
        lines = [
            [str(k), *(cell[:40] for cell in [*cells, *[""] * width][:width])]
            for k, cells in enumerate(reading.preview, 1)
        ]
        header = ["Line", *(f"Cell {k + 1}" for k in range(width))]
        tables.append(TextTable("The start of the file", header, lines))
    if not view.load_error:
        frame = view.table.frame.iloc[:5, :_PREVIEW_COLUMNS]
        rows = [
            [str(k), *(str(cell)[:40] for cell in cells)]
            for k, cells in enumerate(frame.to_numpy(object, na_value="–").tolist(), 1)
        ]
        n, p = view.table.frame.shape
        tables.append(
            TextTable(f"As read: {n:,} rows and {p:,} columns", ["Row", *frame.columns], rows)
        )
    return tables
