"""Two probe points on a cloud with its rings of equal distance."""

import numpy as np

from mahaviz.figures.style import (
    COLOURS,
    INK,
    PAPER,
    PLAIN,
    Chart,
    Json,
    axis,
    dots,
    faded,
    figure,
    line,
)
from mahaviz.findings.probes import RINGS, rings_finding
from mahaviz.stats.ellipses import ellipse
from mahaviz.stats.estimates import Estimate
from mahaviz.summaries.points import Span
from mahaviz.summaries.probes import Probed

_NAMES = {"classical": "Classical (MLE)", "robust": "Robust (MCD)"}
_HOW = {
    "classical": "Rings are fitted to every row. The dotted circle is the ruler.",
    "robust": "Rings are fitted to the tightest part of the data.",
}


def probe_plot(probed: Probed, side: str, names: list[str], window: tuple[Span, Span]) -> Chart:
    """Probes that a ruler finds equally far from the origin."""
    circle = ellipse(Estimate(probed.origin, np.eye(2)), probed.ruler.a)
    ruler = line(circle[:, 0], circle[:, 1], INK, 1.5, "dot")
    title = f"{_NAMES[side]}: {rings_finding(probed.mahalanobis)}"
    return Chart(title, _figure(probed, COLOURS[side], names, window, [ruler]), _HOW[side])


def whitening_plot(probed: Probed, names: list[str], window: tuple[Span, Span]) -> Chart:
    ruler, true = probed.ruler, probed.mahalanobis
    title = (
        f"The ruler reads {ruler.a:.2f} for A and {ruler.b:.2f} for B;"
        f" their Mahalanobis distances are {true.a:.2f} and {true.b:.2f}"
    )
    how = "The rings move with the points, so no point ever crosses one."
    return Chart(title, _figure(probed, COLOURS["classical"], names, window, []), how)


def _figure(
    probed: Probed, colour: str, names: list[str], window: tuple[Span, Span], more: list[Json]
) -> Json:
    estimate, (a, b) = probed.estimate, probed.probes
    x, y = probed.cloud.round(3).T
    traces = [dots(x, y, faded(PLAIN, 0.55), size=6)]
    rings = [ellipse(estimate, k) for k in range(1, RINGS + 1)]
    traces += [
        line(ring[:, 0], ring[:, 1], colour, 1.5, fill="toself", fillcolor=faded(colour, 0.04))
        for ring in rings
    ]
    # Each label stands where its ring is nearest to the centre, on the lower side.
    variances, axes = np.linalg.eigh(estimate.covariance)
    inward = np.sqrt(variances[0]) * axes[:, 0] * -np.sign(axes[1, 0])
    if np.isclose(*variances):
        inward = np.sqrt(variances[0] / 2) * np.array([1, -1])
    spots = estimate.location + np.outer(np.arange(1, RINGS + 1), inward)
    numbers = {"mode": "text", "text": [f"<b>{k + 1}</b>" for k in range(RINGS)]}
    traces.append(
        line(spots[:, 0], spots[:, 1], colour, textposition="bottom right")
        | numbers
        | {"textfont": {"color": colour, "size": 13}}
    )
    spokes = np.array([a, probed.origin, b])
    cross = dots(estimate.location[:1], estimate.location[1:], colour, "cross-thin", 13)
    cross["marker"]["line"] = {"color": colour, "width": 2.5}
    letters = {"mode": "markers+text", "text": ["<b>A</b>", "<b>B</b>"], "meta": "probes"}
    traces += [
        *more,
        line(spokes[:, 0], spokes[:, 1], INK, 1.5),
        cross,
        dots(probed.probes[:, 0], probed.probes[:, 1], INK, size=26)
        | letters
        | {"textfont": {"color": PAPER, "size": 14}},
    ]
    return figure(
        traces,
        xaxis=axis(names[0], range=window[0]),
        yaxis=axis(names[1], range=window[1], scaleanchor="x"),
        margin={"t": 10},
    )
