"""Read a column, or several together, as points in time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mahaviz.data.cells import cells_of
from mahaviz.data.schema.dates import (
    Moments,
    WrittenTimes,
    after,
    iso_moments,
    month_number,
    take_apart,
)
from mahaviz.data.schema.records import DateOrder, NumberTime, TimeSchema

UNIX_UNITS: dict[NumberTime, float] = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
DOTTED_CLOCK = r"^(\d\d?)\.(\d\d)\.(\d\d)$"
_PART_SECONDS = {"hour": 3600, "minute": 60, "second": 1}
_HOUR, _DAY = np.timedelta64(3600, "s"), np.timedelta64(1, "D")
_CHANGE_HOURS = (23, 0, 1, 2, 3)  # the hours that repeat, somewhere, when clocks go back


@dataclass(frozen=True, eq=False)
class Times:
    """Each row's time, as datetime64 with NaT for none, or as floats if it is a plain number."""

    local: NDArray[Any]  # on the writer's clock: what to show, and what a daily cycle follows
    instants: NDArray[Any]  # what to sort by. It runs on where that clock goes back.


def read_times(frame: pd.DataFrame, column: str, schema: TimeSchema) -> Times:
    parts = {part: name for part, name in schema.parts.items() if name in frame}
    if "year" in parts:
        local, offsets = _calendar_days(frame, parts), None
    else:
        local, offsets = _column_moments(frame[parts.get("date", column)], schema)
    if local.dtype.kind != "M":
        return Times(local, local)
    if "clock" in parts and {"date", "year"} & parts.keys():
        seconds, offsets = clock_seconds(frame[parts["clock"]])
        local = after(local, seconds)
    if "day_of_year" in parts:
        local = after(local, 86_400 * (_numbers(frame[parts["day_of_year"]]) - 1))
    for part in sorted(parts.keys() & _PART_SECONDS.keys()):
        local = after(local, _PART_SECONDS[part] * _numbers(frame[parts[part]]))
    if offsets is None or np.isnan(offsets).all():
        return Times(local, _unfolded(local))
    return Times(local, after(local, 60 * np.nan_to_num(schema.zone - offsets)))


def clock_seconds(column: pd.Series) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The seconds since midnight in a column of times of day, and any offsets from UTC."""
    clock = take_apart(pc.replace_substring_regex(texts_of(column), DOTTED_CLOCK, r"\1:\2:\3"))
    bare = np.array([not text for text in clock.dates], dtype=bool)[clock.places]
    return np.where(bare, clock.seconds, np.nan), clock.offsets


def date_order(written: WrittenTimes) -> tuple[DateOrder, bool]:
    """The order in which dates such as 05/01/26 are written, and whether they show it.

    The order that reads most dates wins. Of equals, one shows itself by steps from row to row that
    are even where the other's are not. Failing that, the shorter path is a guess.
    """
    first = next(filter(None, map(re.compile(r"\d\d?([./-]) ?\d\d?\1").match, written.dates)), None)
    if first is None:
        return "day_first", False
    orders: list[DateOrder] = ["month_first", "day_first"][:: 1 if first[1] == "/" else -1]  # type: ignore[assignment]
    read = {order: written.moments(order) for order in (*orders, "year_first")}
    lost = {order: int(np.isnat(moments).sum()) for order, moments in read.items()}
    best = [order for order in read if lost[order] == min(lost.values())]
    steps = {o: np.diff(np.unique(read[o][~np.isnat(read[o])])) / _DAY for o in best}
    if "year_first" in best[1:] and steps["year_first"].sum() >= 0.2 * steps[best[0]].sum():
        best.pop()  # it is the rarest, so it must be far shorter than the first
    if len(best) == 1 or (first[1] == "." and "year_first" not in best):
        return best[0], True
    short, long = sorted(best, key=lambda order: steps[order].sum())[:2]
    # Hourly rows do not skip a month at midnight. Daily rows may as well be monthly ones.
    crosses_midnight = len(steps[short]) > 0 and steps[short].max() < 1 <= steps[long].max()
    goes_back = [bool(np.any(np.diff(read[order]) < np.timedelta64(0))) for order in (short, long)]
    return short, bool(crosses_midnight or goes_back == [False, True])


def either_way(written: WrittenTimes) -> str | None:
    """A date that is another day with day and month exchanged, if there is one."""
    one, other = written.moments("day_first"), written.moments("month_first")
    rows = np.flatnonzero((one != other) & ~np.isnat(one) & ~np.isnat(other))
    return written.dates[written.places[rows[0]]] if len(rows) else None


def compact_moments(values: NDArray[np.float64]) -> Moments:
    """Times written as 20240131, with or without hours, minutes and seconds after it."""
    scale = np.select([values < 1e8, values < 1e10, values < 1e12], [1e6, 1e4, 1e2], 1)
    day, clock = np.divmod(np.where(values % 1 == 0, values, np.nan) * scale, 1e6)
    hour, minute, second = clock // 1e4, clock // 100 % 100, clock % 100
    valid = (hour <= 24) & (minute < 60) & (second < 60)
    days = _days(day // 1e4, day // 100 % 100, day % 100)
    return after(days, np.where(valid, 3600 * hour + 60 * minute + second, np.nan))


def texts_of(column: pd.Series) -> pa.Array:
    return cells_of(column).all_text().combine_chunks()


def _column_moments(
    column: pd.Series, schema: TimeSchema
) -> tuple[NDArray[Any], NDArray[np.float64] | None]:
    """The times on the writer's clock, and any offsets from UTC."""
    if column.dtype.kind == "M":
        if column.dt.tz is None:
            return column.to_numpy(), None
        local, utc = column.dt.tz_localize(None).to_numpy(), column.dt.tz_convert(None).to_numpy()
        return local, (local - utc) / np.timedelta64(60, "s")
    if column.dtype.kind in "iuf":
        return _number_moments(column, schema.numbers), None
    if (moments := iso_moments(texts := texts_of(column))) is not None:
        return moments, None
    written = take_apart(texts)
    moments = written.moments(schema.order or date_order(written)[0])
    return moments if any(written.dates) else _past_midnight(moments), written.offsets


