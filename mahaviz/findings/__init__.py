"""Results in plain sentences, for the pages, the report and the command line alike."""

from mahaviz.findings.headline import chance, headline, table_test

__all__ = ["chance", "headline", "table_test"]
