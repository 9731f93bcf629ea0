"""The earlier home of `histogram`."""

from mahaviz.figures.histogram import histogram

__all__ = ["histogram"]
