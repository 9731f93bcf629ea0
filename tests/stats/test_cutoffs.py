"""The laws, the rules, and the rates that they keep."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from sklearn.covariance import EllipticEnvelope

from mahaviz import DataError
from mahaviz.analysis.scored import Distances
from mahaviz.spec import Method, Threshold
from mahaviz.stats.classical import classical_estimate
from mahaviz.stats.cutoffs import cutoff_for
from mahaviz.stats.estimators import fit_robust
from mahaviz.stats.laws import ChiSquareLaw, InSampleLaw, OutOfSampleLaw
from mahaviz.stats.mcd import support_size
from mahaviz.stats.reweighting import CALIBRATED, REWEIGHTINGS
from mahaviz.stats.verdict import Evidence


def table_p_value(distances, law):
    cutoff = law.cutoff(0.025)
    return min(Evidence.of(distances, cutoff, False).p_values(law, cutoff, fitted_tail=False))


ALPHAS = np.array([0.999, 0.9, 0.5, 0.1, 0.05, 0.025, 0.01, 1e-3, 1e-6, 1e-12])


def flagged_rows(scores, alpha=0.025):
    return list(np.flatnonzero(scores.distances > scores.law.cutoff(alpha)) + 1)


def measured(metric, X):
    return Distances(metric.estimate, metric.law, metric.estimate.distances(X))


def robust_scores(X, *settings):
    return measured(fit_robust(X, Method(*settings)).robust(CALIBRATED), X)


def clean_scores(n, p, tables, fraction=None, method="fast", centred=False):
    rng = np.random.default_rng([n, p, 7])
    for _ in range(tables):
        X = rng.normal(size=(n, p))
        yield robust_scores(X, method, fraction, centred)


@pytest.mark.parametrize("reweighting", REWEIGHTINGS)
def test_hbk(hbk, reweighting):
    fit = fit_robust(hbk, Method())
    assert flagged_rows(measured(fit.classical(reweighting), hbk)) == [12, 14]
    assert flagged_rows(measured(fit.robust(reweighting), hbk)) == list(range(1, 15))


def test_classical_distances_match_the_reference(case):
    distances = classical_estimate(case.X, False).distances(case.X)
    np.testing.assert_allclose(distances**2, case.table["classical"]["d2_ml"], rtol=1e-8)


def test_classical_distances_keep_their_digits_beside_a_gross_outlier():
    X = np.random.default_rng(0).normal(size=(30, 2))
    X[7] = 1e15, -3e15
    gaps = np.vectorize(Fraction)(X)
    x, y = (gaps - gaps.sum(axis=0) / 30).T
    exact = 30 * (x * x * (y @ y) - 2 * x * y * (x @ y) + y * y * (x @ x))
    exact /= (x @ x) * (y @ y) - (x @ y) ** 2
    np.testing.assert_allclose(classical_estimate(X, False).distances(X) ** 2, exact.astype(float))


def test_the_exact_laws_match_scipy():
    beta, f = stats.beta.isf(ALPHAS, 2, 12.5), stats.f.isf(ALPHAS[:-1], 4, 26)
    np.testing.assert_allclose(InSampleLaw(4, 30, False).cutoffs(ALPHAS) ** 2, 29 * beta)
    np.testing.assert_allclose(
        OutOfSampleLaw(4, 30, False).cutoffs(ALPHAS[:-1]) ** 2, f * 4 * 31 / 26
    )
    np.testing.assert_allclose(ChiSquareLaw(4).cutoffs(ALPHAS) ** 2, stats.chi2.isf(ALPHAS, 4))


@pytest.mark.parametrize("centred", [False, True])
def test_the_exact_laws_hold_in_simulation(centred):
    rng, in_sample, out_of_sample = np.random.default_rng(0), [], []
    for X in rng.normal(size=(1500, 8, 3)):
        unseen, seen = classical_estimate(X[1:], centred).distances(X[:2])
        in_sample.append(InSampleLaw(3, 7, centred).p_values(seen))
        out_of_sample.append(OutOfSampleLaw(3, 7, centred).p_values(unseen))
    assert stats.kstest(in_sample, "uniform").pvalue > 0.01
    assert stats.kstest(out_of_sample, "uniform").pvalue > 0.01


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("fraction", [None, 0.8, 1])
@pytest.mark.parametrize("p", [1, 2, 7, 40, 200])
def test_p_values_invert_cutoffs_at_every_size(p, fraction, centred):
    for n in p + 2, p + 5, 2 * p + 9, 5 * p + 20, 10**4, 5 * 10**6:
        law = CALIBRATED.robust_law(n, p, support_size(n, p, fraction), centred)
        cutoffs = law.cutoffs(ALPHAS)
        assert np.all(np.diff(cutoffs) > 0)
        np.testing.assert_allclose(law.p_values(cutoffs), ALPHAS, rtol=1e-6)
        ends = law.p_values([0, np.nan, np.inf])
        np.testing.assert_allclose(ends, [1, np.nan, 0], atol=1e-100)
    np.testing.assert_allclose(cutoffs, ChiSquareLaw(p).cutoffs(ALPHAS), rtol=1e-3)


@pytest.mark.parametrize(
    ("n", "p", "tables", "options"),
    [
        (21, 1, 1000, {}),
        (20, 4, 1000, {}),
        (50, 5, 400, {}),
        (33, 2, 600, {"fraction": 0.75}),
        (70, 7, 300, {"fraction": 0.9}),
        (40, 4, 500, {"centred": True}),
        (60, 3, 350, {"method": "deterministic"}),
        (125, 25, 150, {}),
        (3000, 4, 10, {}),
    ],
)
def test_clean_rows_are_flagged_at_the_promised_rate(n, p, tables, options):
    scores = list(clean_scores(n, p, tables, **options))
    p_values = scores[0].law.p_values([each.distances for each in scores])
    assert 0.6 < np.mean(p_values < 0.025) / 0.025 < 1.5
    assert 0.3 < np.mean(p_values < 0.001) / 0.001 < 3
    assert np.mean(p_values < 0.5) == pytest.approx(0.5, abs=0.04)
    alarms = sum(table_p_value(each.distances, each.law) < 0.05 for each in scores)
    assert alarms <= stats.binom.isf(0.001, tables, 0.05)


def test_the_simulated_table_holds_the_far_tail_of_a_small_table():
    """Without calibration.csv, these rows are flagged 3.6 times as often as promised."""
    scores = list(clean_scores(20, 4, 3000))
    p_values = scores[0].law.p_values([each.distances for each in scores])
    assert 0.7 < np.mean(p_values < 0.001) / 0.001 < 2.4


@pytest.mark.parametrize(("n", "p"), [(5, 1), (6, 4), (10, 2), (15, 5), (30, 13)])
def test_few_rows_err_toward_flagging_too_few(n, p):
    counts = [len(flagged_rows(scores)) for scores in clean_scores(n, p, 400)]
    assert np.mean(counts) / n < 0.025


def test_the_calibrated_rule_keeps_its_power():
    rng, found = np.random.default_rng(0), []
    for X in rng.normal(size=(100, 50, 5)):
        X[:5] *= 1.5 * ChiSquareLaw(5).cutoff(0.025) / np.linalg.norm(X[:5], axis=1, keepdims=True)
        scores = robust_scores(X)
        found.append(scores.distances[:5] > scores.law.cutoff(0.025))
    assert np.mean(found) > 0.9


def test_the_whole_table_p_value_follows_the_farthest_scored_row():
    law = ChiSquareLaw(2)
    distances = np.array([np.nan, 1, law.cutoff(0.1), 0])
    assert table_p_value(distances, law) == pytest.approx(1 - 0.9**3)
    assert table_p_value(np.array([0, law.cutoff(1e-30)]), law) == pytest.approx(2e-30, 1e-9, 0)
    assert table_p_value(np.zeros(3), law) == 1


@pytest.mark.parametrize("n", [3, 49, 1000])
def test_a_share_of_k_in_n_flags_k_rows(n):
    distances = np.append(np.random.default_rng(n).lognormal(0, 9, n), np.nan)
    for k in range(1, n):
        cutoff = cutoff_for(distances, ChiSquareLaw(2), Threshold("share", k / n))
        assert np.count_nonzero(distances > cutoff) == k


@pytest.mark.parametrize("share", [0.001, 0.025, 0.1, 0.37, 0.5])
def test_the_share_rule_is_that_of_elliptic_envelope(hbk, share):
    envelope = EllipticEnvelope(contamination=share, random_state=0).fit(hbk)
    cutoff = cutoff_for(np.sqrt(envelope.dist_), ChiSquareLaw(3), Threshold("share", share))
    assert cutoff**2 == pytest.approx(-envelope.offset_)


def test_the_distance_rule_takes_the_typed_cutoff():
    assert cutoff_for(np.ones(3), ChiSquareLaw(2), Threshold("distance", cutoff=4.5)) == 4.5
    with pytest.raises(DataError, match="needs a cut-off"):
        cutoff_for(np.ones(3), ChiSquareLaw(2), Threshold("distance"))
