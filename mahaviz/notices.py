"""What the user should know about a result that was produced all the same."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Remedy:
    """A change of settings that deals with a notice: one button in the dashboard."""

    label: str
    settings: Mapping[str, object]


@dataclass(frozen=True)
class Notice:
    """A stable code and a plain sentence that names the columns and rows concerned."""

    code: str
    message: str
    remedies: tuple[Remedy, ...] = ()
