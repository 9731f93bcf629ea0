import datetime

import openpyxl
import pandas as pd
import pytest
import xlwt

from mahaviz import DataError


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
