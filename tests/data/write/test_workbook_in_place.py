"""A workbook comes back with everything in it. The reference is the same workbook, written by
XlsxWriter without the removed rows."""

import datetime
import io
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from mahaviz.data.write.xlsx.references import Removal, copied
from mahaviz.errors import DataError

PEOPLE = [(f"Person {k:02}", 60.0 + k * 7 % 11, 160.0 + k * 5 % 13) for k in range(20)]


def built(fill):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        fill(book)
    return file.getvalue()


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def sheets(data, **options):
    return openpyxl.load_workbook(io.BytesIO(data), **options)


def office(people):
    """A title, a table with a computed column and a total, and all that can refer to its cells."""
    last, at = len(people) + 3, {name: k for k, (name, *_) in enumerate(people, 4)}

    def fill(book):
        sheet, other = book.add_worksheet("It's data"), book.add_worksheet("Summary")
        tenths, own = book.add_format({"num_format": "0.0", "bold": True}), "'It''s data'!"
        sheet.merge_range("A1:D1", "Weighed in May", tenths)
        names = [{"header": name} for name in ("name", "kg", "cm", "ratio")]
        sheet.add_table(f"A3:D{last}", {"name": "People", "columns": names})
        for name, kg, cm in people:
            k = at[name]
            sheet.write_row(f"A{k}", [name, kg, cm], tenths)
            sheet.write_formula(f"D{k}", f'=B{k}/$C{k}+LEN("B9")*LOG10(10)', None, kg / cm + 2)
            sheet.set_row(k - 1, 15 + int(name[-2:]))
            if name[-1] in "29":
                sheet.write_comment(f"B{k}", f"Ask {name}")
                sheet.write_url(f"A{k}", f"internal:{own}C{k}", tenths, name)
        sheet.write(f"A{last + 1}", "Total")
        total = sum(kg for _, kg, _ in people)
        sheet.write_formula(f"B{last + 1}", f"=SUM(B4:B{last})", None, total)
        sheet.merge_range(f"A{last + 3}:C{last + 3}", "Checked", tenths)
        rule = {"type": "formula", "criteria": "=$B4>AVERAGE($B$4:$B$%d)" % last, "format": tenths}  # noqa: UP031
        sheet.conditional_format(f"B4:C{last}", rule)
        sheet.conditional_format(f"C4:C{last}", {"type": "data_bar", "data_bar_2010": True})
        sheet.data_validation(f"C4:C{last}", {"validate": "custom", "value": "=C4>B4"})
        sheet.insert_textbox(f"F{last + 4}", "A shape")
        sheet.print_area(0, 0, last, 3)
        book.define_name("Weights", f"={own}$B$4:$B${last}")
        other.write_formula("A1", f"={own}B{last + 1}+A9", None, total)
        other.write_formula("A2", "=MAX(Weights)", None, 70)
        other.write_formula("A3", "=SUM(People[cm])", None, 1)
        other.write_formula("A4", f"={own}C{at['Person 15']}", None, 170)
        other.write_formula("A5", "=A1*2", None, 2 * total)
        other.write("A9", 0)
        other.add_sparkline("C1", {"range": f"{own}B4:B{last}"})
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": f"={own}$B$4:$B${last}"})
        other.insert_chart("E2", chart)

    return built(fill)


def described(data):
    book, raw = sheets(data), parts(data)
    found = {"names": {name: each.attr_text for name, each in book.defined_names.items()}}
    for sheet in book:
        found[sheet.title] = {
            "cells": {
                c.coordinate: (c.value, c.number_format, c.font.b, c.comment and c.comment.text)
                for row in sheet.iter_rows()
                for c in row
            },
            "links": [(link.ref, link.location) for link in sheet._hyperlinks],
            "heights": {k: row.height for k, row in sheet.row_dimensions.items()},
            "merged": sorted(map(str, sheet.merged_cells.ranges)),
            "tables": [(t.ref, t.autoFilter.ref) for t in sheet.tables.values()],
            "rules": [(str(f.sqref), f.rules[0].formula) for f in sheet.conditional_formatting],
            "valid": [(str(v.sqref), v.formula1) for v in sheet.data_validations.dataValidation],
            "print": sheet.print_area,
        }
    marks = rb"<(?:xm:f|xm:sqref|c:f|x:Row|xdr:from><xdr:col>\d+</xdr:col>.*?<xdr:row)>([^<]*)"
    return found | {name: re.findall(marks, raw[name].replace(b"&apos;", b"'")) for name in raw}


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
@pytest.mark.parametrize("removed", [[], [0], [19], [2, 3, 4, 9], [0, 1, 18, 19]])
def test_everything_follows_its_cells(patched, removed):
    people = [*PEOPLE[:7], ("Person 07", 99.5, PEOPLE[7][2]), *PEOPLE[8:]]
    found, _ = patched(office(PEOPLE), {(7, "kg"): 99.5}, removed)
    assert described(found) == described(
        office([p for k, p in enumerate(people) if k not in removed])
    )


