"""Robust estimators behind one interface. `spec.estimators` lists them."""

from importlib import import_module
from types import ModuleType

from mahaviz.spec import ESTIMATORS, Method
from mahaviz.stats.estimates import Floats
from mahaviz.stats.estimators.base import RobustFit

__all__ = ["RobustFit", "estimator_module", "fit_robust"]


def estimator_module(method: str) -> ModuleType:
    """Loaded on first use, so that no process pays for an estimator that it does not run."""
    return import_module(f"{__name__}.{ESTIMATORS[method].module}")


def fit_robust(values: Floats, method: Method) -> RobustFit:
    """Fit the estimator that `method` names to rows of numbers."""
    ESTIMATORS[method.method].check_size(*values.shape)
    fit: RobustFit = estimator_module(method.method).fit(values, method)
    return fit
