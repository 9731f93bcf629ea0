"""The tables in tests/tables/awkward get the results that their README gives."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mahaviz
from mahaviz import DataError

analyze = partial(mahaviz.analyze, model="gaussian")

AWKWARD = Path(__file__).parents[1] / "tables" / "awkward"
PLANTED = set(range(1, 11))


def run(name, **options):
    return analyze(AWKWARD / f"{name}.csv", **options)


def flagged(result):
    return set(np.flatnonzero(result.robust.flagged) + 1)


def messages(result):
    return {notice.code: notice.message for notice in result.notices}


def test_plain():
    result = run("plain")
    assert flagged(result) >= PLANTED
    assert result.robust.count <= 18
    assert result.notices == []


def test_constant_column():
    result = run("constant_column")
    assert list(messages(result)) == ["constant_column"]
    assert '"batch"' in messages(result)["constant_column"]
    assert np.array_equal(result.robust.distances, run("plain").robust.distances)


def test_mixed_units():
    result = run("mixed_units")
    assert flagged(result) >= PLANTED | {21}
    assert flagged(result) == flagged(analyze(result.table.frame / [1e6, 1e-3, 1]))
    assert result.notices == []


def test_missing_cells():
    result = run("missing_cells")
    gaps = pd.read_csv(AWKWARD / "missing_cells.csv").isna().any(axis=1)
    assert "20 of 200 rows" in messages(result)["missing_values"]
    assert np.array_equal(np.isnan(result.robust.distances), gaps)
    assert np.array_equal(result.to_frame().verdict == "not scored", gaps)
    assert flagged(result) >= PLANTED


@pytest.mark.parametrize("rule", ["calibrated", "chi2"])
@pytest.mark.parametrize("method", ["fast", "deterministic", "sklearn"])
def test_total_with_typos(method, rule):
    result = run("total_with_typos", method=method, rule=rule)
    assert "total = x1 + x2 + x3" in messages(result)["exact_fit"]
    assert flagged(result) >= set(range(1, 16))
    assert result.robust.count <= 24
    breaks = result.to_frame().reason.str.contains("breaks the rule")
    assert list(np.flatnonzero(breaks) + 1) == [11, 12, 13, 14, 15]


def test_zero_filled_column():
    result = run("zero_filled_column")
    assert "120 of 200 rows, x4 = 0" in messages(result)["exact_fit"]
    assert "Does 0 mean missing?" in messages(result)["exact_fit"]
    assert result.robust.count <= 10


def test_likert_ceiling():
    result = run("likert_ceiling")
    assert "x1 = 5" in messages(result)["exact_fit"]
    assert result.robust.flagged[:12].sum() >= 10
    assert result.robust.flagged[12:].sum() <= 12


def test_rounded_ties():
    result = run("rounded_ties")
    assert "x4 = 0.2" in messages(result)["exact_fit"]
    assert result.robust.flagged[result.table.frame.x4 != 0.2].sum() <= 2
    assert result.robust.count <= 4


def test_repeated_rows():
    message = messages(run("repeated_rows"))["exact_fit"]
    assert "70 of 100 rows are repeated" in message
    assert "remove the duplicates" in message


def test_one_column_ties():
    assert "14 of 20 rows, x1 = 0.25" in messages(run("one_column_ties"))["exact_fit"]


def test_an_ordinary_single_column():
    result = run("plain", columns="x1")
    assert len(flagged(result) & PLANTED) >= 9
    assert result.notices == []


def test_clean_wide():
    result = run("clean_wide")
    assert result.robust.count <= 5
    assert list(messages(result)) == ["few_rows"]
    assert not result.has_outliers


def test_p_over_n():
    with pytest.raises(DataError, match=r"At least 52 rows.*Choose fewer columns"):
        run("p_over_n")


def test_three_cultivars():
    (notice,) = (notice for notice in run("three_cultivars").notices if notice.code == "subgroup")
    assert '"cultivar"' in notice.message
    assert "one group at a time" in notice.message
    assert {remedy.settings["level"] for remedy in notice.remedies} == {None, "A", "B", "C"}


@pytest.mark.parametrize(
    "name", sorted(path.stem for path in AWKWARD.glob("*.csv") if path.stem != "p_over_n")
)
def test_the_same_answer_in_any_units(name):
    result = run(name)
    rng = np.random.default_rng(0)
    frame = result.table.frame[result.columns]
    units = 10 ** rng.uniform(-12, 12, frame.shape[1])
    converted = analyze((frame + 32 * frame.std()) * units, columns=result.columns)
    np.testing.assert_allclose(converted.robust.distances, result.robust.distances, rtol=1e-6)
    assert flagged(converted) == flagged(result)
