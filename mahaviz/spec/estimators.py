"""The table of robust estimators: what each can do, and what it costs.

A new estimator is a module in `stats/estimators/` and an entry here.
"""

import math
from dataclasses import dataclass

from mahaviz.errors import DataError


@dataclass(frozen=True)
class Estimator:
    """One value of the setting `method`."""

    title: str
    module: str  # of `stats.estimators`, whose `fit(values, method)` gives a `RobustFit`
    wide: bool = False  # takes more columns than rows
    gaps: bool = False  # takes rows with missing cells
    cells: bool = False  # sets cells aside, and not whole rows
    max_rows: float = math.inf
    max_columns: int = 1000
    max_cells: float = math.inf
    cost: float = 1  # the time of a fit, as a rough multiple of FastMCD's
    trial_rows: int = 1000  # the most rows of a table in an experiment that fits hundreds
    stand_in: str | None = None  # a quicker method with the same aim, for repeated fits
    rival: str | None = None  # a method that fails in other ways, to check this one against

    @property
    def searches_rows(self) -> bool:
        """Whether it seeks the h rows of least determinant, and so meets exact fits."""
        return not self.wide and not self.cells

    def check_size(self, n: int, p: int) -> None:
        """Refuse a table beyond its limits."""
        if n > self.max_rows or p > self.max_columns or n * p > self.max_cells:
            limits = {"rows": self.max_rows, "columns": self.max_columns, "cells": self.max_cells}
            told = ", ".join(f"{m:,} {what}" for what, m in limits.items() if m < math.inf)
            remedy = f"Use method {self.stand_in!r}." if self.stand_in else "Choose fewer columns."
            raise DataError(
                f"{self.title} is offered up to {told}, and this table is {n:,} x {p:,}. {remedy}"
            )


ESTIMATORS = {
    "fast": Estimator("FastMCD", "mcd", rival="deterministic"),
    "deterministic": Estimator("DetMCD", "mcd", cost=3, rival="fast"),
    "exact": Estimator("Exact MCD", "mcd", cost=1000, stand_in="fast", rival="deterministic"),
    "sklearn": Estimator(
        "scikit-learn's MinCovDet",
        "mcd",
        max_rows=100_000,
        max_columns=50,
        max_cells=1_000_000,
        cost=200,
        trial_rows=300,
        stand_in="fast",
        rival="deterministic",
    ),
    "cellmcd": Estimator(
        "Cellwise MCD", "cellmcd", gaps=True, cells=True, max_columns=100, cost=8, trial_rows=500
    ),
    "robpca": Estimator(
        "Robust PCA",
        "robpca",
        wide=True,
        gaps=True,
        max_columns=20_000,
        max_cells=10_000_000,
        cost=50,
        trial_rows=200,
    ),
}
