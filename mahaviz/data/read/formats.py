"""Tell a file's format from its content."""

import io
import re

from mahaviz.data.sizes import check_unpacked
from mahaviz.errors import DataError
from mahaviz.spec import Limits

SAVE_AS = "Save the table as CSV, xlsx, xls, ods or Parquet."
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # the stream that holds a protected xlsx
_TABLES = {
    rb"PAR1\x15": "parquet",
    rb"\xd0\xcf\x11\xe0": "xls",
    rb"PK\x03\x04|PK\x05\x06": "zip",
    rb"\$FL[23]@": "spss",
    rb"<stata_dta>|[h-s][\x01\x02]\x01": "stata",
}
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
    kind = _signature(data)
    if kind == "xls" and _ENCRYPTED in data:
        raise has_password()
    if kind == "zip":
        return _zip_format(data, limits)
    if kind in _FOREIGN.values():
        raise DataError(f"The file is {kind}, not a table. {SAVE_AS}")
    return kind


def is_text(start: bytes) -> bool:
    return _signature(start) == "text"


def is_parquet(start: bytes) -> bool:
    return _signature(start) == "parquet"


def damaged(kind: str) -> DataError:
    return DataError(f"The {kind} is truncated or damaged. Save or download it again.")


def has_password() -> DataError:
    return DataError("The workbook is password-protected. Save a copy without a password.")


def zip_sizes(data: bytes) -> dict[str, int]:
    """What each part of a zip archive unpacks to."""
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return {entry.filename: entry.file_size for entry in archive.infolist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise damaged("workbook") from error


def _signature(data: bytes) -> str:
    kinds = (kind for start, kind in (_TABLES | _FOREIGN).items() if re.match(start, data[:1000]))
    return next(kinds, "text")


def _zip_format(data: bytes, limits: Limits) -> str:
    sizes = zip_sizes(data)
    check_unpacked(sum(sizes.values()), limits)
    if "encrypted-package" in sizes:
        raise has_password()
    if "content.xml" in sizes and b"opendocument.text" not in data[:100]:
        return "ods"
    documents = ("word/", "ppt/")
    if any(name.startswith("xl/") for name in sizes) or (
        "_rels/.rels" in sizes and not any(name.startswith(documents) for name in sizes)
    ):
        return "xlsx"
    raise DataError(f"The file is a zip archive or a document, not a table. {SAVE_AS}")
