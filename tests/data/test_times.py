import numpy as np
import pandas as pd
import pytest

from mahaviz import DataError
from mahaviz.data.table import table_from
from mahaviz.spec import ReadOptions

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


@pytest.mark.parametrize(
    "form",
    [
        "%d-%b-%y %H:%M:%S",
        "%b %d, %Y %I:%M %p",
        "%A, %d %B %Y at %H:%M",
        "%a %b %d %H:%M:%S CEST %Y",
        "%Y-%m-%d %H:%M:%S GMT+9",
        "%Y-%m-%dT%H:%M:%S.%f-05:00",
        "%d.%m.%y %H:%M Uhr",
        "%Y-%m-%d %H:%M Europe/Berlin",
        "%Y年%m月%d日 %H:%M",
        "%y-%m-%d %H:%M",
        "%Y%m%d %H:%M",
        "%Y%m%dT%H%M%S",
        "%Y%m%d%H%M",
        "%d/%b/%Y:%H:%M:%S +0100",
    ],
)
def test_a_time_is_given_on_its_writers_clock(form):
    table = table_from({"t": list(TIMES.strftime(form))})
    np.testing.assert_array_equal(table.times("t"), TIMES)
    assert table.roles.times == ("t",)


@pytest.mark.parametrize("form", [None, "%Y-%m-%d %H:%M%z", "%d %b %Y %H:%M %Z", "%Y-%m-%d %H:%M"])
@pytest.mark.parametrize("step", [1, -1])
def test_rows_keep_their_order_where_the_clocks_go_back(form, step):
    zoned = pd.date_range("2023-11-04 22:00", periods=40, freq="10min", tz="America/New_York")[
        ::step
    ]
    table = table_from({"t": zoned if form is None else list(zoned.strftime(form))})
    np.testing.assert_array_equal(table.times("t"), zoned.tz_localize(None))
    assert np.argsort(table.instants("t")).tolist() == list(range(40))[::step]


@pytest.mark.parametrize(
    "columns",
    [
        {"Datum": TIMES.strftime("%d.%m.%Y"), "Uhrzeit": TIMES.strftime("%H:%M")},
        {"Date": TIMES.strftime("%d/%m/%Y"), "Time": TIMES.strftime("%H.%M.%S")},
        {"year": TIMES.year, "DOY": TIMES.day, "hour": TIMES.hour, "minute": TIMES.minute},
        {"day": TIMES.normalize(), "time": TIMES.time},
        {"Date": TIMES.strftime("%b %d %Y"), "Time": TIMES.strftime("%I:%M %p")},
        {"date": TIMES.strftime("%Y%m%d").astype(int), "hour": TIMES.hour, "min": TIMES.minute},
        {
            "YY": TIMES.year,
            "MM": TIMES.month,
            "DD": TIMES.day,
            "hh": TIMES.hour,
            "mm": TIMES.minute,
        },
        {"Year": TIMES.year, "Month": TIMES.month_name(), "Day": TIMES.day, "At": TIMES.time},
        {"Date": (TIMES - pd.Timestamp("1899-12-30")) / pd.Timedelta("1D")},
    ],
)
def test_columns_that_make_up_a_time(columns):
    table = table_from({**columns, "x": np.sin(np.arange(12))})
    assert (table.roles.measurements, len(table.roles.times)) == (("x",), 1)
    for name in columns:
        np.testing.assert_array_equal(table.times(name), TIMES)
        assert not table.with_time(name).notices


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2024-Q2", "2024-04-01"),
        ("2024M03", "2024-03-01"),
        ("2024-W05", "2024-01-29"),
        ("Mar-24", "2024-03-01"),
        ("5. Dez. 2024", "2024-12-05"),
        ("2024-02-29 24:00", "2024-03-01"),
    ],
)
def test_periods_start_on_their_first_day(text, day):
    assert table_from({"t": [text]}).times("t")[0] == np.datetime64(day)


def test_a_date_that_reads_either_way_follows_the_others_or_gets_a_notice():
    dates = ["05/01/2026", "05/02/2026", "05/03/2026"]
    (notice,) = table_from({"t": dates}).with_time("t").notices
    assert (notice.code, notice.order) == ("date_order", "month_first")
    told = table_from({"t": dates}, ReadOptions(**notice.remedies[0].settings))
    beside = table_from({"t": dates, "due": ["25/01/2026"] * 3})
    for table in (told, beside):
        assert (table.times("t")[1], table.with_time("t").notices) == (
            np.datetime64("2026-02-05"),
            (),
        )


def test_a_cell_that_is_no_time_is_named():
    cells = [*TIMES.strftime("%d.%m.%Y"), "31.02.2024"]
    (notice,) = table_from({"t": cells}).with_time("t").notices
    assert (notice.code, notice.texts) == ("unread_times", ("31.02.2024",))


def test_finishing_times_beside_a_date_are_measured():
    seconds = np.random.default_rng(0).normal(5400, 600, 60).round()
    times = [f"{s // 3600:.0f}:{s // 60 % 60:02.0f}:{s % 60:02.0f}" for s in seconds]
    assert table_from({"Date": ["2024-05-01"] * 60, "Time": times}).roles.measurements == ("Time",)
