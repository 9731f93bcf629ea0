"""Names, lists and numbers as a sentence wants them."""

import math
from collections.abc import Callable, Iterable, Sequence, Sized
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice

LISTED = 5  # a longer list is cut short
_MOST_CHOICES = 40
_LONGEST = 40
_PLACE = "\ud800"  # of a `Rest` in a sentence. No text that can be encoded holds it.


@dataclass(frozen=True, eq=False)
class Rest:
    """The end of a list that was cut short. `source` is the whole list, where that is known."""

    count: int
    shown: int
    source: object = None

    def __str__(self) -> str:
        return f"and {self.count - self.shown:,} more"


_rests: ContextVar[list[Rest] | None] = ContextVar("rests", default=None)


def in_parts(write: Callable[[], str]) -> list[str | Rest]:
    """A sentence as its words and the ends of its lists, so that a page can open those."""
    rests: list[Rest] = []
    token = _rests.set(rests)
    try:
        pieces = write().split(_PLACE)
    finally:
        _rests.reset(token)
    return [rests[int(piece)] if k % 2 else piece for k, piece in enumerate(pieces)]


def shortened(text: str) -> str:
    """A user's text on one line, and cut to a readable length."""
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST else f"{line[: _LONGEST - 3]}..."


def quoted(text: str) -> str:
    return f'"{shortened(text)}"'


def listed(
    items: Iterable[str], count: int | None = None, most: int = LISTED, source: object = None
) -> str:
    """'a, b and c', or 'a, b and 7 more'. `count` is for items that are cut short, or lazy."""
    if count is None:
        assert isinstance(items, Sized)
        count = len(items)
    shown = list(islice(items, most))
    if count > len(shown):
        return f"{', '.join(shown)} {_ending(Rest(count, len(shown), source))}"
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def _ending(rest: Rest) -> str:
    if (rests := _rests.get()) is None:
        return str(rest)
    rests.append(rest)
    return f"{_PLACE}{len(rests) - 1}{_PLACE}"


def names(texts: Sequence[str]) -> str:
    """The first few of some users' texts, each in quotes."""
    return listed(map(quoted, texts), len(texts), source=texts)


def choices(texts: Sequence[str]) -> str:
    """A longer list than `names`, for a user who has to pick from it."""
    rest = len(texts) - _MOST_CHOICES
    return ", ".join(map(quoted, texts[:_MOST_CHOICES])) + (f" and {rest:,} more" * (rest > 0))


def counted(count: int, noun: str = "row") -> str:
    """'no rows', '1 row', '1,200 rows'."""
    return f"{f'{count:,}' if count else 'no'} {noun}{'' if count == 1 else 's'}"


def significant(value: float, digits: int = 6) -> str:
    """A number to some significant digits, without an exponent at everyday sizes."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    return f"{rounded:.12g}"


def number(value: float, digits: int = 3) -> str:
    """Rounded to some significant digits, but never inside the whole part."""
    if math.isnan(value):
        return "–"
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}".replace("-", "−")
    text = f"{value:.{digits}g}"
    return text.replace("-", "−", 1) if value < 0 else text


def amount(value: float) -> str:
    """A cost or a setting in full, less any rounding error: '1,070', '12.5', '2.735'."""
    return f"{value:,.15g}" if value % 1 == 0 else f"{value:,.12g}"


def setting_number(value: float) -> str:
    """A setting in full where it has few digits, so that it can be typed back; else rounded."""
    return amount(value) if float(f"{value:.9g}") == float(f"{value:.12g}") else number(value)


def percent(share: float) -> str:
    return f"{number(100 * share)}%"


def whole_percent(share: float) -> str:
    """Rounded, but to 0% or 100% only where that is exact."""
    text = f"{share:.0%}"
    return {"0%": "under 1%", "100%": "over 99%"}.get(text, text) if 0 < share < 1 else text


def about(expected: float) -> str:
    """An expected count: 'about 5', or 'less than one'."""
    return "less than one" if expected < 0.75 else f"about {max(round(expected), 1):,}"


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
