"""Sentences on one cell, and on the suspect cells of a table."""

import re
from dataclasses import dataclass

import numpy as np

from mahaviz.analysis.plain_errors import CODE, OFF_SCALE, UNREADABLE, PlainErrors
from mahaviz.analysis.worklist import Worklist
from mahaviz.notices.phrases import about, capital, counted, listed, number
from mahaviz.stats.sampling import Rows

# Ten decimals or more are a program's, and no person's. The first four that count are kept.
_LONG_DECIMALS = re.compile(r"(-?0[.,]0*\d{4}|-?\d+[.,]\d{4})\d{6,}([eE][-+]?\d+)?")
_PLAIN_ERRORS = {
    UNREADABLE: "cannot be read as a number of this column",
    OFF_SCALE: "is not on the scale of the answers",
    CODE: "looks like a code for missing, and the fit takes it so",
}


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
    error: str = ""  # its kind of plain error


def legible(written: str, most: int = 40) -> str:
    """A cell as it was written, but with an ellipsis for a long run of decimals or of text."""
    if found := _LONG_DECIMALS.fullmatch(written):
        return f"{found[1]}…{found[2] or ''}"
    return written if len(written) <= most else written[: most - 1] + "…"


def cell_finding(cell: CellFacts) -> str:
    if cell.error:
        return f"{cell.column} “{cell.written}” {_PLAIN_ERRORS[cell.error]}"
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


def respondent_finding(work: Worklist, row: int, answer: str) -> str:
    """`row` is a position in the fitted table, and `answer` is one of its answers as written."""
    robust = work.ranking.analysis.robust
    if work.uniform[row]:
        return f"The answer to every item is {answer}"
    if not np.isfinite(robust.distances[row]):
        return "These answers have no distance"
    verdict = "fit each other badly" if robust.flagged[row] else "fit each other"
    distance, cutoff = number(robust.distances[row]), number(robust.cutoff)
    return f"These answers {verdict}: distance {distance}, with the cut-off at {cutoff}"


def plain_errors_in_words(errors: PlainErrors) -> str:
    """As in "1 unreadable cell and 2 codes for missing"."""
    nouns = {
        UNREADABLE: ("unreadable cell", ""),
        OFF_SCALE: ("answer", " off the scale"),
        CODE: ("code", " for missing"),
    }
    counts = ((errors.count(kind), *words) for kind, words in nouns.items())
    return listed([counted(count, noun) + rest for count, noun, rest in counts if count])


def cells_headline(work: Worklist, plain_rows: Rows) -> str:
    """`plain_rows` has the fitted table's row of each plain error that is no suspect cell too."""
    rows = np.concatenate([work.ranking.cells.row[work.is_listed], plain_rows])
    if work.survey:
        count = len(work.whole_rows[0])
        words = counted(count, "respondent") + f" and {counted(len(rows), 'cell')}" * bool(
            len(rows)
        )
        return capital(f"{words} need{'s' * (count == 1 and not len(rows))} a look.")
    if not len(rows):
        return "No cell is suspect."
    verb = "is" if len(rows) == 1 else "are"
    return f"{counted(len(rows), 'cell')} in {counted(len(np.unique(rows)))} {verb} suspect."


def cells_by_chance(work: Worklist, errors: PlainErrors) -> str:
    plain = f" The queue holds {plain_errors_in_words(errors)}." * bool(len(errors))
    if work.survey:
        uniform = int(work.uniform.sum())
        same = f" {counted(uniform, 'respondent')} gave one answer throughout." * bool(uniform)
        return f"An unexpected answer is an opinion, so whole respondents are queued.{same}{plain}"
    words = f"Chance alone would give {about(work.ranking.expected_by_chance)}.{plain}"
    if flagged := len(work.whole_rows[0]):
        subject = "It" if plain else "The queue"
        words += f" {subject} ends with {counted(flagged, 'flagged row')} with no suspect cell."
    return words
