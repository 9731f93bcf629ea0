"""Dates, times of day and zones, as people and instruments write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mahaviz.data.schema.records import DateOrder

Moments = NDArray[np.datetime64]

_DAY_SECONDS = 86_400
_NO_DATE = np.datetime64("1900-01-01")  # the day of a time that has none
_MONTHS = (
    "jan|jän|ene|gen", "feb|fév|fev", "mar|mär|mrz", "apr|avr|abr", "may|mai|mag", "jun|juin|giu",
    "jul|juil|lug", "aug|aoû|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|déc|dic",
)  # fmt: skip
_MONTH = re.compile(
    f"(?:{'|'.join(f'({names})' for names in _MONTHS)})"
    "(?:uary?|ruary?|ch|z|s|il|e|y|i|ust|t|tember|ober|ember|vier|rier|let|t?[eo]mbre|obre)?"
)
_FILLER = re.compile(
    r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|of|at|de|t|m|[년월일年月日]|[화수목금토]"
)
_CLOCK = (
    r"(?i)^(?P<date>.*?)(?P<before>오전|오후|午前|午後|上午|下午)? ?"
    r"(?P<hour>\d{1,2}):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:[.,]\d+)?))?"
    r" ?(?:(?P<after>[ap])\.?m\b\.?)?(?P<rest>.*)$"
)
_LIKELY = re.compile(r"\d\D+\d|[^\W\d]{3}\W+\d\d")
_RESPELLED = {
    r"^(\d{8})[T _](\d\d)(\d\d)(\d\d)": r"\1 \2:\3:\4",
    r"(/\d{4}):(\d\d:)": r"\1 \2",  # as web servers log it
    r"(\d{4}|-\d\d) (\d\d?)\.(\d\d)\.(\d\d)$": r"\1 \2:\3:\4",
}
_ELAPSED = r"^\d{3,}:\d\d(?::|$)"
_AFTERNOON = pa.array(["p", "P", "오후", "午後", "下午"])
_OFFSET = re.compile(r"(?:GMT|UTC)? ?([-+−])(\d\d?):?(\d\d)?")
# The names in common use, by hours ahead of UTC. Some have rivals, but rows in one zone keep their
# order under any of them.
_ZONES = {
    name: hours
    for hours, names in {
        -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT",
        -4: "AST EDT", -3: "ADT BRT", 0: "Z UTC GMT WET", 1: "CET MEZ BST WEST", 2: "CEST MESZ EET",
        3: "EEST MSK", 5.5: "IST", 8: "HKT SGT AWST", 9: "JST KST", 9.5: "ACST", 10: "AEST",
        10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT",
    }.items()
    for name in names.split()
}  # fmt: skip


@dataclass(frozen=True)
class WrittenTimes:
    """Cells taken apart. Only their dates depend on the order of day and month."""

    dates: list[str]  # the distinct ones; "" for a time of day alone
    places: NDArray[np.intp]  # of each cell's date among them
    seconds: NDArray[np.float64]  # since midnight; NaN for an empty cell
    offsets: NDArray[np.float64]  # minutes ahead of UTC; NaN where no zone is named

    def moments(self, order: DateOrder) -> Moments:
        """The time on the writer's clock. NaT for a cell that is no time."""
        days = np.array([_day(text, order) for text in self.dates], "M8[D]")
        if not any(self.dates):
            days[:] = _NO_DATE
        return after(days[self.places], self.seconds)


def take_apart(texts: pa.Array) -> WrittenTimes:
    """Split cells such as "05-Mar-24 18:00:00 CEST". An empty text is an empty cell."""
    for pattern, usual in _RESPELLED.items():
        if pc.any(pc.match_substring_regex(texts[:100], pattern)).as_py():
            texts = pc.replace_substring_regex(texts, pattern, usual)
    parts = pc.extract_regex(texts, _CLOCK)
    timed = np.asarray(parts.is_valid())
    day, before, hour, minute, second, suffix, rest = parts.flatten()
    hours, minutes, seconds = (_floats(part) for part in (hour, minute, second))
    half = pc.binary_join_element_wise(before, suffix, "").fill_null("")
    hours = np.where(
        np.asarray(pc.equal(half, "")),
        hours,
        hours % 12 + 12 * np.asarray(pc.is_in(half, _AFTERNOON)),
    )
    day = pc.coalesce(day, texts)
    if (long := np.asarray(pc.match_substring_regex(texts, _ELAPSED))).any():
        hours[long] += 100 * _floats(day.filter(long))  # the pattern took two digits for the hour
        day = pc.if_else(long, "", day)
    total = 3600 * hours + 60 * minutes + seconds
    total[np.asarray(pc.equal(texts, ""))] = np.nan
    tails = rest.fill_null("").dictionary_encode()
    zones, leftovers = zip(*map(_zone, tails.dictionary.to_pylist() or [""]), strict=True)
    if any(leftovers):  # the date, or its year, follows the time
        day = pc.binary_join_element_wise(day, pa.array(leftovers).take(tails.indices), " ")
    days = pc.utf8_trim_whitespace(day).dictionary_encode()
    dates, places = days.dictionary.to_pylist(), np.asarray(days.indices, np.intp)
    total[timed & (total > _DAY_SECONDS) & np.array(list(map(bool, dates)), bool)[places]] = np.nan
    return WrittenTimes(dates, places, total, np.array(zones)[np.asarray(tails.indices)])


