"""Numbers in notations that take an assumption: 1.2M, 1:06:35 and <0.075.

Each function takes distinct texts, and gives NaN for those that are not in its notation.
"""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mahaviz.data.schema.numbers import parse_numbers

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

BOUND = re.compile(r"([<≤\uff1c]|[>≥\uff1e])=?\s?(.*\d.*)")
_BELOW = "<≤\uff1c"


def suffixed_numbers(texts: Sequence[str], decimal: str) -> NDArray[np.float64]:
    """Numbers such as 44.9K, $1.2bn and 3.5만 at their full size."""
    found = [SUFFIXED.fullmatch(text) for text in texts]
    suffixes = {match[2] for match in found if match}
    money = any(re.search(_CURRENCY, match[0]) for match in found if match)
    if not suffixes or (suffixes <= _UNSURE and not money):
        return np.full(len(texts), np.nan)
    numbers = _numbers([match[1] + match[3] if match else "" for match in found], decimal)
    powers = (_POWERS[match[2]] if match else 0 for match in found)
    # Through text, 1.24M is exactly 1240000.
    return np.array([float(f"{n * 10.0**k:.15g}") for n, k in zip(numbers, powers, strict=True)])


def durations(texts: Sequence[str]) -> NDArray[np.float64]:
    """The seconds in h:mm:ss, m:ss, "1h 20min", "2 days 01:00:00" and "PT1H20M"."""
    spelled = any(_is_spelled(text) for text in texts[:1000])
    seconds = np.array([_seconds(text, spelled) for text in texts])
    # Beside "4 or fewer hours", "8 hours" is one of a few answers, and not a measured time.
    unread = sum(any(map(str.isdigit, text)) for text in compress(texts, np.isnan(seconds)))
    return seconds if unread <= 0.15 * len(texts) else np.full(len(texts), np.nan)


def is_duration(text: str) -> bool:
    return bool(_CLOCKED.fullmatch(text)) or _is_spelled(text)


def bounded_numbers(texts: Sequence[str], decimal: str, share: float) -> NDArray[np.float64]:
    """For <x, that share of a positive x. For >x, x itself."""
    found = [BOUND.fullmatch(text) for text in texts]
    limits = _numbers([match[2] if match else "" for match in found], decimal)
    below = np.array([bool(match and match[1] in _BELOW) for match in found], dtype=bool)
    return np.where(below & (limits > 0), limits * share, limits)


def _numbers(texts: Sequence[str], decimal: str) -> NDArray[np.float64]:
    return parse_numbers(pa.chunked_array([texts], pa.string()), decimal).values


def _is_spelled(text: str) -> bool:
    """Whether a text names units of time beyond doubt, which "5m" and "3D" do not."""
    found = _SPELLED.fullmatch(text)
    parts = sum(map(bool, found.groups())) if found else 0
    return parts > 1 or (parts == 1 and bool(re.search("^PT|sec|min|hour|hr|시간|분|초", text)))


def _seconds(text: str, spelled: bool) -> float:
    sign, parts = None, None
    if found := _CLOCKED.fullmatch(text):
        sign, *parts = found.groups()
    elif spelled and (found := _SPELLED.fullmatch(text)):
        parts = list(found.groups())
    if not parts or not any(parts):
        return np.nan
    total = sum(float(p.replace(",", ".")) * s for p, s in zip(parts, _SECONDS, strict=True) if p)
    return -total if sign == "-" else total
