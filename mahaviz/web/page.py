"""What a page is: a fixed layout, and functions that fill its elements in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dash.development.base_component import Component

from mahaviz.web.view import View

# Element id -> a Chart, a dict of props, or else the element's children. Any of these may be
# given as a function without arguments, which a drag calls only for elements on the screen.
Update = dict[str, Any]


@dataclass(frozen=True)
class Progress:
    """What slow work has to show so far. The page asks again until `share` is 1."""

    update: Update
    share: float


@dataclass(frozen=True)
class Page:
    """`controls` must work even where `results` raises a DataError, so the user can mend it."""

    path: str
    title: str
    layout: Callable[[], Component]
    results: Callable[[View], Update]
    controls: Callable[[View], Update] = lambda _: {}
    slow: Callable[[View], Progress] | None = None
