"""One of a model's choices, as a sentence with the ways to undo it."""

from collections.abc import Sequence
from dataclasses import dataclass

from mahaviz.notices.notice import Remedy


@dataclass(frozen=True)
class Adaptation:
    topic: str  # such as "skew", "checked", "relation", "groups", "gaps" or "tail"
    sentence: str
    remedies: tuple[Remedy, ...] = ()
    column: str | None = None  # the one that was transformed


def with_names(settings: object, key: str, *names: str) -> dict[str, Sequence[str]]:
    """The change that adds names to a setting."""
    return {key: (*getattr(settings, key), *names)}


def without_name(settings: object, key: str, name: str) -> dict[str, Sequence[str]]:
    """The change that takes a name out of a setting; empty if it is not there."""
    present = getattr(settings, key)
    return {key: tuple(each for each in present if each != name)} if name in present else {}
