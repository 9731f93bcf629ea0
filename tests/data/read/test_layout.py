"""The table is found among titles, units, totals and notes."""

import numpy as np
import pandas as pd
import pytest

from mahaviz import DataError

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
    table = read(text.replace("\n", "\nbarefoot,yearly,gross\n", 1))
    expect(table, "header_row", names=["barefoot", "yearly", "gross"])
    assert "height" in read(**table.notices[0].remedies[0].settings).frame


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


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Body,,Job\nsize,trend,size", ["Body size", "Body trend", "Job size"]),
        ("Body,Body,Job\nheight,change,pay", ["Body height", "Body change", "Job pay"]),
        ("height,Job,\n,change,pay", ["height", "Job change", "Job pay"]),
        ("2023,2023,2024\na,b,a", ["2023 a", "2023 b", "2024 a"]),
        ("Old,Old,New\nL,R,L\nt,t,t", ["Old L t", "Old R t", "New L t"]),
        ("size,size,pay\ncm,in,EUR", ["size cm", "size in", "pay EUR"]),
    ],
)
def test_names_in_several_rows_are_joined(text, read, expect, header, names):
    expect(
        read("Staff survey\n" + text.replace("height,change,pay", header)),
        "header_row",
        names=names,
    )


def test_names_over_years(clean, read):
    body = clean.assign(more=clean["pay"] + 1).to_csv(index=False, header=False)
    table = read("Sales,,Cost,\n2022,2023,2022,2023\n" + body)
    assert list(table.frame) == ["Sales 2022", "Sales 2023", "Cost 2022", "Cost 2023"]


def test_questions_under_short_names_describe_the_columns(text, read, expect):
    table = read(
        text.replace("\n", "\nHow tall are you?,How much did it change?,What is your pay?\n", 1)
    )
    expect(table, "header_row")
    assert table.origin.descriptions["pay"] == "What is your pay?"


@pytest.mark.parametrize(
    "row", ["S0,lost,hemolysed,retest", "S0,-,-,-", "Ann,n.d.,<LOD,pending", "S0,later,,", "S0,,,"]
)
@pytest.mark.parametrize("place", [1, 9, 31])
@pytest.mark.parametrize("gap", [[], [""]])
def test_a_row_of_words_stays_wherever_it_is(clean, read, row, place, gap):
    lines = clean.rename(index=lambda i: f"S{i + 1}").to_csv(index_label="id").splitlines()
    table = read("\n".join([*lines[:place], *gap, row, *lines[place:], ""]))
    assert (list(table.frame), len(table.frame)) == (["id", *clean], 31)


def with_subtotals(clean, label, leading):
    lines = ["shop,height,change,pay\n"]
    for block in (clean[:8], clean[8:19], clean[19:]):
        total = ",".join([label.format(len(block)), *map(str, block.sum().round(2))]) + "\n"
        rows = block.rename(index="Shop {}".format).to_csv(header=False)
        lines += [total, rows] if leading else [rows, total]
    return "".join(lines)


@pytest.mark.parametrize("label", ["Subtotal", "Total", "Area {} Total", "Razem", "Area {}", ""])
@pytest.mark.parametrize("leading", [True, False])
@pytest.mark.parametrize("grand", [True, False])
def test_subtotals(clean, read, expect, label, leading, grand):
    closing = ",".join(["Everything", *map(str, clean.sum().round(2))]) * grand
    table = read(with_subtotals(clean, label, leading) + closing)
    expect(table, "total_row")
    assert len(read(**table.notices[0].remedies[0].settings).frame) == 33 + grand


@pytest.mark.parametrize("label", ["Total", "전국"])
def test_a_total_on_top(clean, read, expect, label):
    head, body = clean.rename(index="Shop {}".format).to_csv().split("\n", 1)
    expect(
        read("\n".join([head, ",".join([label, *map(str, clean.sum().round(2))]), body])),
        "total_row",
    )


def test_total_as_an_ordinary_value(clean, read, expect):
    expect(read(clean.assign(eclipse=["total", "partial", "annular"] * 10).to_csv(index=False)))


@pytest.mark.parametrize("answer", ["n", "all", "max"])
def test_an_answer_that_sounds_like_a_summary_in_the_last_rows(read, answer):
    rows = [f"{60 + k % 7},{min(85 + k // 4, 93)},{answer if k % 5 else 'y'}" for k in range(44)]
    rows[-1] = f"66,93,{answer}"  # the greatest of both columns
    assert len(read("\n".join(["age,year,smoker", *rows])).frame) == 44


def test_years_of_earlier_centuries_as_names(read):
    table = read("1850,1860,1880,1900,1950\n" + "0.1,0.4,0.2,0.7,0.3\n0.5,0.2,0.6,0.1,0.9\n" * 5)
    assert list(table.frame) == ["1850", "1860", "1880", "1900", "1950"]


def test_first_and_last_rows_by_the_files_own_lines(text, clean, read):
    content = '"Two\nlines"\n' + text + "Total,1,2\n"
    whole, part = read(content), read(first_row=6, last_row=34)
    assert (whole.reading.header_row, whole.lines[[0, -1]].tolist()) == (3, [4, 33])
    assert (list(part.frame), part.lines[[0, -1]].tolist()) == (list(clean), [6, 34])
    assert [s.lines.tolist() for s in part.origin.skipped if s.reason == "by_hand"] == [[4, 5]]