def _number_moments(column: pd.Series, form: NumberTime | None) -> NDArray[Any]:
    values = column.to_numpy(dtype=float)
    if form is None:
        return values
    if form == "compact":
        return compact_moments(values)
    if form == "excel":  # six decimals of a day miss a second by up to 0.04
        start, seconds = "1899-12-30", np.round(values * 86_400, 3)
        seconds = np.where(np.abs(seconds - np.round(seconds)) < 0.05, np.round(seconds), seconds)
    else:
        start, seconds = "1970-01-01", values / UNIX_UNITS[form]
    seconds = np.where(np.abs(seconds) < 2.5e11, seconds, np.nan)
    return after(np.array(start, "M8[D]"), seconds)


def _calendar_days(frame: pd.DataFrame, parts: Mapping[str, str]) -> Moments:
    year, month, day = (
        _numbers(frame[parts[part]]) if part in parts else np.ones(len(frame))
        for part in ("year", "month", "day")
    )
    return _days(np.where(year < 100, year + np.where(year > 68, 1900, 2000), year), month, day)


def _days(
    year: NDArray[np.float64], month: NDArray[np.float64], day: NDArray[np.float64]
) -> Moments:
    valid = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    months = np.where(valid, 12 * (year - 1970) + month - 1, np.nan).astype("M8[M]")
    days = after(months, 86_400 * np.where(valid, day - 1, np.nan))
    return np.where(days.astype("M8[M]") == months, days, np.datetime64("NaT"))


def _numbers(column: pd.Series) -> NDArray[np.float64]:
    """A part of a date, which may be the name of a month."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(dtype=float)
    codes, texts = pd.factorize(column)
    values = [int(t) if t.isdecimal() else month_number(t) or np.nan for t in map(str, texts)]
    return np.array([*values, np.nan], dtype=float)[codes]


def _past_midnight(moments: Moments) -> Moments:
    """Times of day without dates: where rows in order pass midnight, the next day starts."""
    rows = np.flatnonzero(~np.isnat(moments))
    steps = np.diff(moments[rows]) / _DAY
    if not np.all((steps >= 0) | (steps < -0.5)):
        return moments
    moments[rows[1:]] += np.cumsum(steps < 0) * _DAY
    return moments


def _unfolded(local: Moments) -> Moments:
    """Times without a zone, with the two passes through a repeated hour put one after the other.

    Where rows in order step back within one hour of the night, the clocks went back. Each pass
    then takes half of that hour, so that no other row's time depends on them.
    """
    steps, zero = np.diff(local), np.timedelta64(0, "s")
    back, ahead = np.flatnonzero(steps < zero), np.flatnonzero(steps > zero)
    if len(back) > len(ahead) + 1:  # newest first
        return _unfolded(local[::-1])[::-1]
    if not len(back) or len(back) > 1 + len(ahead) / 4:
        return local
    hours = local.astype("M8[h]")
    folds = back[(hours[back] == hours[back + 1]) & (steps[back] <= -_HOUR / 3)]
    instants = local.astype("M8[us]")
    edges = np.r_[0, np.flatnonzero(hours[1:] != hours[:-1]) + 1, len(local)]
    for row in folds[np.isin(hours[folds].astype(np.int64) % 24, _CHANGE_HOURS)].tolist():
        place = np.searchsorted(edges, row, "right")
        rows = np.arange(edges[place - 1], edges[place])
        elapsed = (local[rows] - hours[row]).astype("m8[us]") + _HOUR * (rows > row)
        instants[rows] = hours[row] + elapsed // 2
    return instants
