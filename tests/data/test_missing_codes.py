import numpy as np
import pytest

from mahaviz.data.table import table_from
from mahaviz.spec import ReadOptions

RNG = np.random.default_rng(0)
WEIGHTS = RNG.normal(70, 9, 200).round(1)


def with_code(values, code, count, **options):
    return table_from({"v": np.r_[np.full(count, code), values]}, ReadOptions(**options))


@pytest.mark.parametrize(
    ("values", "code", "count"),
    [
        (WEIGHTS, -99, 12),
        (WEIGHTS, -999, 1),
        (WEIGHTS, 999, 150),
        (WEIGHTS, 999.9, 3),
        (WEIGHTS, -1, 4),
        (RNG.integers(1, 6, 200), 9, 6),
        (RNG.integers(1, 8, 200), 9, 6),
        (RNG.integers(0, 11, 200), 99, 2),
        (RNG.integers(18, 75, 200), 99, 9),
        (RNG.normal(0, 3, 200), -9999, 5),
        (WEIGHTS, -200, 35),
        (RNG.lognormal(6, 1, 200).round(), -200, 35),
        (RNG.normal(18, 9, 200).round(1), -200, 35),
        (RNG.gamma(2, 40, 200), -5, 8),
    ],
)
def test_codes_are_missing_unless_kept_as_numbers(values, code, count):
    table = with_code(values, code, count)
    assert table.frame["v"].isna().sum() == count
    assert table.coded("v").tolist() == list(range(count))
    assert table.written("v", [0]) == [str(code)]
    (notice,) = table.notices
    assert notice.found == {str(code): {"v": count}}
    undone = with_code(values, code, count, **notice.remedies[0].settings)
    assert (undone.frame["v"][0], undone.notices) == (code, ())


@pytest.mark.parametrize(
    ("values", "code", "count"),
    [
        (WEIGHTS, 9999, 1),
        (RNG.integers(60, 100, 200), 99, 9),
        (RNG.integers(1, 10, 200), 9, 30),
        (RNG.poisson(3, 2000), 9, 3),
        (RNG.integers(-1, 4, 200), -1, 9),
        (RNG.lognormal(6, 1, 200).round(), 999, 4),
        (RNG.normal(0, 90, 200).round().clip(-200), -200, 9),
        (RNG.integers(0, 30, 200), -1, 6),
    ],
)
def test_ordinary_values_and_single_outliers_are_no_codes(values, code, count):
    assert not with_code(values, code, count).notices
