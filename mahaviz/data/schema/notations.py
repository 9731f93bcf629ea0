"""Numbers in notations that take an assumption: 1.2M, 1:06:35, <0.075 and 41.2 p.

Each reader takes distinct texts, and gives NaN for those that are not in its notation. `plain`
reads the number inside such a text, with its unit.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from mahaviz.data.cells import duration_text
from mahaviz.data.schema.ratings import is_rating
from mahaviz.data.schema.records import DurationForm
from mahaviz.data.schema.units import WITH_UNIT, is_unit

Reader = Callable[[Sequence[str]], NDArray[np.float64]]

_POWERS = {
    **dict.fromkeys(["k", "K", "Tsd", "thousand", "천", "千"], 3),
    **dict.fromkeys(["만", "万"], 4),
    **dict.fromkeys(["m", "M", "MM", "mn", "Mio", "million", "백만"], 6),
    "천만": 7,
    **dict.fromkeys(["억", "億", "亿"], 8),
    **dict.fromkeys(["b", "B", "bn", "Bn", "Mrd", "billion"], 9),
    **dict.fromkeys(["T", "tn", "trillion", "조"], 12),
}
# These are also metres, seats or tesla, so they need a currency sign or a sure suffix beside them.
_UNSURE = {"m", "MM", "b", "B", "T", "조"}
_CURRENCY = "[$€£¥₩₹원]"
SUFFIXED = re.compile(
    rf"(\(?[-+−]?(?:[A-Z]{{0,2}}{_CURRENCY}\s?)?[-+−]?[.,]?\d[\d.,]*)\s?({'|'.join(_POWERS)})"
    rf"\.?\+?(\s?{_CURRENCY}?\)?)"
)

_PART = r"(?:(\d+(?:[.,]\d+)?)\s?(?:%s),?\s?)?"
_CLOCKED = re.compile(r"([-+])?(?:(\d+) days?,? )?(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_SPELLED = re.compile(
    "(?:P(?=[T\\d]))?"
    + _PART % "d|days?|일"
    + "T?"
    + "".join(
        _PART % units
        for units in ("h|hrs?|hours?|시간", "m|mins?|minutes?|분", "s|secs?|seconds?|초")
    ),
    re.IGNORECASE,
)
_SECONDS = (86_400, 3600, 60, 1)

BELOW = "<≤\uff1c"
_BOUND = re.compile(rf"(?:([{BELOW}])|[>≥\uff1e])=?\s?(.*\d.*)")
# Statistical offices mark a value as provisional, estimated or after a break in the series.
_MARKS = r"\s[bcdefnprsuz]{1,3}|\s[EPR]|\s?(?:[*†‡]{1,3}|\([a-zA-Z]{1,2}\)|\[[a-zA-Z, ]{1,5}\])"
MARKED = re.compile(rf"(:|[-+−]?\d(?:[\d.,\s]*\d)?%?)(?:{_MARKS})")


def is_sure_suffix(text: str) -> bool:
    found = SUFFIXED.fullmatch(text)
    return bool(found and (found[2] not in _UNSURE or re.search(_CURRENCY, text)))


def suffixed_numbers(texts: Sequence[str], plain: Reader, unsure: bool) -> NDArray[np.float64]:
    """Numbers such as 44.9K, $1.2bn and 3.5만 at their full size."""
    found = [SUFFIXED.fullmatch(t) if unsure or is_sure_suffix(t) else None for t in texts]
    numbers = plain([match[1] + match[3] if match else "" for match in found])
    powers = (_POWERS[match[2]] if match else 0 for match in found)
    # Through text, 1.24M is exactly 1240000.
    return np.array([float(f"{n * 10.0**k:.15g}") for n, k in zip(numbers, powers, strict=True)])


def marked_numbers(texts: Sequence[str], plain: Reader) -> NDArray[np.float64]:
    return plain([match[1] if (match := MARKED.fullmatch(text)) else "" for text in texts])


def bounded_numbers(texts: Sequence[str], plain: Reader, share: float) -> NDArray[np.float64]:
    """For <x, that share of a positive x. For >x, x itself."""
    found = list(map(_BOUND.fullmatch, texts))
    limits = plain([match[2] if match else "" for match in found])
    return np.where(are_below_limit(texts) & (limits > 0), limits * share, limits)


def are_below_limit(texts: Sequence[str]) -> NDArray[np.bool_]:
    return np.array([bool((match := _BOUND.fullmatch(t)) and match[1]) for t in texts], dtype=bool)


def is_duration(text: str) -> bool:
    return duration_form(text) is not None


def duration_form(text: str) -> DurationForm | None:
    """The form of a text that is a duration beyond doubt, which "5m" and "3D" are not."""
    if found := _CLOCKED.fullmatch(text):
        return "h:mm:ss" if found[2] or found[3] else "m:ss"
    found = _SPELLED.fullmatch(text)
    parts = sum(map(bool, found.groups())) if found else 0
    named = parts > 1 or (parts == 1 and re.search("^PT|sec|min|hour|hr|시간|분|초", text))
    return "words" if named else None


def durations(texts: Sequence[str], form: DurationForm) -> NDArray[np.float64]:
    """The seconds in h:mm:ss, m:ss, "1h 20min", "2 days 01:00:00" and "PT1H20M".

    In a column of the form "h:mm", two parts are hours and minutes, and the values are minutes.
    """
    seconds = np.array(list(map(_seconds, texts)), dtype=float)
    if form != "h:mm":
        return seconds
    two_parts = np.array([duration_form(text) == "m:ss" for text in texts], dtype=bool)
    return np.where(two_parts, seconds, seconds / 60)


def written_duration(value: float, form: DurationForm) -> str:
    """A value as a column of durations writes it."""
    if form in ("h:mm:ss", "words"):
        return duration_text(value)
    if form == "h:mm" and value % 1:
        return duration_text(60 * value)
    hours, minutes, rest = duration_text(abs(value)).split(":")
    return f"{'-' if value < 0 else ''}{60 * int(hours) + int(minutes)}:{rest}"


def _has_unit_or_mark(text: str) -> bool:
    found = WITH_UNIT.fullmatch(text)
    return bool((found and found[2] and is_unit(found[3])) or MARKED.fullmatch(text))


# What the search for a table's separator and header takes for a value, beside plain numbers.
OTHER_VALUES: tuple[Callable[[str], object], ...] = (
    is_duration,
    SUFFIXED.fullmatch,
    is_rating,
    _has_unit_or_mark,
)


def _seconds(text: str) -> float:
    sign, parts = None, None
    if found := _CLOCKED.fullmatch(text):
        sign, *parts = found.groups()
    elif found := _SPELLED.fullmatch(text):
        parts = list(found.groups())
    if not parts or not any(parts):
        return np.nan
    total = sum(float(p.replace(",", ".")) * s for p, s in zip(parts, _SECONDS, strict=True) if p)
    return -total if sign == "-" else total
