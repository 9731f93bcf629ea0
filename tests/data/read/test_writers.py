"""What R, pandas and NumPy write by default."""

import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("header", "row", "mark"),
    [
        pytest.param('"","height","change","pay"', '"{}",{},{},{}', ".", id="write.csv"),
        pytest.param('"";"height";"change";"pay"', '"{}";{};{};{}', ",", id="write.csv2"),
        pytest.param('"height" "change" "pay"', '"{}" {} {} {}', ".", id="write.table"),
        pytest.param("height\tchange\tpay", "{}\t{}\t{}\t{}", ".", id="write.table-tabs"),
    ],
)
@pytest.mark.parametrize("name", ["{}", "car{}"])
def test_r(clean, read, expect, header, row, mark, name):
    rows = [row.format(name.format(i + 1), *cells) for i, *cells in clean.itertuples()]
    table = read("\n".join([header, *rows, ""]).replace(".", mark))
    expect(table)
    assert table.roles.labels == (table.frame.columns[0],)


def test_a_first_row_in_even_steps_is_not_a_header(read):
    table = read('"","height","weight"\n"1",58,115\n"2",59,117\n"3",60,120\n"4",61,123\n')
    assert table.frame["weight"].tolist() == [115, 117, 120, 123]


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(30),
        pd.Index(np.random.default_rng(0).choice(500, 30, replace=False)),
        pd.date_range("2024", periods=30),
        pd.Index([f"p{i}" for i in range(30)], name="person"),
    ],
)
@pytest.mark.parametrize("method", ["to_csv", "to_parquet", "to_excel"])
def test_pandas(clean, path, read, expect, index, method):
    options = {"engine": "openpyxl"} if method == "to_excel" else {}
    getattr(clean.set_index(index), method)(path, **options)
    expect(read())


def test_a_printed_frame(clean, read, expect):
    expect(read(clean.to_string()))


def test_pandas_without_names(clean, read, expect):
    expect(read(pd.DataFrame(clean.to_numpy()).to_csv()), names=["0", "1", "2"])
    series = read(pd.Series(clean["height"].to_numpy()).to_csv())
    assert series.frame["0"].tolist() == clean["height"].tolist()


@pytest.mark.parametrize("index_name", [None, "person"])
def test_pandas_with_names_in_two_lines(clean, read, expect, index_name):
    frame = pd.concat({"2024": clean}, axis=1).rename_axis(index_name)
    expect(read(frame.rename(columns={"2024": "now"}).to_csv()))


def test_numpy(clean, path, read, expect):
    np.savetxt(path, clean)
    expect(read(), "no_header", names=["x1", "x2", "x3"])
    np.savetxt(path, clean, header="height change pay")
    expect(read())
