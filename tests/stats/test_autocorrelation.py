import numpy as np
import pytest
from scipy.signal import lfilter

from mahaviz.errors import DataError
from mahaviz.stats.autocorrelation import blocked_laws, dependence_in_file, dependence_in_time
from mahaviz.stats.estimates import fit_mle
from mahaviz.stats.laws import OutOfSampleLaw


def wandering(rng, n, p, memory):
    """Autoregressive columns, each standard normal."""
    noise = rng.normal(size=(n + 500, p))
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise, axis=0)[500:]


def correlated(rng, n, correlation):
    shared = np.sqrt(correlation) * rng.normal(size=(n, 1))
    return shared + np.sqrt(1 - correlation) * rng.normal(size=(n, 4))


def test_both_tests_name_the_columns_that_wander():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(size=600), wandering(rng, 600, 1, 0.8)])
    values[rng.random(values.shape) < 0.05] = np.nan
    for found in dependence_in_file(values), dependence_in_time(values, np.arange(600)):
        assert found.columns == (1,)
        assert found.correlation == pytest.approx(0.8, abs=0.08)
    shuffle = rng.permutation(600)
    assert dependence_in_file(values[shuffle]) is None
    assert dependence_in_time(values[shuffle], np.argsort(shuffle)).columns == (1,)


@pytest.mark.parametrize("n", [25, 60, 400, 20_000])
def test_independent_rows_give_no_finding(n):
    rng = np.random.default_rng(n)
    for _ in range(10):
        rare, tied = rng.random(n) < 0.02, rng.integers(1, 6, n)
        values = np.column_stack([rng.standard_cauchy((n, 4)), rare, tied, np.ones(n)])
        assert dependence_in_file(values) is None
        assert dependence_in_time(values, np.arange(n)) is None


@pytest.mark.parametrize("n", [100, 3000])
@pytest.mark.parametrize("correlation", [0, 0.9, 0.9999])
def test_sorting_is_not_dependence(n, correlation):
    rng = np.random.default_rng(n)
    groups = np.sort(rng.integers(0, 3, n))
    values = correlated(rng, n, correlation)
    apart = values + 6 * groups[:, None]
    assert dependence_in_file(values[np.argsort(-values[:, 0])]) is None
    assert dependence_in_file(np.exp(values[np.argsort(values[:, 1])]).round(2)) is None
    assert dependence_in_file(apart) is None
    assert dependence_in_file(apart[np.lexsort([values[:, 0], groups])]) is None


def test_many_small_groups_are_not_dependence_once_they_are_known():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(100), 8)
    values = rng.normal(size=(800, 3)) + 5 * rng.normal(size=(100, 3))[groups]
    assert dependence_in_file(values) is not None
    assert dependence_in_file(values, groups) is None


def calibrated(values, bad):
    n, p = values.shape

    def refit(training, held_out):
        return (fit_mle(values[training[~bad[training]]]).distances(values[held_out]),)

    plain = OutOfSampleLaw(p, n, False)
    return plain, blocked_laws(np.arange(n), (plain,), ~bad, refit)[0]


@pytest.mark.parametrize(("memory", "spoiled", "plain_at_least"), [(0, 0, 0), (0.95, 0.15, 0.05)])
def test_the_law_keeps_its_rate_on_new_rows(memory, spoiled, plain_at_least):
    rng, rates = np.random.default_rng(1), []
    for _ in range(40):
        values, bad = wandering(rng, 500, 5, memory), rng.random(500) < spoiled
        new = fit_mle(values[~bad]).distances(rng.normal(size=(2000, 5)))
        values[bad, 0] += 30
        rates.append([np.mean(new > law.cutoff(0.01)) for law in calibrated(values, bad)])
    plain, blocked = np.mean(rates, axis=0)
    assert plain >= plain_at_least
    assert 0.005 < blocked < 0.02


def test_blocks_that_cannot_be_fitted_leave_the_law_alone():
    def refuse(training, held_out):
        raise DataError("Too few rows.")

    laws = (OutOfSampleLaw(2, 50, False),)
    assert blocked_laws(np.arange(50), laws, np.ones(50, dtype=bool), refuse) == laws


def test_a_column_with_one_value_on_each_side_of_a_tie_is_no_evidence():
    column = np.zeros((60, 1))
    column[[10, 40], 0] = -1, 1
    assert dependence_in_time(column, np.arange(60)) is None