def test_other_parts_are_the_same_bytes(patched):
    original = office(PEOPLE)
    assert patched(original)[0] == original
    before, after = parts(original), parts(patched(original, {(7, "kg"): None})[0])
    assert before.keys() == after.keys()
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {"xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml"}


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
def test_only_outdated_results_are_dropped_and_they_are_named(patched):
    found, notices = patched(office(PEOPLE), {(7, "kg"): 99.5})
    formulas, values = sheets(found), sheets(found, data_only=True)
    empty = [
        f"{sheet.title}!" * (sheet.title == "Summary") + cell.coordinate
        for sheet in formulas
        for row in sheet.iter_rows()
        for cell in row
        if cell.data_type == "f" and values[sheet.title][cell.coordinate].value is None
    ]
    assert empty == ["D11", "B24", "Summary!A1", "Summary!A2", "Summary!A3", "Summary!A5"]
    assert notices.keys() == {"outdated_formulas"}
    assert (notices["outdated_formulas"].count, notices["outdated_formulas"].cells[0]) == (6, "D11")
    assert formulas.calculation.fullCalcOnLoad


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
def test_a_reference_to_a_removed_cell_breaks_as_in_a_spreadsheet_and_is_named(patched):
    found, notices = patched(office(PEOPLE), removed=[15])
    assert sheets(found)["Summary"]["A4"].value == "='It''s data'!#REF!"
    assert notices["broken_formulas"].cells == ("Summary!A4",)


def test_a_removed_name_stays_nowhere_in_the_file(patched):
    found, _ = patched(office(PEOPLE), removed=[2, 5])
    everything = b"".join(parts(found).values())
    assert [k for k in range(20) if b"Person %02d" % k not in everything] == [2, 5]


def plain(more=lambda book, sheet: None):
    def fill(book):
        sheet = book.add_worksheet()
        for k, row in enumerate([("name", "kg", "cm"), *PEOPLE]):
            sheet.write_row(k, 0, row)
        more(book, sheet)

    return built(fill)


def rezipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, part in content.items():
            archive.writestr(name, part)
    return file.getvalue()


def test_a_filled_down_formula_outlives_its_first_cell(patched):
    def fill(_, sheet):
        sheet.write("D1", "sum")
        for k, (_, kg, cm) in enumerate(PEOPLE, 2):
            sheet.write_formula(f"D{k}", "=X", None, kg + cm)

    content, name = parts(plain(fill)), "xl/worksheets/sheet1.xml"
    first = b'<f t="shared" ref="D2:D21" si="0">B2+$C2+$B$9</f>'
    content[name] = content[name].replace(b"<f>X</f>", first, 1)
    content[name] = content[name].replace(b"<f>X</f>", b'<f t="shared" si="0"/>')
    content["xl/calcChain.xml"] = b"<calcChain/>"
    link = b'<Relationship Id="c" Type="x/calcChain" Target="calcChain.xml"/></Relationships>'
    links = "xl/_rels/workbook.xml.rels"
    content[links] = content[links].replace(b"</Relationships>", link)
    found, _ = patched(rezipped(content), removed=[0])
    due = [f"=B{k}+$C{k}+$B$8" for k in range(2, 21)]
    assert [cell.value for cell in sheets(found).active["D"][1:]] == due
    assert not any(b"calcChain" in name.encode() + part for name, part in parts(found).items())


def test_cells_and_rows_that_give_no_place_are_counted(patched):
    content, name = parts(plain()), "xl/worksheets/sheet1.xml"
    content[name] = re.sub(rb' r="\w+"', b"", content[name])
    found, _ = patched(rezipped(content), {(4, "cm"): 1.0}, [1])
    due = [PEOPLE[0], *PEOPLE[2:4], (*PEOPLE[4][:2], 1), *PEOPLE[5:]]
    assert list(sheets(found).active.values)[1:] == due


def test_a_new_value_has_the_type_of_its_column(patched):
    def fill(book, sheet):
        clock = book.add_format({"num_format": "[h]:mm:ss"})
        sheet.write_row("D1", ["dose", "lap", "rate"])
        for k in range(20):
            sheet.write(k + 1, 3, f"{k % 7 + 1.5} mg")
            sheet.write(k + 1, 5, f"{k % 9},25")
            if k != 5:
                sheet.write(k + 1, 4, datetime.timedelta(seconds=4000 + k * k), clock)
        sheet.write("B2", "6O.5")

    changes = {(0, "kg"): 60.5, (1, "dose"): 7.0, (2, "dose"): "=1+1", (5, "lap"): 3725.0}
    sheet = sheets(patched(plain(fill), changes | {(0, "rate"): 1.125})[0]).active
    assert sheet["F2"].value == 1.125  # as text, it would be a thousand among decimal commas
    found = [(sheet[name].value, sheet[name].data_type) for name in ("B2", "D3", "D4", "E7")]
    lap = datetime.timedelta(seconds=3725)
    assert found == [(60.5, "n"), ("7 mg", "s"), ("=1+1", "s"), (lap, "d")]