def test_a_table_of_rating_words_alone(read):
    words = np.random.default_rng(0).choice(
        ["Agree", "Strongly agree", "Disagree", "Neutral"], (20, 3)
    )
    table = read("q1;q2;q3\n" + "\n".join(map(";".join, words)))
    assert (table.roles.measurements, len(table.frame)) == (("q1", "q2", "q3"), 20)


def test_names_that_look_like_values(read):
    rows = "".join(f"0:2{i * i % 7}:1{i},0:5{i * 3 % 10}:00\n" for i in range(10))
    assert read("5K,10K\n" + rows).roles.measurements == ("5K", "10K")


def spectra(names, count=12):
    rng = np.random.default_rng(0)
    peak = np.exp(-(np.linspace(-2, 2, len(names)) ** 2))
    rows = peak * rng.uniform(0.5, 1, (count, 1)) + rng.normal(0, 0.01, (count, len(names)))
    return pd.DataFrame(rows.round(4), columns=names)


@pytest.mark.parametrize(
    "names",
    [
        [f"{v:.6f}" for v in np.geomspace(1100, 2500, 30)],
        [f"{v:.1f}" for v in np.linspace(4000, 400, 30)],
        [f"{v:.2f} nm" for v in np.geomspace(400.12, 900, 30)],
        [f"{v:.3f}" for v in np.linspace(9.5, 0.5, 30)],
        ["2024", "2023", "2022"],
    ],
)
@pytest.mark.parametrize("labelled", [True, False])
def test_names_that_are_a_series_of_numbers(read, names, labelled):
    frame = spectra(names).rename(index="S{}".format).rename_axis("sample")
    table = read(frame.to_csv(index=labelled))
    assert (list(table.roles.measurements), len(table.frame)) == (names, 12)


def test_rising_spectra_without_names_lose_no_row(read):
    rows = np.linspace(1, 2, 30) * np.random.default_rng(0).uniform(1, 2, (12, 1))
    assert len(read(pd.DataFrame(rows.round(4)).to_csv(index=False, header=False)).frame) == 12


@pytest.mark.parametrize("axis", ["Wavelength (nm)", "cm-1", "x"])
def test_spectra_in_columns_are_offered_the_other_way_round(read, axis):
    frame = spectra(list(range(1100, 1500, 2))).rename(index="S{}".format).T.rename_axis(axis)
    (offer,) = read(frame.to_csv()).notices
    table = read(frame.to_csv(), **offer.remedies[0].settings)
    assert (len(table.frame), len(table.roles.measurements)) == (12, 200)


@pytest.mark.parametrize(
    "title",
    [
        "Staff survey 2024",
        "Staff survey, spring, 2024",
        "Survey,Unit 4,Draft",
        "Table 3. Height, change and pay by year, 2019 to 2024,,",
        "Exported,2024-03-05,14:02",
    ],
)
def test_a_title_that_touches_the_header(text, read, clean, title):
    pd.testing.assert_frame_equal(read(f"{title}\n{text}").frame, clean)


@pytest.mark.parametrize(
    "content",
    [
        "Dear Ms Ito,\n\nThank you for your order of 12 March. We sent 3 boxes and\n"
        "the other 2 will follow within 10 days, as we agreed on the phone.\n\nYours,\nThe shop\n",
        "Dear Sam,\n\nThe total is 450, due on 3 May.\nCall 555 1234 if you like.\n\nBest, Jo\n",
        "Minutes of 4 May\n1. The board met at 10 in the small room.\n"
        "2. It agreed to spend 4500 on the roof, and 300 on paint.\n3. We meet on 8 June.\n",
        "In 2019 we sold 40 units.\nIn 2020 the number fell to 31, mostly abroad.\n"
        "By 2021 it was back at 44 and still rising.\nWe expect 50 next year.\n",
    ],
)
def test_prose_is_no_table(read, content):
    with pytest.raises(DataError, match="not a table"):
        read(content)


def test_a_comment_with_the_separator_costs_no_number(clean, read):
    comments = ["fell ill, left the study" if i == 2 else "ok" for i in range(30)]
    table = read(clean.assign(comment=comments).to_csv(index=False).replace('"', ""))
    pd.testing.assert_frame_equal(table.frame[list(clean)], clean)
    assert table.notices[0].rows.positions.tolist() == [2]


@pytest.mark.parametrize(
    "below",
    [
        "TS,Volts,unitless,W/m^2\n,Min,WVc,Tot\n",
        "UTC,degC,Nm,l/min\nsample,mean,mean,mean\n",
    ],
)
def test_a_loggers_lines_below_the_names(clean, read, below):
    times = pd.date_range("2024", periods=30, freq="h", name="TIMESTAMP")
    header, body = clean.set_index(times).to_csv(lineterminator="\n").split("\n", 1)
    table = read(f"TOA5,Site,CR1000,1,Std,CPU:x\n{header}\n{below}{body}")
    pd.testing.assert_frame_equal(table.frame[list(clean)], clean)


def test_a_title_as_wide_as_a_narrow_table(clean, read):
    labelled = clean[["height"]].rename(index="p{}".format).rename_axis("id")
    assert list(read("Quality report,March\n" + labelled.to_csv()).frame) == ["id", "height"]


def test_falling_years_among_the_values_below_them(clean, read):
    counts = (clean.abs() * 13).round().astype(int).set_axis([2023, 2022, 2021], axis=1)
    assert list(read(counts.rename(index="R{}".format).to_csv()).frame)[1:] == [
        "2023",
        "2022",
        "2021",
    ]
