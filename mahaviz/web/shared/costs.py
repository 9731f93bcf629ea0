"""Rough seconds of one core for each kind of work, from the runs in docs/performance.md.

They choose a queue, and the queues lie a factor of eight apart, so a factor of two is close enough.
"""

from mahaviz.data.table import Table
from mahaviz.spec import ESTIMATORS, Method
from mahaviz.stats.autocorrelation import BLOCKS, MOST_TRAINING_ROWS
from mahaviz.web.shared.uploads import Upload

# By a file's first bytes. A packed file is charged for all that it may unpack to.
_PER_BYTE = {b"PK": 2e-6, b"\xd0\xcf": 2e-7, b"PAR1": 1e-6, b"$FL": 1e-6}
_PER_BYTE_OF_TEXT = 4e-8
_SEARCHED_ROWS = 1500  # FastMCD's starts look at no more
_ADAPTIVE_FITS = 4


def reading(upload: Upload) -> float:
    with upload.path.open("rb") as file:
        start = file.read(4)
    rates = (rate for mark, rate in _PER_BYTE.items() if start.startswith(mark))
    return upload.size * next(rates, _PER_BYTE_OF_TEXT)


def reading_text(size: int) -> float:
    """The least that a file of so many bytes costs."""
    return size * _PER_BYTE_OF_TEXT


def passing(rows: int, columns: int) -> float:
    """To make, copy, score or draw a table."""
    return rows * (2e-7 + 3e-8 * columns)


def fitting(rows: int, columns: int, method: Method, in_time: bool = False) -> float:
    """`in_time`: with the refits that a time column may call for."""
    if in_time:
        refit = fitting(min(rows, MOST_TRAINING_ROWS), columns, method)
        return fitting(rows, columns, method) + BLOCKS * refit + 1e-6 * rows
    products = max(columns, 5) * min(max(columns, 5), rows)
    search = 1e-3 + products * (1e-7 * min(rows, _SEARCHED_ROWS) + 3e-9 * rows)
    fits = _ADAPTIVE_FITS if method.adaptive else 1
    return fits * (search * ESTIMATORS[method.method].cost + 2 * passing(rows, columns))


def writing(table: Table, kind: str) -> float:
    """To write a download, whose kind ends in its file's extension."""
    rows, columns = table.frame.shape
    if kind.endswith(".xlsx"):
        return 5e-6 * rows * (columns + 6)
    return 0.15 * kind.endswith(".html") + rows * (1e-6 + 3e-7 * (columns + 6))
