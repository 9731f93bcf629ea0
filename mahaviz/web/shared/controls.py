"""Form controls as data. Each choice carries the change of link that it stands for.

assets/controls.js draws them as the browser's own inputs, which need no callback of their own and
work by keyboard, touch and screen reader.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from dash.development.base_component import Component

from mahaviz.web.shared.page import Props

Field = dict[str, Any]
Patch = Mapping[str, object]
Option = tuple[str, Patch]


class Controls(Component):
    """The place of some fields. An update fills it with `fields(...)`."""

    _namespace = "mahaviz"
    _type = "Controls"

    def __init__(self, id: str, className: str = "") -> None:
        self._prop_names = ["id", "className"]
        self._valid_wildcard_attributes = []
        super().__init__(id=id, className=className)  # type: ignore[no-untyped-call]


def fields(*given: Field | None) -> Props:
    return {"fields": [field for field in given if field]}


def pick(kind: str, key: str, label: str, help: str, options: Sequence[Option], at: int) -> Field:
    """One of several options, as a "select", a "slider", a row of "segments", or "tables"."""
    return {"kind": kind, "key": key, "label": label, "help": help, "options": options, "at": at}


def select(
    key: str, label: str, help: str, names: Mapping[Any, str], value: Any, also: Patch | None = None
) -> Field:
    """`names` gives each value's words; `also` is set along with any of them."""
    options = [(words, {**(also or {}), key: each}) for each, words in names.items()]
    return pick(
        "select", key, label, help, options, list(names).index(value) if value in names else 0
    )


def slider(
    key: str,
    label: str,
    help: str,
    stops: Iterable[float],
    value: float,
    words: Callable[[float], str] = "{:g}".format,
    also: Patch | None = None,
    falling: bool = False,
) -> Field:
    """A slider over stops in order. A value from the link that is not a stop becomes one."""
    values = sorted({*stops, value}, reverse=falling)
    options = [(words(each), {**(also or {}), key: each}) for each in values]
    return pick("slider", key, label, help, options, values.index(value))


def search(key: str, label: str, hint: str, value: str, also: Patch | None = None) -> Field:
    """A search box, which changes the link as one types."""
    return {
        "kind": "search",
        "key": key,
        "label": label,
        "hint": hint,
        "value": value,
        "also": also,
    }


def switch(key: str, label: str, help: str, on: bool) -> Field:
    return {"kind": "switch", "key": key, "label": label, "help": help, "on": on}


def checks(
    key: str,
    label: str,
    help: str,
    names: Sequence[str],
    chosen: Sequence[str],
    least: int = 0,
    also: Patch | None = None,
) -> Field:
    """Several of `names`, and never fewer than `least`."""
    field = {"kind": "checks", "key": key, "label": label, "help": help, "also": also}
    return field | {"names": names, "chosen": chosen, "least": least}


def typed(
    key: str,
    label: str,
    help: str,
    value: float | None,
    low: float,
    high: float,
    whole: bool = False,
    per: float = 1,
    reciprocal: bool = False,
    also: Patch | None = None,
) -> Field:
    """A typed number. The link gets it divided by `per`, or its reciprocal."""
    field = {"kind": "number", "key": key, "label": label, "help": help, "also": also}
    limits = {"min": low, "max": high, "step": 1 if whole else "any"}
    return field | {"value": value, "limits": limits, "per": per, "reciprocal": reciprocal}


def moment(key: str, label: str, value: str, low: str, high: str, also: Patch) -> Field:
    """A typed date, with a time of day if `value` has one. All three are in ISO form."""
    field = {"kind": "moment", "key": key, "label": label, "help": "", "also": also}
    return field | {"value": value, "limits": {"min": low, "max": high}}


def steps(low: float, high: float, step: float) -> list[float]:
    """Even stops from `low` to `high`, free of rounding error."""
    return [round(low + k * step, 10) for k in range(round((high - low) / step) + 1)]
