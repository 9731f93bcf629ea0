"""Read a column under its schema. No cell's value depends on another cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mahaviz.data.cells import EXACT_INTEGERS, Cells, cells_of
from mahaviz.data.origin import Assumed, Notation
from mahaviz.data.schema.dates import are_times
from mahaviz.data.schema.numbers import as_label, as_text, cell_units
from mahaviz.data.schema.parsed import ParsedCells, parse_cells
from mahaviz.data.schema.records import ColumnSchema, ColumnType, TimeSchema
from mahaviz.data.schema.times import read_times
from mahaviz.data.schema.values import Rows, Values, read_values
from mahaviz.notices import Notice, RowList
from mahaviz.notices import reading_values as say
from mahaviz.notices.phrases import LISTED

# Cells; the same once parsed; or a column whose type a DataFrame or a file has declared.
Source = Cells | ParsedCells | pd.Series

_NO_ROWS = np.arange(0)
_LABEL_DIGITS = 15


@dataclass(frozen=True)
class Column:
    """A column's values, and the cells that they were read from."""

    schema: ColumnSchema
    series: pd.Series
    cells: Cells | None = None  # None if the values say it all
    notices: tuple[Notice, ...] = ()
    assumed: Mapping[Notation, Assumed] = field(default_factory=dict)
    coded: Mapping[float, int] = field(default_factory=dict)  # the cells of each missing code

    @property
    def is_numeric(self) -> bool:
        return self.series.dtype.kind in "iuf"


def read_column(source: Source, schema: ColumnSchema, gaps: Rows = _NO_ROWS) -> Column:
    """`gaps` are rows that the file makes missing, whatever their cells hold."""
    if schema.role == "date" and not schema.conversion and not isinstance(source, pd.Series):
        source = as_parsed(source, schema.decimal)
        if (kind := _type_of_times(source, schema)) != schema.type:
            return replace(read_column(source, replace(schema, type=kind), gaps), schema=schema)
    if schema.type != "number":
        column = _text_column(source, schema)
        if len(gaps):
            column = replace(column, series=column.series.mask(column.series.index.isin(gaps)))
        return column
    if isinstance(source, pd.Series) and source.dtype.kind in "iuf":
        cells = cells_of(source) if str(source.dtype).lower() == "float32" else None
        return _number_column(schema, _stored_numbers(source), cells, gaps)
    if schema.conversion == "days":
        return _days_column(source, schema)
    return values_column(read_values(as_parsed(source, schema.decimal), schema), schema, gaps)


def as_parsed(source: Source, decimal: str) -> ParsedCells:
    if isinstance(source, ParsedCells) and source.decimal == decimal:
        return source
    return parse_cells(cells_of_source(source), decimal)


def values_column(read: Values, schema: ColumnSchema, gaps: Rows = _NO_ROWS) -> Column:
    """The column of some values, with a notice that names each cell that gave none."""
    parsed, notices = read.parsed, list[Notice]()
    if parsed.words.any():
        foreign = np.setdiff1d(read.foreign, gaps)
        if len(words := np.setdiff1d(np.flatnonzero(parsed.words), np.r_[foreign, gaps])):
            notices.append(say.StrayText(schema.name, *named_cells(parsed.cells, words)))
        if len(foreign):
            cells = named_cells(parsed.cells, foreign)
            notices.append(say.ForeignUnits(schema.name, *cells, schema.unit or ""))
    if parsed.units and not schema.duration and (not schema.unit or schema.unit == "%"):
        found = cell_units(parsed.cells.texts.filter(parsed.numbers)).dictionary.tolist()
        units = sorted({"", *parsed.units}.intersection(found))
        if len(units) > 1 and (not schema.unit or "" in units):
            notices.append(say.MixedUnits(schema.name, tuple(units)))
    if schema.conversion:
        notices.append(say.ConvertedColumn(schema.name, schema.conversion))
    column = _number_column(schema, parsed.values, parsed.cells, gaps, whole=True)
    assumed = {} if schema.conversion else read.assumed
    if not notices and not assumed:
        return column
    return replace(column, notices=(*column.notices, *notices), assumed=assumed)


def read_texts(texts: Sequence[str], schema: ColumnSchema) -> NDArray[np.float64]:
    """The value of each text as a cell of the column; NaN if it has none."""
    cells = Cells(pa.chunked_array([texts], pa.string()))
    column = read_column(cells, replace(schema, type="number", role="measurement"))
    return column.series.to_numpy(dtype=float)


