"""Every way to save the clean table as text gives the clean table."""

import numpy as np
import pandas as pd
import pytest

KOREAN = ["키", "몸무게", "급여"]
WESTERN = ["Größe", "Température °C", "coût €"]
GERMAN = str.maketrans(",.", ".,")


def lines(clean, form, header="height,change,pay"):
    return "\n".join([header, *(form.format(*row) for row in clean.itertuples(index=False)), ""])


@pytest.mark.parametrize(
    ("character", "name"),
    [(",", "comma"), (";", "semicolon"), ("\t", "tab"), ("|", "pipe"), (" ", "space")],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_separators_and_line_ends(text, read, expect, character, name, end):
    table = read(text.replace(",", character).replace("\n", end))
    expect(table)
    assert table.reading.separator == name


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.rstrip(),
        lambda t: t + "\n\n,,\n",
        lambda t: t.replace("\n", "\r\r\n"),
        lambda t: t.replace("\n", "\n,,\n", 5),
        lambda t: t.replace("\n", ",\n"),
        lambda t: t.replace(",", ", "),
        lambda t: t.replace(",", "    "),
        lambda t: "sep=;\n" + t.replace(",", ";"),
        lambda t: t.replace(",", ";").replace(".", ","),
        lambda t: t.replace(",", "\t").replace(".", ",").replace("\n", "\r\n"),  # pasted cells
        lambda t: "".join(f",{line}\n" for line in t.splitlines()),
        lambda t: '"' + t.rstrip().replace(",", '","').replace("\n", '"\n"') + '"\n',
    ],
)
def test_other_spellings_of_the_same_table(text, read, expect, change):
    expect(read(change(text)))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", KOREAN),
        ("utf-8-sig", KOREAN),
        ("utf-16", KOREAN),
        ("cp949", KOREAN),
        ("utf-8", WESTERN),
        ("cp1252", WESTERN),
    ],
)
def test_encodings(clean, read, expect, encoding, names):
    expect(read(clean.to_csv(index=False, header=names).encode(encoding)), names=names)


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16-le"])
def test_a_chosen_encoding(clean, read, expect, encoding):
    names = ["身長", "体重", "給与"]
    content = clean.to_csv(index=False, header=names).encode(encoding)
    expect(read(content, encoding=encoding), names=names)


def test_signs_and_thousands_separators(clean, read, expect):
    expect(read(lines(clean, '{},{}%," ${:,.2f} "')))
    expect(read(lines(clean, "{};{} %;{:,} €", "height;change;pay").translate(GERMAN)))


def test_the_decimal_mark_is_decided_for_the_whole_file(read):
    assert read("a;b\n3.089;1,5\n4.100;2,25\n").frame["a"].tolist() == [3089, 4100]
    assert read("a;b\n3.089;1.5\n4.100;2.25\n").frame["a"].tolist() == [3.089, 4.1]


def test_an_ambiguous_decimal_mark_is_named_with_its_remedy(read):
    content = "a\tb\n1,711\t6,091\n1,688\t6,812\n1,758\t7,218\n"
    table = read(content)
    (notice,) = table.notices
    assert table.frame["a"][0] == 1711
    assert '"1,711"' in notice.message
    corrected = read(content, **notice.remedies[0].settings)
    assert (corrected.frame["a"][0], corrected.notices) == (1.711, ())


def test_one_column_with_decimal_commas(clean, read):
    column = clean[["height"]].mask(clean["height"] > 170, axis=0)
    table = read(column.to_csv(index=False, sep=";", decimal=",", na_rep="NA"))
    pd.testing.assert_frame_equal(table.frame, column)


@pytest.mark.parametrize("word", ["", "NA", "n/a", "NaN", "null", "#N/A", "#DIV/0!", "-", ".", "?"])
def test_spellings_of_missing(clean, read, word):
    clean["height"] = clean["height"].mask(clean.index == 3)
    table = read(clean.to_csv(index=False, na_rep=word))
    pd.testing.assert_frame_equal(table.frame, clean)
    assert not table.notices


@pytest.mark.parametrize("row", [0, 7, 29])
@pytest.mark.parametrize(("cell", "code"), [("tbd", "stray_text"), ("-Inf", "infinite_values")])
def test_a_word_or_an_infinity_costs_its_cell_alone(clean, read, row, cell, code):
    clean["height"] = clean["height"].mask(clean.index == row)
    table = read(clean.to_csv(index=False, na_rep=cell))
    pd.testing.assert_frame_equal(table.frame, clean)
    (notice,) = table.notices
    assert notice.code == code
    assert '"height"' in notice.message
    assert f"row {row + 1}" in notice.message


def test_a_word_deep_in_a_long_file(read):
    values = np.random.default_rng(0).normal(size=(70_000, 2)).round(3)
    values[50_000, 1] = np.nan
    table = read(pd.DataFrame(values, columns=["a", "b"]).to_csv(index=False, na_rep="oops"))
    np.testing.assert_array_equal(table.frame, values)
    assert '"oops" in row 50001' in table.notices[0].message


def test_labels_keep_separators_quotes_and_line_breaks(clean, read, expect):
    labels = [f'Shop {i}, "the" first\nfloor; 2' for i in range(30)]
    table = read(clean.assign(name=labels).to_csv(index=False))
    expect(table)
    assert table.frame["name"].tolist() == labels


def test_a_space_before_a_quoted_cell(clean, read, expect):
    expect(read(lines(clean, '{}, {}, "{:,}"')))


def test_a_row_with_too_many_cells_loses_its_numbers(text, read):
    rows = text.splitlines()
    rows[4] = "170.1,2.5,3,100"
    table = read("\n".join(rows))
    assert table.frame.isna().all(axis=1).tolist() == [i == 3 for i in range(30)]
    assert "row 4" in table.notices[0].message


def test_names_that_may_lie_over_the_wrong_columns_get_a_notice(clean, read):
    spaced = read(lines(clean, "{} {} {}", "height (cm) change pay"))
    unquoted = read(lines(clean.reset_index(), "n{0},{1},{3:,}", "name,height,pay"))
    assert "4 cells and the rows have 3" in spaced.notices[0].message
    assert unquoted.notices[0].code == "ragged_rows"


def test_the_preview_shows_the_lines_as_they_stand(text, read):
    reading = read("Survey\n" + text).reading
    assert reading.preview[0][0] == "Survey"
    assert reading.preview[reading.header_row - 1] == ("height", "change", "pay")


@pytest.mark.parametrize("row", [0, 29])
def test_a_cell_of_two_megabytes(clean, read, expect, row):
    notes = ["a, b\n" * 400_000 if i == row else "" for i in range(30)]
    table = read(clean.assign(note=notes).to_csv(index=False))
    expect(table, "long_text")
    assert table.lines[-1] == 31 + 400_000 * (row == 0)


@pytest.mark.parametrize(
    ("encoding", "word"), [("utf-8", "£5"), ("cp1252", "Süd"), ("cp949", "서울 강남구")]
)
def test_the_only_letter_outside_ascii_comes_late(read, encoding, word):
    content = "a,b\n" + "1.5,x\n" * 50_000 + f"2.5,{word}\n"
    assert read(content.encode(encoding)).written("b", [50_000]) == [word]


def test_ditto_marks_that_swallow_rows_get_a_notice(clean, read):
    lines = [f"a,{row}" for row in clean.to_csv(index=False).splitlines()]
    lines[3], lines[9] = ('"' + lines[k][1:] for k in (3, 9))
    assert "line 4 holds 5 lines" in read("\n".join(lines)).notices[0].message
