import numpy as np
import pytest

from mahaviz.experiments.support import support_tradeoff
from mahaviz.stats.mcd import fit_mcd


def test_the_ends_of_the_range():
    half, whole = support_tradeoff(10**6, 2, 0.5), support_tradeoff(100, 2, 1)
    assert half.resists == pytest.approx(0.5, abs=1e-5)
    assert half.efficiency == pytest.approx((1 - np.log(2)) / 2, abs=1e-5)  # closed form at p = 2
    assert (whole.resists, whole.efficiency) == (0, 1)


def test_the_efficiency_is_that_of_simulated_fits():
    tables = np.random.default_rng(0).standard_normal((400, 500, 2))
    robust = [fit_mcd(table, support_fraction=0.75).raw_location for table in tables]
    simulated = np.mean(tables.mean(axis=1) ** 2) / np.mean(np.square(robust))
    assert support_tradeoff(500, 2, 0.75).efficiency == pytest.approx(simulated, rel=0.15)
