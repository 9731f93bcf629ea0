"""Pieces of the sentences in notices and reasons."""

from collections.abc import Sequence

from mahaviz.notices import Remedy
from mahaviz.notices.phrases import listed, quoted
from mahaviz.spec import Selection

TOLD_APART = 3  # more columns than this with one fault share a notice
_MOST_CHOICES = 40


def axis_names(selection: Selection) -> list[str]:
    return [f"log {name}" if name in selection.log else name for name in selection.columns]


def names(texts: Sequence[str]) -> str:
    return listed(map(quoted, texts), len(texts))


def choices(texts: Sequence[str]) -> str:
    """A longer list than `names`, for a user who has to pick from it."""
    rest = len(texts) - _MOST_CHOICES
    return ", ".join(map(quoted, texts[:_MOST_CHOICES])) + (f" and {rest:,} more" * (rest > 0))


def figure(value: float, digits: int = 6) -> str:
    """A number to some significant digits, without an exponent at everyday sizes."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    return f"{rounded:.12g}"


def leave_out(unwanted: Sequence[str], columns: Sequence[str]) -> tuple[Remedy, ...]:
    """The remedy that drops some columns, unless none would be left."""
    rest = tuple(name for name in columns if name not in unwanted)
    label = f"Leave out {listed(unwanted, len(unwanted))}"
    return (Remedy(label, {"columns": rest}),) if rest else ()
