"""The formulas of fit_mcd, what leaves its answer unchanged, and its refusals."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from mahaviz import DataError, analyze, fit_mcd
from mahaviz.spec import Method
from mahaviz.stats.estimates import Estimate, consistency_factor
from mahaviz.stats.estimators import fit_robust
from mahaviz.stats.mcd import ExactFitError, support_size
from mahaviz.stats.reweighting import CALIBRATED

METHODS = ["fast", "deterministic", "exact", "sklearn"]
SIZES = [
    *[(18, 3, method) for method in METHODS],
    (301, 1, "fast"),
    (150, 6, "fast"),
    *[(n, 4, method) for n in (1500, 30_000) for method in METHODS[:2]],
]


def table(n, p, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    X[: n // 8] += 6
    return X @ (np.eye(p) + 0.3 * rng.normal(size=(p, p)))


def test_the_textbook_formulas_match_the_reference(case):
    fit, expected = fit_mcd(case.X, case.fraction), case.best["rules"]["sklearn_1.8"]
    assert fit.h == case.best["h"]
    assert list(np.flatnonzero(fit.support)) in case.best["tied_subsets"]
    if list(np.flatnonzero(fit.support)) == case.best["subset"]:
        np.testing.assert_allclose(fit.raw_location, case.best["raw_center"], rtol=1e-8)
        np.testing.assert_allclose(fit.raw_covariance, expected["raw_cov"], rtol=1e-8)
        np.testing.assert_allclose(fit.location, expected["center"], rtol=1e-8)
        np.testing.assert_allclose(fit.covariance, expected["cov"], rtol=1e-8)
        squared = Estimate(fit.location, fit.covariance).distances(case.X) ** 2
        np.testing.assert_allclose(squared, expected["d2"], rtol=1e-8)


def test_support_size():
    assert [support_size(100, 3, f) for f in (None, 0.1, 0.57, 0.759, 1)] == [52, 52, 57, 75, 100]


def test_full_support_is_the_mle(hbk):
    fit = fit_mcd(hbk, 1)
    np.testing.assert_allclose(fit.raw_covariance, np.cov(hbk.T, bias=True))


@pytest.mark.parametrize("method", METHODS)
def test_assume_centered_keeps_the_centre_at_zero(method):
    X = table(18, 2) + 0.5
    fit = fit_mcd(X, method=method, assume_centered=True)
    rows = X[fit.support]
    expected = rows.T @ rows / fit.h * consistency_factor(2, fit.h / 18)
    np.testing.assert_allclose(fit.raw_covariance, expected)
    assert not fit.location.any()
    assert not fit.raw_location.any()


@pytest.mark.parametrize(("n", "p", "method"), SIZES)
def test_units_change_nothing(n, p, method):
    X = table(n, p)
    scale = np.resize([1e-150, 1e150, 3, -1e-7], p)
    Y = (X + np.resize([0, 100, 1e6, -5], p)) * scale
    fit, other = fit_mcd(X, method=method), fit_mcd(Y, method=method)
    assert np.array_equal(fit.support, other.support)
    shift = 2 * np.log(np.abs(scale)).sum()
    assert other.log_determinant - shift == pytest.approx(fit.log_determinant, abs=1e-7)
    ours, theirs = fit_robust(X, Method(method)), fit_robust(Y, Method(method))
    for side in "classical", "robust":
        first, second = (getattr(each, side)(CALIBRATED).estimate for each in (ours, theirs))
        np.testing.assert_allclose(first.distances(X), second.distances(Y), atol=1e-7)


@pytest.mark.parametrize(("n", "p"), [(80, 3), (1500, 4), (30_000, 4)])
def test_fast_is_affine_equivariant(n, p):
    X, A = table(n, p), np.random.default_rng(1).normal(size=(p, p))
    fit, other = fit_mcd(X), fit_mcd(X @ A + 7)
    np.testing.assert_allclose(other.location, fit.location @ A + 7)
    np.testing.assert_allclose(other.covariance, A.T @ fit.covariance @ A)


@pytest.mark.parametrize("gross", [0, 1e15])
@pytest.mark.parametrize(("n", "p", "method"), [s for s in SIZES if s[2] != "sklearn"])
def test_the_order_of_the_rows_changes_nothing(n, p, method, gross):
    X = table(n, p)
    X[0] += gross
    fit = fit_mcd(X, method=method)
    assert not fit.support[0]
    for order in np.arange(n)[::-1], np.argsort(X[:, 0]):
        assert np.array_equal(fit_mcd(X[order], method=method).support, fit.support[order])


@pytest.mark.parametrize("gross", [1e15, -1e300])
@pytest.mark.parametrize(
    ("n", "p", "method"), [(18, 3, "exact"), (301, 1, "fast"), (90, 3, "fast")]
)
def test_how_far_out_a_gross_outlier_lies_changes_nothing(n, p, method, gross):
    near, far = table(n, p), table(n, p)
    near[0], far[0] = 1000, gross
    np.testing.assert_allclose(
        fit_mcd(far, method=method).covariance, fit_mcd(near, method=method).covariance, rtol=1e-12
    )


def test_the_layout_changes_nothing_and_the_input_is_left_alone():
    X = table(3000, 5)
    locked = X.copy()
    locked.flags.writeable = False
    expected = fit_mcd(X).covariance
    for same in (
        np.asfortranarray(X),
        np.repeat(X, 2, 1)[:, ::2],
        locked,
        pd.DataFrame(X),
        X.tolist(),
    ):
        assert np.array_equal(fit_mcd(same).covariance, expected)
        assert np.array_equal(same, table(3000, 5))
    assert np.array_equal(X, locked)


def test_the_number_of_threads_changes_no_bit(monkeypatch):
    X, results = table(120_000, 3), []
    for threads in "1", "3":
        monkeypatch.setenv("MAHAVIZ_THREADS", threads)
        results.append(analyze(X).robust.distances)
    assert np.array_equal(*results)


def test_callers_may_run_side_by_side():
    tables = [table(800, 4, seed) for seed in range(12)]
    with ThreadPoolExecutor(4) as pool:
        together = [fit.log_determinant for fit in pool.map(fit_mcd, tables)]
    assert together == [fit_mcd(X).log_determinant for X in tables]


@pytest.mark.parametrize(("n", "p", "method"), [s for s in SIZES if s[1] > 1])
def test_an_exact_fit_is_reported_with_its_plane(n, p, method):
    X = table(n, p)
    obeying = np.arange(n) >= n // 8
    X[obeying, 2] = 2 * X[obeying, 0] + 5
    with pytest.raises(ExactFitError, match="linear rule in columns 1, 3") as caught:
        fit_mcd(X, method=method)
    error = pickle.loads(pickle.dumps(caught.value))
    assert np.array_equal(error.on_plane, obeying)
    np.testing.assert_allclose(error.normal[:3] / error.normal[2], [-2, 0, 1])
    assert error.offset / error.normal[2] == pytest.approx(5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("p", [1, 3])
@pytest.mark.parametrize("tied", [15, 18])
def test_a_common_value_is_an_exact_fit(method, p, tied):
    X = table(18, p)
    X[-tied:, 0] = 0.1
    with pytest.raises(ExactFitError, match=f"{tied} of 18 rows have the same value in column 1"):
        fit_mcd(X, method=method)


def test_one_row_short_of_an_exact_fit_still_gives_an_invertible_estimate():
    X = np.random.default_rng(0).normal(size=(101, 2))
    X[:51, 0] = 0
    assert np.linalg.eigvalsh(fit_mcd(X).covariance)[0] > 0


@pytest.mark.parametrize(
    ("X", "told"),
    [
        ([[1, 2], [3, np.nan], [0, 1], [5, 5]], "nan in row 2, column 2"),
        ([1, 2, np.inf, 4], "inf in row 3"),
        (np.eye(3), "2 more rows than columns"),
        ([], "2 more rows"),
        (np.zeros((5, 0)), "shape"),
        (np.zeros((5, 2, 2)), "shape"),
        (None, "shape"),
        (["1", "2", "4", "9"], "real numbers"),
        (np.arange(9) * 1j, "real numbers"),
        ([[1, 2], [3]], "real numbers"),
        (np.ma.masked_equal(np.arange(9), 3), "masked"),
        (np.arange(9) * 1e200, "Change its units"),
        (np.arange(9) * 1e-200, "Change its units"),
    ],
)
def test_bad_tables_are_refused(X, told):
    with pytest.raises(DataError, match=told):
        fit_mcd(X)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("support_fraction", 1.5),
        ("support_fraction", np.nan),
        ("method", "best"),
        ("seed", -1),
        ("seed", 0.5),
        ("assume_centered", "yes"),
    ],
)
def test_bad_arguments_are_refused(hbk, name, value):
    with pytest.raises(DataError, match=f"^{name} must be"):
        fit_mcd(hbk, **{name: value})
