"""Decide which columns hold a time, which of them belong together, and how they are written."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.data.cells import cells_of
from mahaviz.data.names import Hint, name_words
from mahaviz.data.schema.dates import WrittenTimes, iso_moments, month_number, take_apart
from mahaviz.data.schema.records import DateOrder, NumberTime, TimeSchema
from mahaviz.data.schema.times import (
    DOTTED_CLOCK,
    UNIX_UNITS,
    Times,
    clock_seconds,
    compact_moments,
    date_order,
    either_way,
    read_times,
    texts_of,
)
from mahaviz.data.schema.typed import Typed
from mahaviz.errors import DataError
from mahaviz.notices import Notice, RowList
from mahaviz.notices import reading_values as say
from mahaviz.notices.phrases import LISTED, quoted

_UNIX_SECONDS = (946_684_800, 2_208_988_800)  # the years 2000 to 2040
_EXCEL_DAYS = (20_000, 70_000)  # the years 1954 to 2091
_SAMPLE_ROWS = 2000
# The names of each part of a time, and its greatest value.
_PARTS = {
    "year": ("year|yr|yy|yyyy|jahr|année|año|연도|년도?|年", 2200),
    "month": ("month|mon?|mm|mnth|monat|mois|mes|월|月", 12),
    "day": ("day|dd?|dy|day of month|tag|jour|día|일|日", 31),
    "day_of_year": ("doy|day of year|julian day|jday|yday", 366),
    "hour": ("hour|hr|hh|hour ending|hour of day|stunde|heure|hora|시|時", 24),
    "minute": (r"minute|min|mn|mm( \d)?|분|分", 59),
    "second": ("second|sec|ss|sekunde|초|秒", 60),
}
_CLOCK = re.compile(r"(오[전후] ?)?\d+:\d\d(:[\d.,]+)?( ?[AaPp]\.?[Mm]\.?)?( ?[-+A-Z][-+\w:]*)?")


def time_parts(frame: pd.DataFrame, dated: list[str]) -> dict[str, str]:
    """The columns that make up one time: a date and a time of day, or year, month, day and so on.

    `dated` holds the columns that are dates or times on their own.
    """
    names = [name for name in frame.columns if len(name) < 15 and not name[-2:].isdigit()]
    parts = _calendar_parts(frame, names, ("year", "month", "day"), {})
    if len(parts) == 1:
        parts = _calendar_parts(frame, names, ("day_of_year",), parts)
    if (
        len(dated) < 2
        and not parts
        and not any(re.fullmatch(_PARTS["hour"][0], name_words(n)) for n in names if dated)
    ):
        return {}
    clocks = [name for name in dated if _is_clock(name, _first_texts(frame[name]))]
    if not {"day", "day_of_year"} & parts.keys():
        others = [name for name in dated if name not in (*clocks, *parts.values())]
        if not (days := [name for name in others if _is_day(frame[name])]):
            return parts if len(parts) > 1 else {}
        pairs = [(a, b) for a, b in pairwise(frame.columns) if a in days and b in clocks]
        parts, clocks = (
            ({"date": pairs[0][0]}, [pairs[0][1]]) if pairs else ({"date": days[0]}, clocks)
        )
    if len(clocks) == 1:
        return parts | {"clock": clocks[0]}
    parts = _calendar_parts(frame, names, ("hour", "minute", "second"), parts)
    return parts if len(parts) > 1 else {}


def time_schemas(
    frame: pd.DataFrame, dated: list[str], parts: dict[str, str], order: DateOrder | None
) -> dict[str, TimeSchema]:
    """Dates that can be read either way round follow the other dates of the table."""
    own = {name: time_schema(frame[name]) for name in dated}
    shown = next(filter(None, (s.order for n, s in own.items() if n != parts.get("clock"))), None)
    schemas = {n: replace(s, order=order or s.order or shown) for n, s in own.items()}
    joined = schemas.get(parts.get("date", ""), TimeSchema())
    if "clock" in parts:
        joined = replace(joined, zone=schemas[parts["clock"]].zone)
    return schemas | dict.fromkeys(parts.values(), replace(joined, parts=parts))


def chosen_time(typed: Typed, column: str, order: str | None) -> tuple[Typed, Times]:
    """The times of a column, and the columns with a schema for it and notices of any doubt."""
    own, cells = typed.schema.columns[column], typed.frame[column]
    schema = own.time or time_schema(cells)
    parts = {part: typed.frame[name] for part, name in schema.parts.items() if name in typed.frame}
    dates, guess = parts.get("date", cells), None
    notices: list[Notice] = []
    if dates.dtype.kind in "iuf" and (schema.numbers or own.type == "text"):
        form = time_schema(dates.rename("date")).numbers  # a batch may have its own
        schema = replace(schema, numbers=form or schema.numbers)
    if order:
        schema = replace(schema, order=cast(DateOrder, order))
    elif not schema.order and (written := _written(dates, parts.get("clock"))):
        guess, shown = date_order(written)
        if shown:
            schema = replace(schema, order=guess)
        elif example := either_way(written):
            notices.append(say.date_order_doubt(str(dates.name), example, guess))
    times = read_times(typed.frame, column, replace(schema, order=schema.order or guess))
    unread = np.flatnonzero(pd.isna(times.local) & cells.notna())
    if not own.time and 2 * len(unread) >= max(cells.count(), 1):
        raise DataError(
            f"Column {quoted(column)} does not hold dates or numbers, such as "
            f"{quoted(str(cells.iloc[unread[0]]))}. Choose another time column, or write its cells "
            "like 2024-01-31 14:05."
        )
    if len(unread):
        pieces = (cells_of(c.iloc[unread[:LISTED]]).strings() for c in parts.values() or [cells])
        texts = tuple(map(" ".join, zip(*pieces, strict=True)))
        notices.append(say.UnreadTimes(column, RowList(unread), texts))
    kept = (n for n in typed.notices if not isinstance(n, say.UnreadTimes | say.DateOrderDoubt))
    typed = replace(typed, notices=(*kept, *notices))
    return typed.read_as([replace(own, time=schema)]), times


def _written(dates: pd.Series, clock: pd.Series | None) -> WrittenTimes | None:
    """Dates whose order may be in doubt, with any times of day, whose steps help to show it."""
    if dates.dtype.kind in "iufM" or iso_moments(texts_of(dates[:1000])) is not None:
        return None
    written = take_apart(texts_of(dates))
    return written if clock is None else replace(written, seconds=clock_seconds(clock)[0])


def time_schema(column: pd.Series) -> TimeSchema:
    """How one column is written."""
    if column.dtype.kind in "iuf":
        values = column.dropna().to_numpy(dtype=float)
        return TimeSchema(number_time(str(column.name), values))
    present = column.dropna()
    if column.dtype.kind == "M":
        offset = present.iloc[0].utcoffset() if len(present) else None
        return TimeSchema(zone=round(offset.total_seconds() / 60) if offset else 0)
    texts = texts_of(present.iloc[:: len(present) // _SAMPLE_ROWS + 1])
    if iso_moments(texts) is not None:
        return TimeSchema()
    written = take_apart(texts)
    order, shown = date_order(written)
    zones = written.offsets[~np.isnan(written.offsets)]
    return TimeSchema(order=order if shown else None, zone=int(zones[0]) if len(zones) else 0)


def is_dotted_clock(name: str, texts: list[str]) -> bool:
    """Whether cells such as 18.30.00 are times of day, which only their name can tell."""
    return Hint.TIME_ALONE.fits(name) and all(re.match(DOTTED_CLOCK, text) for text in texts)


def number_time(name: str, values: NDArray[np.float64]) -> NumberTime | None:
    """The kind of time that some numbers could be."""
    if not len(values):
        return None
    low, high = values.min(), values.max()
    for unit, size in UNIX_UNITS.items():
        if _UNIX_SECONDS[0] <= low / size <= high / size < _UNIX_SECONDS[1]:
            return unit
    in_range = any(1900 <= low / size <= high / size <= 2100 for size in (1e4, 1e8, 1e10))
    if in_range and not np.isnat(compact_moments(values)).any():
        return "compact"
    if not _EXCEL_DAYS[0] <= low <= high <= _EXCEL_DAYS[1]:
        return None
    # Under a name such as "time", whole numbers may as well be seconds or steps.
    within_days = Hint.TIME.fits(name) and np.any(values % 1) and high - low < len(values)
    return "excel" if Hint.DATE.fits(name) or within_days else None


def _calendar_parts(
    frame: pd.DataFrame, names: list[str], wanted: tuple[str, ...], parts: dict[str, str]
) -> dict[str, str]:
    """The parts so far, and the wanted ones up to the first that has no column."""
    for part in wanted:
        free = (name for name in names if name not in parts.values())
        named = (name for name in free if re.fullmatch(_PARTS[part][0], name_words(name)))
        if not (name := next((n for n in named if _holds_part(frame[n], part)), None)):
            break
        parts = parts | {part: name}
    return parts


def _holds_part(column: pd.Series, part: str) -> bool:
    values = column.dropna().unique()
    if not len(values):
        return False
    if column.dtype.kind not in "iuf":
        return part == "month" and all(map(month_number, map(str, values[:20])))
    least = 1000 if part == "year" and name_words(str(column.name)) != "yy" else 0
    return not np.any(values % 1) and least <= values.min() <= values.max() <= _PARTS[part][1]


def _first_texts(column: pd.Series) -> list[str]:
    return list(texts_of(column.dropna().iloc[:50]).to_pylist())


def _is_clock(name: str, texts: list[str]) -> bool:
    clocks = sum(bool(_CLOCK.fullmatch(text)) for text in texts)
    return clocks > 0.8 * len(texts) or is_dotted_clock(name, texts)


def _is_day(column: pd.Series) -> bool:
    """Whether a column holds dates without a time of day."""
    if column.dtype.kind in "iuf":
        values = column.dropna().to_numpy(dtype=float)
        form = number_time(str(column.name), values)
        return form in ("compact", "excel") and not np.any(values % 1) and values.max() < 1e8
    return not any(re.search(r"\d:\d", t.replace("00:00:00", "")) for t in _first_texts(column))
