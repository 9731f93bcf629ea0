"""What the comparison of detectors shows."""

from collections.abc import Mapping

import numpy as np

from mahaviz.experiments.clouds import PointCloud
from mahaviz.experiments.detectors import DETECTORS, ELLIPSES
from mahaviz.experiments.flagging import Flags
from mahaviz.notices.phrases import counted, listed, number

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
        "Only the Local Outlier Factor judges a row by its neighbours, so it can be strict with one"
        " blob and lenient with the other.",
    ),
    "moons": (
        "Two moons",
        "No ellipse can follow a curve: it must cover the hollows, or cut off the tips.",
    ),
    "noise": (
        "Uniform noise",
        "Nothing here is an outlier, yet every detector flags the share that it is asked for.",
    ),
}


def cloud_note(cloud: PointCloud, without_cells: int) -> str:
    """Which of a table's rows the pictures leave out, or do not show in their place."""
    notes = []
    if without_cells:
        notes.append(f"Left out for lack of a value: {counted(without_cells)}.")
    if len(cloud.points) < cloud.total:
        notes.append(f"This is a random sample of {len(cloud.points):,} of {cloud.total:,} rows.")
    if cloud.most_copies > max(1, len(cloud.points) / 100):
        notes.append("Equal rows share a mark and a verdict, so the shares flagged may differ.")
    if far := int(cloud.far.sum()):
        notes.append(f"Beyond the picture, and marked at its edge: {counted(far)}.")
    return " ".join(notes)


def duration(seconds: float) -> str:
    return f"{number(1000 * seconds, 2)} ms"


def cell_finding(flags: Flags) -> str:
    if flags.caught is None or not flags.count:
        return f"flags {counted(flags.count)}"
    precision, recall = flags.caught / flags.count, flags.caught / flags.outliers
    return f"precision {precision:.0%}, recall {recall:.0%}"


def row_finding(flags_of: Mapping[str, Flags]) -> str:
    """The best ellipse against the best other detector or, without the truth, their agreement."""
    caught = {name: d.caught for name, d in flags_of.items() if d.caught is not None}
    if not flags_of:
        return "No detector can fit these two columns."
    first = next(iter(flags_of.values()))
    if not caught:
        agreed = int(np.all([d.flagged for d in flags_of.values()], axis=0).sum())
        least, most = (extreme(d.count for d in flags_of.values()) for extreme in (min, max))
        each = f"{least:,} to " * (least < most) + counted(most)
        return f"Each flags {each}, and all agree on {agreed or 'none'} of them."
    best = max(caught.values())
    winners = [DETECTORS[name] for name, each in caught.items() if each == best]
    score = f"{best or 'none'} of {counted(first.outliers, 'true outlier')}"
    if len(winners) == len(caught) > 1:
        return f"All {len(winners)} detectors tie: each catches {score}."
    who = listed(winners, most=len(winners)) if len(winners) <= 2 else f"{len(winners)} detectors"
    text = f"{who} {'leads' if len(winners) == 1 else 'tie for the lead'} with {score}"
    ellipse = max((caught[name] for name in ELLIPSES if name in caught), default=best)
    return f"{text}." if ellipse == best else f"{text}; the best ellipse catches {ellipse:,}."
