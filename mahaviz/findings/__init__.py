"""Results in plain sentences, for the pages, the report and the command line alike."""

from mahaviz.findings.verdict import chance, headline, table_verdict

__all__ = ["chance", "headline", "table_verdict"]
