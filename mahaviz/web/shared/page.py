"""A page: a fixed layout, and the functions that fill in its elements."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from dash.development.base_component import Component

from mahaviz.figures.style import Chart, Json
from mahaviz.web.shared.view import View

# The properties of an element that an update may set.
Props = TypedDict(
    "Props",
    {
        "alt": str,
        "className": str,
        "disabled": bool,
        "hidden": bool,
        "href": str,
        "open": bool,
        "src": str,
        "title": str,
        "children": "Children",
        "fields": Sequence[Json],  # of a `Controls`
        "desk": Json,  # of the Review page's queue
        "data-set": str,  # the change of link that a click makes
        "data-tool": str,  # of #editor
    },
    total=False,
)
Children = str | Component | Sequence[str | Component | Json]
Content = Chart | Props | Children
# Each element's id, with its new content. Content may be given as a function without arguments,
# which during a drag is called only if the element is on the screen.
Update = dict[str, Content | Callable[[], Content]]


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
    # By the id of each `lazy_fold`: its contents, which are made only while it is open.
    folds: Mapping[str, Callable[[View], Update]] = field(default_factory=dict)
