"""All the settings of one dashboard view, to and from a query string."""

from collections import defaultdict
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self
from urllib.parse import parse_qs, urlencode

from mahaviz.notices import Notice
from mahaviz.notices.links import bad_setting
from mahaviz.spec.lesson import Comparison, Lesson
from mahaviz.spec.monitor_page import Alarming, Monitoring
from mahaviz.spec.reading import ReadOptions
from mahaviz.spec.recipe import Recipe
from mahaviz.spec.review_page import ReviewPage
from mahaviz.spec.settings import Method, Selection, Threshold
from mahaviz.spec.threshold_page import ThresholdPage
from mahaviz.spec.view import Display, Source


@dataclass(frozen=True)
class Spec:
    """Groups of settings, one for each stage. Their keys share one flat namespace."""

    source: Source = field(default_factory=Source)
    recipe: Recipe = field(default_factory=Recipe)
    reading: ReadOptions = field(default_factory=ReadOptions)
    selection: Selection = field(default_factory=Selection)
    method: Method = field(default_factory=Method)
    threshold: Threshold = field(default_factory=Threshold)
    display: Display = field(default_factory=Display)
    threshold_page: ThresholdPage = field(default_factory=ThresholdPage)
    lesson: Lesson = field(default_factory=Lesson)
    comparison: Comparison = field(default_factory=Comparison)
    review_page: ReviewPage = field(default_factory=ReviewPage)
    alarming: Alarming = field(default_factory=Alarming)
    monitoring: Monitoring = field(default_factory=Monitoring)

    def __getitem__(self, key: str) -> Any:
        return getattr(getattr(self, FIELDS[key][0]), key)

    @property
    def fitting(self) -> Method:
        """The method, with the model that it names or that the rule implies."""
        return self.method.under(self.threshold)

    def changed(self, **values: Any) -> Self:
        """A copy with other values for some keys."""
        groups: dict[str, dict[str, Any]] = defaultdict(dict)
        for key, value in values.items():
            groups[FIELDS[key][0]][key] = value
        return replace(self, **{g: replace(getattr(self, g), **v) for g, v in groups.items()})

    def to_query(self) -> str:
        """The query string, with its question mark, of the settings that are not defaults."""
        values = {
            key: self[key] for key, (_, entry) in FIELDS.items() if self[key] != entry.default
        }
        query = urlencode(
            {k: int(v) if isinstance(v, bool) else v for k, v in values.items()}, True
        )
        return f"?{query}" if query else ""

    @classmethod
    def from_query(cls, query: str) -> tuple[Self, list[Notice]]:
        """Read a query string. A bad value gives a notice and the default."""
        values = {}
        notices: list[Notice] = []
        for key, texts in parse_qs(query.removeprefix("?")).items():
            if key not in FIELDS:
                continue
            kind = FIELDS[key][1].metadata["kind"]
            try:
                value = kind.parse(texts)
            except ValueError:
                value = None
            if kind.allows(value):
                values[key] = value
            else:
                notices.append(bad_setting(key, texts[-1], kind.describe()))
        return cls().changed(**values), notices


# Query key -> the name of its group, and its dataclass field.
FIELDS = {
    entry.name: (group, entry) for group, part in vars(Spec()).items() for entry in fields(part)
}
