"""Read a column as points in time."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from mahaviz.errors import DataError
from mahaviz.notices.phrases import quoted

# A whole number between these is a time from 2000 to 2040, in seconds since 1970.
_UNIX_SECONDS = (946_684_800, 2_208_988_800)
_UNIX_UNITS = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_SAMPLE_ROWS = 400
_REWRITES = {
    r"^(\d{4})\s*[년年.]\s*(\d+)\s*[월月.]\s*(\d+)\s*[일日.]?": r"\1-\2-\3 ",
    r"오전\s*([\d:]+)": r"\1 AM",
    r"오후\s*([\d:]+)": r"\1 PM",
    r"\s+": " ",
}


def read_times(column: pd.Series) -> NDArray[Any]:
    """Dates and Unix times as datetime64, in UTC if they name a zone; other numbers as floats."""
    if column.dtype.kind in "iuf":
        values = column.to_numpy(dtype=float)
        present = values[~np.isnan(values)]
        if unit := unix_unit(present):
            return pd.to_datetime(column, unit=unit).to_numpy()  # type: ignore[call-overload,no-any-return]
        if are_compact_dates(present):
            texts = column.astype("Int64").astype(str)
            return pd.to_datetime(texts, format="%Y%m%d", errors="coerce").to_numpy()
        return values
    times = _dates(column)
    if 2 * np.count_nonzero(~np.isnat(times)) <= column.count():
        example = f", such as {quoted(str(column.dropna().iloc[0]))}" if column.count() else ""
        raise DataError(
            f"Column {quoted(str(column.name))} does not hold dates or numbers{example}. Choose "
            "another time column, or write its cells like 2024-01-31 14:05."
        )
    return times


def unix_unit(values: NDArray[np.float64]) -> str | None:
    """The unit, if all the values could be times since 1970 that lie between 2000 and 2040."""
    if not len(values):
        return None
    low, high = values.min(), values.max()
    fits = (
        u
        for u, k in _UNIX_UNITS.items()
        if _UNIX_SECONDS[0] <= low / k <= high / k < _UNIX_SECONDS[1]
    )
    return next(fits, None)


def are_compact_dates(values: NDArray[np.float64]) -> bool:
    """Whether all the values are dates written as 20240131."""
    if not len(values) or values.min() < 1900_00_00 or values.max() > 2100_00_00:
        return False
    month, day = values // 100 % 100, values % 100
    return bool(np.all((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31) & (day % 1 == 0)))


def _dates(column: pd.Series) -> NDArray[np.datetime64]:
    """Texts under the one format that reads most of them."""
    present = column.dropna()
    sample = present.iloc[:: len(present) // _SAMPLE_ROWS + 1].astype(str)
    if sample.str.contains(r"^\d{4}\s*[년年.]|오[전후]").any():
        for pattern, replacement in _REWRITES.items():
            column, sample = (
                texts.str.replace(pattern, replacement, regex=True).str.strip()
                for texts in (column, sample)
            )
    formats = _formats(sample)
    if len(formats) > 1:
        # 01/02 may be either of two days. The reading that fails least wins; then the one whose
        # steps from row to row are shortest.
        read = [_parsed(column, each) for each in formats]
        return min(read, key=lambda times: (np.isnat(times).sum(), _path_length(times)))
    return _parsed(column, formats[0] if formats else "ISO8601")


def _formats(sample: pd.Series) -> list[str]:
    """The formats that read most of the sample."""
    formats = ["ISO8601", "%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%b %Y", "%B %Y", "%b-%y"]
    for text in sample.iloc[:: len(sample) // 4 + 1]:
        if found := re.match(r"\d\d?([./-])\d\d?\1(\d{4}|\d\d)\b", text):
            year, mark = "%Y" if len(found[2]) == 4 else "%y", found[1]
            orders = [("%m", "%d"), ("%d", "%m")][:: 1 if mark == "/" else -1]
            clocks = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
            formats += [mark.join([*order, year]) + clock for order in orders for clock in clocks]
        elif re.match(r"\d{4}-\d+-\d+ .*[AP]M$", text):
            formats += ["%Y-%m-%d %I:%M %p", "%Y-%m-%d %I:%M:%S %p"]
        elif not re.match(r"\d{4}-\d\d", text) and len(text) < 60:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", UserWarning)  # about the order of day and month
                formats.append(guess_datetime_format(text) or "ISO8601")
    read = {each: np.sum(~np.isnat(_parsed(sample, each))) for each in dict.fromkeys(formats)}
    best = [each for each, count in read.items() if count and count == max(read.values())]
    return best[:1] if "ISO8601" in best else best


def _parsed(texts: pd.Series, form: str) -> NDArray[np.datetime64]:
    times = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
    return times.dt.tz_localize(None).to_numpy()


def _path_length(times: NDArray[np.datetime64]) -> float:
    return float(np.abs(np.diff(times[~np.isnat(times)].astype("M8[s]").astype(float))).sum())
