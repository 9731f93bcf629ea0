"""Read a Parquet file, whose columns come with names and types."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from mahaviz.data.cells import cell_text
from mahaviz.data.frames import tidy_frame
from mahaviz.data.read.footer import summary_rows
from mahaviz.data.read.formats import damaged
from mahaviz.data.read.grid import preview_of
from mahaviz.data.read.sizes import check_rows, check_shape, check_unpacked
from mahaviz.data.table import Reading, Table
from mahaviz.errors import DataError
from mahaviz.spec import Limits, ReadOptions


def read_parquet(data: bytes, name: str, options: ReadOptions, limits: Limits) -> Table:
    try:
        stored = _load(data, limits).to_pandas()
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise damaged("Parquet file") from error
    if stored.empty:
        raise DataError("It has no rows of data. Save the table with its rows.")
    frame, notices = tidy_frame(stored, options.decimal)
    numeric = [c for c in frame if pd.api.types.is_any_real_numeric_dtype(frame[c])]
    texts = [column for name, column in frame.items() if name not in numeric]

    def label(row: int) -> str:
        return next((c.iat[row] for c in texts if isinstance(c.iat[row], str)), "")

    values = [frame[column].to_numpy(dtype=float) for column in numeric]
    end, totals = summary_rows(values, label, np.arange(len(frame)))
    head = [list(frame), *frame.head(20).astype(object).to_numpy().tolist()]
    preview = preview_of([list(map(cell_text, row)) for row in head], 1)
    return Table(
        frame.iloc[:end],
        name,
        (*notices, *totals),
        Reading("parquet", preview=preview),
        options=options,
    )


def _load(data: bytes, limits: Limits) -> pa.Table:
    """Texts stay in their dictionaries until it is known what they unpack to."""
    about = pyarrow.parquet.read_metadata(pa.BufferReader(data))
    check_rows(about.num_rows, limits)
    check_shape(about.num_rows, about.num_columns, limits)
    groups = map(about.row_group, range(about.num_row_groups))
    check_unpacked(sum(group.total_byte_size for group in groups), limits)
    schema = about.schema.to_arrow_schema()
    kinds = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    texts = [field.name for field in schema if field.type in kinds]
    table = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read()
    chunks = (
        c for column in table.columns if column.type not in schema.types for c in column.chunks
    )
    sizes = (
        pc.sum(pc.binary_length(c.dictionary).take(c.indices)).as_py() or 0
        for c in chunks
        if pa.types.is_dictionary(c.type)
    )
    check_unpacked(table.nbytes + sum(sizes), limits)
    return table.cast(schema)
