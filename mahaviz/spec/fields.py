"""The kinds of value that a setting can hold, and how each is read from text and checked."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Protocol, TypeVar

from mahaviz.errors import DataError

T = TypeVar("T")


class Kind(Protocol):
    """The values that one setting allows."""

    def parse(self, texts: list[str]) -> Any:
        """The value of a query key's texts. Raises ValueError if there is none."""

    def allows(self, value: Any) -> bool: ...

    def describe(self) -> str: ...


@dataclass(frozen=True)
class Number:
    low: float
    high: float
    whole: bool = False

    def parse(self, texts: list[str]) -> float:
        return int(texts[-1]) if self.whole else float(texts[-1])

    def allows(self, value: Any) -> bool:
        right_type = isinstance(value, Integral if self.whole else Real)
        return right_type and not isinstance(value, bool) and self.low <= value <= self.high

    def describe(self) -> str:
        if self.whole:
            return f"a whole number from {self.low:,.0f} to {self.high:,.0f}"
        return f"a number from {self.low:g} to {self.high:g}"


SEED = Number(0, 2**32 - 1, whole=True)


@dataclass(frozen=True)
class Choice:
    options: Collection[str]

    def parse(self, texts: list[str]) -> str:
        return texts[-1]

    def allows(self, value: Any) -> bool:
        return isinstance(value, str) and value in self.options

    def describe(self) -> str:
        return "one of " + ", ".join(map(repr, self.options))


class Switch:
    def parse(self, texts: list[str]) -> bool:
        return bool(["0", "1", "false", "true"].index(texts[-1].lower()) % 2)

    def allows(self, value: Any) -> bool:
        return value in (True, False)

    def describe(self) -> str:
        return "true or false"


class Text:
    def parse(self, texts: list[str]) -> str:
        return texts[-1]

    def allows(self, value: Any) -> bool:
        return isinstance(value, str)

    def describe(self) -> str:
        return "text"


class Names:
    """Several texts. A query repeats the key, so that a name may hold a comma."""

    def parse(self, texts: list[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(texts))

    def allows(self, value: Any) -> bool:
        return isinstance(value, tuple) and all(isinstance(name, str) for name in value)

    def describe(self) -> str:
        return "a list of names"


def setting(default: T, kind: Kind, help: str = "", value_name: str | None = None) -> T:
    """Declare a dataclass field. One whose default is None may also be None.

    `help` and `value_name` describe its flag, if the command line has one.
    """
    return field(default=default, metadata={"kind": kind, "help": (value_name, help)})


@dataclass(frozen=True)
class Settings:
    """A group of settings that refuses a value outside its range."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            value, kind = getattr(self, entry.name), entry.metadata["kind"]
            if not (value is None and entry.default is None) and not kind.allows(value):
                raise DataError(f"{entry.name} must be {kind.describe()}, not {value!r}.")
