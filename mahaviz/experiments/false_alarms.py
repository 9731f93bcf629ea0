"""How often each rule flags a row of clean Gaussian tables, by their number of rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.stats.cutoffs import robust_scores
from mahaviz.stats.mcd import fit_mcd

_ROWS = 1200  # of each size, in as many tables as that takes


@dataclass(frozen=True)
class FalseAlarms:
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
    fit = fit_mcd(values)
    robust = (robust_scores(values, fit, textbook) for textbook in (True, False))
    return [float(np.mean(each.distances > each.law.cutoff(alpha))) for each in robust]
