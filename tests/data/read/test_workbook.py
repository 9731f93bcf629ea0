import datetime
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlwt

from mahaviz import DataError
from mahaviz.data.export import write_table


def save(path, kind, **sheets):
    """Write sheets, each given as rows of cells."""
    if kind == "xls":
        book = xlwt.Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for i, row in enumerate(rows):
                for j, cell in enumerate(row):
                    sheet.write(i, j, cell)
        book.save(path)
        return
    with pd.ExcelWriter(path, engine={"xlsx": "openpyxl", "ods": "odf"}[kind]) as book:
        for name, rows in sheets.items():
            cells = pd.DataFrame([dict(enumerate(row)) for row in rows])
            cells.to_excel(book, sheet_name=name, header=False, index=False)


@pytest.fixture
def rows(clean):
    return [list(clean), *clean.to_numpy().tolist()]


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_table_among_a_title_a_total_and_a_note(rows, path, read, expect, kind):
    sheet = [["Survey"], [], *rows, ["Total", None, 90_000], [], ["Source: payroll"]]
    save(path, kind, staff=[[None, *row] for row in sheet])
    table = read()
    expect(table, "total_row")
    assert (table.reading.format, table.reading.header_row) == (kind, 3)


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_the_choice_of_sheet(rows, path, read, expect, kind):
    save(path, kind, cover=[["Read me"]], staff=rows, few=rows[:4])
    table = read()
    expect(table, "other_sheets")
    assert (table.reading.sheet, table.reading.sheets) == ("staff", ("cover", "staff", "few"))
    assert len(read(sheet="few").frame) == 3
    with pytest.raises(DataError, match='Choose from "cover", "staff" and "few"'):
        read(sheet="Staff")


def test_hidden_and_empty_sheets_are_passed_over(rows, path, read, expect):
    book = openpyxl.Workbook()
    hidden, shown = book.create_sheet("old"), book.create_sheet("staff")
    hidden.sheet_state = "hidden"
    for row in rows:
        hidden.append(row[::-1])
        shown.append(row)
    book.save(path)
    expect(read())


def test_numbers_stored_as_text(rows, path, read, expect):
    rows[1:9] = [[str(cell).replace(".", ",") for cell in row] for row in rows[1:9]]
    save(path, "xlsx", staff=rows)
    expect(read())


def test_dates_and_booleans_are_not_measurements(clean, path, read, expect):
    days = [datetime.datetime(2024, 1, day) for day in range(1, 31)]
    clean.assign(when=days, left=[True, False] * 15).to_excel(path, index=False, engine="openpyxl")
    table = read()
    expect(table)
    assert table.frame["when"][0] == "2024-01-01"
    assert table.roles.truths == ("left",)


@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
def test_merged_names_and_merged_rows(clean, path, read, engine):
    clean.index = pd.MultiIndex.from_product([list("ABC"), range(10)], names=["line", "run"])
    clean.columns = pd.MultiIndex.from_tuples(
        [("body", "size"), ("body", "trend"), ("job", "size")]
    )
    clean.to_excel(path, engine=engine)
    table = read()
    assert table.roles.measurements[-3:] == ("body size", "body trend", "job size")
    assert table.frame.iloc[:, 0].tolist() == [letter for letter in "ABC" for _ in range(10)]


@pytest.mark.parametrize(("engine", "reads_as"), [("openpyxl", "empty"), ("xlsxwriter", "0")])
def test_formulas_without_saved_values_get_a_notice(clean, path, read, engine, reads_as):
    with path.open("wb") as file:
        clean.assign(twice=[f"=2*A{i + 2}" for i in range(30)]).to_excel(
            file, index=False, engine=engine
        )
    (notice,) = read().notices
    assert (notice.code, notice.count, notice.first) == ("unsaved_formulas", 30, "D2")
    assert f"read as {reads_as}" in notice.message


def test_a_workbook_without_an_xl_folder(rows, path, read, expect):
    save(path, "xlsx", staff=rows)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(moved := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name.replace("xl/", "book/"), old.read(name).replace(b"xl/", b"book/"))
    expect(read(moved.getvalue()))


def test_a_password_is_called_that(path, read):
    package = b"\xd0\xcf\x11\xe0" + bytes(1000) + "EncryptedPackage".encode("utf-16-le")
    with pytest.raises(DataError, match="password-protected"):
        read(package)
    save(path, "xls", staff=[["a"], [1]])
    # The record after a workbook's first one becomes FILEPASS, as in an encrypted file.
    with pytest.raises(DataError, match="password-protected"):
        read(path.read_bytes().replace(b"\xe1\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\x01\x00", 1))


def test_dates_booleans_and_texts_come_back_as_they_came(clean, path, read):
    day = datetime.datetime(2024, 1, 2, 3, 4)
    clean.assign(when=day, left=True, code="007").to_excel(path, index=False, engine="openpyxl")
    write_table(read(), copy := io.BytesIO(), "xlsx")
    books = (
        openpyxl.load_workbook(io.BytesIO(data)) for data in (path.read_bytes(), copy.getvalue())
    )
    before, after = (list(book.active.values) for book in books)
    assert after == before


@pytest.mark.parametrize(
    ("form", "shown"), [("00000", "00091"), ('"P-"000', "P-091"), ("000\\-00", "000-91")]
)
def test_an_id_is_as_its_format_shows_it(clean, path, read, form, shown):
    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        clean.assign(a=91 + 7 * clean.index, share=0.2 + clean.index / 200).to_excel(
            writer, index=False
        )
        for place, code in ((3, form), (4, "0.0%")):
            style = writer.book.add_format({"num_format": code})
            writer.sheets["Sheet1"].set_column(place, place, None, style)
    table = read()
    assert (table.roles.labels, table.frame["a"][0]) == (("a",), shown)
    assert table.value_of("share", "21.4%") == table.value_of("share", "0.214") == 0.214
