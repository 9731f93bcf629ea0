"""Classical and robust Mahalanobis distances.

The names in ``__all__`` are the whole public interface; submodules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mahaviz.errors import DataError
from mahaviz.version import __version__ as __version__

if TYPE_CHECKING:
    from mahaviz.api import Model, analyze, fit, load
    from mahaviz.cleaning import clean
    from mahaviz.estimator import MCDOutlierDetector
    from mahaviz.stats.mcd import fit_mcd

__all__ = ["DataError", "MCDOutlierDetector", "Model", "analyze", "clean", "fit", "fit_mcd", "load"]

# Loaded on first use, so that `mahaviz --help` does not wait for numba and pandas.
_HOMES = {
    "Model": "api",
    "analyze": "api",
    "clean": "cleaning",
    "fit": "api",
    "load": "api",
    "MCDOutlierDetector": "estimator",
    "fit_mcd": "stats.mcd",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mahaviz' has no attribute {name!r}")
    return getattr(import_module(f"mahaviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
