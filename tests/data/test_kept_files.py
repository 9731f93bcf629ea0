"""Each file of tests/tables/kept gives its right result, from the bytes to the flagged rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mahaviz.analysis import judge
from mahaviz.analysis.export import result_columns
from mahaviz.analysis.scored import fit_table
from mahaviz.data.account import account
from mahaviz.data.export import write_table
from mahaviz.data.read import read_table
from mahaviz.spec import Method, ReadOptions, Selection, Threshold

FOLDER = Path(__file__).parents[1] / "tables" / "kept"
HOUSES = ("price", "area", "age")
CENSUS = ("인구", "세대", "고령자")


def analysed(name, model="gaussian", **options):
    table = read_table(FOLDER / name, ReadOptions(**options))
    return judge(fit_table(table, Selection(), Method(model=model)), Threshold())


def flagged(analysis):
    return set((np.flatnonzero(analysis.robust.distances > analysis.robust.cutoff) + 1).tolist())


def notice(analysis, code):
    return next(each for each in analysis.notices if each.code == code)


@pytest.mark.parametrize(
    ("name", "columns", "codes"),
    [
        ("suffixed_numbers.csv", ("views", "likes", "minutes"), ["suffixed_numbers"]),
        ("durations.csv", ("first_half", "second_half", "age"), ["durations"]),
        ("survey_headers.csv", ("Q1", "Q2", "Q3"), []),
        (
            "two_row_header.csv",
            ("Nucleus Area", "Nucleus Perimeter", "Cell Area", "Cell Perimeter"),
            ["header_row"],
        ),
        ("id_numbers.csv", ("sodium", "chloride", "glucose"), []),
        ("total_first.csv", CENSUS, ["total_row"]),
        ("subtotals.csv", CENSUS, ["total_row"]),
        ("spss_file.sav", ("anxiety", "stress", "sleep"), ["declared_missing"]),
        ("stata_file.dta", ("income", "spending", "hours"), []),
        ("pounds_utf8.csv", HOUSES, []),
        ("celsius_cp1252.csv", ("price", "area", "Temp (°C)"), []),
        ("two_line_cells.csv", HOUSES, []),
        ("delta_encoded.parquet", HOUSES, []),
        ("merged_cells.xlsx", HOUSES, []),
    ],
)
def test_the_right_columns_and_the_three_outliers(name, columns, codes):
    analysis = analysed(name)
    assert (tuple(analysis.columns), len(analysis.scored)) == (columns, 120)
    assert [each.code for each in analysis.table.notices] == codes
    assert {17, 52, 88} <= flagged(analysis)
    assert len(flagged(analysis)) <= 12


@pytest.mark.parametrize(
    ("name", "column", "text", "value"),
    [
        ("suffixed_numbers.csv", "views", "1.24M", 1_240_000),
        ("durations.csv", "first_half", "1:06:35", 3995),
        ("likert_words.csv", "q5", "Strongly agree", 5),
        ("detection_limits.csv", "Cd", "<0.075", 0.0375),
    ],
)
def test_an_assumption_is_stated_and_can_be_undone(name, column, text, value):
    table = read_table(FOLDER / name)
    row = table.written(column, range(9)).index(text)
    assert table.frame[column][row] == value
    (stated,) = table.notices
    assert text in stated.message
    undone = read_table(FOLDER / name, ReadOptions(**stated.remedies[0].settings))
    assert undone.frame[column][row] != value
    assert undone.written(column, [row]) == [text]


def test_zigzag_answers_in_words_are_flagged():
    assert {21, 76} <= flagged(analysed("likert_words.csv"))


def test_rows_below_a_detection_limit_are_scored():
    assert analysed("detection_limits.csv").scored.all()


def test_binary_items_are_named_as_left_out():
    analysis = analysed("binary_items.csv")
    items = tuple(f"item{k}" for k in range(1, 13))
    assert notice(analysis, "two_valued_columns").columns == items
    assert (
        '"item12" (only two values)' in account(analysis.table, analysis.selection).sentences()[0]
    )


def test_codes_for_missing():
    gaussian, adaptive = (
        analysed("missing_codes.csv", model) for model in ("gaussian", "adaptive")
    )
    assert set(notice(gaussian, "missing_codes").found) == {"-99", "999"}
    coded = analysed("missing_codes.csv", missing_codes="numbers").table.frame.isin([-99, 999])
    assert adaptive.table.frame.isna().equals(coded)
    assert gaussian.table.frame.isna().equals(coded)
    rest = set((np.flatnonzero(~coded.any(axis=1)) + 1).tolist())
    assert len(flagged(adaptive) & rest) <= 0.06 * len(rest)


def test_a_transposed_table_is_offered_the_other_way_round():
    (offer,) = read_table(FOLDER / "transposed.csv").notices
    analysis = analysed("transposed.csv", **offer.remedies[0].settings)
    assert tuple(analysis.columns) == ("alanine", "glycine", "serine", "valine")
    assert {17, 52, 88} <= flagged(analysis)


def test_labelled_values_are_groups():
    spss, stata = (read_table(FOLDER / name) for name in ("spss_file.sav", "stata_file.dta"))
    assert (spss.roles.groups, set(spss.frame["arm"])) == (("arm",), {"control", "low", "high"})
    assert (spss.frame["sleep"].isna().sum(), spss.frame["sleep"].max() < 99) == (3, True)
    assert set(stata.frame["region"]) == {"north", "south", "west"}


def test_every_row_under_a_merged_cell_has_its_value():
    line = read_table(FOLDER / "merged_cells.xlsx").frame["line"]
    assert line.value_counts().tolist() == [40, 40, 40]


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("invoice_ids.xlsx", "Invoice"),
        ("id_and_comment.xlsx", "ID"),
        ("padded_ids.csv", "Kundennummer"),
        ("id_numbers.csv", "MRN"),
    ],
)
def test_an_id_is_the_label(name, label):
    selection = analysed(name).selection
    assert (selection.label, label in selection.columns) == (label, False)


def test_a_count_called_number_is_measured():
    analysis = analysed("cell_number.xlsx")
    assert analysis.table.frame["Cell number"].argmax() + 1 in flagged(analysis)


def test_a_coded_group_is_offered():
    assert read_table(FOLDER / "coded_group.csv").roles.groups == ("Machine",)


@pytest.mark.parametrize(
    ("name", "unscored"),
    [
        ("first_row_words.csv", [1]),
        ("last_row_pending.xlsx", [60]),
        ("last_row_comment.xlsx", []),
        ("gap_then_words.xlsx", [31]),
    ],
)
def test_a_row_with_words_stays_a_row(name, unscored):
    analysis = analysed(name)
    assert len(analysis.scored) == 60
    assert (np.flatnonzero(~analysis.scored) + 1).tolist() == unscored
    assert unscored or 60 in flagged(analysis)


def test_straight_liners_are_counted_and_do_not_bend_the_fit():
    gaussian, adaptive = (analysed("straight_liners.csv", m) for m in ("gaussian", "adaptive"))
    assert notice(gaussian, "straight_lining").rows.positions.tolist() == list(range(39))
    alone = fit_table(gaussian.table.take(range(39, 200)), Selection(), Method(model="gaussian"))
    np.testing.assert_allclose(
        gaussian.robust.distances[39:], judge(alone, Threshold()).robust.distances
    )
    honest = flagged(adaptive) - set(range(1, 40))
    assert {61, 131} <= honest & flagged(gaussian)
    assert len(honest) - 2 <= 0.08 * 159


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_download_that_comes_back_gives_the_same_flags(tmp_path, kind):
    first = analysed("padded_ids.csv")
    with (path := tmp_path / "download").open("wb") as file:
        write_table(first.table, file, kind, extra=pd.DataFrame(result_columns(first)))
    again = analysed(path)
    assert (flagged(again), again.table.frame["Kundennummer"][0]) == (flagged(first), "000628")
