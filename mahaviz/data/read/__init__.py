"""Find the table in a file."""

from os import PathLike
from pathlib import Path

import pyarrow as pa

from mahaviz.data.read.formats import file_format
from mahaviz.data.read.grid import grid_table
from mahaviz.data.read.parquet import read_parquet
from mahaviz.data.read.sizes import read_bytes
from mahaviz.data.read.text import text_grid
from mahaviz.data.read.workbook import read_workbook
from mahaviz.data.table import ReadError, Table
from mahaviz.errors import DataError
from mahaviz.spec import Limits, ReadOptions

_DETECT = ReadOptions()


def read_table(
    path: str | PathLike[str],
    options: ReadOptions = _DETECT,
    limits: Limits | None = None,
    name: str | None = None,
) -> Table:
    """Read a table, whatever the file's extension. `name` is what messages call the file."""
    name = name or Path(path).name or str(path)
    limits = limits or Limits.from_environment()
    try:
        return _read(Path(path), name, options, limits)
    except DataError as error:
        reading = error.reading if isinstance(error, ReadError) else None
        raise ReadError(f"Cannot read {name}. {error}", reading) from None
    finally:
        pa.default_memory_pool().release_unused()


def _read(path: Path, name: str, options: ReadOptions, limits: Limits) -> Table:
    data = read_bytes(path, limits)
    kind = file_format(data, limits)
    if kind == "parquet":
        return read_parquet(data, name, options, limits)
    if kind != "text":
        return read_workbook(data, kind, name, options, limits)
    grid = text_grid(data, options, limits)
    del data  # makes room for the numbers
    return grid_table(grid, name, options, limits)
