import numpy as np
import pytest
from scipy import signal

from mahaviz.stats.series import chart as charts
from mahaviz.stats.series.cycles import fit_profiles
from mahaviz.stats.series.drift import GAIN, Drift, wanders
from mahaviz.stats.series.failures import StretchFinder
from mahaviz.stats.series.states import fit_states


def autoregressive(rng, phi, *shape):
    return signal.lfilter([1], [1, -phi], rng.normal(size=shape), axis=0)


def test_on_independent_rows_the_chart_is_lowrys_mewma():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(2060, 4)) @ rng.normal(size=(4, 4))
    reference, new = rows[:2000], rows[2000:]
    chart = charts.fit_chart(reference, np.full(4, np.nan))
    averages = signal.lfilter([0.05], [1, -0.95], new - reference.mean(axis=0), axis=0)
    precision = np.linalg.inv(np.cov(reference.T) * 0.05 / 1.95)
    found = charts.Accumulator(chart).feed(new, np.zeros(60, np.int8))[0]
    assert found**2 == pytest.approx((averages @ precision * averages).sum(axis=1))


def test_without_wild_readings_a_level_is_the_exponential_average():
    cells = np.random.default_rng(0).normal(size=200)
    drift = Drift(centre=0.0, spread=10.0, first=0.0, last=0.0)
    levels = drift.offsets(cells, np.zeros(200), drift.start(at_end=True))
    assert levels == pytest.approx(signal.lfilter([0, GAIN], [1, GAIN - 1], cells))


@pytest.mark.parametrize("phi", [0, 0.7])
def test_a_steady_series_has_no_drift_no_cycle_and_no_states(phi):
    values = autoregressive(np.random.default_rng(0), phi, 480, 40)
    assert not any(map(wanders, values.T))
    assert not fit_profiles(values, np.arange(480), 48).found.any()
    assert fit_states(values, None) is None


def test_random_walks_wander():
    assert all(map(wanders, autoregressive(np.random.default_rng(0), 1, 400, 40).T))


def test_a_profile_is_found_through_a_trend_a_fault_and_gaps():
    rng, ticks = np.random.default_rng(0), np.arange(480)
    truth = 5 * np.sin(2 * np.pi * ticks / 48) + 2 * np.cos(6 * np.pi * ticks / 48)
    values = truth + ticks / 40 + rng.normal(size=480)
    values[100:110] += 50
    kept = rng.random(480) > 0.1
    offsets = fit_profiles(values[kept, None], ticks[kept], 48).offsets[:, 0]
    assert np.std(offsets - truth[:48]) < 0.1 * truth.std()


def test_scattered_outliers_are_no_state():
    rng = np.random.default_rng(0)
    assert fit_states(rng.normal(size=(2000, 2)) + 30 * (rng.random((2000, 1)) < 0.3), None) is None


@pytest.mark.parametrize("size", [1, 7, 500])
def test_stretches_do_not_depend_on_the_batches(size):
    failing = np.random.default_rng(0).random(500) < 0.6
    text = "".join("x" if each else " " for each in failing)
    finder, found = StretchFinder(4), []
    for start in range(0, 500, size):
        found += finder.feed(failing[start : start + size], np.arange(500)[start : start + size])
    lengths = [each.end - each.start + 1 for each in found + finder.open]
    assert lengths == [len(run) for run in text.split() if len(run) >= 4]
