"""Frozen settings with defaults and ranges, to and from a query string."""

from mahaviz.spec.estimators import ESTIMATORS
from mahaviz.spec.limits import Limits
from mahaviz.spec.monitor_page import Alarming
from mahaviz.spec.query import Spec
from mahaviz.spec.reading import SEPARATORS, ReadOptions
from mahaviz.spec.recipe import KINDS, Recipe
from mahaviz.spec.server import ServerConfig
from mahaviz.spec.settings import (
    METHODS,
    MODELS,
    RULES,
    Method,
    Selection,
    Threshold,
)

__all__ = [
    "ESTIMATORS",
    "KINDS",
    "METHODS",
    "MODELS",
    "RULES",
    "SEPARATORS",
    "Alarming",
    "Limits",
    "Method",
    "ReadOptions",
    "Recipe",
    "Selection",
    "ServerConfig",
    "Spec",
    "Threshold",
]
