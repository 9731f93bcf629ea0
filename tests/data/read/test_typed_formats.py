"""Parquet, SPSS and Stata files, whose columns come with types."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from mahaviz import DataError

AGREEMENT = dict(
    enumerate(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"], 1)
)


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_delta_encoded_text(clean, path, read, expect, encoding):
    table = pa.Table.from_pandas(clean.assign(name=[f"p{i}" for i in range(30)]))
    pq.write_table(table, path, use_dictionary=False, column_encoding={"name": encoding})
    expect(read())


def test_invalid_text_names_its_column(path, read):
    names = pa.array([b"caf\xe9", b"b"]).view(pa.string())
    pq.write_table(pa.table({"x": [1.5, 2.5], "name": names}), path)
    with pytest.raises(DataError, match=r'"name" holds invalid.*UTF-8'):
        read()


def test_lists_ids_with_gaps_and_single_precision_keep_their_digits(path, read):
    columns = {
        "x": pa.array([0.1, 2.5], pa.float32()),
        "id": [2**62 + 1, None],
        "tags": [["a", "b"], None],
        "point": [{"u": "v"}, {"u": "w"}],
    }
    pq.write_table(pa.table(columns), path, row_group_size=1)
    table = read()
    assert [table.written(name, [0])[0] for name in columns] == [
        "0.1",
        str(2**62 + 1),
        "['a', 'b']",
        "{'u': 'v'}",
    ]


@pytest.mark.parametrize("options", [{}, {"compress": True}, {"row_compress": True}])
def test_spss_labels_and_declared_missing_values(clean, path, read, options):
    pyreadstat.write_sav(
        clean.assign(q=np.arange(30) % 6 + 1.0, sex=[1.0, 2.0, 9.0] * 10, name="김"),
        path,
        column_labels={"q": "I like my job"},
        variable_value_labels={"q": AGREEMENT | {6: "Refused"}, "sex": {1: "f", 2: "m", 9: "?"}},
        missing_ranges={"q": [{"lo": 6, "hi": 9}], "sex": [9]},
        **options,
    )
    table = read()
    assert (table.roles.measurements, table.roles.groups) == ((*clean, "q"), ("sex",))
    assert table.frame[["q", "sex"]].isna().sum().tolist() == [5, 10]
    assert (table.origin.descriptions, table.written("q", [5])) == ({"q": "I like my job"}, ["6"])
    assert table.with_numbers(["sex"]).frame["sex"][:2].tolist() == [1, 2]
    assert read(**table.notices[0].remedies[0].settings).frame["q"].max() == 6


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata(clean, path, read, expect, version):
    clean.to_stata(path, write_index=False, version=version)
    expect(read())
    with pytest.raises(DataError, match="Stata file is truncated"):
        read(path.read_bytes()[:-300])


@pytest.mark.parametrize(
    ("form", "stored", "day"),
    [
        ("%td", 366, "1961-01-01"),
        ("%tdDD/NN/CCYY", 23_376, "2024-01-01"),
        ("%tc", 86_400_000 * 1.5, "1960-01-02T12:00"),
        ("%tw", 53, "1961-01-08"),
        ("%tmMon_CCYY", 770, "2024-03-01"),
        ("%tq", -1, "1959-10-01"),
        ("QYR8", 86_400 * 161_151, "2024-01-01"),
        ("MOYR8", 86_400 * 161_151, "2024-01-01"),
        ("WKYR10", 86_400 * 161_151, "2024-01-01"),
        ("DATETIME20", 86_400 * 161_151 + 60, "2024-01-01T00:01"),
    ],
)
def test_a_date_under_any_display_format(clean, path, read, form, stored, day):
    write = pyreadstat.write_dta if form[0] == "%" else pyreadstat.write_sav
    write(clean.assign(seen=float(stored)), path, variable_format={"seen": form})
    table = read()
    assert (table.roles.kinds["seen"], table.times("seen")[0]) == ("date", np.datetime64(day))


def test_a_date_with_a_code_for_missing(clean, path, read):
    days = np.r_[999_999_999_999, 86_400 * (161_151 + np.arange(29.0))]
    formats, missing = {"seen": "DATE11"}, {"seen": [999_999_999_999]}
    pyreadstat.write_sav(
        clean.assign(seen=days), path, variable_format=formats, missing_ranges=missing
    )
    assert read().frame["seen"].isna().tolist() == [True] + [False] * 29


def test_the_encoding_of_a_stata_file_can_be_set(clean, path, read):
    clean.assign(town="XXXX").to_stata(path, write_index=False, version=114)
    content = path.read_bytes().replace(b"XXXX", "Омск".encode("cp1251"))
    assert read(content, encoding="cp1251").frame["town"][0] == "Омск"


def test_times_of_day_in_nanoseconds(clean, path, read):
    times = pa.array(np.arange(30) * 60 * 10**9 + 1, pa.time64("ns"))
    pq.write_table(pa.Table.from_pandas(clean).append_column("at", times), path)
    assert read().written("at", [1]) == ["00:01:00"]
