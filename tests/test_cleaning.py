"""Replaying a log of decisions, in the library and on the command line."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import mahaviz
from mahaviz.analysis.decision_log import read_log, write_log
from mahaviz.analysis.decisions import Decisions
from mahaviz.cli import main
from mahaviz.data.read import read_table

TABLE = (
    "id,site,mass,count\r\n007,Köln,1.50,3\r\n008,Bonn,2.250,4\r\n009,Ulm,0,5\r\n010,Hof,0,6\r\n"
)
HEADER = "row,label,column,old,new,decision,note,time\n"
LOG = "1,007,mass,1.50,15,correct,,\n2,,count,4,,missing,,\n3,009,mass,0,,exclude,,\n"


@pytest.fixture
def files(tmp_path):
    def write(log=LOG, table=TABLE, header=HEADER):
        (tmp_path / "t.csv").write_bytes(table.encode())
        (tmp_path / "log.csv").write_bytes((header + log).encode())
        return tmp_path / "t.csv", tmp_path / "log.csv", tmp_path / "out.csv"

    return write


def test_only_decided_cells_change(files, capsys):
    table, log, out = files()
    frame = mahaviz.clean(table, log, out)
    cleaned = "id,site,mass,count\r\n007,Köln,15,3\r\n008,Bonn,2.250,\r\n010,Hof,0,6\r\n".encode()
    assert out.read_bytes() == cleaned
    assert frame["mass"].tolist() == [15, 2.25, 0]
    out.unlink()
    assert main(["clean", str(table), "--decisions", str(log), "-o", str(out)]) == 0
    assert out.read_bytes() == cleaned
    printed = capsys.readouterr()
    assert "1 cell corrected, 1 cell set to missing and 1 row excluded" in printed.out
    assert not printed.err


def test_the_command_counts_the_lines_that_it_leaves_out(files, capsys):
    table, log, out = files(table="Weighed in May\r\n\r\n" + TABLE)
    assert main(["clean", str(table), "--decisions", str(log), "-o", str(out)]) == 0
    assert "without the file's 1 other line." in capsys.readouterr().err


def test_a_log_without_decisions_gives_the_file_back(files):
    table, log, out = files("")
    mahaviz.clean(table, log, out)
    assert out.read_bytes() == table.read_bytes()


def test_a_correction_takes_the_decimal_mark_of_its_file(files):
    table, log, out = files('2,,a,"2,50",0.25,correct,,\n', "a;b\n1,5;3,0\n2,50;4,5\n3,5;1,0\n")
    mahaviz.clean(table, log, out)
    assert out.read_text() == "a;b\n1,5;3,0\n0,25;4,5\n3,5;1,0\n"


def test_a_workbook_holds_the_new_number_as_a_number(files):
    table, log, out = files()
    mahaviz.clean(table, log, out := out.with_suffix(".xlsx"))
    rows = list(openpyxl.load_workbook(out).active.values)
    assert rows[1:3] == [("007", "Köln", 15, 3), ("008", "Bonn", 2.25, None)]


def test_a_frame_keeps_its_index_and_types(files):
    _, log, _ = files(LOG + "4,,size,9,90,correct,,\n")
    given = pd.DataFrame(
        {
            "id": ["007", "008", "009", "010"],
            "site": pd.Categorical(list("abab")),
            "mass": [1.5, 2.25, 0, 0],
            "count": [3, 4, 5, 6],
            "size": [6, 7, 8, 9],
        },
        index=[40, 30, 20, 10],
    )
    before = given.copy()
    due = given.assign(mass=[15, 2.25, 0, 0], count=[3, np.nan, 5, 6], size=[6, 7, 8, 90]).drop(20)
    pd.testing.assert_frame_equal(mahaviz.clean(given, log), due)
    pd.testing.assert_frame_equal(given, before)


@pytest.mark.parametrize(
    ("log", "words"),
    [
        ("1,,mass,1.51,,missing,,\n", 'row 1 has mass "1.50" and not "1.51"'),
        ("1,,mass,,,keep,,\n", 'row 1 has mass "1.50" and not ""'),
        ("4,009,mass,0,,missing,,\n", 'row 4 is not "009"'),
        ("5,,mass,0,,missing,,\n", "it has 4 rows"),
        ("1,,weight,1.50,,missing,,\n", 'no column "weight"'),
        ("0,,mass,1.50,,missing,,\n", "a row's number"),
        ("1,,mass,1.50,,delete,,\n", "one of keep"),
        ("1,,mass,1.50,inf,correct,,\n", "a number with a decimal point"),
        ("1,,mass,1.50,2,keep,,\n", "empty unless"),
        ("1,,mass,1.50,,keep,,\n1,,mass,1.50,,missing,,\n", "only once"),
        ("1,,mass,1.50,,keep,,\n2,,cou", "Entry 2 of log.csv has 3 cells"),
        ('1,,mass,1.50,,keep,"cut sh', "not a whole CSV file"),
        ("".join(f"{k},,count,{k + 2},,exclude,,\n" for k in range(1, 5)), "every row"),
    ],
)
def test_a_log_that_does_not_fit_is_refused(files, log, words):
    table, log, out = files(log)
    with pytest.raises(mahaviz.DataError, match=words):
        mahaviz.clean(table, log, out)
    assert not out.exists()


def test_other_refusals(files):
    table, log, out = files()
    for arguments, words in [
        ((table, table), "no log of decisions"),
        ((table, out), "Cannot read the log"),
        ((table, log, table), "would overwrite"),
        ((table, log, log), "would overwrite"),
        ((table, log, out.with_suffix(".parquet")), "cannot be written"),
    ]:
        with pytest.raises(mahaviz.DataError, match=words):
            mahaviz.clean(*arguments)
    table, log, _ = files("1,mass,1.50,keep,2\n", header="row,column,old,decision,format\n")
    with pytest.raises(mahaviz.DataError, match="Upgrade"):
        mahaviz.clean(table, log)


@pytest.mark.parametrize(
    "note",
    ["=1+1", "'=1", "'tis", "''", "-3", "@x", 'a,"b";\r\nc', "\tx", "키 🙂", "NA", "007", ""],
)
def test_a_note_comes_back_as_typed_and_never_runs(files, note):
    table = read_table(files()[0])
    made = {"row": 0, "column": "mass", "old": "1.50", "new": 0.1 + 0.2, "decision": "correct"}
    write_log(
        table,
        Decisions(pd.DataFrame([made | {"note": note, "time": ""}])),
        "id",
        file := io.BytesIO(),
    )
    written = pd.read_csv(io.BytesIO(file.getvalue()), dtype=str, keep_default_na=False)["note"][0]
    assert not written.startswith(("=", "@", "\t"))
    file.seek(0)
    back = read_log(file, "log").decisions_on(table).frame
    assert (back["note"][0], back["new"][0]) == (note, 0.1 + 0.2)
