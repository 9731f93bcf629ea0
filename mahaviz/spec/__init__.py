"""Frozen settings with defaults and ranges, to and from a query string."""

from mahaviz.spec.limits import Limits
from mahaviz.spec.query import Spec
from mahaviz.spec.server import ServerConfig
from mahaviz.spec.settings import (
    KINDS,
    METHODS,
    RULES,
    SEPARATORS,
    Method,
    ReadOptions,
    Recipe,
    Selection,
    Threshold,
)

__all__ = [
    "KINDS",
    "METHODS",
    "RULES",
    "SEPARATORS",
    "Limits",
    "Method",
    "ReadOptions",
    "Recipe",
    "Selection",
    "ServerConfig",
    "Spec",
    "Threshold",
]
