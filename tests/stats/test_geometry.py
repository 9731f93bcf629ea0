"""Distances, ellipses, contributions and the replay of C-steps."""

import math
from itertools import pairwise, permutations

import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis

from mahaviz import DataError
from mahaviz.stats.ellipses import ellipse
from mahaviz.stats.estimates import Estimate, fit_mle
from mahaviz.stats.trace import trace_csteps


def test_distances_match_scipy(hbk):
    estimate = fit_mle(hbk)
    inverse = np.linalg.inv(np.cov(hbk.T, bias=True))
    expected = [mahalanobis(row, hbk.mean(axis=0), inverse) for row in hbk]
    np.testing.assert_allclose(estimate.distances(hbk), expected, rtol=1e-10)


def test_a_missing_cell_spoils_only_its_own_row():
    distances = Estimate(np.zeros(2), np.eye(2)).distances([[3, 4], [np.nan, 0], [0, 1]])
    np.testing.assert_array_equal(distances, [5, np.nan, 1])


def test_rows_of_the_wrong_width_are_refused(hbk):
    with pytest.raises(DataError, match="3 numbers"):
        fit_mle(hbk).distances(hbk[:, :2])


def test_an_ellipse_lies_at_its_distance(hbk):
    estimate = fit_mle(hbk[:, :2] * [1e-9, -1e9])
    curve = ellipse(estimate, 2.5)
    np.testing.assert_allclose(estimate.distances(curve), 2.5)
    assert np.array_equal(curve[0], curve[-1])


def test_contributions_are_shapley_values(hbk):
    estimate, row = fit_mle(hbk), hbk[11]
    expected = np.zeros(3)
    for order in permutations(range(3)):
        partial, before = estimate.location.copy(), 0
        for j in order:
            partial[j] = row[j]
            after = estimate.distances([partial])[0] ** 2
            expected[j], before = expected[j] + (after - before) / math.factorial(3), after
    np.testing.assert_allclose(estimate.contributions([row])[0], expected)


def test_expected_values_are_least_squares_predictions(hbk):
    others = np.column_stack([np.ones(75), hbk[:, 1:]])
    predicted = others @ np.linalg.lstsq(others, hbk[:, 0])[0]
    np.testing.assert_allclose(fit_mle(hbk).expected_values(hbk)[:, 0], predicted)


@pytest.mark.parametrize("seed", range(10))
def test_each_c_step_takes_the_nearest_rows_and_lowers_the_determinant(hbk, seed):
    start = np.random.default_rng(seed).choice(75, 4, replace=False)
    steps = trace_csteps(hbk, 39, start)
    assert set(np.flatnonzero(steps[0].support)) == set(start)
    for before, after in pairwise([*steps, steps[-1]]):
        nearest = np.argsort(before.estimate.distances(hbk))[:39]
        assert set(np.flatnonzero(after.support)) == set(nearest)
    assert np.all(np.diff([step.log_determinant for step in steps[1:]]) < 0)


def test_a_start_of_too_few_rows_is_refused(hbk):
    with pytest.raises(DataError, match="4 to 75"):
        trace_csteps(hbk, 39, [0, 1, 2, 2])
