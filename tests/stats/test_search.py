"""The searches find the subsets that they should."""

import math
from itertools import combinations

import numpy as np
import pytest
from sklearn.covariance import MinCovDet

from mahaviz import DataError, fit_mcd
from mahaviz.stats.estimates import fit_mle


def log_determinant(rows, centred=False):
    gaps = rows if centred else rows - rows.mean(axis=0)
    return np.linalg.slogdet(gaps.T @ gaps / len(rows))[1]


def shifted(n, p, share, distance, seed):
    X = np.random.default_rng(seed).normal(size=(n, p))
    X[: int(share * n)] += distance / p**0.5
    return X


def test_fast_reaches_the_best_known_determinant_for_nine_seeds_in_ten(case):
    found = [fit_mcd(case.X, case.fraction, seed=seed).log_determinant for seed in range(20)]
    assert np.mean(np.array(found) < case.best["logdet"] + 1e-6) >= 0.9


def test_deterministic_agrees_with_robustbase(case):
    fit = fit_mcd(case.X, case.fraction, "deterministic")
    expected = case.best["runs"]["covMcd_deterministic"]["logdet"]
    assert fit.log_determinant == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("p", [1, 2, 4])
@pytest.mark.parametrize("fraction", [None, 0.8, 0.95])
def test_exact_and_fast_agree_with_brute_force(p, fraction, centred):
    X = np.random.default_rng(p).standard_t(3, size=(12, p)) + 0.5
    exact = fit_mcd(X, fraction, "exact", assume_centered=centred)
    subsets = combinations(range(12), exact.h)
    least = min(log_determinant(X[list(rows)], centred) for rows in subsets)
    assert exact.log_determinant == pytest.approx(least)
    assert exact.subsets_tried == math.comb(12, exact.h)
    assert fit_mcd(X, fraction, assume_centered=centred).log_determinant == pytest.approx(least)


def test_one_column_with_ties_gets_the_best_run():
    x = np.sort(np.random.default_rng(0).poisson(9, 301)).astype(float)
    fit = fit_mcd(x)
    assert fit.support.sum() == fit.h
    least = min(np.var(x[i : i + fit.h]) for i in range(len(x) - fit.h + 1))
    assert fit.log_determinant == pytest.approx(np.log(least))


def test_sklearn_gives_the_subset_of_mincovdet(hbk):
    fit = fit_mcd(hbk, method="sklearn", seed=3)
    theirs = MinCovDet(support_fraction=(fit.h + 0.5) / 75, random_state=3).fit(hbk)
    assert np.array_equal(fit.support, theirs.raw_support_)
    np.testing.assert_allclose(fit.covariance, theirs.covariance_, rtol=1e-9)


@pytest.mark.parametrize(
    ("shape", "method", "told"),
    [
        ((40, 2), "exact", f"{math.comb(40, 21):,} subsets"),
        ((10**6, 2), "exact", r"about 7\.9e301026 subsets"),
        ((208, 200), "exact", "stops at 246 subsets"),
        ((100_001, 2), "sklearn", "100,000 rows"),
        ((300, 51), "sklearn", "50 columns"),
    ],
)
def test_slow_methods_refuse_large_tables(shape, method, told):
    with pytest.raises(DataError, match=told):
        fit_mcd(np.random.default_rng(0).normal(size=shape), method=method)


@pytest.mark.parametrize("method", ["fast", "deterministic"])
@pytest.mark.parametrize(
    ("n", "p", "share", "distance", "tables"),
    [
        (200, 10, 0.3, 20, 20),
        (3000, 5, 0.47, 30, 5),
        (600, 40, 0.35, 200, 2),
        (40_000, 3, 0.49, 1e15, 5),
    ],
)
def test_far_outliers_stay_out_of_the_subset(n, p, share, distance, tables, method):
    for seed in range(tables):
        fit = fit_mcd(shifted(n, p, share, distance, seed), method=method, seed=seed)
        assert not fit.support[: int(share * n)].any()


def test_deterministic_escapes_a_tight_cluster_that_has_the_lower_determinant():
    X = np.random.default_rng(0).normal(size=(200, 10))
    X[:40] = 0.01 * X[:40] + 3
    fast, other = fit_mcd(X), fit_mcd(X, method="deterministic")
    assert fast.log_determinant < other.log_determinant
    assert fast.support[:40].all()
    assert not other.support[:40].any()


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("method", ["fast", "deterministic"])
@pytest.mark.parametrize("shape", [(33, 7), (700, 8), (5000, 3), (70_000, 4), (150, 60)])
def test_no_c_step_improves_the_result(shape, method, centred):
    X = shifted(*shape, 0.1, 6, 0)
    fit = fit_mcd(X, method=method, assume_centered=centred)
    distances = fit_mle(X[fit.support], centred).distances(X)
    assert fit.support.sum() == fit.h
    assert distances[fit.support].max() <= distances[~fit.support].min() * (1 + 1e-9)
    assert fit.log_determinant == pytest.approx(log_determinant(X[fit.support], centred))


def test_two_hundred_columns():
    fit = fit_mcd(shifted(500, 200, 0.2, 300, 0))
    assert fit.support.sum() == 350
    assert not fit.support[:100].any()


def test_no_exchange_improves_the_result():
    X = shifted(60, 4, 0.1, 4, 1)
    fit = fit_mcd(X)
    inside = np.flatnonzero(fit.support)
    exchanged = [
        log_determinant(X[np.append(np.delete(inside, k), j)])
        for k in range(fit.h)
        for j in np.flatnonzero(~fit.support)
    ]
    assert min(exchanged) > fit.log_determinant


def test_subsets_tried_counts_every_determinant(monkeypatch, hbk):
    from mahaviz.stats.search import samples

    counts, descend = [], samples.descend

    def counting(*arguments):
        values, tried = descend(*arguments)
        counts.append(tried)
        assert len(values) <= tried <= len(values) * (arguments[-2] + 1)
        return values, tried

    monkeypatch.setattr(samples, "descend", counting)
    assert fit_mcd(hbk).subsets_tried == sum(counts) > 100
