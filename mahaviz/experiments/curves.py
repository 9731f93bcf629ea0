"""Errors and detection against contamination, over repeated tables."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from os import cpu_count

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.experiments.population import generated_population, table_population
from mahaviz.experiments.trials import ESTIMATES, MEASURES, Experiment
from mahaviz.spec import Method, Recipe, Threshold
from mahaviz.stats.estimates import Floats

_ROW_LEVELS = np.arange(13) / 20
_CELL_LEVELS = np.arange(13) / 40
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
    """Each measure of each estimate that was fitted, at each level of contamination."""

    levels: Floats
    cellwise: bool  # the levels are shares of the cells, and not of the rows
    limit: float  # past this level, the MCD's subset must hold outliers
    methods: dict[str, Method]  # of the robust estimates
    repeats: int
    n: int
    sampled: bool  # n is less than was asked for
    location: dict[str, Band]
    covariance: dict[str, Band]
    found: dict[str, Band]

    def fails_at(self, estimate: str) -> float | None:
        """The first level at which the median repeat finds under half of the outliers."""
        return next(iter(self.levels[self.found[estimate].middle < 0.5].tolist()), None)

    def nearest(self, level: float) -> int:
        """The position of the computed level that is nearest to this one."""
        return int(np.abs(self.levels - level).argmin())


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
        levels: Sequence[float] | None = None,
    ) -> None:
        population = generated_population(recipe) if base is None else table_population(base)
        self._experiment = Experiment(population, recipe, method, threshold)
        usual = _CELL_LEVELS if recipe.cellwise else _ROW_LEVELS
        self.levels = usual if levels is None else np.array(levels, dtype=float)
        affordable = int(_BUDGET_MS / len(usual) / self._experiment.milliseconds)
        shape = min(repeats, max(affordable, _FEWEST_REPEATS)), len(self.levels)
        self._results = np.full((*shape, len(MEASURES), len(ESTIMATES)), np.nan)
        self._finished = np.zeros(shape, dtype=bool)
        self._threads = threads
        self._advancing, self._taking = threading.Lock(), threading.Lock()

    @property
    def progress(self) -> float:
        return float(self._finished.mean())

    @property
    def done(self) -> bool:
        return bool(self._finished.all())

    @property
    def nbytes(self) -> int:
        rows = self._experiment.population.rows
        return self._results.nbytes + (0 if rows is None else rows.nbytes)

    def advance(self, seconds: float, give_way: Callable[[], None] = lambda: None) -> None:
        """Work for about that long, and at least for one table. `give_way` precedes each table."""
        deadline = time.monotonic() + seconds
        with self._advancing, ThreadPoolExecutor(self._threads) as pool:
            work = partial(self._work, np.argwhere(~self._finished)[::-1].tolist(), deadline)
            for worker in [pool.submit(work, give_way) for _ in range(self._threads)]:
                worker.result()

    def curves(self, *others: "CurveRun") -> Curves:
        """The curves of the repeats that are complete so far.

        `others` are runs of the same experiment at other levels, which join the curves.
        """
        runs, experiment = (self, *others), self._experiment
        levels, order = np.unique(np.hstack([run.levels for run in runs]), return_index=True)
        complete = np.hstack([run._finished for run in runs]).all(axis=1)
        results = np.concatenate([run._results for run in runs], axis=1)[complete][:, order]
        location, covariance, found = (
            {name: _band(results[:, :, m, ESTIMATES.index(name)]) for name in experiment.estimates}
            for m in range(len(MEASURES))
        )
        return Curves(
            levels=levels,
            cellwise=experiment.recipe.cellwise,
            limit=experiment.limit,
            methods=experiment.methods,
            repeats=len(results),
            n=experiment.n,
            sampled=experiment.n < experiment.population.size,
            location=location,
            covariance=covariance,
            found=found,
        )

    def _work(
        self, waiting: list[list[int]], deadline: float, give_way: Callable[[], None]
    ) -> None:
        while True:
            give_way()
            with self._taking:
                if not waiting:
                    return
                repeat, level = waiting.pop()
            self._results[repeat, level] = self._experiment.trial(repeat, self.levels[level])
            self._finished[repeat, level] = True
            if time.monotonic() >= deadline:
                return


def _band(repeats: Floats) -> Band:
    """As `np.nanquantile` by column, which loops in Python and so costs a page 20 ms."""
    if not len(repeats):
        return Band(*np.full((3, repeats.shape[1]), np.nan))
    ordered = np.sort(repeats, axis=0)  # NaN sorts last
    places = np.outer([0.1, 0.5, 0.9], np.maximum((~np.isnan(repeats)).sum(axis=0) - 1, 0))
    below, above = (
        np.take_along_axis(ordered, whole(places).astype(int), 0) for whole in (np.floor, np.ceil)
    )
    return Band(*(below + (above - below) * (places % 1)))
