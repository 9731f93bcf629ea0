"""The one way from a table to flagged rows."""

from mahaviz.analysis.api import analyze
from mahaviz.analysis.explain import reasons, verdicts
from mahaviz.analysis.fitting import Fitted, fit_table
from mahaviz.analysis.result import Analysis, Scores, judge

__all__ = ["Analysis", "Fitted", "Scores", "analyze", "fit_table", "judge", "reasons", "verdicts"]
