import codecs
import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mahaviz import DataError
from mahaviz.data import export
from mahaviz.data.export import write_csv, write_xlsx
from mahaviz.data.read import read_table

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "\uff1d1+1"]
TEXTS = ["키", 'a "b", c', "two\nlines", "<b>&amp;</b>", "<r>a & b</r>", "mailto:a", "-1.5", "007"]


def written(writer, frame, **options):
    writer(frame, file := io.BytesIO(), **options)
    return file.getvalue()


def csv_rows(frame):
    return list(csv.reader(io.StringIO(written(write_csv, frame).decode("utf-8-sig"))))


def sheet_rows(frame):
    return list(openpyxl.load_workbook(io.BytesIO(written(write_xlsx, frame))).active.rows)


@pytest.mark.parametrize("text", FORMULAS)
def test_csv_puts_an_apostrophe_before_a_formula(text):
    assert csv_rows(pd.DataFrame({text: [text]})) == [[f"'{text}"], [f"'{text}"]]


def test_csv_keeps_other_text_and_negative_numbers():
    rows = csv_rows(pd.DataFrame({"text": TEXTS, "x": -2.5}))
    assert rows[1:] == [[text, "-2.5"] for text in TEXTS]


def test_csv_is_marked_as_utf8_unless_it_is_ascii_for_a_program():
    plain, korean = pd.DataFrame({"a": ["b"]}), pd.DataFrame({"a": ["키"]})
    assert written(write_csv, plain).startswith(codecs.BOM_UTF8)
    assert written(write_csv, korean, mark_ascii=False).startswith(codecs.BOM_UTF8)
    assert not written(write_csv, plain, mark_ascii=False).startswith(codecs.BOM_UTF8)


def test_xlsx_holds_every_text_as_typed():
    texts = [*FORMULAS, "{=1+1}", *TEXTS]
    cells = [row[0] for row in sheet_rows(pd.DataFrame({"=A1": texts}))]
    assert [cell.value for cell in cells] == ["=A1", *texts]
    assert {cell.data_type for cell in cells} == {"s"}


def test_xlsx_leaves_missing_and_infinite_cells_empty():
    frame = pd.DataFrame({"x": [1.5, np.nan, np.inf], "t": ["a", None, "c"], "b": True})
    values = [[cell.value for cell in row] for row in sheet_rows(frame)[1:]]
    assert values == [[1.5, "a", True], [None, None, True], [None, "c", True]]


@pytest.mark.parametrize("writer", [write_csv, write_xlsx])
def test_a_download_reads_back(writer, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(10_050, 2)), columns=["키", "b"])
    path = tmp_path / "table"
    path.write_bytes(written(writer, frame))
    pd.testing.assert_frame_equal(read_table(path).frame, frame, rtol=1e-15)


def test_a_large_workbook_is_refused_in_favour_of_csv():
    frame = pd.DataFrame(np.zeros((export.XLSX_CELLS // 10 + 1, 10), dtype=np.int8))
    with pytest.raises(DataError, match=r"500,000\. Download it as CSV"):
        write_xlsx(frame, io.BytesIO())


def table_of(tmp_path, content):
    (path := tmp_path / "table").write_bytes(content)
    return read_table(path)


GERMAN = "Nr;Größe;Karte\r\n" + "".join(
    f"{i:06};1.{i:03},50;{2**62 + 7 * i}\r\n" for i in range(1, 13)
)


def test_a_file_comes_back_in_its_own_dialect(tmp_path):
    table = table_of(tmp_path, GERMAN.encode("cp1252"))
    assert export.has_own_dialect(table)
    assert (
        written(export.write_table, table, own_dialect=True).split()
        == GERMAN.encode("cp1252").split()
    )


def test_changes_drops_and_extra_columns_leave_other_cells_alone(tmp_path):
    table = table_of(tmp_path, GERMAN.encode())
    options = {
        "changes": {(1, "Größe"): 2.5, (2, "Größe"): None},
        "dropped": [0],
        "extra": pd.DataFrame({"d": np.arange(12) / 2}),
    }
    assert written(export.write_table, table, **options).decode("utf-8-sig").split()[1:4] == [
        f"000002,2.5,{2**62 + 14},0.5",
        f"000003,,{2**62 + 21},1",
        f"000004,1004.50,{2**62 + 28},1.5",
    ]
    book = openpyxl.load_workbook(
        io.BytesIO(written(export.write_table, table, format="xlsx", **options))
    )
    assert list(book.active.values)[3] == ("000004", 1004.5, str(2**62 + 28), 1.5)


def test_a_text_past_the_cell_limit_is_cut_with_a_notice():
    frame = pd.DataFrame({"note": ["a" * 40_000], "x": [1.5]})
    book = openpyxl.load_workbook(io.BytesIO(written(write_xlsx, frame)))
    text, number = list(book["rows"].values)[1]
    assert (len(text), text[-5:], number) == (32_767, "[cut]", 1.5)
    assert '"note"' in book["notices"]["A1"].value
