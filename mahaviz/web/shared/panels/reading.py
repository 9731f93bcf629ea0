"""The account of a table: its columns, its skipped lines, and controls for how it is read."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from dash import html

from mahaviz.data.account import Account
from mahaviz.data.cells import cell_text
from mahaviz.data.origin import ReadError, Reading
from mahaviz.data.table import Table
from mahaviz.findings.tables import TextTable
from mahaviz.notices.phrases import counted, listed, significant
from mahaviz.spec import SEPARATORS, Method, ReadOptions, Selection, Threshold
from mahaviz.spec.view import GENERATED, UPLOAD
from mahaviz.web.shared.controls import Controls, Field, fields, select, typed
from mahaviz.web.shared.elements import setting_button, text_table
from mahaviz.web.shared.notice_boxes import notice_notes
from mahaviz.web.shared.page import Props, Update
from mahaviz.web.shared.panels.column_list import ColumnList, column_list, view_account
from mahaviz.web.shared.panels.skipped_lines import skipped_count, skipped_table
from mahaviz.web.shared.panels.source import TABLE_KEYS
from mahaviz.web.shared.view import View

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
# The notation that an option is about, its label, and its choices.
_NOTATIONS: dict[str, tuple[str, str, dict[str | None, str]]] = {
    "suffixes": ("suffix", "Cells like 1.2M", {None: "numbers", "text": "text"}),
    "durations": ("duration", "Cells like 1:06:35", {"seconds": "seconds", "text": "text"}),
    "ratings": ("rating", "Rating words", {None: "numbers", "text": "text"}),
    "detection_limits": (
        "limit",
        "Cells like <0.1",
        {None: "half the limit", "limit": "the limit", "missing": "missing"},
    ),
}
_DATE_ORDERS = {
    None: "as the dates show",
    "day_first": "day first",
    "month_first": "month first",
    "year_first": "year first",
}
_FORMATS = {"spss": "SPSS", "stata": "Stata", "parquet": "Parquet"}  # with typed columns
_PREVIEW_COLUMNS = 12
_NAMED_IN_SUMMARY = 3
# Another reading may have other columns, so choices among the old ones go. Other rows keep them.
_KEPT = {"upload", "review", *vars(ReadOptions()), *vars(Method()), *vars(Threshold())}
_NEW_COLUMNS = dict.fromkeys(key for key in TABLE_KEYS if key not in _KEPT)
_NEW_ROWS = dict.fromkeys(key for key in _NEW_COLUMNS if key not in vars(Selection()))
_LINES = dict.fromkeys(["header_row", "header_rows", "first_row", "last_row"])


def reading_layout() -> html.Details:
    return html.Details(
        [
            html.Summary(
                [
                    html.Span(id="reading-columns"),
                    html.Span(id="reading-steps", className="results"),
                ],
                id="reading-summary",
            ),
            html.Div(id="steps", className="results"),
            html.Div(id="reading-notices"),
            ColumnList("column-list"),
            html.Div(id="reading-skipped"),
            html.Div(
                [
                    html.H2("How the file was read"),
                    html.P(id="reading-how", className="help"),
                    Controls("reading-controls", "toolbar"),
                    html.Div(id="reading-preview"),
                ],
                id="reading-file",
            ),
        ],
        id="reading",
        hidden=True,
    )


def reading_update(view: View, steps: bool = False) -> Update:
    """`steps`: the page lists the model's steps here, which generated data have too."""
    error, dataset = view.load_error, view.spec.source.dataset
    table = None if error else view.table
    reading = table.reading if table else error.reading if isinstance(error, ReadError) else None
    if (dataset == GENERATED and not steps) or not (table or reading):
        return {"reading": {"hidden": True}}
    # A refusal has no notices of its own, and those of the reading may hold its cause.
    causes = table.notices if table and view.refused else ()
    shown: Props = {"hidden": False, "open": True} if error or causes else {"hidden": False}
    update: Update = {
        "reading": shown,
        "reading-columns": "How the file was read",
        "reading-notices": notice_notes(causes),
        "column-list": {"fields": []},
        "reading-skipped": [],
        "reading-file": {"hidden": dataset != UPLOAD},
    }
    if table:
        entries = view_account(view)
        update["reading-columns"] = _summary(entries)
        update["column-list"] = column_list(view, entries)
        update["reading-skipped"] = skipped_table(table, entries, _NEW_ROWS)
    if reading and dataset == UPLOAD:
        asked = view.spec.reading
        undo = setting_button("Undo my settings", _NEW_COLUMNS | dict.fromkeys(vars(asked)))
        update["reading-how"] = [_how(reading), *[undo] * (asked != ReadOptions())]
        update["reading-controls"] = fields(
            *_layout_fields(reading, asked), *_value_fields(view, table)
        )
        update["reading-preview"] = [text_table(each) for each in _previews(reading, table)]
    return update


def _summary(entries: Account) -> str:
    """What is left out is named even while the panel is closed."""
    analysed = sum("measurement" in column.roles for column in entries.columns)
    unused = [column.name[:30] for column in entries.columns if column.reason]
    words = f"What was done: {analysed:,} of {counted(len(entries.columns), 'column')} analysed"
    if unused:
        words += f"; left out: {listed(unused, most=_NAMED_IN_SUMMARY)}"
    skipped = skipped_count(entries)
    return f"{words}; {counted(skipped, 'line')} skipped" if skipped else words


