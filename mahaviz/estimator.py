"""The robust distance as a scikit-learn outlier detector."""

from dataclasses import dataclass, replace
from numbers import Integral
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from mahaviz.analysis import ScoredTable, fit_table, judge, score_table
from mahaviz.api import Model, as_table
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.model.scoring import model_inputs
from mahaviz.spec import Limits, Method, Selection, Threshold
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.laws import ScaledFLaw
from mahaviz.stats.reweighting import reweighting_for
from mahaviz.stats.sampling import sample_among
from mahaviz.stats.tails import GAUSSIAN_FREEDOM

# Rows that are in memory already need no limits but the estimator's own.
_NO_LIMITS = Limits(max_rows=2**62, max_columns=2**62)
_MOMENT_ROWS = 100_000


class MCDOutlierDetector(OutlierMixin, BaseEstimator):  # type: ignore[misc]
    """Flags rows that lie far from the Minimum Covariance Determinant estimate.

    It wraps the model of `mahaviz.analyze`, and so takes gaps, constant columns and exact fits.
    Of an array or a DataFrame of numbers it uses every column; of a file or a DataFrame that also
    holds text or dates, the measurements.

    Parameters
    ----------
    alpha : float, default=0.025
        The false-alarm rate on clean rows; under rule "fdr", the expected share of false flags
        among the training rows' flags; under rule "share", the share of rows to flag.
    rule : {"calibrated", "fdr", "chi2", "share", "distance"}, default="calibrated"
        How the cut-off is chosen. Under "chi2" the estimate is that of MinCovDet's formulas.
    cutoff : float, optional
        The distance, not squared, for rule "distance".
    support_fraction : float, optional
        The share of rows in the MCD's subset. It is never less than about half.
    method : str, default="fast"
        The robust estimator, as in `analyze`.
    assume_centered : bool, default=False
        Fix the centre at zero.
    novelty : bool, default=False
        Calibrate the cut-off for rows that the fit has not seen, which lie farther out than the
        training rows. It matters on small tables. `predict` takes new rows either way.
    random_state : int, RandomState or None, default=0
        The seed of the search's random starts.
    model : {"adaptive", "gaussian"}, optional
        By default the adaptive model, which allows for skew and heavy tails where the rows have
        them. Rule "chi2" implies the Gaussian one.

    Attributes
    ----------
    model_ : the fitted `mahaviz.Model`
    columns_ : the names of the columns in its ellipse
    features_ : the names of all the columns that it reads
    location_, covariance_ : the robust estimate of `features_`, in their own units. Where the model
        transforms or sets aside a column, they are the moments of the rows in `support_`.
    support_ : the mask of the training rows on which it rests
    raw_location_, raw_covariance_, raw_support_ : the same for the MCD's subset
    dist_ : the squared distances of the training rows
    offset_ : minus the squared cut-off, so that `decision_function = score_samples - offset_`

    References
    ----------
    Rousseeuw and Van Driessen (1999). A fast algorithm for the minimum covariance determinant
    estimator. doi:10.1080/00401706.1999.10485670

    Examples
    --------
    >>> import numpy as np
    >>> from mahaviz import MCDOutlierDetector
    >>> rows = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], 300)
    >>> MCDOutlierDetector().fit(rows).predict([[1.5, 1.5], [1.5, -1.5]])
    array([ 1, -1])
    """

    def __init__(
        self,
        alpha: float = 0.025,
        *,
        rule: str = "calibrated",
        cutoff: float | None = None,
        support_fraction: float | None = None,
        method: str = "fast",
        assume_centered: bool = False,
        novelty: bool = False,
        random_state: int | np.random.RandomState | None = 0,
        model: str | None = None,
    ) -> None:
        self.alpha = alpha
        self.rule = rule
        self.cutoff = cutoff
        self.support_fraction = support_fraction
        self.method = method
        self.assume_centered = assume_centered
        self.novelty = novelty
        self.random_state = random_state
        self.model = model

    def fit(self, X: Any, y: object = None) -> Self:
        """Estimate the centre, the covariance and the cut-off. `y` is ignored."""
        threshold = Threshold(self.rule, self.alpha, self.cutoff)
        method = Method(
            self.method, self.support_fraction, self.assume_centered, self._seed(), self.model
        ).under(threshold)
        table = self._table(X, reset=True)
        columns = tuple(table.frame.columns) if self._all_numbers else ()
        scored = fit_table(table, Selection(columns), method, _NO_LIMITS)
        analysis, training = judge(_scoring_gaps(scored), threshold), scored.training
        scored = analysis.scored_table
        assert training is not None
        robust, self.model_ = analysis.robust, Model.of(analysis.model)
        cutoff = robust.cutoff
        if self.novelty:
            cutoff = judge(
                replace(scored, model=self.model_, training=None), threshold
            ).robust.cutoff
        self.offset_, self.dist_ = -(cutoff**2), robust.distances**2
        self.columns_ = analysis.columns
        read = {*scored.model.inputs, *scored.model.constants}
        self.features_ = [name for name in table.frame if self._all_numbers or name in read]
        self.support_, self.raw_support_ = training.kept[analysis.reweighting.name], scored.support
        self._estimate = self._in_own_units(scored, robust.estimate, self.support_)
        raw = training.raw if len(training.free) == len(self.columns_) else None
        self._raw = self._in_own_units(scored, raw or robust.estimate, self.raw_support_)
        self.location_, self.raw_location_ = self._estimate.location, self._raw.location
        return self

    @property
    def covariance_(self) -> Floats:
        """Made on request, as a wide table's is large."""
        return self._estimate.covariance

    @property
    def raw_covariance_(self) -> Floats:
        return self._raw.covariance

    def _in_own_units(
        self, scored: ScoredTable, estimate: Estimate, rows: Mask
    ) -> "Estimate | _Moments":
        """The estimate if it is of the features as they are, and otherwise the rows' moments."""
        if self.columns_ == self.features_ and not scored.model.steps:
            return estimate
        cells = scored.table.frame[self.features_].iloc[sample_among(rows, _MOMENT_ROWS)]
        location = cells.mean().to_numpy(dtype=float) * (not self.assume_centered)
        gaps = (cells - location).fillna(0) / np.sqrt(cells.count().clip(lower=1))
        return _Moments(location, np.asarray(np.linalg.qr(gaps.to_numpy(dtype=float), mode="r")))

    def mahalanobis(self, X: Any) -> Floats:
        """The squared robust distance of each row; NaN for one that has no value."""
        check_is_fitted(self, "offset_")
        scored = score_table(self.model_, self._table(X, reset=False), _NO_LIMITS)
        return scored.side("robust", reweighting_for(self.model_.threshold)).distances ** 2

    def score_samples(self, X: Any) -> Floats:
        """Minus the squared distance: the lower, the more outlying."""
        return -self.mahalanobis(X)

    def decision_function(self, X: Any) -> Floats:
        """Negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> NDArray[np.int_]:
        """-1 for an outlier and 1 for any other row, an empty one included."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _table(self, X: Any, reset: bool) -> Table:
        """Numbers alone go by scikit-learn's conventions, and any other table by `analyze`'s."""
        schema = None if reset else self.model_.schema
        if reset:
            self._all_numbers: bool = not isinstance(X, str | PathLike) and not _has_text(X)
        if not self._all_numbers:
            if reset and isinstance(X, pd.DataFrame):
                validate_data(self, X, skip_check_array=True)
            return as_table(X, schema)
        try:
            rows = validate_data(
                self,
                X,
                reset=reset,
                dtype=np.float64,
                ensure_all_finite="allow-nan",
                ensure_min_samples=1 + reset,
            )
        except ValueError as error:
            raise DataError(str(error)) from error
        names = getattr(self, "feature_names_in_", [f"x{j + 1}" for j in range(rows.shape[1])])
        return replace(
            as_table(pd.DataFrame(rows, columns=list(names), copy=False), schema), name="X"
        )

    def _seed(self) -> int:
        """A whole number is the seed itself, so that the fit is that of `analyze`."""
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))


@dataclass(frozen=True, eq=False)
class _Moments:
    location: Floats
    factor: Floats  # smaller than the covariance, for a wide table

    @property
    def covariance(self) -> Floats:
        return self.factor.T @ self.factor


def _scoring_gaps(scored: ScoredTable) -> ScoredTable:
    """With a model that judges a row on the cells that it has: `predict` must answer for each."""
    model = scored.model
    if model.ellipses.gap_law:
        return scored
    gap_law = ScaledFLaw(len(model.columns), GAUSSIAN_FREEDOM)
    model = replace(model, ellipses=replace(model.ellipses, gap_law=gap_law))
    return replace(scored, model=model, inputs=model_inputs(model, scored.table, seen=True))


def _has_text(X: Any) -> bool:
    """Whether X is a DataFrame with a column that cannot be taken as numbers."""
    if not isinstance(X, pd.DataFrame):
        return False
    others = X.select_dtypes(exclude=["number", "bool"])
    try:
        others.astype(float)
    except (TypeError, ValueError):
        return True
    return False
