"""The calibrated rule: its reweighting, and the law of the distances that follow."""

import numpy as np

from mahaviz.stats.estimates import Estimate, Scatter, consistency_factor
from mahaviz.stats.laws import Law, Stranger
from mahaviz.stats.mcd import refit


def calibrated_law(n: int, p: int, h: int, centred: bool) -> Law:
    return Stranger(p, n, centred)


def reweight(subset: Scatter) -> Estimate:
    design = subset.design
    n, p, centred = design.n, design.p, not design.lead
    scatter, factor = subset, consistency_factor(p, subset.size / n) * (1 + 8 * p / n)
    for _ in range(3):
        limit = factor * Stranger(p, scatter.size, centred).cutoff(0.01) ** 2
        scatter = refit(scatter, scatter.squared_distances() <= limit)
        factor = consistency_factor(p, 0.99)
    return scatter.estimate(factor)
