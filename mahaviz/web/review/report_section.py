"""The report's section on a review."""

from mahaviz.analysis.plain_errors import plain_errors
from mahaviz.analysis.worklist import Worklist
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
from mahaviz.web.shared.placed_decisions import same_changes
from mahaviz.web.shared.view import View

_MOST_DECISIONS = 500
_TITLE = "Review of the cells"


def review_sections(view: View) -> list[Section]:
    """Of the newest decisions, as the log and the cleaned file are, whichever the fit includes.
    Empty if the table has none, or had its points moved by hand."""
    if view.edited:
        return []
    review = Review(view)
    try:
        decisions = review.ledger.decisions
        if not len(decisions):
            return []
        first = review.first_ranking
        work = Worklist(first)
        errors = plain_errors(review.table, work.survey, first.analysis.selection)
    except DataError as error:
        return [Section("review", _TITLE, [str(error)])]
    parts: list[str | TextTable] = [cleaning_paragraph(work, errors, decisions)]
    if review.applied is None:
        parts.append("The rest of this report is of the table as it came, before these decisions.")
    elif not same_changes(review.applied.decisions, decisions):
        parts.append(
            "The rest of this report is of an earlier stage of the review, without the newest"
            " decisions. This section numbers the rows as in the table as it came."
        )
    else:
        parts += [
            "The rest of this report is of the cleaned table. This section numbers the rows as in"
            f" the table as it came. {refit_finding(first, review.ranking)}",
            counts_table(first, review.ranking),
        ]
    label = first.analysis.label_column
    parts.append(decisions_table(review.table, decisions, label, _MOST_DECISIONS))
    return [Section("review", _TITLE, parts)]
