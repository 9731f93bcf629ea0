import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import mahalanobis

from mahaviz import DataError, analyze

REFERENCE = Path(__file__).parents[1] / "tables" / "reference"
TABLES = json.loads((REFERENCE / "reference.json").read_text())["tables"]


@pytest.fixture
def frame():
    values = np.random.default_rng(3).normal(size=(120, 3))
    values[:6] += 7
    return pd.DataFrame(values, columns=["a", "b", "c"])


@pytest.mark.parametrize("name", ["hbk", "starsCYG", "bushfire", "wine2", "animals_log"])
def test_the_textbook_rule_matches_the_reference(name):
    entry = TABLES[name]
    result = analyze(REFERENCE / "tables" / f"{name}.csv", entry["columns"], rule="chi2")
    expected = entry["alpha_0.5"]["rules"]["sklearn_1.8"]
    np.testing.assert_allclose(result.robust.distances**2, expected["d2"], rtol=1e-6)
    assert list(np.flatnonzero(result.robust.flagged)) == expected["flagged"]
    assert result.robust.cutoff**2 == pytest.approx(entry["cutoff_d2"])


@pytest.mark.parametrize("options", [{}, {"rule": "chi2"}, {"assume_centered": True}])
def test_distances_p_values_and_flags_agree(frame, options):
    result = analyze(frame, alpha=0.1, **options)
    for side in result.classical, result.robust:
        precision = np.linalg.inv(side.covariance)
        expected = [mahalanobis(row, side.location, precision) for row in frame.to_numpy()]
        np.testing.assert_allclose(side.distances, expected)
        assert np.array_equal(side.flagged, side.distances > side.cutoff)
        assert np.array_equal(side.flagged, side.p_values < 0.1)
        assert side.expected_by_chance == pytest.approx(12)
        assert side.location.any() != ("assume_centered" in options)


def test_classical_p_values_follow_the_beta_law(frame):
    classical = analyze(frame).classical
    expected = stats.beta(3 / 2, (120 - 3 - 1) / 2).sf(classical.distances**2 / 119)
    np.testing.assert_allclose(classical.p_values, expected)


def test_a_frame_an_array_and_a_path_give_one_answer(frame, tmp_path):
    frame.to_csv(tmp_path / "table.csv", index=False)
    expected = analyze(frame).robust.distances
    for data in frame.to_numpy(), frame.to_numpy().tolist(), tmp_path / "table.csv":
        np.testing.assert_allclose(analyze(data).robust.distances, expected)


def test_the_input_is_left_alone_and_not_followed(frame):
    values = np.asfortranarray(frame.to_numpy().copy())
    result = analyze(values)
    assert np.array_equal(values, frame.to_numpy())
    values[:] = 0
    np.testing.assert_allclose(result.contributions(0).sum(), result.robust.distances[0] ** 2)


def test_columns_by_name_or_position(frame):
    assert analyze(frame, ["c", "a"]).columns == ["c", "a"]
    assert analyze(frame, [2, 0]).columns == ["c", "a"]
    assert analyze(frame, "b").columns == ["b"]


def test_the_share_and_distance_rules(frame):
    by_share = analyze(frame, rule="share", alpha=0.1)
    assert by_share.robust.count == by_share.classical.count == 12
    typed = analyze(frame, rule="distance", cutoff=6)
    assert typed.robust.cutoff == 6
    assert list(np.flatnonzero(typed.robust.flagged)) == list(range(6))


def test_logarithms_cost_the_rows_that_have_none(frame):
    raised = frame.assign(a=np.exp(frame.a))
    raised.loc[50, "a"] = 0
    result = analyze(raised, log="a", model="gaussian")
    assert [notice.code for notice in result.notices] == ["not_positive"]
    assert result.to_frame().reason[50] == "no logarithm of a"
    expected = analyze(frame.drop(index=50), model="gaussian").robust.distances
    np.testing.assert_allclose(np.delete(result.robust.distances, 50), expected)


def test_to_frame_keeps_the_tables_own_columns(frame):
    given = frame.assign(verdict="mine")
    table = analyze(given).to_frame()
    pd.testing.assert_frame_equal(table[list(given)], given)
    assert table.mahaviz_verdict[0] in ("masked", "flagged by both")


def test_a_gross_row_does_not_pass_for_a_dependent_column(frame):
    frame.loc[9] = 1e12
    assert analyze(frame).columns == ["a", "b", "c"]
    with pytest.raises(DataError, match="Lower the support fraction"):
        analyze(frame, support_fraction=1, model="gaussian")


def test_the_whole_table_verdict(frame):
    assert analyze(frame).has_outliers
    tables = np.random.default_rng(0).normal(size=(200, 60, 3))
    assert sum(analyze(table).has_outliers for table in tables) <= 12  # 5 are expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["a", "z"]}, 'No column is called "z". Choose from "a", "b", "c"'),
        ({"columns": []}, "Name at least one"),
        ({"columns": ["a", "name"]}, 'text in "name"'),
        ({"alpha": 0}, "alpha must be"),
        ({"alpha": float("nan")}, "alpha must be"),
        ({"rule": "strict"}, "rule must be one of"),
        ({"rule": "distance"}, "cutoff go together"),
        ({"cutoff": 3}, "cutoff go together"),
        ({"method": "exact"}, "subsets"),
        ({"support_fraction": 1.5}, "support_fraction must be"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_options_are_refused(frame, options, message):
    with pytest.raises(DataError, match=message):
        analyze(frame.assign(name=[f"item {k}" for k in frame.index]), **options)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.empty((0, 3)), "empty"),
        (np.ones((30, 2)), "No column varies"),
        ([[1.5, 2.5]], "Too few rows"),
        ([["a", "b"]] * 9, "No column holds numbers"),
        (np.random.default_rng(0).normal(size=(30, 2)) * 1e200, "Change its unit"),
    ],
)
def test_bad_tables_are_refused(data, message):
    with pytest.raises(DataError, match=message):
        analyze(data)


def test_the_gaussian_model_refuses_more_columns_than_the_limit():
    with pytest.raises(DataError, match="limit is 200"):
        analyze(np.random.default_rng(0).normal(size=(300, 201)), model="gaussian")
