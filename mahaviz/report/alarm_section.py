"""The report's section on a table in time order."""

from mahaviz.analysis import Analysis
from mahaviz.analysis.monitoring import Watched
from mahaviz.figures.control_chart import control_chart
from mahaviz.figures.moved_columns import moved_bands, moved_ranking
from mahaviz.findings.alarms import alarms_headline, alarms_table, reference_words, rule_words
from mahaviz.report.sections import Section

_MOST_LISTED = 200
_MOST_DRAWN = 3


def alarms_section(analysis: Analysis) -> Section | None:
    """For a table with a time column, or one that was checked against a reference."""
    watched = analysis.selection.time is not None or analysis.scored_table.training is None
    return monitoring_section(Watched(analysis)) if watched else None


def monitoring_section(watched: Watched, chosen: int | None = None) -> Section:
    """It draws the columns of the longest alarms, and of the chosen one."""
    drawn = {*watched.longest(_MOST_DRAWN), *([] if chosen is None else [chosen])}
    listed = sorted(watched.longest(_MOST_LISTED))
    return Section(
        "monitoring",
        "Alarms over time",
        [
            f"{alarms_headline(watched)} {reference_words(watched)} {rule_words(watched.run)}",
            *(control_chart(watched, side) for side in ("classical", "robust")),
            *([alarms_table(watched, listed)] if listed else []),
            *(draw(watched, k) for k in sorted(drawn) for draw in (moved_ranking, moved_bands)),
        ],
    )
