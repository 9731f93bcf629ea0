"""A section of the report, made of the pages' own sentences, tables and plots."""

from collections.abc import Sequence
from dataclasses import dataclass

from mahaviz.figures.style import Chart
from mahaviz.findings.tables import TextTable


@dataclass(frozen=True)
class Section:
    """A heading with its parts in order. A string is a paragraph of plain text."""

    id: str
    title: str
    parts: Sequence[str | TextTable | Chart]
