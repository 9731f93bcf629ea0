"""One detector's boundary and flags, as a small SVG image.

A page shows dozens at once and redraws them during a drag, which is too much for plotly.
"""

import html
import math
import re
from itertools import pairwise

import numpy as np
from contourpy import contour_generator
from scipy.interpolate import PchipInterpolator

from mahaviz.experiments.clouds import PointCloud, is_linear
from mahaviz.experiments.flagging import Flags
from mahaviz.figures.style import COLOURS, GRID, INK, MUTED, PLAIN
from mahaviz.stats.estimates import Floats

_WIDTH, _HEIGHT = 800, 600
_LEFT, _BELOW = 100, 100  # room for the axes
_EDGE = 22  # from the edge to the middle of a far row's mark
_TICKS = 4
_LETTER = 21  # the width of a digit in the widest usual font
_LONGEST_NAME = 30
_OTHER = "#7d4a9e"  # for the detectors that are neither the classical nor the robust distance


def boundary_svg(flags: Flags, detector: str) -> str:
    """Flagged rows are diamonds, missed true outliers are rings, and the others are dots.

    A row beyond the picture is a triangle at its edge, filled if the row is flagged.
    """
    cloud, flagged, colour = flags.cloud, flags.flagged, COLOURS.get(detector, _OTHER)
    contours = contour_generator(*cloud.grid, flags.detection.surface, fill_type="OuterOffset")
    region = "".join(
        "M" + " ".join(f"{across} {down}" for across, down in _whole(_pixels(cloud, loop))) + "Z"
        for points, offsets in zip(*contours.filled(-np.inf, flags.cutoff), strict=True)
        for loop in np.split(points, offsets[1:-1])
    )
    missed = np.zeros_like(flagged) if cloud.truth is None else cloud.truth & ~flagged
    places, far = _pixels(cloud, cloud.points), cloud.far
    paths = [
        f'd="{region}" fill="{colour}" fill-opacity=".09" fill-rule="evenodd"'
        f' stroke="{colour}" stroke-width="7" stroke-linejoin="round"',
        f'd="{_marks(places[~(flagged | missed | far)], "h0")}"'
        f' stroke="{PLAIN}" stroke-width="11" stroke-linecap="round"',
        f'd="{_marks(places[missed & ~far], "m-10 0a10 10 0 1 0 0-.1")}"'
        f' fill="none" stroke="{INK}" stroke-width="5"',
        f'd="{_marks(places[flagged & ~far], "m0-12 12 12-12 12-12-12z")}" fill="{colour}"',
        f'd="{_triangles(places[far & ~flagged])}" fill="none" stroke="{INK}" stroke-width="4"',
        f'd="{_triangles(places[far & flagged])}" fill="{colour}"',
    ]
    left, below = (_LEFT, _BELOW) if cloud.columns else (0, 0)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg"'
        f' viewBox="{-left} 0 {_WIDTH + left} {_HEIGHT + below}">'
        + (_axes(cloud) if cloud.columns else "")
        + "".join(f"<path {path}/>" for path in paths)
        + "</svg>"
    )


def ticks(scores: Floats, values: Floats, low: float, high: float) -> list[tuple[float, float]]:
    """Round values of a column with their places on an axis of scores, from `low` to `high`.

    The scores rise with the values, but need not be linear in them.
    """
    shown = (scores >= low) & (scores <= high)
    scores, first = np.unique(scores[shown], return_index=True)
    values = values[shown][first]
    if len(scores) < 2:
        return list(zip(scores.tolist(), values.tolist(), strict=True))
    ends = values[[0, -1]]
    if is_linear(scores, values):
        step = _round_step((ends[1] - ends[0]) / (_TICKS + 1))
        chosen = step * np.arange(math.ceil(ends[0] / step), math.floor(ends[1] / step) + 1)
    else:  # the roundest value in every other stretch of the axis
        stretches = np.interp(np.linspace(scores[0], scores[-1], 2 * _TICKS), scores, values)
        chosen = np.array([_roundest(*pair) for pair in stretches.reshape(-1, 2)])
    places = PchipInterpolator(values, scores)(chosen)
    return list(zip(places.tolist(), chosen.tolist(), strict=True))


def _round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20 and so on, or their tenths, that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _roundest(low: float, high: float) -> float:
    if high <= low:
        return low
    step = _round_step(high - low)
    while math.ceil(low / step) * step > high:
        step = _round_step(step / 2.6)
    return math.ceil(low / step) * step


