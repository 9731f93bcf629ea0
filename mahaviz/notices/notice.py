"""The parts of a notice."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self

from mahaviz.notices.phrases import LISTED, Rest, in_parts, listed, shortened

# Gives the labels of the rows at some positions; "" for a row that has none.
Labeller = Callable[[Sequence[int]], Sequence[str]]


@dataclass(frozen=True)
class Remedy:
    """A change of settings that deals with a notice: one button in the dashboard."""

    label: str
    settings: Mapping[str, object]


@dataclass(frozen=True, eq=False)
class RowList:
    """Rows that a notice is about. As text: "rows 3 (Oslo), 4 (Rome) and 12 more"."""

    positions: Any  # an array of places in the table, from 0
    labeller: Labeller | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.positions)

    def names(self, most: int) -> list[str]:
        """The first rows, each by its number from 1 and its label."""
        rows = [int(row) for row in self.positions[:most]]
        labels = self.labeller(rows) if self.labeller else [""] * len(rows)
        pairs = zip(rows, labels, strict=True)
        return [
            f"{row + 1}" if label in ("", f"{row + 1}") else f"{row + 1} ({shortened(label)})"
            for row, label in pairs
        ]

    def __str__(self) -> str:
        return f"row{'s' * (len(self) > 1)} {listed(self.names(LISTED), len(self), source=self)}"


@dataclass(frozen=True, eq=False, repr=False)
class Notice(ABC):
    """A stable code, parameters and remedies. Several kinds of notice may share a code.

    A subclass's fields are its parameters. Rows go in a `RowList`, and lists of names in tuples,
    so that a page can show in full what the message cuts short.
    """

    code: ClassVar[str]
    remedies: tuple[Remedy, ...] = field(default=(), kw_only=True)

    @property
    @abstractmethod
    def message(self) -> str:
        """Plain sentences that name the columns and rows concerned."""

    @property
    def parameters(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "remedies"}

    @property
    def parts(self) -> list[str | tuple[str, Rest]]:
        """The message in pieces: words, and the rest of each list with its parameter's name."""
        lists = {k: v for k, v in self.parameters.items() if isinstance(v, RowList | tuple)}

        def named(rest: Rest) -> str | tuple[str, Rest]:
            keys = [key for key, items in lists.items() if len(items) == rest.count]
            keys = [key for key in keys if lists[key] is rest.source] or keys
            return (keys[0], rest) if keys else str(rest)

        return [p if isinstance(p, str) else named(p) for p in in_parts(lambda: self.message)]

    def labelled(self, labeller: Labeller) -> Self:
        """A copy that names its rows by their labels."""
        lists = {k: v for k, v in self.parameters.items() if isinstance(v, RowList)}
        named: dict[str, Any] = {k: replace(v, labeller=labeller) for k, v in lists.items()}
        return replace(self, **named)

    def __str__(self) -> str:
        return self.message
