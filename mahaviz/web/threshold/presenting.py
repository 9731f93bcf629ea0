"""Present mode: plots in a stakeholder's words, whose type can be read from the back of a room."""

import re
from collections.abc import Callable
from functools import partial

from mahaviz.figures.style import Chart
from mahaviz.web.shared.page import Content, Update

_SCALE = 1.35  # of the type, and of the margins that hold it
_TITLES = {
    r"^Classical \(.*?\):": "The classical method",
    r"^Robust \(.*?\):": "The robust method",
    r"\bmasked\b": "missed",
    r"\bMasked\b": "Missed",
}
_LEGENDS = {"regular": "normal", "masked": "missed", "MCD subset": "core rows"}


def presented(update: Update) -> Update:
    return {name: partial(_presented, given) for name, given in update.items()}


def _presented(given: Content | Callable[[], Content]) -> Content:
    content = given() if callable(given) else given
    if not isinstance(content, Chart):
        return content
    layout = content.figure["layout"]
    usual = layout["template"]["layout"]
    margins = usual["margin"] | layout.get("margin", {})
    larger = {
        "font": {"size": round(_SCALE * usual["font"]["size"])},
        "margin": {side: round(_SCALE * size) for side, size in margins.items()},
    }
    traces = [
        trace | {"name": _LEGENDS[trace["name"]]} if trace.get("name") in _LEGENDS else trace
        for trace in content.figure["data"]
    ]
    figure = {"data": traces, "layout": layout | larger}
    return Chart(_plain(content.title), figure, _plain(content.how))


def _plain(text: str) -> str:
    for pattern, words in _TITLES.items():
        text = re.sub(pattern, words, text)
    return text