def _how(reading: Reading) -> str:
    parts = [
        reading.encoding or _FORMATS.get(reading.format, reading.format),
        reading.sheet and f"sheet “{reading.sheet}” of {len(reading.sheets)}",
        reading.separator and f"{reading.separator}-separated",
        reading.decimal and f"decimal {reading.decimal}",
        reading.header_row is not None and _header_words(reading.header_row),
    ]
    return f"Read as {listed([part for part in parts if part], most=len(parts))}. "


def _header_words(line: int) -> str:
    return f"names in line {line}" if line else "no column names"


def _choice(
    asked: ReadOptions, key: str, label: str, names: Mapping[Any, str], also: Mapping[str, object]
) -> Field:
    value = None if getattr(asked, key) is False else getattr(asked, key)
    offered = {None: "Automatic", **names}
    offered.setdefault(value, str(value))
    return select(key, label, "", offered, value, also)


def _layout_fields(reading: Reading, asked: ReadOptions) -> list[Field]:
    chosen: list[tuple[str, str, Mapping[Any, str]]] = []
    if reading.sheets:
        chosen.append(("sheet", "Sheet", {sheet: sheet for sheet in reading.sheets}))
    if reading.format == "text":
        chosen.append(("encoding", "Encoding", _ENCODINGS))
        chosen.append(("separator", "Separator", {name: name for name in SEPARATORS}))
    if reading.format not in _FORMATS:
        lines = {k: _header_words(k) for k in (0, *reading.preview_lines)}
        chosen += [
            ("decimal", "Decimal mark", {"point": "point: 3.5", "comma": "comma: 3,5"}),
            ("header_row", "Header row", lines),
            ("header_rows", "Lines of names", {count: str(count) for count in (1, 2, 3)}),
            ("transpose", "Each sample is", {None: "a row", True: "a column"}),
        ]
    return [
        _choice(
            asked,
            key,
            label,
            names,
            _NEW_COLUMNS | (_LINES if key in ("sheet", "transpose") else {}),
        )
        for key, label, names in chosen
    ]


def _value_fields(view: View, table: Table | None) -> list[Field]:
    """The range of rows, and the options that this table gives cause for."""
    asked, chosen = view.spec.reading, []
    lines = table.lines[table.lines > 0] if table else np.empty(0, dtype=np.intp)
    ends = (("first_row", "First row: line", lines[:1]), ("last_row", "Last row: line", lines[-1:]))
    for key, label, found in ends:
        if value := getattr(asked, key) or next(iter(found.tolist()), None):
            chosen.append(typed(key, label, "", value, 1, 10**12, whole=True, also=_NEW_ROWS))
    if asked.totals or (table and any(part.reason == "total" for part in table.origin.skipped)):
        chosen.append(
            _choice(asked, "totals", "Totals", {None: "left out", "keep": "kept"}, _NEW_ROWS)
        )
    used: set[str] = {n for each in table.origin.assumed.values() for n in each} if table else set()
    if table and any(_is_clock(table, name) for name in table.roles.times):
        used.add("duration")
    for key, (notation, label, names) in _NOTATIONS.items():
        if getattr(asked, key) or notation in used:
            chosen.append(_choice(asked, key, label, names, _NEW_COLUMNS))
    notices = table.notices if table else ()
    if asked.missing_codes or any(n.code in ("missing_codes", "declared_missing") for n in notices):
        codes = {"missing": "missing", "numbers": "numbers"}
        chosen.append(_choice(asked, "missing_codes", "Codes like -99", codes, {}))
    if asked.date_order or (table and any(_has_date_order(table, n) for n in table.roles.times)):
        chosen.append(_choice(asked, "date_order", "Dates like 05/01/26", _DATE_ORDERS, {}))
    return chosen


def _is_clock(table: Table, column: str) -> bool:
    return any(re.fullmatch(r"\d+:[\d:.]+", text) for text in _first_cells(table, column))


def _has_date_order(table: Table, column: str) -> bool:
    return any(re.match(r"\d\d?([-/.])\d\d?\1", text) for text in _first_cells(table, column))


def _first_cells(table: Table, column: str) -> list[str]:
    parts = table.roles.time_parts.values()
    rows = range(min(len(table.frame), 5))
    return [
        text
        for name in (parts if column in parts else [column])
        for text in table.written(name, rows)
    ]


def _as_read(cell: object) -> str:
    return significant(cell, 12) if isinstance(cell, float) and cell % 1 > 0 else cell_text(cell)


def _previews(reading: Reading, table: Table | None) -> list[TextTable]:
    tables = []
    if reading.preview and reading.format not in _FORMATS:
        width = min(max(map(len, reading.preview)), _PREVIEW_COLUMNS)
        lines = [
            [str(line), *(cell[:40] for cell in [*cells, *[""] * width][:width])]
            for line, cells in zip(reading.preview_lines, reading.preview, strict=True)
        ]
        header = ["Line", *(f"Cell {k + 1}" for k in range(width))]
        tables.append(TextTable("The start of the file", header, lines))
    if table:
        frame = table.frame.iloc[:5, :_PREVIEW_COLUMNS]
        rows = [
            [str(k), *(_as_read(cell)[:40] or "–" for cell in cells)]
            for k, cells in enumerate(frame.to_numpy(object).tolist(), 1)
        ]
        n, p = table.frame.shape
        caption = f"As read: {n:,} rows and {p:,} columns"
        tables.append(TextTable(caption, ["Row", *frame.columns], rows))
    return tables
