"""Errors and detection against contamination, over repeated tables."""

import math
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.data.generate import draw_inliers, draw_outliers, true_law
from mahaviz.errors import DataError
from mahaviz.spec import Method, Recipe, Threshold
from mahaviz.stats.cutoffs import cutoff_for, score
from mahaviz.stats.estimates import Estimate, Floats, fit_mle
from mahaviz.stats.mcd import fit_mcd, support_size

LEVELS = np.arange(13) / 20
_ESTIMATES = ("classical", "robust", "oracle")


@dataclass(frozen=True, eq=False)
class Band:
    """The 10th, 50th and 90th percentile over the repeats, at each level."""

    low: Floats
    middle: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Curves:
    levels: Floats
    limit: float
    repeats: int
    n: int
    sampled: bool
    location: dict[str, Band]
    covariance: dict[str, Band]
    found: dict[str, Band]
    classical_fails_at: float | None
    robust_fails_at: float | None


class CurveRun:
    def __init__(
        self,
        recipe: Recipe,
        method: Method,
        threshold: Threshold,
        repeats: int,
        base: Analysis | None = None,
    ) -> None:
        self._recipe, self._method, self._threshold = recipe, method, threshold
        self._rows = None if base is None else base.values[base.scored & ~base.robust.flagged]
        self._law = Estimate(*true_law(recipe)) if self._rows is None else fit_mle(self._rows)
        self._full = recipe.n if self._rows is None else len(self._rows)
        self._n = min(self._full, 1000)
        self._repeats = repeats
        self._results = []
        self._lock = threading.Lock()

    @property
    def progress(self) -> float:
        return len(self._results) / self._repeats

    @property
    def done(self) -> bool:
        return len(self._results) == self._repeats

    def advance(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        with self._lock:
            while not self.done:
                self._results.append([self._trial(len(self._results), level) for level in LEVELS])
                if time.monotonic() > end:
                    break

    def _trial(self, repeat, level):
        rng, law, n, m = np.random.default_rng(repeat), self._law, self._n, self._method
        X = (
            draw_inliers(n, law.location, law.covariance, rng)
            if self._rows is None
            else rng.permutation(self._rows)[:n]
        )
        k = round(level * n)
        X[:k] = draw_outliers(self._recipe, n, law.location, law.covariance, rng)[:k]
        fit = fit_mcd(X, m.support_fraction, m.method, m.search_seed, m.assume_centered)
        sides = score(X, fit, self._threshold.rule == "chi2", m.assume_centered)
        estimates = [s.estimate for s in sides] + [fit_mle(X[k:])]
        return [
            *(law.distances([e.location])[0] for e in estimates),
            *(
                np.sqrt(
                    np.mean(
                        np.log(
                            np.linalg.eigvals(np.linalg.solve(law.covariance, e.covariance)).real
                        )
                        ** 2
                    )
                )
                for e in estimates
            ),
            *(
                np.mean(s.distances[:k] > cutoff_for(s.distances, s.law, self._threshold))
                if k
                else np.nan
                for s in sides
            ),
        ]

    def curves(self) -> Curves:
        q = np.quantile(np.array(self._results), [0.1, 0.5, 0.9], axis=0)
        bands = [Band(*q[:, :, k]) for k in range(8)]
        h = support_size(self._n, len(self._law.location), self._method.support_fraction)
        fails = [next((float(x) for x in LEVELS[b.middle < 0.5]), None) for b in bands[6:]]
        parts = [dict(zip(_ESTIMATES, bands[k : k + 3])) for k in (0, 3, 6)]
        return Curves(
            LEVELS,
            1 - h / self._n,
            len(self._results),
            self._n,
            self._n < self._full,
            *parts,
            *fails,
        )
