import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_curve

from mahaviz import analyze
from mahaviz.analysis import judge
from mahaviz.analysis.equivalents import same_rows
from mahaviz.analysis.moments import with_and_without_flagged
from mahaviz.analysis.tradeoff import change, cost, sweep, tally
from mahaviz.cli import main
from mahaviz.data.generate import generate
from mahaviz.findings.threshold import cost_finding, cutoff_text, tie_note
from mahaviz.spec import Recipe, Threshold
from mahaviz.spec.threshold_page import Costs

CLAIMS = Path(__file__).parents[1] / "tables" / "claims"
RULES = ("calibrated", "share", "distance")


def planted(rule="calibrated", **recipe):
    return analyze(generate(Recipe(**recipe)).table.frame, rule=rule, truth="truth")


@pytest.fixture(scope="module")
def mixed():
    return planted(distance=3, p=3, contamination=0.1)


def test_the_tally_is_the_confusion_matrix(mixed):
    got = tally(mixed, mixed.robust)
    expected = confusion_matrix(mixed.truth, mixed.robust.flagged).ravel().tolist()
    assert [got.cleared, got.false_alarms, got.missed, got.caught] == expected


def test_the_sweep_is_the_precision_recall_curve(mixed):
    curve = sweep(mixed, mixed.robust, Costs())
    precision, recall, _ = precision_recall_curve(mixed.truth, mixed.robust.distances)
    np.testing.assert_allclose(curve.caught[1:] / curve.flagged[1:], precision[-2::-1])
    np.testing.assert_allclose(curve.caught[1:] / mixed.truth.sum(), recall[-2::-1])


@pytest.mark.parametrize("rule", ["calibrated", "chi2"])
@pytest.mark.parametrize("seed", range(4))
def test_the_cheapest_setting_as_it_is_written_gives_the_lowest_cost(rule, seed):
    analysis, costs = planted(rule, n=1500, distance=3, seed=seed), Costs(3, 11)
    distances, curve = analysis.robust.distances, sweep(analysis, analysis.robust, costs)
    beyond = distances > distances[:, None]
    lowest = (3 * beyond.sum(axis=1) + 11 * (~beyond & analysis.truth).sum(axis=1)).min()
    said = re.search(r"([\d.,]+) would cost ([\d,]+)$", cost_finding(1e9, curve))
    typed, promised = (float(text.replace(",", "")) for text in said.groups())
    setting = Threshold(rule, 1 / typed) if rule == "chi2" else Threshold("distance", cutoff=typed)
    there = judge(analysis.scored_table, setting)
    assert len(curve.cutoffs) < 500
    assert promised == lowest == cost(there, there.robust, costs)


def test_without_truth_only_reviews_cost(hbk_path):
    analysis = analyze(hbk_path)
    assert sweep(analysis, analysis.robust, Costs()).caught is None
    assert cost(analysis, analysis.robust, Costs(review_cost=2)) == 28


def test_blank_truths_and_unscored_outliers_are_counted_apart(capsys):
    path = CLAIMS / "claims_blank_truth.csv"
    frame, result = pd.read_csv(path), analyze(path, truth="fraud", gaps="skip")
    fraud, honest, flagged = frame.fraud == "yes", frame.fraud == "no", result.robust.flagged
    got = tally(result, result.robust)
    assert (got.outliers, got.missed_unscored, got.unknown) == (fraud.sum(), 5, 10)
    assert (got.caught, got.false_alarms) == ((fraud & flagged).sum(), (honest & flagged).sum())
    assert got.caught + got.false_alarms + got.unknown_flagged == flagged.sum()

    flags = ["analyze", str(path), "--truth", "fraud", "--review-cost", "10", "--miss-cost", "200"]
    flags += ["--gaps", "skip"]
    main([*flags, "--format", "json"])
    record = json.loads(capsys.readouterr().out)["evaluation"]
    assert record["robust"]["cost"] == 10 * flagged.sum() + 200 * (fraud & ~flagged).sum()
    best = record["cheapest"]
    main([*flags, "--cutoff", str(best["cutoff"])])
    text = capsys.readouterr().out
    assert (
        f"{best['caught']} caught of {fraud.sum()} true outliers, {best['missed']} missed" in text
    )
    assert f"costs {best['cost']:,.0f}, the lowest possible" in text
    assert "5 true outliers could not be scored" in text
    assert "blank in 10 rows" in text


def test_rows_enter_and_leave(mixed):
    few, many = (judge(mixed.scored_table, Threshold("share", k / 200)).robust for k in (5, 8))
    worst = np.argsort(-few.distances)
    assert change(few, many).entered.tolist() == worst[5:8].tolist()
    assert change(many, few).left.tolist() == worst[5:8].tolist()


@pytest.mark.parametrize("decimals", [0, 6])  # whole numbers give many tied rows
def test_a_change_of_unit_and_a_typed_cutoff_keep_the_rows(decimals):
    rng = np.random.default_rng(decimals)
    scored_table = analyze((3 * rng.normal(size=(2000, 2))).round(decimals)).scored_table
    for alpha in np.geomspace(0.002, 0.6, 25):
        start = judge(scored_table, Threshold(rng.choice(RULES[:2]), alpha))
        typed = Threshold("distance", cutoff=float(cutoff_text(start.robust)))
        nearest = [same_rows(start, rule) for rule in RULES]
        for threshold, exact in [(typed, True), *nearest]:
            assert exact
            assert np.array_equal(
                judge(scored_table, threshold).robust.flagged, start.robust.flagged
            )


@pytest.mark.parametrize(
    "start", [Threshold("chi2", 0.2), Threshold("share", 2 / 75), Threshold("distance", cutoff=99)]
)
def test_a_change_of_unit_knows_when_it_cannot_keep_the_rows(hbk_path, start):
    before = judge(analyze(hbk_path).scored_table, start)
    for rule in RULES:
        threshold, exact = same_rows(before, rule)
        after = judge(before.scored_table, threshold)
        assert exact == np.array_equal(after.robust.flagged, before.robust.flagged)


def test_ties_that_keep_a_number_of_rows_from_being_met_are_said():
    values = np.random.default_rng(0).normal(size=(100, 2))
    values[:2], values[2:5] = [[20, 0], [0, 20]], 7
    four, five = (analyze(values, rule="share", alpha=k / 100) for k in (4, 5))
    assert four.robust.count == 2
    assert tie_note(four, four.robust) == "Fewer than 4, as 3 rows tie at the cut-off."
    assert tie_note(five, five.robust) == ""


def test_leaving_flagged_rows_out_is_compared_in_own_units_and_across_gaps():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 3)) @ rng.uniform(size=(3, 3)) + 9, columns=[*"abc"])
    frame = frame.mask(rng.random(frame.shape) < 0.1)
    result = analyze(frame, method="cellmcd", log="a")
    after, kept = (
        with_and_without_flagged(result).after,
        frame[~result.robust.flagged & result.scored],
    )
    assert kept.isna().any().all()
    np.testing.assert_allclose([after.means, after.spreads], [kept.mean(), kept.std(ddof=0)])
    np.testing.assert_allclose(after.correlations, kept.corr())
