"""Robust PCA, on arrays."""

import tracemalloc

import numpy as np
import pytest

from mahaviz.errors import DataError
from mahaviz.spec import Method
from mahaviz.stats.estimators import fit_robust
from mahaviz.stats.reweighting import CALIBRATED, REWEIGHTINGS

METHOD = Method(method="robpca")


def factor_table(n, p, k=3, seed=0, fading=1.0, noise=1.0):
    rng = np.random.default_rng(seed)
    loadings = rng.normal(size=(k, p)) * fading ** np.arange(k)[:, None]
    return rng.normal(size=(n, k)) @ loadings + noise * rng.normal(size=(n, p)), loadings


def robust(X, method=METHOD):
    return fit_robust(X, method).robust(CALIBRATED)


def flagged(metric, X):
    return metric.estimate.distances(X) > metric.law.cutoff(0.025)


@pytest.mark.parametrize(
    ("n", "p", "tables", "shape"),
    [(40, 100, 12, {}), (100, 600, 3, {}), (60, 60, 10, {"k": 20, "fading": 0.6, "noise": 0.01})],
)
def test_clean_rows_are_flagged_at_no_more_than_twice_the_rate(n, p, tables, shape):
    rates = []
    for seed in range(tables):
        X = factor_table(n + 200, p, seed=seed, **shape)[0]
        metric = robust(X[:n])
        distances = metric.estimate.distances(X)
        own, new = metric.law.p_values(distances[:n]), metric.new_row_law.p_values(distances[n:])
        rates.append([(own < 0.025).mean(), (own < 0.2).mean(), (new < 0.025).mean()])
    own, body, new = np.mean(rates, axis=0)
    assert own <= 0.05
    assert 0.15 < body < 0.25
    assert 0.01 < new < 0.05


@pytest.mark.parametrize("kind", ["along a factor", "off the factors", "noisier"])
def test_it_finds_a_fifth_of_the_rows_where_classical_pca_cannot(kind):
    (X, loadings), rng = factor_table(60, 300), np.random.default_rng(1)
    X[:12] += {
        "along a factor": 9 * loadings[0],
        "off the factors": 2 * rng.normal(size=300),
        "noisier": 1.5 * rng.normal(size=(12, 300)),
    }[kind]
    fit = fit_robust(X, METHOD)
    found = flagged(fit.robust(CALIBRATED), X)
    assert found[:12].all()
    assert found[12:].sum() <= 3
    assert flagged(fit.classical(CALIBRATED), X)[:12].sum() <= 6


def test_the_classical_components_are_those_of_the_svd():
    X = factor_table(30, 80)[0]
    estimate = fit_robust(X, METHOD).classical(CALIBRATED).estimate
    left, sizes, _ = np.linalg.svd((X - X.mean(axis=0)) / estimate.subspace.scale, False)
    squared = 30 * (left[:, :3] ** 2).sum(axis=1)
    across = np.linalg.norm(left[:, 3:] * sizes[3:], axis=1) / np.sqrt(1 + (1 + squared) / 30)
    assert np.array(estimate.map_distances(X)) == pytest.approx(np.array([squared**0.5, across]))


def test_units_and_row_order_play_no_part():
    X, scale = factor_table(40, 90)[0], np.geomspace(1e-8, 1e8, 90)
    Y = ((X + 5) * scale)[::-1]
    assert robust(Y).estimate.distances(Y)[::-1] == pytest.approx(robust(X).estimate.distances(X))


def test_rows_with_gaps_are_fitted_and_scored():
    X, rng = factor_table(80, 200)[0], np.random.default_rng(1)
    X[:5] += 1.5 * rng.normal(size=(5, 200))
    X[rng.random(X.shape) < 0.15] = np.nan
    metric = robust(X)
    assert flagged(metric, X)[:5].all()
    assert flagged(metric, X)[5:].sum() <= 5
    assert np.isfinite(metric.estimate.expected_values(X)).all()
    assert np.isnan(metric.estimate.distances(np.full((1, 200), np.nan))).all()


def test_the_estimate_is_consistent_with_itself():
    X, loadings = factor_table(150, 200)
    X[0] += 8 * loadings[0]
    X[1, 7] += 40
    metric = robust(X)
    estimate, rates = metric.estimate, np.array([0.9, 0.2, 0.025, 1e-6])
    assert estimate.contributions(X).sum(axis=1) == pytest.approx(estimate.distances(X) ** 2)
    assert estimate.contributions(X[1]).argmax() == 7
    assert estimate.spread**2 == pytest.approx(estimate.covariance.diagonal())
    assert estimate.marginal([5, 2]).covariance[0, 1] == pytest.approx(estimate.covariance[5, 2])
    assert np.median(estimate.noise) == pytest.approx(1, rel=0.1)
    for law in metric.law, metric.new_row_law:
        assert law.p_values(law.cutoffs(rates)) == pytest.approx(rates)


def test_no_matrix_of_columns_by_columns_is_made():
    X = factor_table(20, 4000)[0]
    robust(X[:, :50])  # loads the kernels
    tracemalloc.start()
    fit = fit_robust(X, METHOD)
    for metric in fit.robust(CALIBRATED), fit.classical(CALIBRATED):
        metric.estimate.contributions(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000**2 * 8 / 8


def awkward_tables():
    X, loadings = factor_table(30, 60)
    rng = np.random.default_rng(2)
    gross = X.copy()
    gross[3, 5] = 1e130
    return {
        "no noise": rng.normal(size=(30, 3)) @ loadings,
        "mostly one row": np.vstack([X[:5], np.tile(X[5], (25, 1))]),
        "sparse counts": rng.poisson(0.1, size=(30, 60)).astype(float),
        "a gross value": gross,
        "eight rows": X[:8],
        "one column": X[:, :1],
        "two columns": X[:, :2],
    }


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("name", awkward_tables())
def test_awkward_tables_get_finite_distances(name, centred):
    X = awkward_tables()[name]
    fit = fit_robust(X, Method(method="robpca", assume_centered=centred))
    for reweighting in REWEIGHTINGS:
        for metric in fit.robust(reweighting), fit.classical(reweighting):
            assert np.isfinite(metric.law.p_values(metric.estimate.distances(X))).all()
            assert np.isfinite(metric.estimate.contributions(X)).all()
    assert flagged(fit.robust(CALIBRATED), X).sum() <= 5


def test_too_few_rows_are_refused():
    with pytest.raises(DataError, match="at least 8"):
        robust(factor_table(7, 30)[0])
