"""The report's section on a table in time order."""

from mahaviz.analysis import Analysis
from mahaviz.analysis.monitoring import Watched
from mahaviz.figures.control_chart import control_chart, evidence_chart
from mahaviz.figures.moved_columns import moved_bands, moved_ranking
from mahaviz.figures.style import Chart
from mahaviz.findings.alarms import alarms_headline, alarms_table, reference_words, rule_words
from mahaviz.findings.tables import TextTable
from mahaviz.report.sections import Section

_MOST_LISTED = 200
_MOST_DRAWN = 3


def alarms_section(analysis: Analysis) -> Section | None:
    """For a table with a time column, or one that was checked against a reference."""
    watched = analysis.selection.time is not None or analysis.scored_table.training is None
    return monitoring_section(Watched(analysis)) if watched else None


def monitoring_section(watched: Watched, chosen: int | None = None) -> Section:
    """It draws the longest alarms and the chosen one, and the machines that had those."""
    drawn = sorted({*watched.longest(_MOST_DRAWN), *([] if chosen is None else [chosen])})
    listed = sorted(watched.longest(_MOST_LISTED))
    words = f"{reference_words(watched)} {rule_words(watched.analysis)}"
    words += " The reference’s own rows raise no alarm here." * bool(watched.stretch)
    parts: list[str | TextTable | Chart] = [words]
    parts += [alarms_table(watched, listed)] if listed else []
    machines = dict.fromkeys(watched.alarms[k].group for k in drawn) or watched.tracks
    for track in [watched.tracks[name] for name in machines][:_MOST_DRAWN]:
        parts += [] if watched.evidence is None else [evidence_chart(track)]
        parts += [control_chart(track, side) for side in ("classical", "robust")]
    for k in drawn:
        parts += [moved_ranking(watched, k)] if watched.alarms[k].episode else []
        parts.append(moved_bands(watched, k))
    return Section("monitoring", alarms_headline(watched), parts)
