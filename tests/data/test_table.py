import numpy as np
import pandas as pd
import pytest

from mahaviz import DataError
from mahaviz.data.table import table_from

ROWS = [[1.5, 2.0], [3.0, 4.5], [5.0, 6.0]]


@pytest.mark.parametrize("data", [ROWS, np.array(ROWS), np.array(ROWS, dtype=object)])
def test_rows_without_names(data):
    assert table_from(data).frame.equals(pd.DataFrame(ROWS, columns=["x1", "x2"]))


def test_one_dimension_is_one_column():
    assert table_from([1.5, 2.5]).frame.to_dict("list") == {"x1": [1.5, 2.5]}
    assert list(table_from(pd.Series([1.5], name="mass")).frame) == ["mass"]


def test_an_index_of_names_labels_the_rows():
    table = table_from(pd.DataFrame(ROWS, index=list("abc"), columns=["v", "v"]))
    assert (table.roles.labels, table.roles.measurements) == (("index",), ("v", "v (2)"))


def test_every_row_stays_and_the_frame_given_is_untouched():
    frame = pd.DataFrame(
        {
            "text": ["1.5", "2", "oops", "3", None],
            "nullable": pd.array([1, None, 3, 4, None], dtype="Int64"),
            "float": [1.0, np.inf, 2.0, 3.0, np.nan],
        }
    )
    before, nan = frame.copy(), np.nan
    table = table_from(frame)
    expected = [[1.5, 2, nan, 3, nan], [1, nan, 3, 4, nan], [1, nan, 2, 3, nan]]
    np.testing.assert_array_equal(table.frame.T, expected)
    assert {notice.code for notice in table.notices} == {"stray_text", "infinite_values"}
    assert frame.equals(before)


def test_masked_cells_are_missing():
    assert np.isnan(table_from(np.ma.masked_equal(ROWS, 3.0)).frame["x1"][1])


def test_ids_keep_their_zeros_and_digits():
    ids = {"zip": ["01234", "90210"], "card": ["12345678901234567891", "12345678901234567892"]}
    assert table_from(ids).frame.to_dict("list") == ids


def test_mixed_currencies_get_a_notice():
    (notice,) = table_from({"price": ["$1", "€2", "$3"]}).notices
    assert notice.code == "mixed_units"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([[1, 2], [3]], "different lengths"),
        (np.zeros((2, 2, 2)), "not a table"),
        (3.5, "not a table"),
        (np.array([[1j]]), "complex"),
    ],
)
def test_refusals(data, cause):
    with pytest.raises(DataError, match=cause):
        table_from(data)


def test_every_column_of_a_bare_array_is_a_measurement():
    values = np.c_[np.arange(40), np.arange(40) % 2, np.linspace(0, 1, 40)]
    for data in (values, values.tolist(), pd.DataFrame(values)):
        assert len(table_from(data).roles.measurements) == 3


def test_long_ids_survive_gaps_and_new_rows():
    ids = [2**62 + 1, 2**62 + 2]
    table = table_from({"a": ids, "b": pd.array([ids[0], None], dtype="Int64")}).take([1, -1, 0])
    assert table.written("a", range(3)) == [str(ids[1]), "", str(ids[0])]
    assert (table.written("b", [2]), table.lines.tolist()) == ([str(ids[0])], [2, 0, 1])


def test_a_changed_cell_keeps_its_unit():
    table = table_from({"share": ["12%", "7.50%"]}).with_cells({(0, "share"): 13.5})
    assert table.written("share", [0, 1]) == ["13.5%", "7.50%"]


def test_notices_follow_their_rows():
    table = table_from({"v": ["1.5", "oops", "2", "3", "tbd", "4", "5"]})
    assert '"tbd" in row 2.' in table.take([0, 4, 5]).notices[0].message
    assert table.take([0, 2]).notices == ()


def test_only_the_long_decimals_of_a_program_are_shown_shorter():
    noise = np.random.default_rng(0).normal(size=50)
    noise[0] = 1 / 3
    columns = {"plain": noise, "far": 5e4 + noise, "tiny": 1e-7 * noise, "typed": noise.round(8)}
    table = table_from(pd.DataFrame(columns))
    shown = [table.shown(name, [0])[0] for name in columns]
    assert shown == ["0.333", "50000.333", "3.33e-08", "0.33333333"]
    assert float(table.written("plain", [0])[0]) == 1 / 3


def test_labels_are_never_numbers():
    ids = {"a": ["9481", "94E8", "1203", "7719"], "ID": ["NA", "17", "0091", '="0092"']}
    assert table_from(ids).frame.to_dict("list") == ids | {"ID": ["NA", "17", "0091", "0092"]}


def test_ratings_that_are_chosen_as_groups_are_words_again():
    answers = ["Good", "Poor", "Excellent", "Good"]
    table = table_from({"grade": answers})
    assert table.roles.measurements == ("grade",)
    chosen = table.with_labels(["grade"])
    assert (chosen.frame["grade"].tolist(), chosen.notices) == (answers, ())
    assert table.levels("grade").codes.tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize("answers", [["yes", "no"], [True, False], ["Y", "N"], [1, 0]])
def test_many_items_of_yes_or_no_are_named(answers):
    rng = np.random.default_rng(0)
    items = {f"item{k}": rng.choice(answers, 40) for k in range(12)}
    (notice,) = table_from({"x": rng.normal(size=40), **items}).notices
    assert (notice.code, notice.columns) == ("two_valued_columns", tuple(items))
