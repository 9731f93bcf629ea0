"""Two probe points on a cloud with its rings of equal distance."""

import numpy as np

from mahaviz.experiments.probes import ProbedCloud
from mahaviz.figures.points import Span
from mahaviz.figures.style import (
    COLOURS,
    INK,
    PAPER,
    PLAIN,
    SKETCHABLE,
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
from mahaviz.stats.estimates import Estimate, Floats

_NAMES = {"classical": "Classical (MLE)", "robust": "Robust (MCD)"}
_LABELS = np.array([1.0, -1.0])  # the direction in which the rings are numbered
_HOW = {
    "classical": "Rings are fitted to every row. The dotted circle is the ruler.",
    "robust": "Rings are fitted to the tightest part of the data.",
}


def probe_plot(
    probed: ProbedCloud, side: str, names: list[str], window: tuple[Span, Span]
) -> Chart:
    """Probes that a ruler finds equally far from the origin."""
    circle = ellipse(Estimate(probed.origin, np.eye(2)), probed.ruler.a)
    ruler = line(circle[:, 0], circle[:, 1], INK, 1.5, "dot")
    title = f"{_NAMES[side]}: {rings_finding(probed.mahalanobis)}"
    return Chart(title, _figure(probed, COLOURS[side], names, window, [ruler]), _HOW[side])


def whitening_plot(probed: ProbedCloud, names: list[str], window: tuple[Span, Span]) -> Chart:
    ruler, true = probed.ruler, probed.mahalanobis
    title = (
        f"The ruler reads {ruler.a:.2f} for A and {ruler.b:.2f} for B;"
        f" their Mahalanobis distances are {true.a:.2f} and {true.b:.2f}"
    )
    how = "The rings move with the points, so no point ever crosses one."
    return Chart(title, _figure(probed, COLOURS["classical"], names, window, []), how)


def _figure(
    probed: ProbedCloud, colour: str, names: list[str], window: tuple[Span, Span], more: list[Json]
) -> Json:
    estimate, (a, b) = probed.estimate, probed.probes
    x, y = probed.cloud.round(3).T
    traces = [dots(x, y, faded(PLAIN, 0.7), size=6)]
    distances = range(1, RINGS + 1)
    rings = [ellipse(estimate, distance) for distance in distances]
    traces += [
        line(ring[:, 0], ring[:, 1], colour, 1.5, fill="toself", fillcolor=faded(colour, 0.04))
        for ring in rings
    ]
    outward = _LABELS / estimate.distances(estimate.location + _LABELS[None])
    spots = estimate.location + np.outer(distances, outward)
    spokes = np.array([a, probed.origin, b])
    cross = dots(estimate.location[:1], estimate.location[1:], colour, "cross-thin", 13)
    cross["marker"]["line"] = {"color": colour, "width": 2.5}
    traces += [
        *more,
        dots(spots[:, 0], spots[:, 1], PAPER, size=15),
        _words(spots, [str(distance) for distance in distances], colour),
        line(spokes[:, 0], spokes[:, 1], INK, 1.5),
        cross,
        dots(probed.probes[:, 0], probed.probes[:, 1], INK, size=26, meta="probes"),
        _words(probed.probes, ["A", "B"], PAPER),
    ]
    return figure(
        traces,
        xaxis=axis(names[0], range=window[0], constrain="domain"),
        yaxis=axis(names[1], range=window[1], constrain="domain", scaleanchor="x"),
        margin={"t": 10},
        meta=SKETCHABLE,
    )


def _words(spots: Floats, words: list[str], colour: str) -> Json:
    font = {"color": colour, "weight": 700}
    text = {"mode": "text", "text": words, "textposition": "middle center", "textfont": font}
    return line(spots[:, 0], spots[:, 1], colour) | text
