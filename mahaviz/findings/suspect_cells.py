"""Sentences on one cell, and on the suspect cells of a table."""

import re
from dataclasses import dataclass

import numpy as np

from mahaviz.analysis.cell_ranking import Ranking
from mahaviz.notices.phrases import about, counted, number

# Ten decimals or more are a program's, and no person's. The first four that count are kept.
_LONG_DECIMALS = re.compile(r"(-?0[.,]0*\d{4}|-?\d+[.,]\d{4})\d{6,}([eE][-+]?\d+)?")


@dataclass(frozen=True)
class CellFacts:
    """A cell and what the fit makes of it. A number is NaN where the fit says nothing."""

    column: str
    written: str
    value: float
    expected: float
    low: float
    high: float
    residual: float
    suspect: bool
    expected_text: str
    range_text: str
    flagged_only: bool  # its row is flagged, and has no suspect cell
    transformed: bool  # the model has its column on another scale


def legible(written: str, most: int = 40) -> str:
    """A cell as it was written, but with an ellipsis for a long run of decimals or of text."""
    if found := _LONG_DECIMALS.fullmatch(written):
        return f"{found[1]}…{found[2] or ''}"
    return written if len(written) <= most else written[: most - 1] + "…"


def cell_finding(cell: CellFacts) -> str:
    stated = f"{cell.column} is {cell.written or 'missing'}"
    if not np.isfinite(cell.expected):
        return stated
    if cell.suspect:
        side = "high" if cell.residual > 0 else "low"
        return f"{cell.column} {cell.written} is too {side}: about {cell.expected_text} is expected"
    return f"{stated}, and about {cell.expected_text} is expected"


def cell_reading(cell: CellFacts) -> str:
    """How to read the plot of a cell in its column."""
    if not np.isfinite(cell.expected):
        return "The bars count the column's values. The fit has no expectation of this cell."
    words = f"Given the row's other cells, the green range from {cell.range_text} is ordinary."
    if cell.suspect:
        off = f"{number(abs(cell.residual), 2)} standard deviations (SD) off"
        return f"{words} This value is {off}{' on the transformed scale' * cell.transformed}."
    return words + " The row is flagged as a whole, with no one cell to blame." * cell.flagged_only


def cells_headline(ranking: Ranking) -> str:
    if not len(ranking.cells):
        return "No cell is suspect."
    rows = int(np.count_nonzero(ranking.suspect_rows))
    cells = counted(len(ranking.cells), "cell")
    return f"{cells} in {counted(rows)} {'is' if len(ranking.cells) == 1 else 'are'} suspect."


def cells_by_chance(ranking: Ranking) -> str:
    expected = about(ranking.expected_by_chance)
    words = f"Chance alone would give {expected}."
    if flagged := len(ranking.flagged_rows[0]):
        words += f" The queue ends with {counted(flagged, 'flagged row')} with no suspect cell."
    return words
