"""Moved to `mahaviz.model.selecting`."""

from mahaviz.model.selecting import cell_texts, levels, rows_with

__all__ = ["cell_texts", "levels", "rows_with"]
