"""A step of a lesson: preset settings, one control, and a function that draws the result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from threading import Lock
from typing import Any, TypeVar
from urllib.parse import parse_qs

from mahaviz.figures.style import Chart
from mahaviz.notices.links import bad_setting
from mahaviz.spec import Spec
from mahaviz.web.shared.controls import Field, pick, slider
from mahaviz.web.shared.page import Update
from mahaviz.web.shared.view import View

T = TypeVar("T")


@dataclass(frozen=True)
class Slider:
    """A control that sets a query key to a number. `words` formats the number."""

    key: str
    label: str
    stops: Sequence[float]
    words: Callable[[float], str] = "{:g}".format

    def allows(self, value: Any) -> bool:
        return value is not None and bool(min(self.stops) <= value <= max(self.stops))

    def describe(self) -> str:
        return f"from {min(self.stops):g} to {max(self.stops):g} in this lesson"

    def field(self, value: Any) -> Field:
        falling = self.stops[0] > self.stops[-1]
        return slider(self.key, self.label, "", self.stops, value, self.words, falling=falling)


@dataclass(frozen=True)
class Segments:
    """A control that sets a query key from a row of buttons. `names` gives their labels."""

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
class StepResult:
    """A step's plots, the values of its text's placeholders, and an update of other elements."""

    charts: Sequence[Chart]
    numbers: Mapping[str, object]
    more: Update = field(default_factory=dict)


@dataclass(frozen=True)
class LessonStep:
    """One page of Learn. To bound the work, a link sets only the control's key and `keys`."""

    name: str  # of its path, and of its file in text/
    preset: Mapping[str, object]
    show: Callable[[View], StepResult]
    control: Slider | Segments | None = None
    keys: Sequence[str] = ()
    plots: int = 2
    tools: Callable[[], list[Any]] = list
    edits: Callable[[Spec], str | None] | None = None  # where the control changes the table
    continues_in: str | None = None  # the name of a page, besides Explore, that takes it further

    @property
    def path(self) -> str:
        return f"/learn/{self.name}"

    def view(self, asked: View) -> View:
        """The preset, with what the link may change of it. Lessons teach the textbook's model."""
        given, control = parse_qs(asked.query.removeprefix("?")), self.control
        values = {key: asked.spec[key] for key in self.keys if key in given}
        if control and control.key in given:
            if control.allows(asked.spec[control.key]):
                values[control.key] = asked.spec[control.key]
            else:
                text = given[control.key][-1]
                asked.link_notices.append(bad_setting(control.key, text, control.describe()))
        spec = Spec().changed(**{"model": "gaussian", **self.preset, **values})
        return replace(asked, spec=spec.changed(edits=self.edits(spec)) if self.edits else spec)


def once(compute: Callable[[], T]) -> Callable[[], T]:
    """Cache a function without arguments. Concurrent first calls wait for one run."""
    lock, cached = Lock(), cache(compute)

    def result() -> T:
        with lock:
            return cached()

    return result
