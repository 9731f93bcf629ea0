"""Missing cells, fitted tails and valleys, against independent formulas."""

import numpy as np
import pytest
from scipy import stats

from mahaviz.spec import Method
from mahaviz.stats.estimates import Estimate
from mahaviz.stats.gaps import moments, observed_distances
from mahaviz.stats.laws import ScaledFLaw
from mahaviz.stats.tails import fit_tail, in_bulk
from mahaviz.stats.trimmed import TrimmedFitter

COVARIANCE = np.array([[4, 1.5, 0.5], [1.5, 1, 0.3], [0.5, 0.3, 2]])


def test_a_row_with_a_gap_keeps_the_p_value_of_its_marginal_distance():
    law, row = ScaledFLaw(3, 5, 1.3), np.array([3, np.nan, -4])
    distance = observed_distances(row[None], Estimate(np.zeros(3), COVARIANCE), law)
    seen = row[[0, 2]]
    squared = seen @ np.linalg.solve(COVARIANCE[np.ix_([0, 2], [0, 2])], seen)
    assert law.p_values(distance) == pytest.approx(stats.f.sf(squared / 2 / 1.3**2, 2, 5), rel=1e-3)


def test_em_gives_andersons_closed_form_for_one_incomplete_column():
    rows = np.random.default_rng(0).multivariate_normal([1, 2], COVARIANCE[:2, :2], 200)
    rows[rows[:, 0] > 3, 1] = np.nan
    slope, intercept = np.polyfit(*rows[~np.isnan(rows[:, 1])].T, 1)
    found = moments(rows, Estimate(np.zeros(2), np.eye(2)), np.zeros((2, 2)), 200, False)
    assert found.location[1] == pytest.approx(intercept + slope * rows[:, 0].mean(), abs=0.01)
    assert found.covariance[0, 1] == pytest.approx(slope * rows[:, 0].var(), rel=0.02)


def test_left_out_distances_are_those_from_the_other_rows():
    rows = np.random.default_rng(0).multivariate_normal([0, 0, 0], COVARIANCE, 15)
    start = Estimate(np.zeros(3), np.eye(3))
    cloud = TrimmedFitter(np.zeros(3), Method()).plain_fit(rows, np.ones(15, bool), start)
    others = rows[1:]
    expected = Estimate(others.mean(axis=0), np.cov(others.T)).distances(rows[:1])[0]
    assert cloud.left_out(rows)[0] == pytest.approx(expected)
    exact = stats.beta.sf(cloud.estimate.distances(rows) ** 2 * 15 / 14**2, 3 / 2, 11 / 2)
    own = cloud.calibrated().law.p_values(cloud.estimate.distances(rows))
    np.testing.assert_allclose(own, exact, atol=0.04)


@pytest.mark.parametrize("cluster", [0, 5000])
def test_the_tail_is_recovered_beside_a_cluster(cluster):
    rng = np.random.default_rng(0)
    distances = np.append(2 * np.sqrt(4 * rng.f(4, 5, 20_000)), rng.normal(60, 2, cluster))
    law = fit_tail(distances, 4)
    assert (law.freedom, law.scale) == (pytest.approx(5, abs=0.6), pytest.approx(2, rel=0.03))


def test_a_smooth_heavy_tail_has_no_valley():
    rng = np.random.default_rng(0)
    assert np.mean([in_bulk(np.sqrt(rng.f(3, 3, 300))).mean() for _ in range(50)]) > 0.99