def named_cells(cells: Cells, rows: Rows) -> tuple[RowList, tuple[str, ...]]:
    return RowList(rows), tuple(cells[rows[:LISTED]].strings())


def cells_of_source(source: Source) -> Cells:
    if isinstance(source, pd.Series):
        return cells_of(source)
    return source.cells if isinstance(source, ParsedCells) else source


def _type_of_times(parsed: ParsedCells, schema: ColumnSchema) -> ColumnType:
    """Times may come as dates in one file, and as Unix times or Excel's days in the next."""
    if schema.type == "text" and parsed.numbers.any() and not parsed.words.any():
        return "number"
    if schema.type == "number" and not parsed.numbers.any():
        return "text" if are_times(parsed.cells[:50].strings()) else "number"
    return schema.type


def _stored_numbers(column: pd.Series) -> NDArray[np.float64]:
    whole = column.dtype.kind in "iu" and not column.hasnans
    return column.to_numpy() if whole else column.to_numpy(dtype=float, na_value=np.nan)


def _number_column(
    schema: ColumnSchema,
    values: NDArray[np.float64],
    cells: Cells | None,
    gaps: Rows,
    whole: bool = False,
) -> Column:
    """A column in which gaps, infinities and missing codes are NaN.

    With `whole`, it holds integers if all are, so that a count shows as 17 and not as 17.0.
    """
    lost, notices = np.isinf(values), list[Notice]()
    if lost.any():
        notices.append(say.InfiniteValues(schema.name, RowList(np.flatnonzero(lost))))
    lost[gaps] = True
    coded = {}
    for code in schema.missing_codes:
        if count := int(np.count_nonzero(found := (values == code) & ~lost)):
            coded[code] = count
            lost |= found
    if lost.any():
        cells = Cells.of_numbers(values.astype(float)) if cells is None else cells
        values = np.where(lost, np.nan, values)
    elif whole and _are_whole(values[:20]) and _are_whole(values):
        values = values.astype(np.int64)
    return Column(schema, pd.Series(values, copy=False), cells, tuple(notices), coded=coded)


def _days_column(source: Source, schema: ColumnSchema) -> Column:
    texts = _text_column(source, replace(schema, type="text"))
    alone = replace(schema.time or TimeSchema(), parts={})
    times = read_times(texts.series.to_frame(schema.name), schema.name, alone).instants
    days = (times - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    cells = cells_of_source(source)
    parsed = ParsedCells(cells, days, texts.series.isna().to_numpy())
    return values_column(Values(parsed, {}, _NO_ROWS), schema)


def _text_column(source: Source, schema: ColumnSchema) -> Column:
    if isinstance(source, pd.Series):
        if source.dtype.kind == "M":
            return Column(schema, source)
        if source.dtype.kind in "iuf" and not has_long_numbers(source):
            return Column(schema, pd.Series(_stored_numbers(source), copy=False))
        declared = cells_of(source)
        texts = declared.all_text().to_pandas().where(source.notna())
        return Column(schema, texts, declared if source.dtype.kind == "b" else None)
    cells = cells_of_source(source)
    if schema.type == "text":
        return Column(schema, as_text(cells.all_text()).to_pandas(), cells)
    labels = as_label(cells.all_text())
    if (
        schema.type == "code"
        and are_plain_whole_numbers(labels[:100])
        and are_plain_whole_numbers(labels)
    ):
        return Column(schema, labels.cast(pa.int64()).to_pandas(), cells)
    return Column(schema, labels.to_pandas(), cells)


def has_long_numbers(column: pd.Series) -> bool:
    """Whether whole numbers with gaps among them would lose digits as floats."""
    gappy = column.dtype.kind in "iu" and column.hasnans
    return bool(gappy and (column.abs() >= EXACT_INTEGERS).any())


def are_plain_whole_numbers(labels: pa.ChunkedArray) -> bool:
    lengths = pc.binary_length(labels)
    padded = pc.and_(pc.starts_with(labels, "0"), pc.greater(lengths, 1))
    plain = pc.and_not(pc.ascii_is_decimal(labels), padded)
    return bool(pc.all(pc.and_(plain, pc.less_equal(lengths, _LABEL_DIGITS)), min_count=0).as_py())


def _are_whole(values: NDArray[np.float64]) -> bool:
    return bool(
        (values == np.rint(values)).all() and np.abs(values).max(initial=0) <= EXACT_INTEGERS
    )
