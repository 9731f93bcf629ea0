"""Pieces of the sentences in notices, refusals and reasons."""

from collections.abc import Iterable, Sequence
from itertools import islice

LISTED = 5  # a longer list is cut short
_MOST_CHOICES = 40
_LONGEST = 40


def shortened(text: str) -> str:
    """A user's text on one line, and cut to a readable length."""
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST else f"{line[: _LONGEST - 3]}..."


def quoted(text: str) -> str:
    return f'"{shortened(text)}"'


def listed(items: Iterable[str], count: int) -> str:
    """The first few of `count` items, as in "a, b and 7 more"."""
    shown = list(islice(items, LISTED))
    if count > len(shown):
        shown.append(f"{count - len(shown):,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def names(texts: Sequence[str]) -> str:
    """The first few of some users' texts, each in quotes."""
    return listed(map(quoted, texts), len(texts))


def choices(texts: Sequence[str]) -> str:
    """A longer list than `names`, for a user who has to pick from it."""
    rest = len(texts) - _MOST_CHOICES
    return ", ".join(map(quoted, texts[:_MOST_CHOICES])) + (f" and {rest:,} more" * (rest > 0))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def significant(value: float, digits: int = 6) -> str:
    """A number to some significant digits, without an exponent at everyday sizes."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    return f"{rounded:.12g}"
