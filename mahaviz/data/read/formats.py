"""Tell a file's format from its content."""

import io
import re
import zipfile

from mahaviz.data.read.sizes import check_unpacked
from mahaviz.errors import DataError
from mahaviz.spec import Limits

SAVE_AS = "Save the table as CSV, xlsx, xls, ods or Parquet."
_FOREIGN = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "an image",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "a compressed archive",
    rb"SQLite format": "a database",
    rb"{\\rtf": "a text document",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|!--|(html|head|body|table|svg|meta|div)[\s>])": (
        "a web page or XML"
    ),
    rb"(\xef\xbb\xbf)?\s*(\[\s*[\[{]|\[\s*[\r\n\]]|{\s*[\"}])": "JSON",
}


def file_format(data: bytes, limits: Limits) -> str:
    """One of the formats of Reading."""
    if not data:
        raise DataError("The file is empty. Save or export the table again.")
    if data.startswith(b"PAR1\x15"):
        return "parquet"
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return "xls"
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_format(data, limits)
    for pattern, kind in _FOREIGN.items():
        if re.match(pattern, data[:1000]):
            raise DataError(f"The file is {kind}, not a table. {SAVE_AS}")
    return "text"


def damaged(kind: str) -> DataError:
    return DataError(f"The {kind} is truncated or damaged. Save or download it again.")


def _zip_format(data: bytes, limits: Limits) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise damaged("workbook") from error
    check_unpacked(sum(sizes.values()), limits)
    if any(name.startswith("xl/") for name in sizes):
        return "xlsx"
    if b"opendocument.text" not in data[:100] and "content.xml" in sizes:
        return "ods"
    raise DataError(f"The file is a zip archive or a document, not a table. {SAVE_AS}")
