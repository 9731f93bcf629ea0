"""Scattered wrong cells: where they lie in a table, and what they do to two estimates."""

from collections.abc import Mapping, Sequence

import numpy as np

from mahaviz.figures.error_curves import CELLWISE
from mahaviz.figures.points import Span
from mahaviz.figures.style import (
    INK,
    PAPER,
    PLAIN,
    ROBUST,
    TRUTH,
    Chart,
    axis,
    dots,
    faded,
    figure,
    line,
)
from mahaviz.notices.phrases import percent
from mahaviz.stats.ellipses import ellipse
from mahaviz.stats.estimates import Estimate, Floats, Mask

_SHOWN_ROWS = 20
_FILLS = {"clean row": faded(TRUTH, 0.4), "spoilt row": faded(PLAIN, 0.2), "wrong cell": INK}
_LINES = {
    "rowwise": ("row-wise MCD", ROBUST, 3, "solid"),
    "cellwise": ("cellwise MCD", CELLWISE, 3, "dash"),
    "truth": ("true", TRUTH, 2, "dot"),
}


def wrong_cell_map(wrong: Mask, marked: Mask, names: Sequence[str]) -> Chart:
    """The first rows of a table, with its wrong cells and those that an estimate marks."""
    spoilt = wrong.sum(axis=1) > 0
    fills = list(_FILLS.values())
    cells = {
        "type": "heatmap",
        "x": list(range(len(names))),
        "y": list(range(1, _SHOWN_ROWS + 1)),
        "z": (spoilt[:, None].astype(int) + wrong)[:_SHOWN_ROWS],
        "zmin": 0,
        "zmax": 2,
        "colorscale": [[k / 2, fill] for k, fill in enumerate(fills)],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    keys = [dots([None], [None], fill, "square", 12, name=name) for name, fill in _FILLS.items()]
    rows, columns = np.nonzero(marked[:_SHOWN_ROWS])
    marks = dots(columns, rows + 1, CELLWISE, "circle", 9)
    marks["marker"]["line"] = {"color": PAPER, "width": 1.5}
    still = {"showgrid": False, "fixedrange": True}
    places = {"tickvals": cells["x"], "ticktext": list(names), "tickangle": 0}
    return Chart(
        f"{percent(wrong.mean())} of the cells spoil {spoilt.sum():,} of the {len(wrong):,} rows",
        figure(
            [cells, *keys, marks],
            xaxis=axis("Column", range=[-0.5, len(names) - 0.5], **places, **still),
            yaxis=axis("Row", range=[_SHOWN_ROWS + 0.5, 0.5], **still),
        ),
        f"The first {_SHOWN_ROWS} rows. A dot is a cell that the cellwise MCD marks as suspect.",
    )


def wrong_cell_ellipses(
    values: Floats,
    wrong: Mask,
    estimates: Mapping[str, Estimate],
    names: Sequence[str],
    window: Span,
) -> Chart:
    """The ellipses of the "rowwise", "cellwise" and "truth" estimates in two columns.

    The columns are the neighbours in which the row-wise ellipse is largest against the true one.
    """

    def area(name: str, pair: list[int]) -> float:
        own, true = (np.linalg.det(estimates[n].marginal(pair).covariance) for n in (name, "truth"))
        return float(np.sqrt(own / true))

    pair = max(([j, j + 1] for j in range(len(names) - 1)), key=lambda p: area("rowwise", p))
    (x, y), here = values[:, pair].round(3).T, wrong[:, pair].any(axis=1)
    traces = [
        dots(x[~here], y[~here], faded(PLAIN, 0.7), size=6),
        dots(x[here], y[here], INK, "square", 6),
    ]
    for key, (name, colour, width, dash) in _LINES.items():
        curve = ellipse(estimates[key].marginal(pair), np.sqrt(-2 * np.log(0.025)))
        traces.append(line(curve[:, 0], curve[:, 1], colour, width, dash, name=name))
    rowwise, cellwise = (f"{area(name, pair):.1f}" for name in ("rowwise", "cellwise"))
    x_axis, y_axis = (axis(names[j], range=window) for j in pair)
    return Chart(
        f"The row-wise ellipse has {rowwise} times the true area, the cellwise one {cellwise}",
        figure(traces, xaxis=x_axis, yaxis=y_axis),
        "The adjacent columns where the row-wise MCD does worst."
        " A square has a wrong cell in one of them.",
    )
