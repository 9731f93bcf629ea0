"""The numbers that SPSS and Stata store for dates and durations."""

import re
from datetime import datetime, time, timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.data.schema.dates import Moments, after

_SPSS_DATE = re.compile(r"(?i)([AEJS]?DATE(TIME)?|YMDHMS|QYR|MOYR|WKYR)[\d.]*")
_SPSS_DURATION = re.compile(r"(?i)[DM]?TIME[\d.]*")
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqh])|(d))")
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
_LAST = np.datetime64("9999-12-31T23:59:59")


def stored_times(column: pd.Series, form: str | None, kind: str) -> pd.Series | None:
    """The dates or durations of a column whose display format says that it holds them."""
    stata = _STATA_DATE.match(form or "") if kind == "stata" else None
    spss = kind == "spss" and (
        _SPSS_DATE.fullmatch(form or "") or _SPSS_DURATION.fullmatch(form or "")
    )
    if not (stata or spss) or column.dtype.kind not in "iuf":
        return None
    values = column.to_numpy(dtype=float)
    if not stata:
        seconds = np.where(np.abs(values) < 1e12, values, np.nan)
        if _SPSS_DURATION.fullmatch(form or ""):
            return pd.Series(list(map(_duration, seconds.tolist())), dtype=object)
        return _dates(np.array("1582-10-14", "M8[D]"), seconds)
    unit, start = stata[1] or "d", np.array("1960-01-01", "M8[D]")
    if unit in "cCd":
        return _dates(start, values * (86_400 if unit == "d" else 1e-3))
    values = np.where(np.abs(values) < 1e5, values, np.nan)
    # Stata's year has 52 weeks, of which the first starts on 1 January.
    months = 12 * (values // 52) if unit == "w" else values * _STATA_MONTHS[unit]
    days = 7 * (values % 52) if unit == "w" else 0 * values
    return _dates((months - 120).astype("M8[M]"), 86_400 * days)


def _duration(seconds: float) -> time | timedelta | None:
    """Within a day, it may as well be a time of day, and is written as one."""
    if np.isnan(seconds):
        return None
    span = timedelta(seconds=seconds)
    return (datetime.min + span).time() if span.days == 0 else span


def _dates(start: Moments, seconds: NDArray[np.float64]) -> pd.Series:
    """A number that is no date, such as an undeclared 999999999999, is missing."""
    moments = after(start, np.where(np.abs(seconds) < 1e12, seconds, np.nan))
    return pd.Series(moments).where((moments >= np.datetime64("0001-01-01")) & (moments <= _LAST))
