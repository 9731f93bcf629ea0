"""Results in plain sentences, for the pages, the report and the command line alike."""

from mahaviz.findings.answer import answer
from mahaviz.findings.headline import headline, table_test

__all__ = ["answer", "headline", "table_test"]
