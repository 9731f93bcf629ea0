"""How often each rule flags a row of clean Gaussian tables, by their number of rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.spec import Method
from mahaviz.stats.estimators import fit_robust
from mahaviz.stats.reweighting import CALIBRATED, TEXTBOOK

_ROWS = 1200  # of each size, in as many tables as that takes


@dataclass(frozen=True)
class FalseAlarms:
    """The share of rows that each rule flags, for each size of table."""

    p: int
    alpha: float
    sizes: Sequence[int]
    textbook: Sequence[float]
    calibrated: Sequence[float]


def false_alarms(sizes: Sequence[int], p: int, alpha: float) -> FalseAlarms:
    rng = np.random.default_rng(0)
    rates = [
        np.mean([_rates(n, p, alpha, rng) for _ in range(math.ceil(_ROWS / n))], axis=0)
        for n in sizes
    ]
    textbook, calibrated = np.transpose(rates).tolist()
    return FalseAlarms(p, alpha, sizes, textbook, calibrated)


def _rates(n: int, p: int, alpha: float, rng: np.random.Generator) -> list[float]:
    values = rng.standard_normal((n, p))
    fit = fit_robust(values, Method())
    metrics = map(fit.robust, (TEXTBOOK, CALIBRATED))
    return [float(np.mean(m.estimate.distances(values) > m.law.cutoff(alpha))) for m in metrics]
