"""The plot of the cell under review, or of the respondent whose answer it is."""

import numpy as np

from mahaviz.analysis.cells import cell_grid
from mahaviz.analysis.plain_errors import PLAIN_KINDS
from mahaviz.figures.cell_in_column import cell_in_column, column_histogram
from mahaviz.figures.respondent import respondent_chart
from mahaviz.figures.style import Chart
from mahaviz.findings.suspect_cells import CellFacts, legible, respondent_finding
from mahaviz.web.review.queue import Queue
from mahaviz.web.review.reviewing import Review
from mahaviz.web.review.suggestions import resolutions, rounded


def cell_chart(queue: Queue, cell: int) -> tuple[Chart, str]:
    """The plot, and the cell as it was written."""
    review, facts = queue.review, _facts(queue, cell)
    (row, column), survey = review.split(cell), review.worklist.survey
    if survey and queue.is_answer(cell) and (fitted := review.fitted_row(row)) is not None:
        grid = cell_grid(review.ranking.analysis, [fitted])
        names = [name for name in review.names if name in survey.scales and name in grid.columns]
        at, ends = [grid.columns.index(name) for name in names], np.array([*survey.scales.values()])
        finding = respondent_finding(review.worklist, fitted, facts.written)
        answers, low, high = (part[0, at] for part in (grid.value, grid.low, grid.high))
        chart = respondent_chart(finding, names, answers, low, high, (ends.min(), ends.max()))
    else:
        values = review.table.frame[column]
        numbers = values.to_numpy(float) if values.dtype.kind in "iuf" else np.empty(0)
        chart = cell_in_column(column_histogram(numbers, facts), facts)
    return chart, facts.written


def computed(review: Review, column: str, value: float, step: float) -> str:
    """A value in its column's notation, rounded as its suggestion is; empty unless finite."""
    if not np.isfinite(value):
        return ""
    return review.table.as_written(column, rounded(review.table, column, [value], [step])[0], 12)


def _facts(queue: Queue, cell: int) -> CellFacts:
    """Of the cell as it came. The fit's residual applies unless the fit had another value there."""
    review, reason = queue.review, queue.reason(cell)
    (row, column), table, ranking = review.split(cell), review.table, review.ranking
    value = expected = low = high = residual = step = np.nan
    if table.frame[column].dtype.kind in "iuf":
        value = float(table.frame[column].iloc[row])
    suspect = flagged_only = False
    if (fitted := review.fitted_row(row)) is not None and column in ranking.cells.columns:
        grid, at = cell_grid(ranking.analysis, [fitted]), (0, ranking.cells.columns.index(column))
        expected, low, high = (float(side[at]) for side in (grid.expected, grid.low, grid.high))
        step = float(resolutions(grid)[at])
        if grid.value[at] == value:
            residual, suspect = float(grid.residual[at]), bool(grid.suspect[at])
        flagged_only = bool(ranking.analysis.robust.flagged[fitted] and not grid.suspect.any())

    transformed = column in ranking.analysis.model.transformations
    written = legible(table.written(column, [row])[0])
    numbers = value, expected, low, high, residual
    middle, start, end = (computed(review, column, v, step) for v in (expected, low, high))
    span = f"{start or '−∞'} to {end or '∞'}"
    error = reason * (reason in PLAIN_KINDS)
    return CellFacts(
        column, written, *numbers, suspect, middle, span, flagged_only, transformed, error
    )
