"""What a step of a lesson is: a preset, one thing to touch, and what follows from them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from threading import Lock
from typing import Any, TypeVar
from urllib.parse import parse_qs

from mahaviz.figures.style import Chart
from mahaviz.notices.links import bad_setting
from mahaviz.spec import Spec
from mahaviz.web.controls import Field, pick, slider
from mahaviz.web.page import Update
from mahaviz.web.view import View

T = TypeVar("T")


@dataclass(frozen=True)
class Slider:
    key: str
    label: str
    stops: Sequence[float]
    words: Callable[[float], str] = "{:g}".format

    def allows(self, value: Any) -> bool:
        return value is not None and bool(self.stops[0] <= value <= self.stops[-1])

    def describe(self) -> str:
        return f"from {self.stops[0]:g} to {self.stops[-1]:g} in this lesson"

    def field(self, value: Any) -> Field:
        return slider(self.key, self.label, "", self.stops, value, self.words)


@dataclass(frozen=True)
class Segments:
    key: str
    label: str
    names: Mapping[str | None, str]

    def allows(self, value: Any) -> bool:
        return value in self.names

    def describe(self) -> str:
        return "one of " + ", ".join(filter(None, self.names))

    def field(self, value: Any) -> Field:
        options = [(words, {self.key: each}) for each, words in self.names.items()]
        return pick("segments", self.key, self.label, "", options, list(self.names).index(value))


@dataclass(frozen=True)
class Shown:
    """`numbers` fill the gaps in the step's text; `more` is for the elements in `Step.tools`."""

    charts: Sequence[Chart]
    numbers: Mapping[str, object]
    more: Update = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """A link can change only the knob's key and `keys`, so the preset bounds the work."""

    name: str  # of its path, and of its file in text/
    preset: Mapping[str, object]
    show: Callable[[View], Shown]
    knob: Slider | Segments | None = None
    keys: Sequence[str] = ()
    plots: int = 2
    tools: Callable[[], list[Any]] = list
    edits: Callable[[Spec], str | None] | None = None  # where the knob changes the table

    @property
    def path(self) -> str:
        return f"/learn/{self.name}"

    def view(self, asked: View) -> View:
        """The preset, with what the link may change of it."""
        given, knob = parse_qs(asked.query.removeprefix("?")), self.knob
        values = {key: asked.spec[key] for key in self.keys if key in given}
        if knob and knob.key in given:
            if knob.allows(asked.spec[knob.key]):
                values[knob.key] = asked.spec[knob.key]
            else:
                text = given[knob.key][-1]
                asked.link_notices.append(bad_setting(knob.key, text, knob.describe()))
        spec = Spec().changed(**{**self.preset, **values})
        return replace(asked, spec=spec.changed(edits=self.edits(spec)) if self.edits else spec)


def once(compute: Callable[[], T]) -> Callable[[], T]:
    """For an experiment without settings. A class that opens it together waits for one run."""
    lock, cached = Lock(), cache(compute)

    def result() -> T:
        with lock:
            return cached()

    return result
