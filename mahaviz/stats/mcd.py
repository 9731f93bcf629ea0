"""The Minimum Covariance Determinant estimate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from mahaviz.errors import DataError
from mahaviz.stats.estimates import Estimate, Floats, Mask, consistency_factor, fit_mle


class ExactFitError(DataError):
    """At least h rows satisfy `row @ normal == offset`."""

    def __init__(self, normal: Floats, offset: float, on_plane: Mask) -> None:
        super().__init__(f"{on_plane.sum()} rows lie on one plane. Leave out one of its columns.")
        self.normal, self.offset, self.on_plane = normal, offset, on_plane


@dataclass(frozen=True, eq=False)
class MCDFit:
    h: int
    support: Mask
    log_determinant: float
    raw_location: Floats
    raw_covariance: Floats
    location: Floats
    covariance: Floats
    subsets_tried: int


def support_size(n: int, p: int, support_fraction: float | None = None) -> int:
    return min(n, max((n + p + 1) // 2, int((support_fraction or 0) * n + 1e-9)))


def fit_mcd(
    X: ArrayLike,
    support_fraction: float | None = None,
    method: str = "fast",
    seed: int = 0,
    assume_centered: bool = False,
) -> MCDFit:
    X = np.asarray(X, dtype=float)
    X = X.reshape(len(X), -1)
    n, p = X.shape
    h = support_size(n, p, support_fraction)
    rng = np.random.default_rng(seed)
    gaps = np.abs(X - np.median(X, axis=0))
    scale = np.maximum(gaps.mean(axis=0), 1e-300)
    best, rows = np.inf, np.arange(h)
    for start in range(4):
        d = (gaps / scale).sum(axis=1) if start == 0 else rng.random(n)
        for _ in range(12):
            subset = np.argpartition(d, h - 1)[:h]
            raw = fit_mle(X[subset], assume_centered)
            spread = np.sqrt(np.diag(raw.covariance))
            spread = np.where(spread > 1e-12 * scale, spread, scale)
            values, vectors = np.linalg.eigh(raw.covariance / np.outer(spread, spread))
            if values[0] < 1e-12:
                normal = vectors[:, 0] / spread
                offset = float(normal @ raw.location)
                raise ExactFitError(normal, offset, np.abs(X @ normal - offset) < 1e-5)
            d = raw.distances(X)
        if (value := np.linalg.slogdet(raw.covariance)[1]) < best:
            best, rows = value, subset
    support = np.zeros(n, dtype=bool)
    support[rows] = True
    raw = fit_mle(X[support], assume_centered)
    raw = Estimate(raw.location, raw.covariance * consistency_factor(p, h / n))
    kept = fit_mle(X[raw.distances(X) ** 2 < special.chdtri(p, 0.025)], assume_centered)
    final = kept.covariance * consistency_factor(p, 0.975)
    return MCDFit(h, support, float(best), raw.location, raw.covariance, kept.location, final, 48)


def warm_up() -> None:
    """Load or compile every kernel."""
    fit_mcd(np.random.default_rng(0).normal(size=(30, 2)))
