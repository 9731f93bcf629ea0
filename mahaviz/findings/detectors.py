"""What the comparison of detectors shows."""

from collections.abc import Mapping

import numpy as np

from mahaviz.experiments.detectors import DETECTORS, ELLIPSES
from mahaviz.experiments.flagging import Decision
from mahaviz.findings.words import count, listing, number

# Each cloud's title, and what to notice in it.
CLOUDS = {
    "blob": (
        "One blob",
        "Here an ellipse is the right shape, and the MCD needs no tuning to find it.",
    ),
    "blobs": (
        "Two blobs",
        "One ellipse must span the gap between the blobs, where strays go unseen.",
    ),
    "unequal": (
        "Two unequal blobs",
        "Only the Local Outlier Factor judges a row by its neighbours, and so hugs the dense blob.",
    ),
    "moons": (
        "Two moons",
        "No ellipse can follow a curve: it covers the hollows and cuts off the tips.",
    ),
    "noise": (
        "Uniform noise",
        "Nothing here is an outlier, yet every detector flags the share that it is asked for.",
    ),
}


def duration(seconds: float) -> str:
    return f"{number(1000 * seconds, 2)} ms"


def cell_finding(decision: Decision) -> str:
    if decision.caught is None:
        return f"flags {count(decision.count)}"
    precision, recall = decision.caught / decision.count, decision.caught / decision.outliers
    return f"precision {precision:.0%}, recall {recall:.0%}"


def row_finding(decisions: Mapping[str, Decision]) -> str:
    """The best ellipse against the best other detector or, without the truth, their agreement."""
    caught = {name: d.caught for name, d in decisions.items() if d.caught is not None}
    if not decisions:
        return "No detector can fit these two columns."
    first = next(iter(decisions.values()))
    if not caught:
        agreed = int(np.all([d.flagged for d in decisions.values()], axis=0).sum())
        return f"Each flags {count(first.count)}, and all agree on {agreed or 'none'} of them."
    best = max(caught.values())
    winners = [DETECTORS[name] for name, each in caught.items() if each == best]
    who = listing(winners) if len(winners) <= 2 else f"{len(winners)} detectors"
    verb = "leads" if len(winners) == 1 else "lead"
    text = f"{who} {verb} with {best:,} of {count(first.outliers, 'true outlier')}"
    ellipse = max((caught[name] for name in ELLIPSES if name in caught), default=best)
    return f"{text}." if ellipse == best else f"{text}; the best ellipse catches {ellipse:,}."
