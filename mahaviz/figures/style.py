"""The look that all figures share. The dark theme inverts it, in assets/plots.css."""

import html
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson

Json = dict[str, Any]

# Vermilion and blue, from Okabe and Ito's colour-blind-safe palette.
CLASSICAL = "#c85400"
ROBUST = "#0072b2"
TRUTH = "#00856a"
INK = "#1f2733"
MUTED = "#5b6675"
PLAIN = "#8b96a5"
GRID = "rgba(128,140,160,0.16)"
PAPER = "#ffffff"
LABEL_GROUND = "rgba(255,255,255,0.85)"  # behind words that marks or lines may cross
COLOURS = {"classical": CLASSICAL, "robust": ROBUST}
SYMBOLS = {"classical": "square", "robust": "diamond"}
# The `meta` of a figure that assets/sketch.js can paint during a drag.
SKETCHABLE: dict[str, Any] = {"sketchable": True}

CONFIG: Any = {
    "showSendToCloud": False,
    "displaylogo": False,
    "responsive": True,
    "showTips": False,
    "modeBarButtons": [["select2d", "lasso2d", "zoom2d", "pan2d", "resetScale2d"]],
}

_FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, Inter, "Noto Sans", sans-serif'
_AXIS = {
    "gridcolor": GRID,
    "zeroline": False,
    "automargin": True,
    "tickfont": {"color": MUTED},
    "title": {"standoff": 8},
    "exponentformat": "e",
    "minexponent": 6,
}
_TEMPLATE = {
    "layout": {
        "font": {"family": _FONT, "size": 12, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 52, "r": 12, "t": 30, "b": 44},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "bgcolor": "rgba(0,0,0,0)",
            "itemclick": False,
            "itemdoubleclick": False,
        },
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": "#273140",
            "bordercolor": "#273140",
            "font": {"color": "#f4f6f9"},
        },
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": PLAIN, "activecolor": ROBUST},
        "annotationdefaults": {"showarrow": False, "font": {"color": MUTED}},
    }
}


@dataclass(frozen=True)
class Chart:
    """A figure, with its finding and how to read it as plain text."""

    title: str
    figure: Json
    how: str


def to_json(content: Any) -> str:
    """Figures, charts and Dash components as JSON text. NaN becomes null, a gap in a plot."""

    def plain(value: Any) -> Any:
        is_numpy = isinstance(value, np.ndarray | np.generic)
        return value.tolist() if is_numpy else value.to_plotly_json()

    return orjson.dumps(content, plain, orjson.OPT_SERIALIZE_NUMPY).decode()


def figure(traces: list[Json], **layout: Any) -> Json:
    return {"data": traces, "layout": {"template": _TEMPLATE, "dragmode": False, **layout}}


def selectable(across: str, up: str, **meta: Any) -> Json:
    """The layout that lets a drag select rows. figures/regions.py lists the names of axes."""
    return {"dragmode": "select", "meta": {"axes": (across, up), **meta}}


def blank(title: str, how: str = "") -> Chart:
    """What stands in for a plot that has nothing to show."""
    return Chart(title, figure([], xaxis={"visible": False}, yaxis={"visible": False}), how)


def literal(text: str) -> str:
    """Users' text, so that plotly reads no tag, template or formula in it."""
    return html.escape(text, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def short(text: str, most: int = 24) -> str:
    """Users' text for a tick label, where a long one would squeeze the plot away."""
    return literal(text if len(text) <= most else text[: most - 1] + "…")


def axis(title: str, letters: int = 80, /, **options: Any) -> Json:
    """A title of more `letters` is wrapped, to three lines at most."""
    lines = textwrap.wrap(title, letters, max_lines=3, placeholder="…")
    return {"title": {"text": "<br>".join(map(literal, lines))}, **options}


def category_axis(labels: list[str]) -> Json:
    """A vertical axis of positions 0, 1, ... from the top, as labels may repeat or be numbers."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "ticklabelstandoff": 6,
    }


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def line(x: Any, y: Any, colour: str, width: float = 2, dash: str = "solid", **more: Any) -> Json:
    """A line, in the legend only if it is given a name."""
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "line": {"color": colour, "width": width, "dash": dash},
        "hoverinfo": "all" if "hovertemplate" in more else "skip",
        "showlegend": "name" in more,
        **more,
    }


def dots(x: Any, y: Any, colour: str, symbol: str = "circle", size: float = 8, **more: Any) -> Json:
    """Markers, in the legend only if they are given a name."""
    marker = {"color": colour, "symbol": symbol, "size": size}
    return line(x, y, colour, **more) | {"mode": "markers", "marker": marker}


def rule(at: float, along: str, colour: str, dash: str = "dash", width: float = 1.5) -> Json:
    """A straight line across the whole plot, at a value of the axis `along` ("x" or "y")."""
    across = "y" if along == "x" else "x"
    return {
        "type": "line",
        f"{along}0": at,
        f"{along}1": at,
        f"{across}ref": "paper",
        f"{across}0": 0,
        f"{across}1": 1,
        "line": {"color": colour, "dash": dash, "width": width},
    }


def rule_label(at: float, text: str, colour: str = MUTED, side: str = "left", y: float = 1) -> Json:
    """The words beside a vertical rule; `side` is the end of the text that touches it."""
    return {
        "x": at,
        "y": y,
        "yref": "paper",
        "yanchor": "top",
        "xanchor": side,
        "text": text,
        "font": {"color": colour},
        "bgcolor": LABEL_GROUND,
    }
