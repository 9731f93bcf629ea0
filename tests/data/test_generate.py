from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from mahaviz.data.generate import generate
from mahaviz.spec import KINDS, Recipe


def values(made):
    return made.table.frame.drop(columns="truth").to_numpy()


def squared_distances(rows, made):
    return np.einsum("ij,jk,ik->i", rows, np.linalg.inv(made.covariance), rows)


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"cells"}))
def test_more_contamination_moves_only_the_new_outliers(kind):
    recipe = Recipe(n=150, p=3, kind=kind, seed=4)
    less, more = (generate(replace(recipe, contamination=c)) for c in (0.1, 0.6))
    assert (less.truth.sum(), more.truth.sum()) == (15, 90)
    moved = (values(less) != values(more)).any(axis=1)
    assert np.array_equal(moved, more.truth & ~less.truth)
    assert np.array_equal(more.table.frame.truth == "outlier", more.truth)


def test_the_seed_decides_the_table():
    first, again, other = (values(generate(Recipe(seed=seed))) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.isin(first, other).any()


@pytest.mark.parametrize(("p", "correlation"), [(1, 0.5), (2, 0.7), (6, -0.9), (50, -0.99)])
def test_inliers_follow_the_stated_distribution(p, correlation):
    made = generate(Recipe(n=20_000, p=p, correlation=correlation))
    inliers = values(made)[~made.truth]
    np.testing.assert_allclose(np.cov(inliers.T), made.covariance, atol=0.05)
    np.testing.assert_allclose(np.diag(made.covariance, 1), correlation)
    assert stats.kstest(squared_distances(inliers, made), stats.chi2(p).cdf).pvalue > 0.001


@pytest.mark.parametrize(("kind", "spread"), [("shifted", 1), ("tight", 0.1)])
def test_a_cluster_has_its_distance_and_spread(kind, spread):
    made = generate(Recipe(n=20_000, p=4, kind=kind, distance=9))
    cluster = values(made)[made.truth]
    assert squared_distances(cluster.mean(axis=0)[None], made) == pytest.approx(81, rel=0.02)
    np.testing.assert_allclose(np.cov(cluster.T) / spread**2, made.covariance, atol=0.08)


def test_a_wide_scatter_is_centred_and_as_far_out_as_a_cluster():
    made = generate(Recipe(n=20_000, p=4, kind="wide", distance=9))
    outliers = values(made)[made.truth]
    np.testing.assert_allclose(outliers.mean(axis=0), 0, atol=0.3)
    assert squared_distances(outliers, made).mean() == pytest.approx(81 + 4, rel=0.05)


@pytest.mark.parametrize("correlation", [0.8, -0.8])
def test_outliers_against_the_correlation_reverse_it(correlation):
    made = generate(Recipe(n=2000, kind="against", correlation=correlation))
    assert np.corrcoef(values(made)[made.truth].T)[0, 1] * correlation < -0.5


def test_a_uniform_background_fills_its_box():
    made = generate(Recipe(n=5000, kind="uniform", distance=6))
    for column in values(made)[made.truth].T:
        assert stats.kstest(column, stats.uniform(-6, 12).cdf).pvalue > 0.001


def test_wrong_cells_are_a_share_of_the_cells_and_spoil_most_rows():
    recipe = Recipe(n=2000, p=10, kind="cells", distance=5)
    clean, less, more = (generate(replace(recipe, contamination=c)) for c in (0, 0.05, 0.1))
    assert np.array_equal(values(more) != values(clean), more.planted)
    assert np.array_equal(values(more) != values(less), more.planted & ~less.planted)
    assert more.planted.mean() == 0.1
    assert more.truth.mean() == pytest.approx(1 - 0.9**10, abs=0.03)
    assert values(more)[more.planted].mean() == pytest.approx(5, abs=0.05)
