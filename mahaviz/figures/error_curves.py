"""Errors and detection against contamination, with bands over the repeats."""

import numpy as np

from mahaviz.experiments.curves import Band, Curves
from mahaviz.figures.style import (
    COLOURS,
    INK,
    MUTED,
    TRUTH,
    Chart,
    Json,
    axis,
    faded,
    figure,
    line,
    rule,
    rule_label,
)
from mahaviz.findings.breakdown import error_finding, found_finding
from mahaviz.notices.phrases import percent

CELLWISE = "#7d4a9e"
_LINES = {
    "classical": ("MLE", COLOURS["classical"], "solid"),
    "robust": ("MCD", COLOURS["robust"], "solid"),
    "cellwise": ("Cellwise MCD", CELLWISE, "dash"),
    "oracle": ("MLE of inliers", TRUTH, "dot"),
}
_NAMES_FOR_CELLS = {"oracle": "MLE if clean"}
_HEADROOM = 1.4  # for the labels of the vertical lines
_MARKER_TOP = 0.87  # below the limit's label, which it would run into
_HOW = {
    "location": "From the true centre, in standard deviations.",
    "covariance": "From the true shape and size; 0 is exact.",
}


def error_curves(curves: Curves, part: str, marker: float | None) -> Chart:
    """`part` is "location" or "covariance"; `marker` is the contamination to point out."""
    bands = curves.location if part == "location" else curves.covariance
    top = max(np.nan_to_num(band.high).max() for band in bands.values()) or 1.0
    y_axis = axis(f"{part.capitalize()} error", range=[-0.03 * top, _HEADROOM * top])
    drawn = _figure(curves, bands, marker, y_axis, ".2f")
    if marker is not None:  # for assets/plots.js, which moves the marker during a drag
        titles = [(level, error_finding(curves, part, level)) for level in curves.levels]
        drawn["layout"]["meta"] = {"titles": titles}
    return Chart(
        error_finding(curves, part, marker),
        drawn,
        f"{_HOW[part]} Medians of {curves.repeats} tables.",
    )


def found_curves(curves: Curves, marker: float | None) -> Chart:
    y_axis = axis("Outliers found", range=[-0.03, _HEADROOM], tickformat=".0%")
    y_axis["tickvals"] = [0, 0.25, 0.5, 0.75, 1]
    bands = {key: band for key, band in curves.found.items() if key != "oracle"}
    what = "rows with a wrong cell" if curves.cellwise else "planted outliers"
    return Chart(
        found_finding(curves),
        _figure(curves, bands, marker, y_axis, ".0%"),
        f"The share of the {what} that each distance flags.",
    )


def _figure(
    curves: Curves, bands: dict[str, Band], marker: float | None, y_axis: Json, digits: str
) -> Json:
    levels = np.asarray(curves.levels)
    traces = []
    for key, band in bands.items():
        name, colour, dash = _LINES[key]
        name = _NAMES_FOR_CELLS.get(key, name) if curves.cellwise else name
        known = ~np.isnan(band.middle)
        x, low, high = levels[known], band.low[known], band.high[known]
        outline = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]])
        traces += [
            line(*outline, colour, 0, fill="toself", fillcolor=faded(colour, 0.15)),
            line(
                x,
                band.middle[known],
                colour,
                2.5,
                dash,
                name=name,
                hovertemplate=f"%{{y:{digits}}}",
            ),
        ]
    shapes = [rule(curves.limit, "x", MUTED, "dot")]
    limit = f"{curves.limit:.0%}" if curves.cellwise else percent(curves.limit)
    side = "left" if curves.limit < levels[-1] / 3 else "right"
    labels = [rule_label(curves.limit, f" MCD's limit, {limit} ", side=side)]
    if marker is not None:
        shapes.append(rule(marker, "x", INK, "solid", 1) | {"y1": _MARKER_TOP})
        side = "left" if marker < 0.75 * levels[-1] else "right"
        labels.append(rule_label(marker, f" now {percent(marker)} ", INK, side, _MARKER_TOP))
    return figure(
        traces,
        xaxis=axis(
            "Wrong cells" if curves.cellwise else "Contamination",
            tickformat=".0%",
            hoverformat=".1~%",
            range=[0, levels[-1] * 1.02],
        ),
        yaxis=y_axis,
        hovermode="x unified",
        shapes=shapes,
        annotations=labels,
    )
