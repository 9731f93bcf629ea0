"""The false discovery rate, the rows that stand out, and the estimates made without labels."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mahaviz
from mahaviz.analysis.equivalents import same_rows
from mahaviz.analysis.tradeoff import sweep
from mahaviz.findings import answer, table_test
from mahaviz.spec.threshold_page import Costs
from mahaviz.stats.discoveries import Finds, fdr_cutoff, q_values
from mahaviz.stats.laws import ChiSquareLaw


def table(seed, n=300, planted=15, far=5):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n, 3))
    values[:planted] *= 1 + far * rng.uniform(size=(planted, 1))
    return values


@pytest.mark.parametrize("seed", range(5))
def test_q_values_and_the_cutoff_are_those_of_scipy(seed):
    law, distances = ChiSquareLaw(3), np.linalg.norm(table(seed).round(1), axis=1)
    due = np.append(np.nan, stats.false_discovery_control(law.p_values(distances)))
    distances = np.append(np.nan, distances)
    np.testing.assert_allclose(q_values(law.p_values(distances)), due)
    for rate in 1e-9, 0.01, 0.05, 0.3:
        np.testing.assert_array_equal(distances > fdr_cutoff(distances, law, rate), due < rate)


def test_the_share_of_false_flags_is_as_promised():
    tables = (table(k, planted=0) + 6 * (np.arange(300) < 15)[:, None] for k in range(80))
    flags = [mahaviz.analyze(each, rule="fdr", alpha=0.2).robust.flagged for each in tables]
    assert 0.15 < np.mean([each[15:].sum() / max(each.sum(), 1) for each in flags]) < 0.26


def test_the_frame_ends_in_flagged_rank_and_q_value_and_can_be_analysed_again():
    frame = pd.DataFrame(table(1), columns=["a", "b", "rank"])
    frame.iloc[20] = np.nan
    result = mahaviz.analyze(frame, rule="fdr", alpha=0.1)
    rows = result.to_frame()
    assert list(rows.columns[-4:]) == ["reason", "flagged", "mahaviz_rank", "q_value"]
    assert rows.flagged.tolist() == (rows.q_value < 0.1).tolist() == result.robust.flagged.tolist()
    assert rows.sort_values("robust_distance", ascending=False).mahaviz_rank.tolist() == [
        *range(1, 300),
        pd.NA,
    ]
    assert result.stands_out.tolist() == (rows.q_value < 0.05).tolist()
    assert mahaviz.analyze(rows).columns == result.columns == ["a", "b", "rank"]
    threshold, exact = same_rows(result, "fdr")
    assert exact and mahaviz.analyze(frame, None, threshold.alpha, "fdr").robust.count == sum(
        rows.flagged
    )


def test_a_saved_model_keeps_its_references_cutoff(tmp_path):
    result = mahaviz.analyze(table(2), rule="fdr", alpha=0.1)
    result.model.save(tmp_path / "model.json")
    for rows in table(3), table(3)[:1]:
        assert (
            mahaviz.load(tmp_path / "model.json").score(rows).robust.cutoff == result.robust.cutoff
        )


@pytest.mark.parametrize("n", [60, 200, 2000])
def test_three_gross_typos_stand_out_and_are_printed(n):
    frame = pd.DataFrame(50 + 5 * table(n, n, 0), columns=list("abc"))
    frame.iloc[[5, 20, 41], 1] *= 10
    result = mahaviz.analyze(frame.assign(still=1.5), [*"abc", "still"])
    assert np.flatnonzero(result.stands_out).tolist() == [5, 20, 41]
    assert answer(result).startswith("3 rows stand out.") and "clean" not in table_test(result)
    for part in answer(result), "Row 21, stands out: b ", result.notices[0].message:
        assert part in repr(result)


def test_the_finds_are_estimated_and_a_clean_table_has_few():
    law, rng = ChiSquareLaw(3), np.random.default_rng(0)
    errors, clean = [], []
    for _ in range(40):
        distances = np.sqrt(rng.chisquare(3, 2000))
        clean.append(Finds.of(distances, law).total)
        distances[:100] = np.sqrt(rng.noncentral_chisquare(3, 20, 100))
        true = np.count_nonzero(np.argsort(-distances)[:120] < 100)
        errors.append(Finds.of(distances, law).among(120) - true)
    assert abs(np.mean(errors)) < 3 and np.std(errors) < 8
    assert np.median(clean) == 0 and np.mean(clean) < 4


def test_the_recommendation_follows_the_costs():
    result = mahaviz.analyze(table(4, 2000, 200, 4))
    sweeps = [sweep(result, result.robust, Costs(10, miss)) for miss in (5, 12, 200)]
    none, few, many = (each.flagged[each.cheapest] for each in sweeps)
    assert none == 0 < few < many < 400
    cutoff = sweeps[2].cheapest_threshold.cutoff
    assert np.count_nonzero(result.robust.distances > cutoff) == many


def heavy(seed, n, p, freedom):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, p)) / np.sqrt(rng.chisquare(freedom, (n, 1)) / freedom)


def test_clean_tables_with_a_heavy_tail_seldom_have_a_row_that_stands_out():
    assert sum(mahaviz.analyze(heavy(k, 120, 3, 5)).stands_out.any() for k in range(150)) <= 12


def test_a_few_outliers_do_not_make_a_heavy_tail_pass_for_gaussian():
    tails = []
    for seed in range(40):
        values = heavy(seed, 200, 2, 5)
        values[:10] += 12 * np.column_stack([np.cos(np.arange(10)), np.sin(np.arange(10))])
        tails.append(mahaviz.analyze(values).model.ellipses.tail is not None)
    assert sum(tails) >= 25


@pytest.mark.parametrize("n", [150, 3000])
def test_gross_typos_stand_out_under_a_heavy_tail_and_in_a_saved_model(n, tmp_path):
    frame = pd.DataFrame(np.exp(3 + heavy(n, n, 3, 3).clip(-6, 6) / 2), columns=list("abc"))
    frame["floor"] = np.arange(n) % 4
    frame.loc[5, "a"], frame.loc[20, "b"], frame.loc[41, "floor"] = 40_000, 70_000, 30
    result = mahaviz.analyze(frame)
    assert result.model.ellipses.tail and result.stands_out[[5, 20, 41]].all()
    assert result.to_frame().reason[5].startswith("a 40000 is high; about ")
    assert result.cells().query("column == 'a'").expected.max() < 1000
    result.model.save(tmp_path / "model.json")
    again = mahaviz.load(tmp_path / "model.json").score(frame)
    np.testing.assert_allclose(again.robust.distances, result.robust.distances)


def test_large_values_that_their_group_explains_are_no_gross_errors():
    frame = pd.DataFrame(50 + heavy(0, 400, 2, 4), columns=list("ab")).assign(kind="mouse")
    frame.loc[:11, "kind"] = "elephant"
    frame.loc[:11, "a"] += 5000
    assert mahaviz.analyze(frame, group="kind").robust.flagged[:12].sum() <= 2


def test_a_notice_does_not_print_its_table():
    frame = pd.DataFrame(table(0), columns=list("abc"))
    frame.iloc[3, 1] = np.nan
    assert 0 < len(repr(mahaviz.analyze(frame).notices[0])) < 300
