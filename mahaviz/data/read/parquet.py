"""Read a Parquet file, whose columns come with names and types."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mahaviz.data.build import chosen_rows, typed_table
from mahaviz.data.frames import frame_columns
from mahaviz.data.origin import Origin
from mahaviz.data.read.formats import damaged
from mahaviz.data.schema.records import Schema
from mahaviz.data.sizes import TEXT_COPIES, check_rows, check_shape, check_unpacked, most_letters
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices import Notice
from mahaviz.notices.phrases import quoted
from mahaviz.spec import Limits, ReadOptions

_NESTED_BYTES = 100  # what a value inside a list or struct takes on its way to text
_BATCH_CELLS = 1_000_000
_EXACT_TYPES = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def read_parquet(
    data: bytes, name: str, options: ReadOptions, limits: Limits, schema: Schema | None
) -> Table:
    source = pa.BufferReader(data)
    with _refusals():
        about = pq.read_metadata(source)
        check_rows(about.num_rows, limits)
        if not about.num_rows or not about.num_columns:
            raise DataError("It has no rows of data. Save the table with its rows.")
        file, fixed = _opened(source, about, about.num_rows, limits)
        groups = [file.read_row_group(k) for k in range(about.num_row_groups)]
        stored = _frame(pa.concat_tables(groups), fixed, limits)
    return parquet_table(*chosen_rows(stored, options), name, options, schema)


def parquet_table(
    stored: pd.DataFrame,
    origin: Origin,
    notices: list[Notice],
    name: str,
    options: ReadOptions,
    schema: Schema | None,
) -> Table:
    given = frame_columns(stored, origin, options, schema)
    given = replace(given, notices=(*notices, *given.notices))
    return typed_table(given, "parquet", name, options, schema)


def parquet_frames(source: Any, limits: Limits) -> Iterator[tuple[pd.DataFrame, bool]]:
    """Some rows at a time, and whether more follow."""
    with _refusals():
        about = pq.read_metadata(source)
        size, left = _BATCH_CELLS // max(about.num_columns, 1) + 1, about.num_rows
        if not left or not about.num_columns:
            raise DataError("It has no rows of data. Save the table with its rows.")
        file, fixed = _opened(source, about, min(size, left), limits)
        for group in range(about.num_row_groups):
            for batch in file.iter_batches(size, [group]):
                left -= len(batch)
                yield _frame(pa.Table.from_batches([batch]), fixed, limits), left > 0


def _opened(source: Any, about: Any, rows: int, limits: Limits) -> tuple[Any, int]:
    """The file, set to keep texts in their dictionaries, and the size of `rows` rows but for text.

    A small file can hold gigabytes of repeats, so they are counted before they are written out.
    """
    share = rows / about.num_rows
    check_shape(rows, about.num_columns, limits)
    groups = [about.row_group(k) for k in range(about.num_row_groups)]
    check_unpacked(share * sum(group.total_byte_size for group in groups), limits)
    flat = {
        field.name for field in about.schema.to_arrow_schema() if not pa.types.is_nested(field.type)
    }
    fixed, dictionaries = 0, []
    for j in range(about.num_columns):
        leaf, chunks = about.schema.column(j), [group.column(j) for group in groups]
        each = (8 if leaf.path in flat else _NESTED_BYTES) + TEXT_COPIES * max(leaf.length, 0)
        fixed += int(share * each * sum(chunk.num_values for chunk in chunks))
        check_unpacked(fixed, limits)
        encodings = {encoding for chunk in chunks for encoding in chunk.encodings}
        if leaf.physical_type != "BYTE_ARRAY":
            continue
        if "DELTA_BYTE_ARRAY" in encodings:
            longest = max(chunk.total_uncompressed_size for chunk in chunks)
            _check_shared_prefixes(source, leaf.path, longest, share, limits)
        elif "DELTA_LENGTH_BYTE_ARRAY" not in encodings:  # pyarrow reads neither as a dictionary
            dictionaries.append(leaf.path)
    return pq.ParquetFile(
        source,
        read_dictionary=dictionaries,
        coerce_int96_timestamp_unit="us",  # nanoseconds wrap
    ), fixed


def _check_shared_prefixes(
    source: Any, path: str, longest: int, share: float, limits: Limits
) -> None:
    """Measure, a few rows at a time, texts that are stored as changes to the one before."""
    size = 0
    rows = max(1, most_letters(limits) // max(longest, 1))
    for batch in pq.ParquetFile(source).iter_batches(rows, columns=[path]):
        size += batch.nbytes
        check_unpacked(share * TEXT_COPIES * size, limits)


def _frame(table: pa.Table, fixed: int, limits: Limits) -> pd.DataFrame:
    letters = sum(_letters(chunk) for column in table.columns for chunk in column.chunks)
    check_unpacked(fixed + TEXT_COPIES * letters, limits)
    categories = {
        entry["field_name"]
        for entry in (table.schema.pandas_metadata or {}).get("columns", [])
        if entry["pandas_type"] == "categorical"
    }
    for j, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        try:
            column.validate(full=True)
        except pa.ArrowInvalid as error:
            raise DataError(
                f"Column {quoted(name)} holds invalid values, such as text that is not UTF-8. "
                "Write the file again, or leave that column out."
            ) from error
        if pa.types.is_nested(column.type):
            texts = [None if cell is None else str(cell) for cell in column.to_pylist()]
            table = table.set_column(j, name, pa.array(texts, pa.string()))
        elif pa.types.is_time64(column.type):  # Python's times have no nanoseconds
            table = table.set_column(j, name, column.cast(pa.time64("us"), safe=False))
        elif pa.types.is_dictionary(column.type) and name not in categories:
            table = table.set_column(j, name, column.cast(column.type.value_type))
    gappy = any(c.null_count and c.type in _EXACT_TYPES for c in table.columns)
    frame: pd.DataFrame = table.to_pandas(types_mapper=_EXACT_TYPES.get if gappy else None)
    return frame


def _letters(array: pa.Array) -> int:
    """The bytes of text in an array, once its dictionaries are written out."""
    kind = array.type
    if pa.types.is_struct(kind):
        return sum(map(_letters, array.flatten()))
    if pa.types.is_nested(kind):
        return _letters(array.values)
    if pa.types.is_dictionary(kind) and not pa.types.is_primitive(kind.value_type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    return 0 if pa.types.is_primitive(kind) else int(array.nbytes)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError, OverflowError) as error:
        raise damaged("Parquet file") from error