def are_times(texts: Sequence[str]) -> bool:
    """Whether nearly all of some texts are dates or times of day."""
    likely = [text for text in texts if _LIKELY.search(text)]
    if len(likely) <= 0.8 * len(texts):
        return False
    if iso_moments(cells := pa.array(likely, pa.string())) is not None:
        return True
    written = take_apart(cells)
    counts = (np.count_nonzero(~np.isnat(written.moments(order))) for order in get_args(DateOrder))
    return any(count > 0.8 * len(texts) for count in counts)


def iso_moments(texts: pa.Array) -> Moments | None:
    """The times, if all the cells are empty or like 2024-01-31 14:05. This is the quick way."""
    with suppress(pa.ArrowInvalid):
        for part in (texts[:16], texts)[len(texts) < 100 :]:  # failing on a long column is slow
            moments = pc.if_else(pc.equal(part, ""), None, part).cast(pa.timestamp("us"))
        return np.asarray(moments.to_numpy(zero_copy_only=False))
    return None


def after(days: Moments, seconds: NDArray[np.float64]) -> Moments:
    return np.asarray(days.astype("M8[us]") + np.round(seconds * 1e6).astype("m8[us]"))


def month_number(text: str) -> int | None:
    found = _MONTH.fullmatch(text.lower().rstrip("."))
    return found and found.lastindex


def _floats(texts: pa.Array) -> NDArray[np.float64]:
    texts = pc.replace_substring(pc.utf8_lpad(texts.fill_null(""), 1, "0"), ",", ".")
    return np.array(texts.cast(pa.float64()))


def _zone(text: str) -> tuple[float, str]:
    """The minutes ahead of UTC that the text after a time names, and what else it holds."""
    if found := _OFFSET.match(text := text.strip()):
        minutes = 60 * int(found[2]) + int(found[3] or 0)
        return minutes if found[1] == "+" else -minutes, re.sub(r"\D*$", "", text[found.end() :])
    name, _, rest = text.strip("()[]").partition(" ")
    if name.upper() in _ZONES:
        return 60 * _ZONES[name.upper()], rest
    if re.fullmatch(r"[A-Z]{2,4}T|[A-Z]\w+/[A-Z][\w/]+|Uhr|h", name):
        return np.nan, rest  # the clock is still the writer's
    return np.nan, text


def _day(text: str, order: DateOrder) -> date | None:
    """The first day of a date, a month, a quarter or a week."""
    text = text.lower()
    with suppress(ValueError):
        if found := re.fullmatch(r"(\d{4})\W?([qw])(\d\d?)|(q)([1-4])\W?(\d{4})", text):
            year, kind, count = found.group(1, 2, 3) if found[1] else found.group(6, 4, 5)
            if kind == "w":
                return date.fromisocalendar(int(year), int(count), 1)
            return date(int(year), 3 * int(count) - 2, 1)
        if parts := _date_parts(text, order):
            year, month, day = parts
            century = {2: 1900 if int(year) > 68 else 2000, 4: 0}.get(len(year))
            if century is not None and century + int(year) >= 1000:
                return date(century + int(year), int(month), int(day))
    return None


def _date_parts(text: str, order: DateOrder) -> tuple[str, str, str] | None:
    """The year, month and day, as digits."""
    if len(text) > 60:
        return None
    numbers = re.findall(r"[0-9]+", re.sub(r"^(\d{4})(\d\d)(\d\d)(?=t?$)", r"\1-\2-\3", text))
    words = [word for word in re.findall(r"[^\W\d]+", text) if not _FILLER.fullmatch(word)]
    months = list(map(month_number, words))
    if len(months) > 1 or None in months:
        return None
    match [str(month) for month in months], numbers:
        case [month], [year]:
            return year, month, "1"
        case [month], [first, last]:
            return (first, month, last) if len(first) == 4 else (last, month, first)
        case [], [first, last] if 4 in (len(first), len(last)) and not re.search(
            r"\d[.,]\d\b", text
        ):
            return (first, last, "1") if len(first) == 4 else (last, first, "1")
        case [], [a, b, c] if len(a) == 4 or order == "year_first":
            return a, b, c
        case [], [a, b, c]:
            return (c, b, a) if order == "day_first" else (c, a, b)
    return None
