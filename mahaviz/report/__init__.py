"""Results away from the dashboard: an offline HTML report, and views for a notebook."""

from mahaviz.report.render import render_report

__all__ = ["render_report"]
