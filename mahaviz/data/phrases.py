"""Pieces of the messages about a table's cells."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

_LISTED = 5
_LONGEST = 40


def quoted(text: str) -> str:
    """A user's text in quotes, on one line and cut to a readable length."""
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= _LONGEST else f'"{line[: _LONGEST - 3]}..."'


def listed(items: Iterable[str], count: int) -> str:
    """The first few of `count` items, as in "a, b and 7 more"."""
    shown = list(islice(items, _LISTED))
    if count > len(shown):
        shown.append(f"{count - len(shown):,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def numbered(chosen: NDArray[np.bool_]) -> str:
    """The chosen rows, as in "rows 3, 4 and 9"."""
    rows = np.flatnonzero(chosen)
    return f"row{'s' * (len(rows) > 1)} {listed((str(row + 1) for row in rows), len(rows))}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
