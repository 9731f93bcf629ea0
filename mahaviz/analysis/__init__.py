"""A scored table: its flags, checks, reasons, cells, alarms and decisions."""

from mahaviz.analysis.explain import reasons, verdicts
from mahaviz.analysis.result import Analysis, Scores, judge
from mahaviz.analysis.scored import ScoredTable, fit_table, score_table

__all__ = [
    "Analysis",
    "ScoredTable",
    "Scores",
    "fit_table",
    "judge",
    "reasons",
    "score_table",
    "verdicts",
]
