import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from mahaviz import analyze
from mahaviz.analysis import reasons, verdicts
from mahaviz.analysis.planes import best_pair, column_plane, component_plane


@pytest.fixture
def frame():
    """Row 0 is ordinary in each column, but its d does not go with its b. Row 1 has a wild c."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(400, 4)), columns=list("abcd"))
    frame["d"] = 10 + 2 * frame.b + 0.2 * frame.d
    frame.loc[0] = 0, -1, 0, 13
    frame.loc[1] = 0, 0, -25, 10
    return frame


def test_contributions_are_the_shapley_values(frame):
    result = analyze(frame)
    gap = frame.loc[7].to_numpy() - result.robust.location
    precision = np.linalg.inv(result.robust.covariance)
    expected = np.zeros(4)
    for order in permutations(range(4)):
        present = np.zeros(4)
        for j in order:
            before = present @ precision @ present
            present[j] = gap[j]
            expected[j] += (present @ precision @ present - before) / 24
    np.testing.assert_allclose(result.contributions(7), expected)


def test_a_break_is_charged_to_the_column_under_the_rule(frame):
    frame["total"] = frame.sum(axis=1)
    frame.loc[[5, 6], "total"] += [1, 30]
    result = analyze(frame, model="gaussian")
    for row in range(8):
        parts = result.contributions(row)
        assert parts.sum() == pytest.approx(result.robust.distances[row] ** 2)
        assert (parts[-1] > 0) == (row in (5, 6))


def test_reasons_give_the_cell_and_what_was_expected(frame):
    first, second, regular = reasons(analyze(frame), [0, 1, 2])
    found = re.match(r"d 13 is high; about (\S+) expected given the other columns", first)
    assert float(found[1]) == pytest.approx(8, abs=0.15)
    assert second.startswith("c -25 is low")
    assert regular == ""


def test_reasons_speak_in_the_tables_units_on_a_log_scale(frame):
    frame["d"] = np.exp(frame.d)
    found = re.match(r"d (\S+) is high; about (\S+) ", reasons(analyze(frame, log="d"), [0])[0])
    assert float(found[1]) == pytest.approx(np.exp(13), rel=1e-3)
    assert float(found[2]) == pytest.approx(np.exp(8), rel=0.15)


def test_rows_that_are_not_scored_say_why(frame):
    frame.loc[3, ["a", "c"]] = np.nan
    result = analyze(frame, gaps="skip")
    assert (verdicts(result, [3]), reasons(result, [3])) == (["not scored"], ["missing a and c"])
    assert np.isnan(result.contributions(3)).all()


def test_labels_are_text(frame):
    result = analyze(frame.assign(id=1000 + frame.index))
    assert (result.label_column, result.labels[2]) == ("id", "1002")


def test_the_best_pair_shows_the_flagged_rows(frame):
    assert best_pair(analyze(frame), row=0) == (1, 3)
    assert 2 in best_pair(analyze(frame), row=1)
    frame.loc[10:40, "d"] += 2
    assert {best_pair(analyze(frame, alpha=alpha)) for alpha in (1e-9, 0.025, 0.5)} == {(1, 3)}


def test_a_column_plane_is_the_marginal_estimate(frame):
    result = analyze(frame)
    plane = column_plane(result, 3, 1)
    assert plane.names == ("d", "b")
    assert np.array_equal(plane.points, frame[["d", "b"]])
    assert np.array_equal(plane.robust.covariance, result.robust.covariance[np.ix_([3, 1], [3, 1])])


def test_components_are_uncorrelated_and_free_of_units(frame):
    plane = component_plane(analyze(frame))
    assert plane.robust.covariance[0, 1] == pytest.approx(0, abs=1e-9)
    assert plane.robust.covariance[0, 0] == pytest.approx(2, abs=0.1)  # b and d together
    converted = component_plane(analyze(frame * [1e6, 1, 1e-4, 3]))
    np.testing.assert_allclose(converted.points, plane.points, atol=1e-8)
