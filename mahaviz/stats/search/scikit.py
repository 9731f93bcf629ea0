"""The subset that scikit-learn's MinCovDet finds."""

import threading
import warnings

import numpy as np

from mahaviz.errors import DataError
from mahaviz.stats.design import Design
from mahaviz.stats.search.samples import Found

_MOST_ROWS, _MOST_COLUMNS, _MOST_CELLS = 100_000, 50, 1_000_000
_WARNING_FILTERS = threading.Lock()  # they belong to the whole process


def scikit_search(design: Design, h: int, seed: int) -> Found:
    """It runs on standard units, as its answer would otherwise depend on the table's own."""
    n, p = design.n, design.p
    if n > _MOST_ROWS or p > _MOST_COLUMNS or n * p > _MOST_CELLS:
        raise DataError(
            f"scikit-learn's search is offered up to {_MOST_ROWS:,} rows, {_MOST_COLUMNS} columns"
            f" and {_MOST_CELLS:,} cells, and this table is {n:,} x {p}. Use method 'fast'."
        )
    from sklearn.covariance import MinCovDet  # takes a second, and few callers need it

    model = MinCovDet(
        support_fraction=(h + 0.5) / n, assume_centered=not design.lead, random_state=seed
    )
    with _WARNING_FILTERS, warnings.catch_warnings():
        # It only warns of a singular subset, which our caller detects and reports.
        warnings.filterwarnings("ignore", module="sklearn|scipy|numpy")
        try:
            model.fit(design.standard(np.arange(n)))
        except ValueError as error:
            if not hasattr(model, "raw_support_"):
                raise DataError(
                    f"scikit-learn's search failed on this table ({error}). Use method 'fast'."
                ) from error
    return Found(model.raw_support_, 0)
