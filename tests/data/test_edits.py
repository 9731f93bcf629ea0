import numpy as np
import pandas as pd
import pytest

from mahaviz.data.edits import MOST_ROWS, edit_table
from mahaviz.data.table import Table
from mahaviz.errors import DataError


@pytest.fixture
def table():
    frame = pd.DataFrame({"name": ["a", "b", "c"], "x": [1, 2, 3], "y": [4.0, 5.0, 6.0]})
    return Table(frame, "three rows")


def test_edits_apply_in_order_and_leave_the_original(table):
    edited = edit_table(table, "1_2*r1*m1_-2.5_1e3*a7_8*m3_9_10").frame
    assert edited[["x", "y"]].to_numpy().tolist() == [[-2.5, 1000], [3, 6], [9, 10]]
    assert edited["name"].tolist()[:2] == ["b", "c"]
    assert pd.isna(edited["name"][2])
    assert edited.index.tolist() == [0, 1, 2]
    assert table.frame["x"].tolist() == [1, 2, 3]


def test_the_first_entry_says_which_column_is_across(table):
    assert edit_table(table, "2_1*m1_0_9").frame.loc[0].tolist() == ["a", 9, 0]


def test_a_bend_lifts_the_ends_by_the_squared_standard_score(table):
    bent = edit_table(table, "1_2*b2").frame["y"]
    np.testing.assert_allclose(bent, [4, 5, 6] + 2 * np.std([4, 5, 6]) * np.array([1.5, 0, 1.5]))


def test_a_move_fills_no_gap_and_keeps_a_value_that_it_leaves_out(table):
    gappy = table.with_cells({(0, "y"): None})
    moved = edit_table(gappy, "1_2*m1_7_8*m2__9").frame[["x", "y"]]
    np.testing.assert_array_equal(moved, [[7, np.nan], [2, 9], [3, 6]])


def test_every_row_may_go(table):
    assert edit_table(table, "1_2*r1*r1*r1").frame.empty


@pytest.mark.parametrize(
    "edits",
    [
        *("", "1", "1_1", "0_1", "1_3", "-1_2", "1.5_2", "m1_0_0"),
        *("1_2*", "1_2*x1", "1_2*m4_0_0", "1_2*m0_0_0", "1_2*m1.5_0_0", "1_2*m1_0", "1_2*r4"),
        *("1_2*a_1", "1_2*anan_1", "1_2*a1e999_1", "1_2*r1*r1*r1*b1", "1_2*r1*r1*b1"),
        "1_2" + "*a1_1" * 700,
    ],
    ids=lambda edits: edits[:20],
)
def test_bad_edits_are_refused_with_a_remedy(table, edits):
    with pytest.raises(DataError, match=r"do not fit this table: .+ Take them out"):
        edit_table(table, edits)


def test_a_large_table_is_refused():
    large = Table(pd.DataFrame(np.zeros((MOST_ROWS + 1, 2)), columns=["x", "y"]), "large")
    with pytest.raises(DataError, match="up to 2,000 rows"):
        edit_table(large, "0_1*r1")
