"""The refusals of what is past a limit."""

from pathlib import Path

from mahaviz.errors import DataError
from mahaviz.spec import Limits

MB = 1_000_000
# A file may be wider than an analysis, as the user can choose among its columns.
_WIDTH_FACTOR = 25


def read_bytes(path: Path, limits: Limits) -> bytes:
    """The whole of a file or a pipe."""
    most = limits.max_file_mb * MB
    data = b""
    try:
        size = path.stat().st_size
        if size <= most:
            with path.open("rb") as file:
                data = file.read((size or most) + 1)
    except OSError as error:
        raise DataError(f"{error.strerror}: {path}. Check the path.") from error
    if max(size, len(data)) > most:
        raise DataError(
            f"The file is larger than the limit of {limits.max_file_mb:,} MB. "
            "Save fewer rows or columns, or raise MAHAVIZ_MAX_FILE_MB."
        )
    return data


def check_rows(rows: int, limits: Limits) -> None:
    if rows > limits.max_rows:
        raise DataError(
            f"The table has more rows than the limit of {limits.max_rows:,}. "
            "Save fewer rows, or raise MAHAVIZ_MAX_ROWS."
        )


def check_unpacked(size: int, limits: Limits) -> None:
    if size > limits.max_unpacked_mb * MB:
        raise DataError(
            f"The file unpacks to more than the limit of {limits.max_unpacked_mb:,} MB. "
            "Save fewer rows or columns, or raise MAHAVIZ_MAX_UNPACKED_MB."
        )


def check_shape(rows: int, columns: int, limits: Limits) -> None:
    """Refuse a rectangle of cells before it is built. Empty cells take room too."""
    if columns > (widest := _WIDTH_FACTOR * max(limits.max_columns, Limits.max_columns)):
        raise DataError(
            f"The table has {columns:,} columns, and the limit is {widest:,} in a file and "
            f"{limits.max_columns:,} in an analysis. Save fewer, or raise MAHAVIZ_MAX_COLUMNS."
        )
    check_unpacked(8 * rows * columns, limits)
