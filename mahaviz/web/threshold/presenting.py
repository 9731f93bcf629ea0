"""Present mode: plots whose type can be read from the back of a room."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mahaviz.figures.style import Chart
from mahaviz.web.shared.page import Content, Update

_SCALE = 1.35  # of the type, and of the margins that hold it


def enlarged(update: Update) -> Update:
    return {name: partial(_enlarged, given) for name, given in update.items()}


def _enlarged(given: Content | Callable[[], Content]) -> Content:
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
    return replace(content, figure=content.figure | {"layout": layout | larger})
