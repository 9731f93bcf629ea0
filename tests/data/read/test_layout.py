"""The table is found among titles, units, totals and notes."""

import numpy as np
import pytest

NAMELESS = ["x1", "x2", "x3"]


@pytest.mark.parametrize(
    "above",
    [
        "Staff survey 2024\n",
        "Staff survey,,\n,,\n",
        '"Made on 3 May, 2024"\nUnit: euros\n\n',
        "# exported 2024-05-03\n# version 2\n",
        "Year,2024\nOffice,North\n\n",
    ],
)
def test_titles(text, read, expect, above):
    table = read(above + text)
    expect(table)
    assert table.reading.header_row == above.count("\n") + 1


@pytest.mark.parametrize("below", ["Source: payroll\n", ",,\n* provisional,,\n", "\nEnd of list"])
def test_notes(text, read, expect, below):
    expect(read(text + below))


def test_a_row_of_units(text, read, expect):
    expect(read(text.replace("\n", "\ncm,(%),EUR\n", 1)))


def test_a_second_line_of_names_gets_a_notice(text, read, expect):
    expect(read(text.replace("\n", "\nbarefoot,yearly,gross\n", 1)), "header_row")


def test_a_first_row_of_stray_words_stays_a_row(text, clean, read):
    table = read(text.replace("\n", "\ntbd,tbd,tbd\n", 1))
    np.testing.assert_array_equal(table.frame[1:], clean)


def test_no_header(clean, read, expect):
    content = clean.to_csv(index=False, header=False)
    expect(read(content), "no_header", names=NAMELESS)
    expect(read(content, header_row=0), names=NAMELESS)


def test_a_chosen_header_row(clean, read, expect):
    names = ["12", "7", "40"]
    expect(read("1,2,3\n" + clean.to_csv(index=False, header=names), header_row=2), names=names)


def test_years_as_names(clean, read, expect):
    names = ["2021", "2022", "2023"]
    expect(read(clean.to_csv(index=False, header=names)), "header_row", names=names)


def test_repeated_and_empty_names(clean, read, expect):
    content = clean.to_csv(index=False, header=["a", "a", ""])
    expect(read(content), names=["a", "a (2)", "column 3"])


def test_names_are_tidied(clean, read, expect):
    content = clean.to_csv(index=False, header=[" a ", "two\nlines", "\u1112\u1161"])
    expect(read(content), names=["a", "two lines", "하"])


def test_files_joined_end_to_end(clean, read, expect):
    expect(read(clean[:12].to_csv(index=False) + clean[12:].to_csv(index=False)))


def test_a_second_table_is_left_out_with_a_notice(text, read, expect):
    expect(read(text + "\nlow,middle,high\n1,2,3\n4,5,6\n"), "skipped_lines")


@pytest.mark.parametrize(
    "label", ["Total", "TOTAL:", "Grand Total", "Total pay", "Mean", "합계", ""]
)
def test_a_closing_total(clean, read, expect, label):
    content = clean.rename(index="Shop {}".format).to_csv()
    table = read(content + ",".join([label, *map(str, clean.sum().round(2))]))
    expect(table, "total_row")
    assert "line 32" in table.notices[0].message


def test_a_total_whose_label_stands_in_a_number_column(text, clean, read, expect):
    expect(read(f"{text}Total,,{clean['pay'].sum()}\nSource: payroll\n"), "total_row")


@pytest.mark.parametrize("label", ["Total Energies", "Max", "Summer"])
def test_a_last_row_that_only_sounds_like_a_total(clean, read, expect, label):
    expect(read(clean.rename(index=lambda i: label if i == 29 else f"Shop {i}").to_csv()))
