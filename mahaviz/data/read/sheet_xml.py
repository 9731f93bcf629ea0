"""What the workbook reader does not tell: formulas without values, number formats, merged cells."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree import ElementTree

from mahaviz.notices import Notice
from mahaviz.notices.reading_values import UnsavedFormulas

Range = tuple[tuple[int, int], tuple[int, int]]  # (row, column) of two corners, from 0

_CHUNK_BYTES = 4_000_000
_FORMULA = re.compile(
    rb'<(?:\w+:)?c r="(\w+)"([^>]*)><(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</[\w:]+>)'
    rb"(?:<(?:\w+:)?v>([^<]*))?"
)
_NUMBER_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="n")?>')
_FORMAT_BYTES = 500_000  # the start of a sheet, from which its columns' formats are taken
_BUILT_IN: dict[str | None, str] = {"9": "0%", "10": "0.00%"}
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_ODS_DETAILS = re.compile(rb'-spanned="(?!1")|:formula=')


@dataclass(frozen=True)
class Details:
    merged: tuple[Range, ...] = ()
    notices: tuple[Notice, ...] = ()
    formats: Mapping[int, str] = field(default_factory=dict)  # of most numbers, by column from 1


def sheet_details(data: bytes, kind: str, sheet: str) -> Details:
    if kind == "xls":
        return Details()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return (_ods_details if kind == "ods" else _xlsx_details)(archive, sheet)
    except (
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        LookupError,
        ValueError,
        RuntimeError,
        EOFError,
        StopIteration,
    ):
        return Details()  # xlsb; or damage, which the workbook reader reports


def _xlsx_details(archive: zipfile.ZipFile, sheet: str) -> Details:
    """openpyxl saves no value for a formula. XlsxWriter saves 0, and asks Excel to recalculate."""
    book = _target(archive, PurePosixPath(), "Type", "/officeDocument")
    text = archive.read(str(book))
    entries = ElementTree.fromstring(text).iterfind(".//{*}sheet")
    entry = next(each for each in entries if each.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    empty: list[bytes] = []
    zero: list[bytes] = []
    total, rest, path = 0, b"", str(_target(archive, book, "Id", key))
    with archive.open(path) as part:
        formats = _column_formats(archive, book, part.read(_FORMAT_BYTES))
    with archive.open(path) as part:
        while chunk := part.read(_CHUNK_BYTES):
            rows, _, rest = (rest[-_CHUNK_BYTES:] + chunk).rpartition(b"row>")
            for cell, attributes, value in _FORMULA.findall(rows) if b"f>" in rows else ():
                total += 1
                if value == b"0":
                    zero.append(cell)
                elif not value and b't="str"' not in attributes:
                    empty.append(cell)
    zeros = not empty and len(zero) == total and b'fullCalcOnLoad="1"' in text
    cells = zero if zeros else empty
    notices = (UnsavedFormulas(len(cells), cells[0].decode(), zeros),) if cells else ()
    return Details((), notices, formats)


def _column_formats(archive: zipfile.ZipFile, book: PurePosixPath, start: bytes) -> dict[int, str]:
    """The number format of each column in which most numbers have one of their own."""
    counts = Counter(_NUMBER_CELL.findall(start))
    if not any(style not in (b"", b"0") for _, style in counts):
        return {}
    styles = ElementTree.fromstring(archive.read(str(_target(archive, book, "Type", "/styles"))))
    codes = {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/*")}
    by_style = [
        (_BUILT_IN | codes).get(xf.get("numFmtId"), "") for xf in styles.iterfind("{*}cellXfs/*")
    ]
    columns: dict[int, Counter[str]] = {}
    for (letters, style), count in counts.items():
        place = sum((letter - 64) * 26**k for k, letter in enumerate(reversed(letters)))
        columns.setdefault(place, Counter())[by_style[int(style or 0)]] += count
    return {place: code for place, seen in columns.items() if (code := seen.most_common(1)[0][0])}


def _target(archive: zipfile.ZipFile, part: PurePosixPath, key: str, ending: str) -> PurePosixPath:
    """The part that one of a part's relationships leads to."""
    links = ElementTree.fromstring(archive.read(str(part.parent / "_rels" / f"{part.name}.rels")))
    target = next(link.attrib["Target"] for link in links if link.attrib[key].endswith(ending))
    return PurePosixPath(target[1:]) if target.startswith("/") else part.parent / target


def _ods_details(archive: zipfile.ZipFile, sheet: str) -> Details:
    with archive.open("content.xml") as part:
        if not any(map(_ODS_DETAILS.search, iter(lambda: part.read(_CHUNK_BYTES), b""))):
            return Details()
    merged, unsaved, row, inside = [], [], 0, False
    with archive.open("content.xml") as part:
        for event, element in ElementTree.iterparse(part, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                inside = element.get(f"{_TABLE}name") == sheet
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                column = 0
                for cell in element if inside else ():
                    down, across = (
                        _count(cell, f"{way}-spanned") - 1 for way in ("rows", "columns")
                    )
                    if down or across:
                        merged.append(((row, column), (row + down, column + across)))
                    if cell.get(f"{_TABLE}formula") and not cell.get(_VALUE_TYPE) and not len(cell):
                        unsaved.append(f"row {row + 1}")
                    column += _count(cell, "columns-repeated")
                row += inside * _count(element, "rows-repeated")
                element.clear()
    notices = (UnsavedFormulas(len(unsaved), unsaved[0], False),) if unsaved else ()
    return Details(tuple(merged), notices)


def _count(element: ElementTree.Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", 1))
