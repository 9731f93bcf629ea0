"""Notices appear when they should, not otherwise, and their remedies work."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest

import mahaviz
from mahaviz.analysis import fit_table, judge, reasons
from mahaviz.data.generate import generate
from mahaviz.spec import Recipe, Spec

analyze = partial(mahaviz.analyze, model="gaussian")


def notices(result):
    return {notice.code: notice for notice in result.notices}


def remedied(result, code):
    spec = Spec(selection=result.selection, method=result.method)
    patch = notices(result)[code].remedies[0].settings
    spec, problems = Spec.from_query(spec.changed(**patch).to_query())
    assert not problems
    return judge(fit_table(result.table, spec.selection, spec.method), spec.threshold)


@pytest.mark.parametrize(("n", "p"), [(25, 1), (30, 2), (50, 5), (200, 3), (200, 10), (3000, 4)])
@pytest.mark.parametrize("decimals", [1, 12])
def test_clean_tables_seldom_get_a_notice(n, p, decimals):
    tables = np.random.default_rng(n + p).normal(size=(25, n, p)).round(decimals)
    codes = Counter(code for table in tables for code in notices(analyze(table)))
    assert codes.total() <= 1, codes


@pytest.mark.parametrize(
    ("n", "p", "words"),
    [(19, 1, "Below 20"), (49, 10, "Below 50"), (100, 10, "square of the columns, here 100")],
)
def test_few_rows(n, p, words):
    values = np.random.default_rng(0).normal(size=(n, p))
    assert words in notices(analyze(values))["few_rows"].message


@pytest.mark.parametrize("n", [200, 6000])
def test_a_tight_cluster_gets_a_rival_fit(n):
    made = generate(Recipe(n=n, p=10, kind="tight", distance=20, contamination=0.2))
    result = analyze(made.table.frame.drop(columns="truth"))
    assert not result.robust.flagged[made.truth].any()
    rival = remedied(result, "rival_fit")
    assert rival.robust.flagged[made.truth].all()
    assert notices(rival)["rival_fit"].remedies[0].settings == {"method": "fast"}


def test_skewed_columns_are_named_and_a_log_scale_cures_them():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 2)), columns=["age", "pay"])
    result = analyze(frame.assign(pay=np.exp(frame.pay)))
    assert '"pay" is skewed' in notices(result)["not_gaussian"].message
    assert remedied(result, "not_gaussian").notices == []


SHAPES = {
    "uniform": lambda rng, z: rng.uniform(size=z.shape),
    "heavy tails": lambda rng, z: z / np.sqrt(rng.chisquare(3, (len(z), 1))),
    "ring": lambda rng, z: z / np.linalg.norm(z, axis=1)[:, None] + rng.normal(0, 0.1, z.shape),
    "banana": lambda rng, z: z + np.outer(z[:, 0] ** 2, [0, 2, 0]),
    "two clouds": lambda rng, z: z + np.outer(rng.choice([0, 3], len(z)), [1, 0, 0]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_other_shapes_are_not_gaussian(shape):
    rng = np.random.default_rng(0)
    assert "not_gaussian" in notices(analyze(SHAPES[shape](rng, rng.normal(size=(1000, 3)))))


def test_a_huge_distance_names_its_cell():
    values = np.random.default_rng(0).normal(size=(80, 3))
    values[16, 1] = 1e7
    assert 'Row 17 has 10000000 in "x2"' in notices(analyze(values))["huge_distance"].message


def test_a_code_for_missing_is_questioned():
    values = np.random.default_rng(0).normal(size=(200, 3))
    values[::10, 2] = -99
    result = analyze(values, missing_codes="numbers")
    assert "Does -99 mean missing?" in notices(result)["common_value"].message
    assert remedied(result, "common_value").columns == ["x1", "x2"]


def test_a_gappy_column_can_be_left_out():
    values = np.random.default_rng(0).normal(size=(200, 3))
    values[:90, 0] = np.nan
    assert remedied(analyze(values), "missing_values").scored.all()


def test_one_group_at_a_time():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["u", "v"])
    frame["site"] = np.where(frame.index < 50, 2, 1)
    frame.loc[:49, "u"] += 9
    alone = remedied(analyze(frame), "subgroup")
    assert list(np.flatnonzero(alone.scored)) == list(range(50))
    assert reasons(alone, [50]) == ["site is not 2"]
    np.testing.assert_allclose(alone.robust.distances[:50], analyze(frame[:50]).robust.distances)


def test_many_flagged_rows_get_a_word_even_without_a_group_column():
    values = np.random.default_rng(0).normal(size=(200, 2))
    values[:70] += 9
    assert list(notices(analyze(values))) == ["clusters"]
    assert analyze(values[70:], alpha=0.4).notices == []


def test_groups_that_have_nothing_to_do_with_the_flags_are_not_named():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(150, 2)) + 8 * (rng.random((150, 1)) < 0.25))
        groups = {f"g{k}": rng.choice(list("abcdefghij"[:k]), 150) for k in (2, 3, 10)}
        assert "subgroup" not in notices(analyze(frame.assign(**groups)))
