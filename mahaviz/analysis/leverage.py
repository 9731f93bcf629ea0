"""A regression on the given columns: each row's leverage and residual, and the coefficients."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mahaviz.analysis.result import Analysis
from mahaviz.errors import DataError
from mahaviz.model.context import numeric_given
from mahaviz.model.steps.given import given_values
from mahaviz.model.transformations import axis_names
from mahaviz.spec import Method
from mahaviz.stats.estimates import Estimate, Floats, Mask, fit_mle
from mahaviz.stats.laws import ChiSquareLaw
from mahaviz.stats.regression import LinearFit, least_squares
from mahaviz.stats.sampling import stable_shuffle
from mahaviz.stats.trimmed import SMOOTH, trimmed_fitter

_RATE = 0.025  # beyond this point of the given columns' distances, a row has leverage
_ROWS = 30_000


@dataclass(frozen=True, eq=False)
class LeverageMap:
    """Arrays of the table's length. Residuals of one column have a sign; of several, none."""

    leverage: Floats  # the distance of the given values
    leverage_limit: float
    residuals: Floats
    residual_limit: float

    @property
    def outlying(self) -> Mask:
        return np.abs(self.residuals) > self.residual_limit

    @property
    def harmless(self) -> Mask:
        """The rows that are far out in the given columns, but on the fit."""
        return (self.leverage > self.leverage_limit) & ~self.outlying


def has_regression(analysis: Analysis) -> bool:
    try:
        return bool(_columns(analysis))
    except DataError:
        return False


def leverage_map(analysis: Analysis, side: str) -> LeverageMap:
    """After Rousseeuw and van Zomeren (1990). The classical side is least squares throughout."""
    given, others, complete = _columns(analysis)
    limit, single = ChiSquareLaw(given.shape[1]).cutoff(_RATE), others.shape[1] == 1
    if side == "robust":
        robust, sample = analysis.robust, given[complete][stable_shuffle(given[complete])[:_ROWS]]
        cloud = trimmed_fitter(sample, {}, Method(), SMOOTH).robust_fit(sample).estimate
        signs = np.sign(analysis.values[:, 0] - robust.location[0]) if single else 1
        return LeverageMap(cloud.distances(given), limit, robust.distances * signs, robust.cutoff)
    fit = least_squares(given[complete], others[complete])
    residuals = others - fit.predicted(given)
    sizes = fit_mle(residuals[complete], assume_centered=True).distances(residuals)
    sizes *= np.sqrt(1 - (1 + given.shape[1]) / fit.rows)
    return LeverageMap(
        Estimate(fit.centre, fit.spread).distances(given),
        limit,
        np.where(analysis.scored, sizes * (np.sign(residuals[:, 0]) if single else 1), np.nan),
        analysis.classical.cutoff,
    )


def coefficients(analysis: Analysis) -> pd.DataFrame:
    """By least squares: each `column` and `term`, in `all_rows` and in `unflagged_rows`."""
    given, others, complete = _columns(analysis)
    names, logged = numeric_given(analysis.table, analysis.selection), analysis.selection.log
    terms = ["intercept", *(f"log {name}" if name in logged else name for name in names)]
    columns = axis_names(analysis.columns, analysis.scored_table.model.transformations)
    unflagged = complete & ~analysis.robust.flagged

    def flat(fit: LinearFit) -> Floats:
        return np.vstack([fit.intercepts - fit.centre @ fit.slopes, fit.slopes]).T.ravel()

    fits = [
        least_squares(given[rows], others[rows]) if rows.any() else None
        for rows in (complete, unflagged)
    ]
    found = {"column": np.repeat(columns, len(terms)), "term": terms * len(columns)}
    for name, fit in zip(("all_rows", "unflagged_rows"), fits, strict=True):
        found[name] = flat(fit) if fit else np.nan
    return pd.DataFrame(found)


def _columns(analysis: Analysis) -> tuple[Floats, Floats, Mask]:
    """The given columns, the others after their transformations, and the rows with them all."""
    table, selection = analysis.table, analysis.selection
    if not (names := numeric_given(table, selection)):
        raise DataError("This needs a regression. Name at least one column of numbers as given.")
    given, others = (
        given_values(table, n, selection.log * (n is names)) for n in (names, analysis.columns)
    )
    for j, name in enumerate(analysis.columns):
        if transformation := analysis.scored_table.model.transformations.get(name):
            others[:, j] = transformation.forward(others[:, j])
    complete = analysis.scored & ~np.isnan(given.sum(axis=1) + others.sum(axis=1))
    if complete.sum() < len(names) + len(analysis.columns) + 2:
        raise DataError("Too few complete rows for a regression. Add rows, or give fewer columns.")
    return given, others, complete
