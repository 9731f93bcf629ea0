"""A model scores any table with its columns, one row at a time."""

import numpy as np
import pandas as pd
import pytest

import mahaviz
from mahaviz import DataError


def parts(n, seed=0):
    values = np.random.default_rng(seed).normal(20, 3, (n, 3))
    return pd.DataFrame(values, columns=list("abc"))


def with_total(n, seed=0):
    return parts(n, seed).eval("total = a + b")


def codes(result):
    return [notice.code for notice in result.notices]


def test_scoring_the_reference_gives_the_distances_of_analyze(root):
    for path in sorted((root / "tests/tables/awkward").glob("*.csv")):
        try:
            result = mahaviz.analyze(path)
        except DataError:
            continue
        again = result.model.score(path)
        for side in "classical", "robust":
            np.testing.assert_array_equal(again.side(side).distances, result.side(side).distances)


@pytest.mark.parametrize("options", [{}, {"rule": "share", "alpha": 0.2}, {"model": "adaptive"}])
def test_a_row_scores_the_same_alone_and_in_any_order_of_columns(options):
    reference, batch = with_total(200), with_total(30, seed=1)
    reference.loc[:4, "total"] += [1, 2, 3, 4, 5]
    batch.loc[[3, 7], "total"] += [0.001, 50]
    model = mahaviz.fit(reference, **options)
    together = model.score(batch).robust
    assert together.flagged[[3, 7]].all()
    for row in 0, 3, 7:
        alone = model.score(batch.iloc[[row], ::-1].assign(other="x")).robust
        assert alone.distances[0] == pytest.approx(together.distances[row], rel=1e-12)
        assert alone.cutoff == together.cutoff


def test_a_column_left_out_as_a_sum_is_checked_on_new_rows():
    model, batch = mahaviz.fit(with_total(200)), with_total(20, seed=1)
    assert model.columns == list("abc")
    assert codes(model.score(batch)) == []
    batch.loc[5, "total"] += 0.5
    result = model.score(batch)
    assert result.robust.flagged[5]
    assert "breaks the rule total = a + b" in result.to_frame().reason[5]
    assert result.contributions(5).sum() == pytest.approx(result.robust.distances[5] ** 2)
    assert codes(result) == ["exact_fit"]


def test_the_roles_are_the_references():
    model = mahaviz.fit(parts(100))
    counting = parts(50).assign(a=range(50), b=20.0)  # alone: a row counter and a constant
    assert model.score(counting).columns == list("abc")


def test_what_keeps_a_row_or_a_table_from_a_score_is_said():
    model = mahaviz.fit(parts(100).assign(site=7.5), log=["a"], gaps="skip")
    batch = parts(6).assign(site=7.5)
    batch.loc[1, "b"], batch.loc[2, "a"], batch.loc[3, "site"] = np.nan, -1, 8
    result = model.score(batch)
    assert list(np.isnan(result.robust.distances)) == [False, True, True, False, False, False]
    assert codes(result) == ["missing_values", "not_positive", "constant_column"]
    with pytest.raises(DataError, match='needs "c", which'):
        model.score(batch.drop(columns="c"))
    assert "stray_text" in codes(model.score(batch.assign(c="high")))


def test_a_batch_with_no_complete_row_is_no_error():
    result = mahaviz.fit(parts(100), gaps="skip").score(parts(2).assign(a=np.nan))
    assert list(result.to_frame().verdict) == ["not scored"] * 2
    assert not result.has_outliers


@pytest.mark.parametrize(("n", "p"), [(30, 3), (120, 10)])
def test_unseen_rows_are_flagged_at_the_promised_rate(n, p):
    rng = np.random.default_rng(0)
    models = (mahaviz.fit(rng.normal(size=(n, p))) for _ in range(60))
    results = [model.score(rng.normal(size=(400, p))) for model in models]
    for side in "classical", "robust":
        assert 0.6 < np.mean([each.side(side).flagged for each in results]) / 0.025 < 1.6