def _axes(cloud: PointCloud) -> str:
    """Grid lines and names in the columns' own units. The upright axis is the other one, turned."""
    groups = []
    for k, (column, steps) in enumerate(zip(cloud.columns, cloud.grid, strict=True)):
        length, across = (_HEIGHT, _WIDTH) if k else (_WIDTH, _HEIGHT)
        tick_line, name_line = (-16, -66) if k else (_HEIGHT + 40, _HEIGHT + 86)
        parts = [_text(length // 2, name_line, column.name, INK)]
        marks = [
            (round(length * (score - steps[0]) / (steps[-1] - steps[0])), value)
            for score, value in ticks(cloud.points[:, k], column.values, steps[0], steps[-1])
        ]
        for at, middle, label in _spaced_labels(marks, length):
            parts.append(f'<line x1="{at}" x2="{at}" y2="{across}" stroke="{GRID}"/>')
            parts.append(_text(middle, tick_line, label, MUTED))
        turn = f' transform="translate(0 {_HEIGHT}) rotate(-90)"' if k else ""
        groups.append(f"<g{turn}>{''.join(parts)}</g>")
    return (
        '<g font-family="system-ui, sans-serif" font-size="33" text-anchor="middle"'
        f' stroke-width="3"><rect width="{_WIDTH}" height="{_HEIGHT}" rx="14" fill="{PLAIN}"'
        f' fill-opacity=".08"/>{"".join(groups)}</g>'
    )


def _spaced_labels(marks: list[tuple[int, float]], length: int) -> list[tuple[int, int, str]]:
    """Every tick, or every second or third..., that has room: its place, its label's, its label."""
    labels = []
    for (at, _), label in zip(marks, _tick_labels([value for _, value in marks]), strict=True):
        half = _LETTER * len(label) // 2
        labels.append((at, min(max(at, half), length - half), label))
    choices = (labels[first::every] for every in range(1, len(labels)) for first in range(every))
    return next(filter(_have_room, choices), labels[:1])


def _have_room(labels: list[tuple[int, int, str]]) -> bool:
    return all(
        right - left >= _LETTER * (len(one) + len(other) + 2) / 2
        for (_, left, one), (_, right, other) in pairwise(labels)
    )


def _tick_labels(values: list[float]) -> list[str]:
    """All in full or, where that is long and exponents are much shorter, all like 2e9 or 3e−7."""
    texts = [np.format_float_positional(float(f"{v + 0:.12g}"), trim="-") for v in values]
    plain = [f"{float(text):,.{len(text.partition('.')[2])}f}" for text in texts]
    short = [re.sub(r"\.?0*e\+?(-?)0*(?=\d)", r"e\1", f"{v:.11e}") if v else "0" for v in values]
    long, brief = (max(map(len, each), default=0) for each in (plain, short))
    return [text.replace("-", "−") for text in (short if long > max(7, brief + 2) else plain)]


def _text(x: int, y: int, words: str, colour: str) -> str:
    words = "".join(c if c.isprintable() else " " for c in words)  # XML forbids control characters
    if len(words) > _LONGEST_NAME:
        words = words[: _LONGEST_NAME - 1] + "…"
    return f'<text x="{x}" y="{y}" fill="{colour}">{html.escape(words)}</text>'


def _pixels(cloud: PointCloud, points: Floats) -> Floats:
    x, y = cloud.grid
    low, high = np.array([x[0], y[-1]]), np.array([x[-1], y[0]])  # an image's y runs downwards
    return np.asarray((points - low) / (high - low) * [_WIDTH, _HEIGHT])


def _whole(places: Floats) -> list[list[int]]:
    return list(places.round().astype(int).tolist())


def _marks(places: Floats, shape: str) -> str:
    return "".join(f"M{across} {down}{shape}" for across, down in _whole(places))


def _triangles(places: Floats) -> str:
    """Triangles at the edge of the picture that point to places beyond it."""
    middles = np.clip(places, _EDGE, [_WIDTH - _EDGE, _HEIGHT - _EDGE])
    across, down = np.sign(places - middles).T
    angles = np.arctan2(down, across)[:, None] + [0, 2.3, -2.3]
    corners = middles[:, None] + _EDGE * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    return "".join("M" + " ".join(f"{x} {y}" for x, y in _whole(each)) + "Z" for each in corners)
