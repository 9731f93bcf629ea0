"""The smallest xlsx workbook: one sheet of numbers and inline texts (ECMA-376, part 1).

Cells become XML a column at a time. Writers that take one cell a call need minutes for a full sheet.
"""

import zipfile
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

_BATCH_CELLS = 200_000
_LONGEST_TEXT = 32_767
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-"
_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_LINK = (
    f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATIONS}/{{}}" Target="{{}}"/></Relationships>'
)
_PARTS = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPE}package.relationships+xml"/>'
        '<Override PartName="/xl/workbook.xml" '
        f'ContentType="{_TYPE}officedocument.spreadsheetml.sheet.main+xml"/>'
        '<Override PartName="/xl/worksheets/sheet1.xml" '
        f'ContentType="{_TYPE}officedocument.spreadsheetml.worksheet+xml"/></Types>'
    ),
    "_rels/.rels": _LINK.format("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": _LINK.format("worksheet", "worksheets/sheet1.xml"),
    "xl/workbook.xml": (
        f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews>'
        '<sheets><sheet name="rows" sheetId="1" r:id="rId1"/></sheets></workbook>'
    ),
}
_SHEET_START = (
    f'<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    "</sheetView></sheetViews><sheetData>"
)
_ESCAPES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    "_(x[0-9A-Fa-f]{4}_)": r"_x005F_\1",  # else read as the code of a character
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{FFFE}\x{FFFF}]": "\ufffd",  # not allowed in XML
}


def write_sheet(table: pa.Table, file: IO[bytes]) -> None:
    """Write the column names and the rows. Columns hold numbers, booleans or text."""
    names = table.column_names
    header = pa.record_batch([pa.array([name]) for name in names], names=names)
    huge = 60 * table.num_rows * table.num_columns + 2 * table.nbytes > zipfile.ZIP64_LIMIT
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name, text in _PARTS.items():
            book.writestr(name, _XML + text)
        with book.open("xl/worksheets/sheet1.xml", "w", force_zip64=huge) as sheet:
            sheet.write((_XML + _SHEET_START).encode())
            for batch in [header, *table.to_batches(_BATCH_CELLS // len(names))]:
                rows = pc.binary_join_element_wise("<row>", *map(_cells, batch), "</row>", "")
                sheet.write("".join(rows.to_pylist()).encode())
            sheet.write(b"</sheetData></worksheet>")


def _cells(column: pa.Array) -> pa.Array:
    start, end = "<c><v>", "</v></c>"
    if pa.types.is_boolean(column.type):
        start, column = '<c t="b"><v>', column.cast(pa.int8())
    elif pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_finite(column), column, None)
    elif not pa.types.is_integer(column.type):
        start, end = '<c t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"
        column = pc.utf8_slice_codeunits(column, 0, _LONGEST_TEXT)
        if pc.any(pc.match_substring_regex(column, "|".join(_ESCAPES))).as_py():
            for pattern, replacement in _ESCAPES.items():
                column = pc.replace_substring_regex(column, pattern, replacement)
    return pc.binary_join_element_wise(start, column.cast(pa.string()), end, "").fill_null("<c/>")
