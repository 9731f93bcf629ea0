import numpy as np
import pyarrow as pa
import pytest

from mahaviz.data.schema.numbers import parse_numbers

SWAP_MARKS = str.maketrans(",.", ".,")


def parsed(cells, decimal):
    return parse_numbers(pa.chunked_array([cells]), decimal)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (" 1.5 ", 1.5),
        (".5", 0.5),
        ("1e+05", 1e5),
        ("1.5E-3", 0.0015),
        ("1,234,567.5", 1234567.5),
        ("1\u202f234.5", 1234.5),
        ("1'234.5", 1234.5),
        ("−3", -3),
        ("3-", -3),
        ("(1,200)", -1200),
        ("-$5.25", -5.25),
        (" $(5.25)", -5.25),
        (" $-   ", 0),
        ("12.5 %", 12.5),
        ("₩1,000", 1000),
        ("1,000원", 1000),
        ("70 kg", 70),
        ("\uff11\uff12", 12),
    ],
)
def test_numbers_as_people_write_them(cell, value):
    assert parsed([cell, "7"], "point").values.tolist() == [value, 7]
    assert parsed([cell.translate(SWAP_MARKS), "7"], "comma").values.tolist() == [value, 7]


@pytest.mark.parametrize(
    "cell", ["1,5", "1,23,4", "1.2.3", "2024-01-31", "12:30", "1/2", "<0.1", "A17", "10²", "3 or 4"]
)
def test_what_only_resembles_a_number_is_a_word(cell):
    numbers = parsed([cell], "point")
    assert np.isnan(numbers.values[0])
    assert not numbers.missing[0]


def test_every_digit_survives():
    rng = np.random.default_rng(0)
    values = rng.normal(size=500) * 10.0 ** rng.integers(-200, 200, 500)
    cells = [repr(value) for value in values.tolist()]
    np.testing.assert_array_equal(parsed(cells, "point").values, values)
    np.testing.assert_array_equal(parsed([f"${c}" for c in cells], "point").values, values)
