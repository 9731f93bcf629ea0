import numpy as np
import pytest

from mahaviz.stats.sampling import rounding_step


@pytest.mark.parametrize("decimals", [0, 1, 3, 5])
@pytest.mark.parametrize(("unit", "zero"), [(1, 0), (2.54, 0), (-1.8e-7, 0), (1 / 3, 273.15)])
def test_the_rounding_step_is_found_in_any_units(decimals, unit, zero):
    for seed in range(20):
        column = np.random.default_rng(seed).normal(5, 3, 200).round(decimals) * unit + zero
        assert rounding_step(column) == pytest.approx(abs(unit) / 10**decimals, rel=1e-3)


def test_full_precision_has_no_step():
    rng = np.random.default_rng(0)
    assert not any(rounding_step(rng.normal(centre, 1, 50)) for centre in np.logspace(-1, 8, 200))
