"""Moved to `Estimate.marginal`."""

from mahaviz.stats.estimates import Estimate

marginal = Estimate.marginal
