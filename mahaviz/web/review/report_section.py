"""The report's section on a review."""

from mahaviz.errors import DataError
from mahaviz.findings.decisions_made import (
    cleaning_paragraph,
    counts_table,
    decisions_table,
    refit_finding,
)
from mahaviz.findings.tables import TextTable
from mahaviz.report.sections import Section
from mahaviz.web.review.reviewing import Review
from mahaviz.web.shared.view import View

_MOST_DECISIONS = 500
_TITLE = "Review of the cells"


def review_sections(view: View) -> list[Section]:
    """Empty if the table has no decisions, or had its points moved by hand."""
    if view.edited:
        return []
    review = Review(view)
    try:
        decisions = (review.applied or review.ledger).decisions
        if not len(decisions):
            return []
        first = review.first_ranking
    except DataError as error:
        return [Section("review", _TITLE, [str(error)])]
    parts: list[str | TextTable] = [cleaning_paragraph(first, decisions)]
    if review.applied is None:
        parts.append("The rest of this report is of the table as it came, before these decisions.")
    else:
        parts += [
            "The rest of this report is of the cleaned table. This section numbers the rows as in"
            f" the table as it came. {refit_finding(first, review.ranking)}",
            counts_table(first, review.ranking),
        ]
    label = first.analysis.label_column
    parts.append(decisions_table(review.table, decisions, label, _MOST_DECISIONS))
    return [Section("review", _TITLE, parts)]
