"""Errors and detection against contamination, over repeated tables."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from os import cpu_count

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.experiments.trials import (
    ESTIMATES,
    MEASURES,
    draw_table,
    population,
    trial,
    trial_cost,
    trial_rows,
)
from mahaviz.spec import Method, Recipe, Threshold
from mahaviz.stats.estimates import Floats
from mahaviz.stats.mcd import support_size

LEVELS = np.arange(13) / 20
_BUDGET_MS = 60_000
_FEWEST_REPEATS = 3
_THREADS = min(2, cpu_count() or 1)


@dataclass(frozen=True, eq=False)
class Band:
    """The 10th, 50th and 90th percentile over the repeats at each level; NaN if there is none."""

    low: Floats
    middle: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Curves:
    """To fail is to find under half of the outliers in the median repeat."""

    levels: Floats
    limit: float  # (n - h) / n: past it, the MCD's subset must hold outliers
    repeats: int
    n: int
    sampled: bool  # n is less than was asked for
    location: dict[str, Band]
    covariance: dict[str, Band]
    found: dict[str, Band]
    classical_fails_at: float | None
    robust_fails_at: float | None


class CurveRun:
    """The curves for a recipe or, with `base`, for that analysis's unflagged rows.

    The recipe's seed and contamination play no part. A repeat's number seeds its table, so the
    result depends neither on the threads nor on how the work is cut up. Slow settings get fewer
    rows and repeats.
    """

    def __init__(
        self,
        recipe: Recipe,
        method: Method,
        threshold: Threshold,
        repeats: int,
        base: Analysis | None = None,
        threads: int = _THREADS,
    ) -> None:
        self._recipe, self._method, self._threshold = recipe, method, threshold
        self._source, self._threads = population(recipe, method, base), threads
        self._n, self._p = trial_rows(self._source, method), len(self._source.law.location)
        affordable = int(_BUDGET_MS / len(LEVELS) / trial_cost(self._n, self._p, method))
        repeats = min(repeats, max(affordable, _FEWEST_REPEATS))
        self._results = np.full((repeats, len(LEVELS), len(MEASURES), len(ESTIMATES)), np.nan)
        self._finished = np.zeros((repeats, len(LEVELS)), dtype=bool)
        self._advancing, self._taking = threading.Lock(), threading.Lock()

    @property
    def progress(self) -> float:
        return float(self._finished.mean())

    @property
    def done(self) -> bool:
        return bool(self._finished.all())

    @property
    def nbytes(self) -> int:
        rows = self._source.rows
        return self._results.nbytes + (0 if rows is None else rows.nbytes)

    def advance(self, seconds: float, give_way: Callable[[], None] = lambda: None) -> None:
        """Work for about that long, and at least for one table. `give_way` precedes each table."""
        deadline = time.monotonic() + seconds
        with self._advancing, ThreadPoolExecutor(self._threads) as pool:
            work = partial(self._work, np.argwhere(~self._finished)[::-1].tolist(), deadline)
            for worker in [pool.submit(work, give_way) for _ in range(self._threads)]:
                worker.result()

    def curves(self) -> Curves:
        """The curves of the repeats that are complete so far."""
        results = self._results[self._finished.all(axis=1)]
        location, covariance, found = (
            {name: _band(results[:, :, m, e]) for e, name in enumerate(ESTIMATES)}
            for m in range(len(MEASURES))
        )
        del found["oracle"]
        n = self._n
        return Curves(
            levels=LEVELS.copy(),
            limit=(n - support_size(n, self._p, self._method.support_fraction)) / n,
            repeats=len(results),
            n=n,
            sampled=n < self._source.size,
            location=location,
            covariance=covariance,
            found=found,
            classical_fails_at=_fails_at(found["classical"]),
            robust_fails_at=_fails_at(found["robust"]),
        )

    def _work(
        self, waiting: list[list[int]], deadline: float, give_way: Callable[[], None]
    ) -> None:
        drawn = None
        while True:
            give_way()
            with self._taking:
                if not waiting:
                    return
                repeat, level = waiting.pop()
            if repeat != drawn:
                inliers, outliers = draw_table(self._source, self._recipe, self._n, repeat)
                drawn = repeat
            k = round(LEVELS[level] * self._n)
            self._results[repeat, level] = trial(
                inliers[k:], outliers[:k], self._source.law, self._method, self._threshold
            )
            self._finished[repeat, level] = True
            if time.monotonic() >= deadline:
                return


def _band(repeats: Floats) -> Band:
    """As `np.nanquantile` by column, which loops in Python and so costs a page 20 ms."""
    if not len(repeats):
        return Band(*np.full((3, len(LEVELS)), np.nan))
    ordered = np.sort(repeats, axis=0)  # NaN sorts last
    places = np.outer([0.1, 0.5, 0.9], np.maximum((~np.isnan(repeats)).sum(axis=0) - 1, 0))
    below, above = (
        np.take_along_axis(ordered, whole(places).astype(int), 0) for whole in (np.floor, np.ceil)
    )
    return Band(*(below + (above - below) * (places % 1)))


def _fails_at(found: Band) -> float | None:
    return next(iter(LEVELS[found.middle < 0.5].tolist()), None)
