import numpy as np
import pandas as pd
import pytest

from mahaviz import DataError
from mahaviz.data.table import table_from

TIMES = pd.date_range("2024-01-02 06:30", periods=12, freq="13h")


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%MZ",
        "%d/%m/%Y %H:%M",
        "%m/%d/%y %I:%M %p",
        "%d.%m.%Y %H:%M:%S",
        "%Y/%m/%d %H:%M",
        "%d %b %Y %H:%M",
        "%Y년 %m월 %d일 %H:%M",
        "%Y. %m. %d. %p %I:%M:%S",
    ],
)
def test_dates_as_people_write_them(form):
    texts = TIMES.strftime(form)
    if form.startswith("%Y. "):
        texts = texts.str.replace("AM", "오전").str.replace("PM", "오후")
    np.testing.assert_array_equal(table_from({"t": list(texts)}).times("t"), TIMES)


@pytest.mark.parametrize("unit", ["s", "ms", "ns"])
def test_unix_times(unit):
    table = table_from({"t": TIMES.as_unit(unit).astype("int64")})
    np.testing.assert_array_equal(table.times("t"), TIMES)


def test_other_numbers_stay_numbers_and_words_are_refused():
    table = table_from({"step": [1, 2, 5], "name": ["a", "b", "c"]})
    assert table.times("step").tolist() == [1, 2, 5]
    with pytest.raises(DataError, match="does not hold dates"):
        table.times("name")
