"""Replaying a log of decisions, in the library and on the command line."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

import mahaviz
from mahaviz.analysis.decision_log import read_log, write_log
from mahaviz.analysis.decisions import Decisions
from mahaviz.cli import main
from mahaviz.data.read import read_table
from mahaviz.data.table import table_from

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


def test_only_another_format_leaves_lines_out_and_says_so(files, capsys):
    table, log, out = files(table="Weighed in May\r\n\r\n" + TABLE)
    command = ["clean", str(table), "--decisions", str(log), "-o"]
    assert main([*command, str(out)]) == 0
    assert out.read_bytes().startswith(b"Weighed in May\r\n\r\nid,")
    assert not capsys.readouterr().err
    out = out.with_suffix(".xlsx")
    assert main([*command, str(out)]) == 0
    with pytest.warns(UserWarning, match="1 other line") as warned:
        mahaviz.clean(table, log, out)
    assert capsys.readouterr().err == f"{warned[0].message}\n"


def test_a_workbook_with_macros_is_kept_under_its_own_ending(files, tmp_path):
    table, log, _ = files()
    (tmp_path / "vbaProject.bin").write_bytes(b"macros")
    with xlsxwriter.Workbook(book := tmp_path / "t.xlsm") as written:
        written.add_vba_project(tmp_path / "vbaProject.bin")
        sheet = written.add_worksheet()
        for k, row in enumerate(TABLE.split()):
            sheet.write_row(k, 0, row.split(","))
    mahaviz.clean(book, log, out := tmp_path / "out.xlsm")
    with zipfile.ZipFile(out) as archive:
        assert archive.read("xl/vbaProject.bin") == b"macros"
    with pytest.warns(UserWarning, match="table alone"):
        mahaviz.clean(book, log, tmp_path / "out.xlsx")
    with pytest.raises(mahaviz.DataError, match="macros"):
        mahaviz.clean(table, log, out)


@pytest.mark.parametrize("label", [None, "site"])
def test_a_log_is_refused_where_rows_without_a_label_of_their_own_have_shifted(tmp_path, label):
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (40, 6)), columns=list("abcdef"))
    frame = frame.assign(site="north")
    frame.loc[8:12, "a"] = 5
    made = {"row": 10, "column": "a", "old": "5", "new": np.nan, "decision": "exclude"}
    with (log := tmp_path / "log.csv").open("wb") as file:
        decisions = Decisions(pd.DataFrame([made | dict.fromkeys(["note", "time", "typed"], "")]))
        write_log(table_from(frame), decisions, label, file)
    for same in (frame, frame.assign(g=1.5)[[*"gfedcba", "site"]], frame.drop(columns="b")):
        assert 10 not in mahaviz.clean(same, log).index
    for shifted in (frame.drop(0), pd.concat([frame[:1], frame])):
        with pytest.raises(mahaviz.DataError, match="other cells of row 11"):
            mahaviz.clean(shifted, log)


def test_a_label_of_the_first_release_lacks_its_format(files, tmp_path):
    with xlsxwriter.Workbook(book := tmp_path / "t.xlsx") as written:
        sheet, padded = written.add_worksheet(), written.add_format({"num_format": '"P-"00000'})
        sheet.write_row(0, 0, ["id", "mass"])
        for k in range(1, 12):
            sheet.write(k, 0, 90 + k, padded)
            sheet.write(k, 1, 1.5)
    assert mahaviz.clean(book, files("1,91,mass,1.5,,exclude,,\n")[1]).id[0] == "P-00092"
    with pytest.raises(mahaviz.DataError, match="row 2 is not"):
        mahaviz.clean(book, files("2,91,mass,1.5,,exclude,,\n")[1])


WEIGHTS = "id,weight\np0,3100 g\n" + "".join(f"p{k},3.{k} kg\n" for k in range(1, 10))


def test_a_log_of_the_first_release_corrects_in_the_unit_of_the_old_cell(files):
    table, log, out = files("1,p0,weight,3100 g,3200,correct,,\n", WEIGHTS)
    assert mahaviz.clean(table, log, out).weight[0] == 3.2
    assert out.read_text() == WEIGHTS.replace("3100", "3200")


def test_a_typed_cell_must_agree_with_its_number(files):
    header = "row,column,old,new,decision,typed\n"
    table, log, out = files("1,weight,3100 g,3.2,correct,3.2 kg\n", WEIGHTS, header)
    mahaviz.clean(table, log, out)
    assert out.read_text() == WEIGHTS.replace("3100 g", "3.2 kg")
    for typed in ("3.3 kg", "=1+1"):
        with pytest.raises(mahaviz.DataError, match="Make them agree"):
            mahaviz.clean(*files(f"1,weight,3100 g,3.2,correct,{typed}\n", WEIGHTS, header))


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
        Decisions(pd.DataFrame([made | {"note": note, "time": "", "typed": ""}])),
        "id",
        file := io.BytesIO(),
    )
    written = pd.read_csv(io.BytesIO(file.getvalue()), dtype=str, keep_default_na=False)["note"][0]
    assert not written.startswith(("=", "@", "\t"))
    file.seek(0)
    back = read_log(file, "log").decisions_on(table).frame
    assert (back["note"][0], back["new"][0]) == (note, 0.1 + 0.2)
