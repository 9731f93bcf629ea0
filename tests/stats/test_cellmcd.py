"""The cellwise MCD and the search for suspect cells, on arrays."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from mahaviz.errors import DataError
from mahaviz.spec import Method
from mahaviz.stats import cellmcd
from mahaviz.stats.cellmcd import fit_cellmcd
from mahaviz.stats.cells import CELL_CUTOFF, padded_inverse, predict_cells
from mahaviz.stats.estimators import fit_robust
from mahaviz.stats.kernels.cellwise.conditional import change_column, predict_rows
from mahaviz.stats.reweighting import CALIBRATED
from mahaviz.stats.univariate import univariate_mcd

REFERENCE = Path(__file__).parents[1] / "tables" / "cellwise"


def banded(p, rho):
    return rho ** np.abs(np.subtract.outer(np.arange(p), np.arange(p)))


def table(n, p, rho, wrong=0.0, missing=0.0, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) @ np.linalg.cholesky(banded(p, rho)).T
    bad, gaps = rng.random((n, p)) < wrong, rng.random((n, p)) < missing
    X[bad], X[gaps] = 5, np.nan
    return X, bad & ~gaps


def suspects(X, estimate):
    return predict_cells(X, estimate.location, estimate.covariance).suspect


def correlations(covariance):
    return covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))


def conditional(covariance, row, targets, given):
    slopes = np.linalg.solve(covariance[np.ix_(given, given)], covariance[np.ix_(given, targets)])
    left = covariance[np.ix_(targets, targets)] - covariance[np.ix_(targets, given)] @ slopes
    return row[given] @ slopes, left


@pytest.mark.parametrize("p", [1, 3, 8, 11])
def test_kernels_give_the_textbook_conditional_moments(p):
    rng, covariance = np.random.default_rng(p), banded(p, 0.8)
    rows, dropped = rng.normal(size=(12, p)), rng.random((12, p)) < 0.4
    rows[dropped & (np.arange(p) > 0)] = 1e90  # a dropped cell must leave no trace
    expected, variance, precision = np.empty((12, p)), np.empty((12, p)), padded_inverse(covariance)
    unseen, keep = predict_rows(rows, precision, dropped, expected, variance), np.arange(12) < 6
    change_column(rows, precision, 0, keep, dropped, expected, variance, unseen)

    assert np.array_equal(dropped[:, 0], ~keep)
    for row, out, means, variances in zip(rows, dropped, expected, variance, strict=True):
        kept, lost = np.flatnonzero(~out), np.flatnonzero(out)
        unseen[np.ix_(lost, lost)] -= conditional(covariance, row, lost, kept)[1]
        for j in range(p):
            mean, left = conditional(covariance, row, [j], kept[kept != j])
            assert (means[j], variances[j]) == pytest.approx((mean[0], left[0, 0]), abs=1e-9)
    assert np.abs(unseen).max() < 1e-9


def test_the_search_nearly_always_finds_the_best_set_of_cells():
    X, covariance = table(150, 5, 0.9, wrong=0.25)[0], banded(5, 0.9)
    found = predict_cells(X, np.zeros(5), covariance)

    def cost(row, kept):
        inside = row[kept] @ np.linalg.solve(covariance[np.ix_(kept, kept)], row[kept])
        return inside + (5 - len(kept)) * CELL_CUTOFF**2

    sets = [list(kept) for size in range(6) for kept in combinations(range(5), size)]
    best = [min(cost(row, kept) for kept in sets) for row in X]
    reached = [cost(row, np.flatnonzero(~out)) for row, out in zip(X, found.suspect, strict=True)]
    assert np.isclose(reached, best).mean() > 0.95
    assert np.array_equal(found.suspect, np.abs(X - found.expected) > CELL_CUTOFF * found.deviation)


@pytest.mark.parametrize(
    ("n", "p", "rho", "missing"),
    [(200, 5, -0.9, 0), (1000, 10, 0.5, 0), (1000, 10, 0.9, 0.1), (500, 25, 0.7, 0)],
)
def test_it_finds_wrong_cells_and_spares_clean_ones(n, p, rho, missing):
    X, bad = table(n, p, rho, 0.1, missing)
    estimate = fit_cellmcd(X).reweighted
    found = suspects(X, estimate)
    assert found[bad].mean() >= 0.97
    assert found[~bad & ~np.isnan(X)].mean() <= 0.02
    assert np.abs(estimate.covariance - banded(p, rho)).max() < 0.25


@pytest.mark.parametrize(
    ("name", "tolerance", "same"), [("far", 0.03, 0.98), ("gaps", 0.03, 0.98), ("cars", 0.06, 0.94)]
)
def test_it_agrees_with_cellwise(name, tolerance, same):
    X, theirs, cells = (
        np.loadtxt(REFERENCE / f"{name}{part}.csv", delimiter=",")
        for part in ("", "_estimate", "_cells")
    )
    ours, spread = fit_cellmcd(X).rescaled, np.sqrt(theirs[1:].diagonal())
    flagged = np.zeros(X.shape, dtype=bool)
    flagged[tuple(cells.astype(int).T - 1)] = True
    gaps = [
        np.abs((ours.location - theirs[0]) / spread).max(),
        np.abs(ours.spread / spread - 1).max(),
        np.abs(correlations(ours.covariance) - correlations(theirs[1:])).max(),
    ]
    assert max(gaps) <= tolerance
    assert (suspects(X, ours) == flagged).mean() >= same


def test_units_and_row_order_play_no_part(monkeypatch):
    monkeypatch.setattr(cellmcd, "FITTED_ROWS", 300)  # so that the sampling is tried too
    X, scale = table(400, 4, 0.7, 0.1, 0.05)[0], np.array([1e-9, 1, 3, 1e12])
    first, second = (fit_cellmcd(Y).reweighted for Y in (X, (X[::-1] + 7) * scale))
    assert second.location / scale - 7 == pytest.approx(first.location, abs=1e-8)
    assert second.covariance / np.outer(scale, scale) == pytest.approx(first.covariance, abs=1e-8)


def test_it_keeps_the_asked_share_of_each_column():
    X = table(400, 3, 0.5)[0]
    X[:140, 0] += 30
    assert fit_cellmcd(X).raw.spread[0] > 5
    assert fit_cellmcd(X, support_fraction=0.6).raw.spread[0] < 1.2


def test_a_fixed_centre_stays_at_zero():
    assert not fit_cellmcd(table(100, 3, 0.5)[0] + 0.3, centred=True).reweighted.location.any()


@pytest.mark.parametrize(("n", "p", "tables"), [(60, 4, 60), (500, 10, 10)])
def test_clean_rows_are_flagged_at_the_promised_rate(n, p, tables):
    rates = []
    for seed in range(tables):
        X = table(2 * n, p, 0.7, seed=seed)[0]
        metric = fit_robust(X[:n], Method(method="cellmcd")).robust(CALIBRATED)
        distances = metric.estimate.distances(X)
        own, new = metric.law.cutoff(0.025), metric.new_row_law.cutoff(0.025)
        rates.append([(distances[:n] > own).mean(), (distances[n:] > new).mean()])
    assert np.mean(rates, axis=0) == pytest.approx(0.025, abs=0.009)


def test_a_nearly_empty_column_is_refused():
    X = table(50, 3, 0.5)[0]
    X[3:, 1] = np.nan
    with pytest.raises(DataError, match="Column 2 has 3 values"):
        fit_cellmcd(X)


def test_the_univariate_scale_resists_gross_values_and_ties():
    X = np.random.default_rng(0).normal(3, 2, size=(4000, 3))
    X[:100, 1], X[100:200, 1], X[:3000, 2] = -1e300, np.nan, 3
    centre, scale = univariate_mcd(X)
    assert centre == pytest.approx(3, abs=0.15)
    assert scale[:2] == pytest.approx(2, rel=0.06)
    assert 1 < scale[2] < 2