def test_a_merged_cell_keeps_its_value_for_the_other_rows(patched):
    def fill(book, sheet):
        sheet.write_row("D1", ["site", "dose"])
        for k in range(10):
            sheet.merge_range(2 * k + 1, 4, 2 * k + 2, 4, k + 0.5, book.add_format())
        for k in range(4):
            sheet.merge_range(5 * k + 1, 3, 5 * k + 5, 3, f"site {k}", book.add_format())

    sheet = sheets(patched(plain(fill), {(3, "dose"): 9.0}, [0])[0]).active
    assert [cell.value for cell in sheet["D"][1:6]] == ["site 0", None, None, None, "site 1"]
    assert [cell.value for cell in sheet["E"][1:6]] == [0.5, 1.5, 9, 2.5, None]
    assert {"D2:D5", "D6:D10", "E5:E6"} <= set(map(str, sheet.merged_cells.ranges))


def test_a_transposed_sheet_loses_columns(patched):
    def across(people):
        def fill(book):
            sheet = book.add_worksheet()
            for k, column in enumerate([("name", "kg", "cm"), *people]):
                sheet.write_column(0, k, column)
                sheet.set_column(k, k, 5 + int(column[1]) if k else 30)
            end = xl_col_to_name(len(people))
            book.add_worksheet().write_formula("A1", f"=SUM(Sheet1!B2:{end}2)")

        return built(fill)

    found, _ = patched(across(PEOPLE), {(4, "cm"): 1.0}, [0, 2], transpose=True)
    due = across([PEOPLE[1], PEOPLE[3], (*PEOPLE[4][:2], 1.0), *PEOPLE[5:]])
    assert described(found) == described(due)
    widths = [
        {k: c.width for k, c in sheets(f).active.column_dimensions.items()} for f in (found, due)
    ]
    assert widths[0] == widths[1]


def test_what_cannot_be_kept_is_named(patched):
    def fill(book, sheet):
        sheet.write_row("A22", ["Total", sum(p[1] for p in PEOPLE), sum(p[2] for p in PEOPLE)])
        sheet.write("F5", "ask again")
        book.add_worksheet().write_formula("A1", '=INDIRECT("Sheet1!B9")', None, 1)

    _, notices = patched(plain(fill), removed=[3])
    assert (notices["old_totals"].lines, notices["notes_removed"].lines) == ((22,), (5,))
    assert notices["unfollowed_formulas"].cells == ("Sheet2!A1",)


def test_a_part_of_an_array_formula_is_refused(patched):
    def fill(_, sheet):
        sheet.write("D1", "twice")
        sheet.write_array_formula("D2:D21", "{=2*B2:B21}", None, 120)

    with pytest.raises(DataError, match="D2"):
        patched(plain(fill), {(3, "twice"): 1.0})
    assert sheets(patched(plain(fill), removed=[3])[0]).active["D2"].value.ref == "D2:D20"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("A2+A5+$A$9", "A2+A3+$A$7"),
        ("SUM(A3:B9,A1:A4,A:A,5:9)", "SUM(A3:B7,A1:A2,A:A,3:7)"),
        ("SUM(A3:A4)+A3", "SUM(#REF!)+#REF!"),
        ("SUM(A5:A1048576)", "SUM(A3:A1048576)"),
        ("DATA!A9+'data'!A9+Other!A9+[1]data!A9", "DATA!A7+'data'!A7+Other!A9+[1]data!A9"),
        ('"A9"&LOG10(A9)&1E9&Tax_A9&A9_x', '"A9"&LOG10(A7)&1E9&Tax_A9&A9_x'),
        ("Q9[[#This Row],[A9]]+'A9 x'!A9+데이터!A9", "Q9[[#This Row],[A9]]+'A9 x'!A9+데이터!A9"),
        ("_xlfn.ANCHORARRAY(A9)+A9:INDEX(B:B,9)", "_xlfn.ANCHORARRAY(A7)+A7:INDEX(B:B,9)"),
    ],
)
def test_references_without_rows_3_and_4(before, after):
    assert Removal("data", [3, 4], across=False).formula(before, "data") == after


def test_a_copied_formula_moves_as_openpyxl_moves_it():
    formula = 'SUM($A1:B$2,C:C,$3:4,Other!Z9)&"A1"'
    due = openpyxl.formula.translate.Translator(f"={formula}", "A1").translate_formula("C6")
    assert f"={copied(formula, 5, 2)}" == due
