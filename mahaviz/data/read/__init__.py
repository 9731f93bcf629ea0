"""Read the table in a file: bytes, then grid, layout and typed columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import pyarrow as pa

from mahaviz.data.build import grid_table
from mahaviz.data.origin import ReadError
from mahaviz.data.read.formats import file_format
from mahaviz.data.read.text import text_grid
from mahaviz.data.schema.records import Schema
from mahaviz.data.sizes import read_bytes
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.spec import Limits, ReadOptions

_DETECT = ReadOptions()


def read_table(
    path: str | PathLike[str],
    options: ReadOptions = _DETECT,
    limits: Limits | None = None,
    name: str | None = None,
    schema: Schema | None = None,
) -> Table:
    """Read a table, whatever the file's extension. `name` is what messages call the file.

    Its columns are read under the schema, if one is given.
    """
    name = name or Path(path).name or str(path)
    limits = limits or Limits.from_environment()
    with naming_the_file(name):
        return table_in(read_bytes(Path(path), limits), name, options, limits, schema)


def table_in(
    data: bytes, name: str, options: ReadOptions, limits: Limits, schema: Schema | None
) -> Table:
    """The table in the content of a file. Each reader but that of text is imported on demand."""
    kind = file_format(data, limits)
    if kind == "text":
        grid = text_grid(data, options, limits, schema)
        del data  # makes room for the numbers
        return grid_table(grid, name, options, limits, schema)
    if kind == "parquet":
        from mahaviz.data.read.parquet import read_parquet

        return read_parquet(data, name, options, limits, schema)
    if kind in ("spss", "stata"):
        from mahaviz.data.read.labelled import read_labelled

        return read_labelled(data, kind, name, options, limits, schema)
    from mahaviz.data.read.workbook import read_workbook

    return read_workbook(data, kind, name, options, limits, schema)


@contextmanager
def naming_the_file(name: str) -> Iterator[None]:
    """Put the file's name before any refusal."""
    try:
        yield
    except DataError as error:
        reading = error.reading if isinstance(error, ReadError) else None
        raise ReadError(f"Cannot read {name}. {error}", reading) from None
    finally:
        pa.default_memory_pool().release_unused()
