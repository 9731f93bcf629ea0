"""An analysis in a few lines of text, as a result prints itself."""

from mahaviz.analysis import Analysis, reasons
from mahaviz.analysis.export import table_account
from mahaviz.findings.answer import answer, standings
from mahaviz.findings.evaluation import truth_finding
from mahaviz.findings.headline import headline, row_name
from mahaviz.stats.sampling import largest

WORST_ROWS = 10


def summary_lines(analysis: Analysis) -> list[str]:
    """The answer, the worst rows and the notices. No text of the user's controls the terminal."""
    flagged = analysis.robust.count
    rows = largest(analysis.robust.distances, min(flagged, WORST_ROWS))
    worst = zip(rows.tolist(), standings(analysis, rows), reasons(analysis, rows), strict=True)
    lines = [
        answer(analysis),
        f"{headline(analysis)} {truth_finding(analysis)}",
        *(f"  {row_name(analysis, row)}, {standing}: {why}" for row, standing, why in worst),
        *[f"  and {flagged - len(rows):,} more; to_frame() gives them all"] * (flagged > len(rows)),
        *(f"Notice: {notice.message}" for notice in analysis.notices),
        *table_account(analysis).sentences(),
    ]
    return ["".join(c if c.isprintable() else " " for c in line).rstrip() for line in lines]
