"""The two ways to a table's typed columns: infer their schema, or apply one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from mahaviz.data.origin import Origin
from mahaviz.data.schema.apply import are_plain_whole_numbers, cells_of_source, read_column
from mahaviz.data.schema.column_types import typed_columns
from mahaviz.data.schema.conversion import as_numbers
from mahaviz.data.schema.decimal_mark import decide_marks
from mahaviz.data.schema.missing_codes import find_codes
from mahaviz.data.schema.numbers import as_text
from mahaviz.data.schema.parsed import ParsedCells
from mahaviz.data.schema.records import ColumnSchema, ColumnType, Role, Schema
from mahaviz.data.schema.roles import Roles, column_roles
from mahaviz.data.schema.time_columns import time_schemas
from mahaviz.data.schema.typed import Typed, assembled
from mahaviz.notices import Notice
from mahaviz.notices.reading_values import TwoValuedColumns
from mahaviz.spec import ReadOptions


@dataclass(frozen=True, eq=False)
class Untyped:
    """The columns that a file or a DataFrame holds, before their meaning is decided."""

    columns: Mapping[str, ParsedCells | pd.Series]
    origin: Origin
    notices: Sequence[Notice] = ()
    separator: str | None = None
    decimal: str | None = None  # None if no cell shows it


def infer_schema(given: Untyped, options: ReadOptions) -> tuple[Typed, Roles | None]:
    """Decide how each column is read, and read it. The roles are returned if they still hold."""
    columns = typed_columns(given.columns, given.origin, options)
    schema = Schema({}, given.separator, given.decimal)
    return with_roles(assembled(columns, schema, given.origin, given.notices), options)


def apply_schema(given: Untyped, schema: Schema, options: ReadOptions) -> Typed:
    """Read the columns that a schema knows as it says, under its names. Infer only the others."""
    names = schema.matched(given.columns)
    sources = {names.get(name, name): source for name, source in given.columns.items()}
    origin = given.origin.renamed(names)
    columns = {
        name: read_column(source, own, origin.gaps_in(name))
        for name, source in sources.items()
        if (own := _schema_for(schema, name, source, options))
    }
    others = typed_columns({n: s for n, s in sources.items() if n not in columns}, origin, options)
    columns = {name: columns.get(name) or others[name] for name in sources}
    typed = assembled(columns, Schema({}, given.separator, given.decimal), origin, given.notices)
    if not others:
        return typed
    part = replace(typed, frame=typed.frame[list(others)])
    found = with_roles(part, options)[0].schema.columns
    return typed.read_as(found[name] for name in others)


def reapply_schema(typed: Typed, schema: Schema, options: ReadOptions) -> Typed:
    """As `apply_schema`, for columns that were already read. Those that it reads alike stay."""
    names = schema.matched(typed.frame.columns)
    if any(old != new for old, new in names.items()):
        typed = typed.renamed(names)
    own = typed.schema.columns
    wanted = {
        name: _overruled(schema.columns[name], options)
        for name in names.values()
        if own[name] is not schema.columns[name] and not _says_nothing(schema.columns[name])
    }
    if other := [name for name in wanted if wanted[name].decimal != own[name].decimal]:
        marks = [own[name].decimal for name in other]
        if schema.knows_decimal(separator := typed.schema.separator):
            texts = [cells_of_source(typed.source(name)).texts for name in other]
            marks = list(decide_marks(other, texts, separator, options.decimal, schema).columns)
        wanted |= {n: replace(wanted[n], decimal=m) for n, m in zip(other, marks, strict=True)}
    return typed.read_as(_as_found(typed, c) if c.type == "unknown" else c for c in wanted.values())


def _as_found(typed: Typed, unknown: ColumnSchema) -> ColumnSchema:
    """A column's own schema, with numbers wherever they can be had, and the given missing codes."""
    name = unknown.name
    own = typed.schema.columns[name]
    if own.type == "code":
        own = replace(own, type="number")
    elif own.type != "number" and unknown.role == "measurement":
        own = as_numbers(typed.frame[name], own, typed.origin.codes.get(name, {})) or own
    return replace(own, missing_codes=unknown.missing_codes)


def _says_nothing(own: ColumnSchema) -> bool:
    return own.role == "empty" and own.type == "number"


def _schema_for(
    schema: Schema, name: str, source: ParsedCells | pd.Series, options: ReadOptions
) -> ColumnSchema | None:
    """A column's schema, with what the options overrule. None if it has nothing to say."""
    own = schema.columns.get(name)
    if own is None or own.type == "unknown" or _says_nothing(own):
        return None
    if isinstance(source, ParsedCells):
        own = replace(own, decimal=source.decimal)
    return _overruled(own, options)


def _overruled(own: ColumnSchema, options: ReadOptions) -> ColumnSchema:
    """An option that is given for new rows goes before the schema."""
    if options.detection_limits:
        own = replace(own, bounds=options.detection_limits)
    if options.missing_codes == "numbers":
        own = replace(own, missing_codes=())
    if options.date_order and own.time:
        own = replace(own, time=replace(own.time, order=options.date_order))  # type: ignore[arg-type]
    return own


def with_roles(typed: Typed, options: ReadOptions) -> tuple[Typed, Roles | None]:
    """Complete a schema of types with roles, missing codes and times."""
    drafts = {name: typed.schema.columns[name] for name in typed.frame.columns}
    settled: dict[str, Role] = {n: c.role for n, c in drafts.items() if c.role != "measurement"}
    roles = column_roles(typed.frame, typed.origin, settled)
    codes = (
        {} if options.missing_codes == "numbers" else find_codes(typed.frame, roles.measurements)
    )
    if codes:
        typed = typed.read_as(replace(drafts[n], missing_codes=c) for n, c in codes.items())
        roles = column_roles(typed.frame, typed.origin, settled)
    dated = [name for name, role in roles.kinds.items() if role == "date"]
    times = time_schemas(typed.frame, dated, roles.time_parts, options.date_order)  # type: ignore[arg-type]
    schemas = []
    for name, role in roles.kinds.items():
        if role != "measurement":
            own = replace(typed.schema.columns[name], role=role, time=times.get(name))
            schemas.append(as_labels(own) if _holds_labels(typed, own, roles) else own)
    before, typed = typed.frame, typed.read_as(schemas)
    # One or two such columns are likely a group or the truth. More are likely the items of a test.
    items = tuple(name for name, role in roles.kinds.items() if role == "two_values")
    if len(items) > 2:
        typed = replace(typed, notices=(*typed.notices, TwoValuedColumns(items)))
    return typed, roles if typed.frame is before else None


def as_labels(own: ColumnSchema) -> ColumnSchema:
    if own.type in ("label", "code"):
        return own
    kind: ColumnType = "code" if own.type == "number" else "label"
    role = "category" if own.role == "measurement" else own.role
    return ColumnSchema(own.name, kind, own.decimal, role=role, time=own.time)


def _holds_labels(typed: Typed, own: ColumnSchema, roles: Roles) -> bool:
    """Whether a column names things. Beside one or two other values, NA more likely is a gap."""
    if own.type == "text":
        return own.role in ("text", "id") and own.name not in roles.truths
    if own.type != "number" or own.role not in ("id", "category", "row_number"):
        return False
    if own.name not in typed.origin.cells or not typed.frame[own.name].hasnans:
        return True
    return not are_plain_whole_numbers(as_text(typed.origin.cells[own.name].all_text()))
