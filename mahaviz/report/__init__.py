"""The report: one HTML file that opens offline."""

from mahaviz.report.render import render_report

__all__ = ["render_report"]
