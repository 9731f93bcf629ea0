"""The refusals of what is past a limit."""

from pathlib import Path

from mahaviz.errors import DataError
from mahaviz.spec import Limits

MB = 1_000_000
TEXT_COPIES = 5  # how many times over a text is in memory while it is read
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
        raise unreadable(path, error) from error
    check_file(max(size, len(data)), limits)
    return data


def unreadable(path: object, error: OSError) -> DataError:
    return DataError(f"{error.strerror}: {path}. Check the path.")


def check_file(size: int, limits: Limits) -> None:
    if size > limits.max_file_mb * MB:
        raise DataError(
            f"The file is larger than the limit of {limits.max_file_mb:,} MB. "
            "Save fewer rows or columns, or raise MAHAVIZ_MAX_FILE_MB."
        )


def check_rows(rows: int, limits: Limits) -> None:
    if rows > limits.max_rows:
        raise DataError(
            f"The table has more rows than the limit of {limits.max_rows:,}. "
            "Save fewer rows, or raise MAHAVIZ_MAX_ROWS."
        )


def check_unpacked(size: float, limits: Limits) -> None:
    if size > limits.max_unpacked_mb * MB:
        raise too_much_unpacked(limits)


def check_text(size: int, limits: Limits) -> None:
    check_unpacked(TEXT_COPIES * size, limits)


def most_letters(limits: Limits) -> int:
    """The most text that a packed file may hold."""
    return limits.max_unpacked_mb * MB // TEXT_COPIES


def too_much_unpacked(limits: Limits, sheet: bool = False) -> DataError:
    remedy = "Delete stray cells far from the table, save" if sheet else "Save"
    return DataError(
        f"Unpacked and read, the file would take more than the limit of {limits.max_unpacked_mb:,} "
        f"MB. {remedy} fewer rows or columns, or raise MAHAVIZ_MAX_UNPACKED_MB."
    )


def check_shape(rows: int, columns: int, limits: Limits) -> None:
    """Refuse a rectangle of cells before it is built. Empty cells take room too."""
    if columns > (widest := _WIDTH_FACTOR * max(limits.max_columns, Limits.max_columns)):
        raise DataError(
            f"The table has {columns:,} columns, and the limit is {widest:,} in a file and "
            f"{limits.max_columns:,} in an analysis. Save fewer, or raise MAHAVIZ_MAX_COLUMNS."
        )
    check_unpacked(8 * rows * columns, limits)
