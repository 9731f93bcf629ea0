"""Decide how a text column becomes numbers, if the user wants to analyse it all the same."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from mahaviz.data.cells import Cells
from mahaviz.data.schema.apply import read_texts
from mahaviz.data.schema.column_types import with_notations
from mahaviz.data.schema.notations import is_duration
from mahaviz.data.schema.parsed import parse_cells
from mahaviz.data.schema.records import ColumnSchema
from mahaviz.data.schema.roles import YES_NO
from mahaviz.data.schema.units import WITH_UNIT

_MOST_TEXTS = 2000


def as_numbers(
    column: pd.Series, schema: ColumnSchema, codes: Mapping[str, float]
) -> ColumnSchema | None:
    """The schema that makes numbers of a column. None if it holds mere words."""
    texts = list(map(str, column.dropna().unique()[:_MOST_TEXTS]))
    schema = replace(schema, type="number")
    if codes:
        return replace(schema, conversion="codes", levels=dict(codes))
    if schema.role == "date" and texts and not is_duration(texts[0]):
        return replace(schema, conversion="days")
    if texts and {text.lower() for text in texts} <= YES_NO.keys():
        return replace(schema, conversion="yes_no", levels=dict(YES_NO))
    parsed = parse_cells(Cells(pa.chunked_array([texts], pa.string())), schema.decimal)
    read = with_notations(parsed, schema)
    units = {found[3] for found in map(WITH_UNIT.fullmatch, texts) if found}
    if len(units) == 1 and not (read.unit or read.duration or parsed.numbers.any()):
        read = replace(read, unit=units.pop())
    count = np.count_nonzero(~np.isnan(read_texts(texts, read)))
    if count > 1 or parsed.numbers.any():
        return replace(read, conversion="seconds" if read.duration else "numbers")
    if len(texts) != 2:
        return None
    return replace(schema, conversion="two_values", levels={min(texts): 0.0, max(texts): 1.0})
