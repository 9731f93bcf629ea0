"""Moved to `mahaviz.stats.estimators`."""

from mahaviz.stats.estimators import fit_robust as search_with

__all__ = ["search_with"]
