"""Pieces of the sentences in notices and reasons."""

from collections.abc import Sequence

import numpy as np

from mahaviz.data.phrases import listed, quoted
from mahaviz.stats.estimates import Mask

_MOST_CHOICES = 40


def names(texts: Sequence[str]) -> str:
    return listed(map(quoted, texts), len(texts))


def choices(texts: Sequence[str]) -> str:
    """A longer list than `names`, for a user who has to pick from it."""
    rest = len(texts) - _MOST_CHOICES
    return ", ".join(map(quoted, texts[:_MOST_CHOICES])) + (f" and {rest:,} more" * (rest > 0))


def row_list(mask: Mask) -> str:
    """'row 7' or 'rows 3, 8 and 9', numbered from 1."""
    rows = np.flatnonzero(mask)
    return f"row{'s' * (len(rows) > 1)} {listed((str(row + 1) for row in rows), len(rows))}"


def figure(value: float, digits: int = 6) -> str:
    """A number to some significant digits, without an exponent at everyday sizes."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    return f"{rounded:.{max(digits, 12)}g}"
