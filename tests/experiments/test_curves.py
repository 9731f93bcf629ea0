import numpy as np
import pandas as pd
import pytest
from scipy import linalg

from mahaviz import DataError, analyze
from mahaviz.data.generate import draw_outliers
from mahaviz.experiments.curves import CurveRun
from mahaviz.experiments.population import generated_population
from mahaviz.experiments.trials import ESTIMATES, Experiment, errors
from mahaviz.resources import DATASETS
from mahaviz.spec import ESTIMATORS, Method, Recipe, Threshold
from mahaviz.stats.estimates import Estimate


def finished(recipe, method=None, repeats=5, base=None, threads=2, seconds=60):
    run = CurveRun(recipe, method or Method(model="gaussian"), Threshold(), repeats, base, threads)
    while not run.done:
        run.advance(seconds)
    return run.curves()


def numbers(curves):
    bands = [*curves.location.values(), *curves.covariance.values(), *curves.found.values()]
    return np.array([[band.low, band.middle, band.high] for band in bands])


def test_the_errors_match_their_definitions():
    rng = np.random.default_rng(0)
    truth, estimate = (Estimate(rng.normal(size=4), np.cov(rng.normal(size=(4, 9)))) for _ in "ab")
    gap = estimate.location - truth.location
    ratios = linalg.eigvalsh(estimate.covariance, truth.covariance)
    expected = np.sqrt([gap @ np.linalg.solve(truth.covariance, gap), np.sum(np.log(ratios) ** 2)])
    np.testing.assert_allclose(errors(estimate, truth), expected)


def test_the_mle_is_dragged_and_the_mcd_holds_until_near_its_limit():
    curves = finished(Recipe(distance=20))
    assert curves.limit == (200 - 101) / 200
    np.testing.assert_allclose(curves.location["classical"].middle, 20 * curves.levels, atol=0.2)
    holds = curves.levels <= 0.4
    for name in "robust", "oracle":
        assert (curves.location[name].high[holds] < 0.3).all()
    assert curves.fails_at("classical") <= 0.2
    assert 0.45 <= curves.fails_at("robust") <= 0.55
    assert np.isnan(curves.found["robust"].middle[0])


def test_a_tight_cluster_defeats_the_mcd_well_before_its_limit():
    assert finished(Recipe(kind="tight")).fails_at("robust") <= 0.35
    assert finished(Recipe(kind="tight", p=10), repeats=3).fails_at("robust") <= 0.2


def test_scattered_cells_drag_the_row_wise_mcd_and_not_the_cellwise_one():
    run = CurveRun(
        Recipe(p=10, kind="cells", distance=5), Method(), Threshold(), 3, levels=[0.025, 0.15]
    )
    run.advance(60)
    curves = run.curves()
    assert (1 - curves.limit) ** 10 == pytest.approx(105 / 200)
    errors = {
        name: band.middle / curves.covariance["oracle"].middle
        for name, band in curves.covariance.items()
    }
    assert errors["robust"][0] < 1.5 < 4 < errors["robust"][1]
    assert errors["cellwise"].max() < 1.5
    assert curves.found["cellwise"].middle.min() > 0.97


def test_a_trial_under_the_adaptive_model_flags_what_the_model_flags():
    recipe, method = Recipe(distance=4), Method(model="adaptive")
    experiment = Experiment(generated_population(recipe), recipe, method, Threshold())
    rng, truth = np.random.default_rng(0), experiment.population.truth
    rows = experiment.population.draw(200, rng)
    rows[:30] = draw_outliers(recipe, 200, truth.location, truth.covariance, rng)[:30]
    frame = pd.DataFrame(rows, columns=["a", "b"])
    result = analyze(frame, model="adaptive", untransformed=["a", "b"])
    location, covariance, found = experiment.trial(0, 0.15)[:, ESTIMATES.index("robust")]
    np.testing.assert_allclose([location, covariance], errors(result.robust.estimate, truth))
    assert found == result.robust.flagged[:30].mean()


def test_the_default_model_resists_a_tight_cluster_and_scattered_cells():
    assert finished(Recipe(kind="tight"), Method(), repeats=3).fails_at("robust") > 0.4
    curves = finished(Recipe(kind="cells", p=5, distance=8), Method(), repeats=2)
    assert curves.found["cellwise"].middle[1:4].min() > 0.9


def test_a_larger_support_breaks_sooner():
    curves = finished(Recipe(distance=20), Method(support_fraction=0.75))
    assert curves.limit == 0.25
    assert 0.25 < curves.fails_at("robust") <= 0.35


def test_neither_threads_nor_slices_change_the_answer():
    alone = finished(Recipe(n=60), repeats=3, threads=1)
    sliced = finished(Recipe(n=60), repeats=3, threads=3, seconds=0)
    assert np.array_equal(numbers(alone), numbers(sliced), equal_nan=True)


def test_a_run_reports_progress_and_only_whole_repeats():
    run = CurveRun(Recipe(), Method(), Threshold(), 20, threads=1)
    seen = []
    run.advance(0, give_way=lambda: seen.append(run.progress))
    assert seen == [0]
    assert (run.progress, run.done, run.curves().repeats) == (1 / 260, False, 0)


def test_a_tables_own_curves_do_not_depend_on_its_units():
    frame = analyze(DATASETS / "hbk.csv").table.frame
    own, converted = (
        finished(Recipe(kind="wide"), repeats=3, base=analyze(table, model="gaussian"))
        for table in (frame, frame * [1e6, 1, 1e-5] + 1)
    )
    assert own.n == 75 - 14
    np.testing.assert_allclose(numbers(own), numbers(converted), atol=1e-6)


@pytest.mark.parametrize("method", ESTIMATORS)
def test_the_largest_link_is_cut_down(method):
    run = CurveRun(Recipe(n=100_000, p=50), Method(method), Threshold(), 500)
    run.advance(0)
    assert run.curves().sampled
    assert run.curves().n <= 1000
    assert run.progress > 1 / (13 * 100)


def test_tables_that_cannot_be_contaminated_are_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(DataError, match="at least 22 clean rows"):
        finished(Recipe(n=10, p=20))
    with pytest.raises(DataError, match="tied"):
        finished(Recipe(), base=analyze(np.r_[np.zeros(30), rng.normal(size=10)], model="gaussian"))
    with pytest.raises(DataError, match="fewer columns"):
        finished(Recipe(), base=analyze(rng.normal(size=(200, 60)), support_fraction=1))


def test_another_level_joins_the_curves_as_if_it_had_been_one_of_them():
    def run(levels):
        made = CurveRun(Recipe(n=60), Method(), Threshold(), 3, levels=levels)
        made.advance(60)
        return made

    joined, whole = run([0.1, 0.5]).curves(run([0.48])), run([0.1, 0.48, 0.5]).curves()
    assert joined.levels.tolist() == [0.1, 0.48, 0.5]
    np.testing.assert_array_equal(numbers(joined), numbers(whole))
