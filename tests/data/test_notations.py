import numpy as np
import pandas as pd
import pytest

from mahaviz.data.table import table_from
from mahaviz.spec import ReadOptions


def values(cells, name="v", **options):
    return table_from({name: cells}, ReadOptions(**options)).frame[name].tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.24M", "44.9K", "950", "2B"], [1_240_000, 44_900, 950, 2e9]),
        (["$1.2m", "-$3bn", "($4m)"], [1.2e6, -3e9, -4e6]),
        (["1,5 Mio.", "2,25 Tsd.", "7,5k"], [1.5e6, 2250, 7500]),
        (["3.5만", "2억", "800"], [35_000, 2e8, 800]),
        (["1:06:35", "59:59", "0:00:01.5", "26:00:00"], [3995, 3599, 1.5, 93_600]),
        (["1h 20min", "45 min", "2h", "1시간 5분", "PT1M30S"], [4800, 2700, 7200, 3900, 90]),
        (pd.to_timedelta([1, 90, 2000], unit="min"), [60, 5400, 120_000]),
        (["<0.1", "0.5", "> 90", "≤ 2", "7"], [0.05, 0.5, 90, 1, 7]),
        (["<0,075", "0,5", "1,25"], [0.0375, 0.5, 1.25]),
        (["strongly agree", "Neutral", "DISAGREE", "Don't know"], [5, 3, 2, np.nan]),
        (["Somewhat agree", "Agree", "Strongly disagree"], [5, 6, 1]),
        (
            ["Very satisfied", "Somewhat dissatisfied", "Neither satisfied nor dissatisfied"],
            [5, 2, 3],
        ),
        (["Strongly disagree", "Disagree", "Agree", "Strongly agree"] * 15, [1, 2, 3, 4] * 15),
        (["Never", "Rarely", "Often", "Always"], [1, 2, 4, 5]),
        (["Poor", "Good", "Very good", "Excellent"], [1, 3, 4, 5]),
        (["전혀 그렇지 않다", "그렇지 않다", "보통이다", "그렇다", "매우 그렇다"], [1, 2, 3, 4, 5]),
        (
            ["전혀 그렇지 않다", "그렇지 않은 편이다", "보통이다", "그런 편이다", "매우 그렇다"],
            [1, 2, 3, 4, 5],
        ),
        (["매우 불만족", "불만족", "보통", "만족", "매우 만족"], [1, 2, 3, 4, 5]),
        (["7 - Strongly agree", "1 - Strongly disagree", "4 - Neutral", "5"], [7, 1, 4, 5]),
        (pd.Categorical(["Agree", "Disagree", "Strongly agree"]), [4, 2, 5]),
    ],
)
def test_values_as_people_write_them(cells, expected):
    np.testing.assert_array_equal(values(cells), expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["12B", "14B", "3B"],
        ["12K", "14A", "3C", "9D"],
        ["low", "medium", "high"],
        ["good", "bad", "good"],
        ["<18", "18-40", "41-65", ">65"],
        ["08:00", "08:15", "08:30", "08:45"],
    ],
)
def test_what_only_resembles_such_values_stays_text(cells):
    assert values(cells) == cells


def test_a_time_of_day_can_be_read_as_a_duration():
    cells = ["08:10:00", "07:15:30", "09:00:00"]
    assert values(cells, "start") == cells
    assert values(cells, "start", durations="seconds") == [29_400, 26_130, 32_400]


def test_columns_of_one_scale_share_its_steps():
    table = table_from({"a": ["Agree", "Disagree"], "b": ["Somewhat agree", "Neutral"]})
    assert table.frame.to_dict("list") == {"a": [6, 2], "b": [5, 4]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0012", "0345", "0007"], [12, 345, 7]),
        (["yes", "no", "yes"], [1, 0, 1]),
        (["1970-01-02", "1970-01-11", "1970-02-01"], [1, 10, 31]),
        (["61 bpm", "70 bpm", "58 bpm"], [61, 70, 58]),
    ],
)
def test_a_text_column_can_be_made_a_measurement(cells, expected):
    table = table_from({"v": cells, "name": list("abc")})
    assert (table.can_be_numbers("v"), table.can_be_numbers("name")) == (True, False)
    made = table.with_numbers(["v", "name"])
    assert (made.frame["v"].tolist(), made.written("v", range(3))) == (expected, cells)
    assert [notice.code for notice in made.notices] == ["converted_column"]


def test_answers_in_hours_with_an_open_end_stay_text():
    cells = ["7 hours", "8 hours", "6 hours"] * 3000 + ["4 or fewer hours"]
    assert values(cells) == cells
