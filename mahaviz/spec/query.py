"""All the settings of one dashboard view, to and from a query string."""

from collections import defaultdict
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self
from urllib.parse import parse_qs, urlencode

from mahaviz.notices import Notice, Remedy
from mahaviz.spec.lesson import Comparison, Lesson
from mahaviz.spec.settings import Method, ReadOptions, Recipe, Selection, Threshold
from mahaviz.spec.view import Briefing, Display, Source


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
    briefing: Briefing = field(default_factory=Briefing)
    lesson: Lesson = field(default_factory=Lesson)
    comparison: Comparison = field(default_factory=Comparison)

    def __getitem__(self, key: str) -> Any:
        return getattr(getattr(self, FIELDS[key][0]), key)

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
        values, notices = {}, []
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


def bad_setting(key: str, text: str, allowed: str) -> Notice:
    """The notice for a query value that was replaced by its default."""
    message = (
        f"The link sets {key} to “{text[:60]}”, but it must be {allowed}. The default is used."
    )
    return Notice("bad_setting", message, (Remedy("Take it out of the link", {key: None}),))


# Query key -> the name of its group, and its dataclass field.
FIELDS = {
    entry.name: (group, entry) for group, part in vars(Spec()).items() for entry in fields(part)
}
