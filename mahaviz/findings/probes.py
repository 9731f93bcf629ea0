"""What two probe points show."""

import math
from collections.abc import Mapping

from mahaviz.experiments.probes import Lengths
from mahaviz.findings.tables import TextTable

RINGS = 4


def ring_words(distance: float) -> str:
    """Ring k joins the points at distance k. A distance that reads k.0 is on it."""
    if 1 <= round(distance) <= RINGS and round(distance, 1) == round(distance):
        return f"on ring {round(distance)}"
    if distance > RINGS:
        return f"outside ring {RINGS}"
    return f"inside ring {max(math.ceil(distance), 1)}"


def rings_finding(lengths: Lengths) -> str:
    return f"A {ring_words(lengths.a)}, B {ring_words(lengths.b)}"


def lengths_table(measures: Mapping[str, Lengths]) -> TextTable:
    rows = [
        [name, *(f"{length:.2f}" for length in (each.a, each.b, each.between))]
        for name, each in measures.items()
    ]
    return TextTable("Distances", ["Measured by", "Centre to A", "Centre to B", "A to B"], rows)
