import numpy as np
import pytest

from mahaviz.data.table import table_from


@pytest.mark.parametrize(
    ("name", "usual", "cell", "value"),
    [
        ("v", "{} kg", "3100 g", 3.1),
        ("v", "{} kg", "3100g", 3.1),
        ("v", "{} g", "3.1 kg", 3100),
        ("v", "{} kg", "10 lb", 4.5359237),
        ("v", "{} cm", "1.72 m", 172),
        ("v", "{}mm", "4.5 cm", 45),
        ("v", "{} °C", "212 °F", 100),
        ("v", "{} kPa", "2 bar", 200),
        ("v", "{} mg/dL", "1.1 g/L", 110),
        ("v", "{} µg", "<0.01 mg", 5),
        ("v", "{} bpm", "61 bpm", 61),
        ("v", "${}", "12 USD", 12),
        ("v", "{} kg", "70", 70),
        ("weight (kg)", "{}", "3100 g", 3.1),
        ("length_mm", "{}", "4.5 cm", 45),
    ],
)
def test_a_cell_in_another_unit_is_converted(name, usual, cell, value):
    table = table_from({name: [*(usual.format(20.5 + 1.5 * k * k) for k in range(20)), cell]})
    assert table.frame[name].tolist()[::20] == [20.5, value]
    assert table.value_of(name, cell) == value


@pytest.mark.parametrize(
    ("usual", "cell"), [("${}", "€12"), ("{} kg", "70 cm"), ("{} bpm", "61 rpm"), ("{} kg", "5 st")]
)
def test_a_cell_in_a_foreign_unit_is_a_named_gap(usual, cell):
    table = table_from({"v": [*(usual.format(20.5 + 1.5 * k * k) for k in range(20)), cell]})
    assert (
        np.flatnonzero(table.frame["v"].isna()).tolist() == table.unreadable("v").tolist() == [20]
    )
    (notice,) = table.notices
    assert notice.texts == (cell,)


def test_a_unit_among_bare_numbers_is_named():
    (notice,) = table_from({"v": ["70.5", "81", "64.2", "150 lb"]}).notices
    assert (notice.code, notice.units) == ("mixed_units", ("", "lb"))


def test_footnote_marks_are_no_units():
    cells = ["41.2 p", "40.1", ":", "39.5 bep", ": c", "42*", "38.0 (e)", "37.7", "36.1"]
    table = table_from({"2024": cells})
    expected = [41.2, 40.1, np.nan, 39.5, np.nan, 42, 38, 37.7, 36.1]
    np.testing.assert_array_equal(table.frame["2024"], expected)
    assert [notice.code for notice in table.notices] == ["marked_numbers"]
