"""What instruments, offices and spreadsheets write gives its right result, from bytes to flags."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mahaviz import analyze
from mahaviz.data.export import write_table
from mahaviz.data.read import read_table

TABLES = Path(__file__).parents[1] / "tables"


def flagged(result):
    return set((np.flatnonzero(result.robust.flagged) + 1).tolist())


@pytest.mark.parametrize(
    ("name", "count", "first", "rows"),
    [
        ("logger_header.dat", 161, "oil_temp", {90, 138, 154}),
        ("tabs_under_preamble.lvm", 317, "oil_temp", {30, 93, 129}),
        ("falling_years.csv", 75, "2023", {18, 20, 34}),
        ("lettered_values.tsv", 73, "2016", {10}),
        ("age_at_visits.csv", 224, "age", {125}),
        ("calendar_columns.csv", 274, "motor_amps", {16, 65, 211}),
        ("elapsed_clock.csv", 119, "tank_level", {87, 90, 107}),
        ("single_quotes.csv", 121, "torque", set()),
    ],
)
def test_the_rows_the_columns_and_the_outliers(name, count, first, rows):
    result = analyze(TABLES / "exports" / name, model="adaptive")
    assert (len(result.scored), result.table.roles.measurements[0]) == (count, first)
    assert rows <= flagged(result)
    assert len(flagged(result) - rows) < 0.1 * count
    assert "stray_text" not in [notice.code for notice in result.notices]


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("exports/wavelength_header.csv", 24),
        ("everyday/long_duration.sav", 10),
        ("everyday/payments.csv", 412),
    ],
)
def test_the_worst_row(name, row):
    assert analyze(TABLES / name, model="adaptive").robust.distances.argmax() + 1 == row


@pytest.mark.parametrize(
    ("name", "time", "step"),
    [
        ("calendar_columns.csv", "year", "5min"),
        ("calendar_columns.csv", "minute", "5min"),
        ("elapsed_clock.csv", "Time", "15min"),
        ("month_name_times.csv", "sampled", "1h"),
        ("hour_24.csv", "hour_ending", "1h"),
        ("split_date_time.csv", "Date", "1h"),
        ("split_date_time.csv", "Time", "1h"),
    ],
)
def test_times_run_on_at_their_step(name, time, step):
    table = read_table(TABLES / "exports" / name)
    assert (np.diff(table.times(time)) == pd.Timedelta(step)).all()
    assert time not in table.roles.measurements


def test_the_repeated_hour_keeps_its_rows_in_order():
    table = read_table(TABLES / "exports" / "repeated_hour.csv")
    assert (np.diff(table.instants("time")) > np.timedelta64(0, "s")).all()
    assert str(table.times("time")[102]).startswith("2023-10-29T02:00")


def test_a_paste_is_split_at_its_tabs():
    frame = read_table(TABLES / "everyday" / "pasted.tsv").frame
    assert frame.iloc[6].fillna(0).tolist() == ["Patient 7", 0, 72.1, 68]


def test_dotted_ids_stay_as_written():
    result = analyze(TABLES / "everyday" / "dotted_ids.csv")
    write_table(result.table, file := io.BytesIO())
    assert file.getvalue().splitlines()[1].startswith(b"723.003,")
    assert result.scored_table.labels[0] == result.to_frame()["Kunden-Nr"][0] == "723.003"


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("ward.csv", ["1", "2", "3", "3b"]),
        ("region.csv", ["AS", "EU", "NA", "SA"]),
        ("version.csv", ["1.1", "1.10", "1.2", "1.9"]),
    ],
)
@pytest.mark.parametrize("heading", ["ward", "k"])
def test_groups_stay_as_written(name, levels, heading, tmp_path):
    text = (TABLES / "everyday" / name).read_text()
    (path := tmp_path / name).write_text(text.replace("ward", heading))
    result = analyze(path, group=heading)
    assert result.model.grouping.levels == sorted(read_table(path).levels(heading).names) == levels
    assert not result.table.notices


def test_an_id_that_repeats_names_its_rows():
    table = read_table(TABLES / "everyday" / "repeating_id.xlsx")
    assert (table.roles.labels[0], table.context["ID"]) == ("ID", "id")


def test_vendor_and_postal_numbers_are_no_measurements_under_any_name():
    frame = pd.read_csv(TABLES / "everyday" / "payments.csv")
    for names in (list(frame), ["a", "b", "Amount"]):
        assert analyze(frame.set_axis(names, axis=1)).columns == ["Amount"]


def test_hours_worked_are_hours_and_minutes():
    table = read_table(TABLES / "everyday" / "hours_worked.csv")
    assert table.as_written("Hours worked", table.frame["Hours worked"][0] + 0.2) == "8:13"
    assert (
        table.value_of("Hours worked", "1h 30min") == table.value_of("Hours worked", "1:30") == 90
    )


def test_stored_dates():
    assert read_table(TABLES / "everyday" / "formatted_dates.dta").roles.times == ("Seen",)
    until = read_table(TABLES / "everyday" / "int96.parquet").frame["Until"]
    assert until.max() == pd.Timestamp("9999-12-31")


@pytest.mark.parametrize(("name", "first"), [("german", "Größe"), ("japanese", "身長")])
def test_names_in_other_encodings(name, first):
    assert read_table(TABLES / "everyday" / f"{name}_header.csv").frame.columns[0] == first


def test_a_cell_in_grams_among_kilograms():
    table = read_table(TABLES / "everyday" / "units.csv")
    assert (table.frame["weight"][0], table.unit("weight")) == (3.1, "kg")
    assert table.with_cells({(0, "weight"): 3.2}).written("weight", [0]) == ["3.2 kg"]


def test_a_time_on_the_first_day_of_1900_keeps_its_date_in_a_workbook(tmp_path):
    times = pd.to_datetime(["1900-01-01 06:30", "1900-01-02 06:30", "2024-05-01 08:00"])
    pd.DataFrame({"when": times, "x": [1.5, 2.5, 4.0]}).to_parquet(tmp_path / "in.parquet")
    with (tmp_path / "out.xlsx").open("wb") as file:
        write_table(read_table(tmp_path / "in.parquet"), file, "xlsx")
    assert [
        pd.Timestamp(each) for each in pd.read_excel(file.name, engine="openpyxl")["when"]
    ] == list(times)
