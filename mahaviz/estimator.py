"""The robust distance as a scikit-learn outlier detector."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from mahaviz.errors import DataError
from mahaviz.spec import Threshold
from mahaviz.stats.cutoffs import cutoff_for, reweighted, robust_law
from mahaviz.stats.estimates import Estimate, Floats
from mahaviz.stats.laws import Law, OutOfSampleLaw
from mahaviz.stats.mcd import fit_mcd


class MCDOutlierDetector(OutlierMixin, BaseEstimator):  # type: ignore[misc]
    """Flags rows that lie far from the Minimum Covariance Determinant estimate.

    Parameters
    ----------
    alpha : float, default=0.025
        The false-alarm rate on Gaussian rows; under rule "share", the share of rows to flag.
    rule : {"calibrated", "chi2", "share", "distance"}, default="calibrated"
        How the cut-off is chosen. Under "chi2" the estimate is that of MinCovDet's formulas.
    cutoff : float, optional
        The distance, not squared, for rule "distance".
    support_fraction : float, optional
        The share of rows in the MCD's subset. It is never less than about half.
    method : {"fast", "deterministic", "exact", "sklearn"}, default="fast"
    assume_centered : bool, default=False
    novelty : bool, default=False
        Calibrate the cut-off for rows that the fit has not seen, which lie farther out than the
        training rows. It matters on small tables. `predict` takes new rows either way.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    location_, covariance_ : the reweighted estimate
    support_ : the mask of the training rows on which it rests
    raw_location_, raw_covariance_, raw_support_ : the same for the MCD's subset
    dist_ : the squared distances of the training rows
    offset_ : minus the squared cut-off, so that `decision_function = score_samples - offset_`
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
    ) -> None:
        self.alpha = alpha
        self.rule = rule
        self.cutoff = cutoff
        self.support_fraction = support_fraction
        self.method = method
        self.assume_centered = assume_centered
        self.novelty = novelty
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Estimate the centre, the covariance and the cut-off. `y` is ignored."""
        threshold = Threshold(self.rule, self.alpha, self.cutoff)
        rows = self._validated(X, ensure_min_samples=2)
        n, p = rows.shape
        textbook, centred = self.rule == "chi2", self.assume_centered
        fit = fit_mcd(rows, self.support_fraction, self.method, self._seed(), centred)
        estimate, kept = reweighted(rows, fit, textbook, centred)
        distances = estimate.distances(rows)
        law: Law
        if self.novelty and not textbook:
            law = OutOfSampleLaw(p, int(kept.sum()), centred)
        else:
            law = robust_law(n, p, fit.h, textbook, centred)
        self.offset_ = -(cutoff_for(distances, law, threshold) ** 2)
        self.location_, self.covariance_ = estimate.location, estimate.covariance
        self.raw_location_, self.raw_covariance_ = fit.raw_location, fit.raw_covariance
        self.support_, self.raw_support_, self.dist_ = kept, fit.support, distances**2
        return self

    def mahalanobis(self, X: ArrayLike) -> Floats:
        """The squared robust distance of each row."""
        check_is_fitted(self, "offset_")
        rows = self._validated(X, reset=False)
        return Estimate(self.location_, self.covariance_).distances(rows) ** 2

    def score_samples(self, X: ArrayLike) -> Floats:
        """Minus the squared distance: the lower, the more outlying."""
        return -self.mahalanobis(X)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> NDArray[np.int_]:
        """-1 for an outlier and 1 for any other row."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def _validated(self, X: ArrayLike, **checks: Any) -> Floats:
        try:
            return np.asarray(validate_data(self, X, dtype=np.float64, **checks))
        except ValueError as error:
            raise DataError(str(error)) from error

    def _seed(self) -> int:
        """A whole number is the seed itself, so that the fit is that of `analyze`."""
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))
