"""An analysis as a piece of HTML, for a notebook to show."""

from mahaviz.analysis import Analysis
from mahaviz.findings import answer, headline
from mahaviz.findings.evaluation import truth_finding
from mahaviz.findings.headline import scope
from mahaviz.findings.summary import WORST_ROWS
from mahaviz.findings.tables import rows_table
from mahaviz.report.templates import TEMPLATES
from mahaviz.stats.sampling import largest


def summary_html(analysis: Analysis) -> str:
    """The finding, the notices and the worst flagged rows, with no script."""
    flagged = analysis.robust.count
    return TEMPLATES.get_template("notebook.html").render(
        scope=scope(analysis),
        headline=headline(analysis),
        answer=answer(analysis),
        truth=truth_finding(analysis),
        notices=analysis.notices,
        table=rows_table(analysis, largest(analysis.robust.distances, min(flagged, WORST_ROWS))),
        flagged=flagged,
    )
