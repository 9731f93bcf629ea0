"""Random tables of each awkward kind get the result that the kind calls for."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import mahaviz
from mahaviz import DataError

analyze = partial(mahaviz.analyze, model="gaussian")

seeds = pytest.mark.parametrize("seed", range(8))


def gaussian(rng, n, p):
    mixing = np.eye(p) + 0.4 * rng.normal(size=(p, p)) / np.sqrt(p)
    return pd.DataFrame(rng.normal(size=(n, p)) @ mixing, columns=[f"c{j}" for j in range(p)])


def shuffled_columns(rng, frame):
    return frame[list(rng.permutation(frame.columns))]


def said(result, code):
    return " ".join(notice.message for notice in result.notices if notice.code == code)


def chance_bound(n, rate=0.06):
    return rate * n + 3 * np.sqrt(rate * n) + 2


@seeds
def test_a_sum_with_typos(seed):
    rng = np.random.default_rng(seed)
    n, p, digits = rng.choice([50, 200, 1000, 5000]), rng.integers(2, 8), rng.choice([2, 4, 12])
    frame = gaussian(rng, n, p) + rng.choice([0, 100])
    frame.iloc[:3, 0] += 15
    frame = frame if rng.random() < 0.5 else frame.round(digits)  # summed before or after rounding
    parts = frame.columns[: rng.integers(2, p + 1)]
    frame["total"] = frame[parts].sum(axis=1)
    typos = 3 + np.arange(rng.integers(1, max(3, n // 12)))
    frame.loc[typos, "total"] += rng.choice([-1, 1], len(typos)) * 10 ** rng.uniform(
        -0.7, 3, len(typos)
    )
    frame = shuffled_columns(rng, frame.round(digits))
    result = analyze(frame, support_fraction=rng.choice([0.5, 0.75, 0.99]))
    assert f"total = {' + '.join(c for c in frame if c in parts)}" in said(result, "exact_fit")
    reasons = result.to_frame().reason
    assert list(np.flatnonzero(reasons.str.contains("breaks the rule"))) == list(typos)
    assert result.robust.flagged[typos].all()
    assert result.robust.flagged[typos[-1] + 1 :].sum() < chance_bound(n)
    assert result.robust.flagged[:3].all() or result.h > n - 3


@seeds
def test_a_column_that_follows_from_others_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    frame = gaussian(rng, rng.choice([30, 200, 3000]), rng.integers(2, 7)).round(3)
    extra = [frame.c0, 32 + 1.8 * frame.c1, frame.sum(axis=1), frame.c0 - frame.c1][seed % 4]
    result = analyze(frame.assign(extra=extra.round(rng.choice([2, 3, 10]))))
    assert '"extra"' in said(result, "dependent_column")
    np.testing.assert_allclose(result.robust.distances, analyze(frame).robust.distances)


def test_many_idle_columns_share_a_notice():
    frame = gaussian(np.random.default_rng(0), 80, 2)
    idle = {f"copy{k}": frame.c0 * k for k in range(1, 6)} | {f"flat{k}": k for k in range(5)}
    result = analyze(frame.assign(**idle))
    assert result.columns == ["c0", "c1"]
    assert [notice.code for notice in result.notices] == ["constant_column", "dependent_column"]
    assert all(f'"{name}"' in " ".join(n.message for n in result.notices) for name in idle)


@seeds
def test_a_column_filled_with_one_value(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([60, 200, 1000, 5000]), rng.integers(2, 7)
    frame = gaussian(rng, n, p) + rng.choice([0, 2, 50])
    filled = rng.permutation(n) < rng.uniform(0.58, 0.85) * n
    frame.loc[filled, "c1"] = 0
    frame.iloc[:2, 0] += 15
    result = analyze(shuffled_columns(rng, frame.round(4)))
    assert "c1 = 0" in said(result, "exact_fit")
    assert "Does 0 mean missing?" in said(result, "exact_fit")
    assert result.robust.flagged[:2].all()
    assert result.robust.flagged[~filled].sum() < 2 + chance_bound((~filled).sum(), 0.12)


@seeds
def test_a_filler_just_short_of_an_exact_fit_is_named(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([100, 400, 3000])
    frame = gaussian(rng, n, rng.integers(2, 6)) + rng.choice([0, 2, 50])
    filled = rng.permutation(n) < rng.uniform(0.36, 0.5) * n
    frame.loc[filled, "c1"] = 0
    result = analyze(frame)
    assert result.robust.count < chance_bound(n, 0.1) or "c1" in said(result, "common_value")


@seeds
def test_a_sum_just_short_of_an_exact_fit_does_not_flag_all_other_rows(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([100, 400, 3000])
    frame = gaussian(rng, n, rng.integers(2, 6))
    extras = np.where(rng.permutation(n) < rng.uniform(0.4, 0.5) * n, 0, rng.normal(size=n))
    result = analyze(frame.assign(total=frame.c0 + frame.c1 + extras))
    assert result.robust.count < chance_bound(n, 0.1)


@seeds
def test_a_few_rows_off_a_constant_are_flagged(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([100, 1000, 10_000])
    frame = gaussian(rng, n, 3).assign(volts=5.0)
    frame.loc[[7, 20, 41], "volts"] = 5.1, 50, 4.97
    result = analyze(frame)
    assert "volts = 5" in said(result, "exact_fit")
    assert result.robust.flagged[[7, 20, 41]].all()
    assert result.robust.count < 3 + chance_bound(n)


@pytest.mark.parametrize("seed", [*range(8), 160])  # the last has two items that nearly tie
def test_a_survey_with_a_ceiling_and_careless_answers(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([200, 400, 2000]), rng.integers(10, 17)
    centres = np.where(np.arange(p) < rng.integers(1, 4), rng.uniform(4.85, 5.3), 3.3)
    answers = centres + 0.75 * rng.normal(size=(n, 1)) + 0.6 * rng.normal(size=(n, p))
    answers[:12] = rng.integers(1, 6, (12, p))
    result = analyze(np.clip(answers.round(), 1, 5))
    assert "x1 = 5" in said(result, "exact_fit") + said(result, "common_value")
    assert result.robust.flagged[:12].sum() >= 8
    assert result.robust.flagged[12:].sum() < chance_bound(n)


@seeds
def test_ties_made_by_rounding(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([40, 150, 2000])
    frame = gaussian(rng, n, rng.integers(1, 5)).round(1)
    steps = rng.choice([0.1, 0.3, 0.4], n, p=[0.4, 0.4, 0.2])
    frame["width"] = np.where(rng.permutation(n) < rng.uniform(0.6, 0.85) * n, 0.2, steps)
    result, differs = analyze(frame), frame.width != 0.2
    assert "width = 0.2" in said(result, "exact_fit")
    assert result.robust.flagged[differs].sum() < chance_bound(differs.sum(), 0.12)


@seeds
def test_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([100, 500, 5000])
    frame = gaussian(rng, n, rng.integers(2, 6)).round(rng.choice([2, 5]))
    rows = np.arange(n)
    copies = int(rng.uniform(0.55, 0.75) * n)
    rows[-copies:] = rng.integers(0, rng.integers(1, 5), copies)
    result = analyze(frame.iloc[rng.permutation(rows)])
    told = said(result, "exact_fit") + said(result, "repeated_rows")
    assert "copies" in told
    assert "remove" in told
    assert result.robust.distances.max() < 20


@seeds
def test_one_column_with_ties(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([20, 100, 3000])
    values = np.where(rng.permutation(n) < rng.uniform(0.6, 0.8) * n, 0.25, rng.normal(size=n))
    values[0] = 40
    result = analyze(values)
    assert "x1 = 0.25" in said(result, "exact_fit")
    assert result.robust.flagged[0]
    assert result.robust.count < chance_bound(n)


@seeds
def test_groups_that_the_table_names(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([120, 600, 30_000])
    frame = gaussian(rng, n, rng.integers(2, 7))
    frame["shift"] = rng.choice(["day", "night"], n)
    frame["line"] = rng.choice(["A", "B", "C"], n, p=[0.4, 0.4, 0.2])
    frame.loc[frame.line == "C", "c0"] += 9
    (notice,) = (notice for notice in analyze(frame).notices if notice.code == "subgroup")
    assert notice.remedies[0].settings == {"group": "line", "level": "C"}


@seeds
def test_more_columns_than_rows(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(5, 40)
    p = n + rng.integers(-1, 60)
    with pytest.raises(DataError, match=f"At least {p + 2} rows.*fewer columns"):
        analyze(rng.normal(size=(n, p)))
