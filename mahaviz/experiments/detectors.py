"""Outlier detectors, fitted to one cloud. A higher score is more outlying in all of them.

No fit depends on the share of rows to flag, so changing that share only moves the cut-off.
"""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from mahaviz.experiments.clouds import PointCloud
from mahaviz.spec import Method
from mahaviz.stats.estimates import Floats, fit_mle
from mahaviz.stats.estimators import fit_robust
from mahaviz.stats.reweighting import CALIBRATED

DETECTORS = {
    "classical": "Classical (MLE)",
    "robust": "Robust (MCD)",
    "envelope": "EllipticEnvelope",
    "svm": "One-Class SVM",
    "sgd": "SGD One-Class SVM",
    "forest": "Isolation Forest",
    "lof": "Local Outlier Factor",
}
ELLIPSES = ("classical", "robust", "envelope")
_NU, _GAMMA, _NEIGHBOURS = 0.3, 0.2, 35

Scorer = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Detection:
    """Scores of the rows and of the grid, as surface[y, x]. `seconds` leaves out the grid."""

    scores: Floats
    surface: Floats
    seconds: float


def detect(name: str, cloud: PointCloud) -> Detection | None:
    """None where the detector cannot fit these points, as when most lie on one line."""
    points, model = cloud.points, _model(name, len(cloud.points))
    # The local outlier factor divides by distances to neighbours, which among copies are 0.
    unround = name == "lof" and cloud.most_copies > model.n_neighbors / 4
    fitted = cloud.unrounded() if unround else points
    start = perf_counter()
    try:
        scorer = _own_fit(name, fitted) if model is None else _scorer(model.fit(fitted))
        # A row is no neighbour of itself, so its own factor is not that of a new point there.
        own = name == "lof" and not unround
        scores = -model.negative_outlier_factor_ if own else scorer(points)
    except ValueError:  # DataError and LinAlgError are of this kind
        return None
    seconds = perf_counter() - start
    x, y = np.meshgrid(*cloud.grid)
    surface = scorer(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    return Detection(scores, surface, seconds)


def _own_fit(name: str, points: Floats) -> Scorer:
    if name == "classical":
        return fit_mle(points).distances
    return fit_robust(points, Method()).robust(CALIBRATED).estimate.distances


def _scorer(model: Any) -> Scorer:
    return lambda points: -model.score_samples(points)


def _model(name: str, n: int) -> Any:
    """scikit-learn's estimator, or None. Its import is slow, and only this page needs it all."""
    from sklearn import covariance, ensemble, kernel_approximation, linear_model, neighbors, svm
    from sklearn.pipeline import make_pipeline

    models = {
        "envelope": covariance.EllipticEnvelope(random_state=0),
        "svm": svm.OneClassSVM(nu=_NU, gamma=_GAMMA),
        "sgd": make_pipeline(
            kernel_approximation.Nystroem(gamma=_GAMMA, n_components=min(n, 100), random_state=0),
            linear_model.SGDOneClassSVM(nu=_NU, max_iter=50, tol=None, random_state=0),
        ),
        "forest": ensemble.IsolationForest(random_state=0),
        "lof": neighbors.LocalOutlierFactor(min(_NEIGHBOURS, n // 2), novelty=True),
    }
    return models.get(name)
