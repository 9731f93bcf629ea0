"""The compiled pieces against plain numpy."""

import numpy as np
import pytest

from mahaviz.stats.design import Design
from mahaviz.stats.kernels import jit
from mahaviz.stats.kernels.scales import quartile_of_gaps
from mahaviz.stats.search.samples import nearest_rows, shuffled


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("p", [1, 3, 7, 8, 9, 16, 33])
def test_moments_and_leverages(p, centred):
    rng = np.random.default_rng(p)
    X, chosen = rng.normal(size=(601, p)), rng.random(601) < 0.7
    design = Design(X, np.full(p, 0.5), np.full(p, 2.0), centred)
    rows = np.column_stack([np.ones(601), (X - 0.5) / 2])[:, int(centred) :]
    expected = rows[chosen].T @ rows[chosen]
    moments = design.moments(chosen)
    np.testing.assert_allclose(design.square(moments), expected, atol=1e-10)
    gappy = Design(np.where(chosen[:, None], X, np.nan), design.centre, design.scale, centred)
    np.testing.assert_allclose(gappy.square(gappy.moments(chosen)), expected, atol=1e-10)
    hat = rows @ np.linalg.solve(expected, rows.T)
    np.testing.assert_allclose(design.leverages(moments)[:601], hat.diagonal())


@pytest.mark.parametrize("guess", [0, 1e-30, 1, 1e30])
def test_nearest_rows_with_ties_and_any_guess(guess):
    rng = np.random.default_rng(0)
    for values in (
        rng.random(70),
        rng.integers(3, size=70),
        np.zeros(70),
        10 ** rng.uniform(-99, 99, 70),
    ):
        for count in 1, 35, 70:
            chosen = nearest_rows(np.append(values, np.full(26, np.inf)), 70, count, float(guess))[
                0
            ]
            assert np.array_equal(np.sort(values[chosen]), np.sort(values)[:count])


@pytest.mark.parametrize("n", [3, 4, 11, 60])
def test_the_quartile_of_gaps(n):
    rng = np.random.default_rng(n)
    lines = np.sort([*rng.standard_cauchy((5, n)), *rng.integers(6, size=(5, n))])
    first, second = np.triu_indices(n, 1)
    rank = (n // 2 + 1) * (n // 2) // 2
    expected = np.sort(lines[:, second] - lines[:, first])[:, rank - 1]
    assert np.array_equal(quartile_of_gaps(lines), expected)


def test_a_sample_is_a_draw_of_ranks_by_classical_distance():
    X = np.random.default_rng(0).standard_t(4, size=(9000, 2))
    gaps = X - X.mean(axis=0)
    order = np.argsort((gaps @ np.linalg.inv(np.cov(X.T)) * gaps).sum(axis=1))
    expected = order[np.random.default_rng(1).choice(9000, 500, replace=False)]
    assert np.array_equal(
        shuffled(Design.robust(X, False), 500, np.random.default_rng(1)), expected
    )


def test_a_kernel_compiles_where_nothing_can_be_cached():
    namespace = {}
    exec("def double(x): return 2 * x", namespace)  # with no file, numba finds no place to cache
    assert jit.kernel(namespace["double"])(21) == 42
