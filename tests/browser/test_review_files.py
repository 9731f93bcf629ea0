"""Each kind of file, from its upload to its cleaned file."""

import openpyxl
import pytest
from playwright.sync_api import expect

from benchmarks.browser import settle
from tests.browser.review_page import choose, download, queued, upload, wait_decided


@pytest.fixture
def page(visit):
    return visit("/review?n=20", plots=[])


@pytest.fixture
def tables(root):
    return root / "tests/tables/review"


def go_to(page, cell):
    page.evaluate("(cell) => mahaviz.set({ cell })", cell)
    settle(page)


def test_a_workbook_comes_back_whole(page, tables, tmp_path):
    upload(page, tables / "clinic.xlsx")
    rows = {int(text.split()[1]) for text in page.locator("#queue small").all_inner_texts()[:14]}
    assert rows >= set(range(10, 146, 15))
    expect(page.locator("#suggestion")).to_contain_text("170.2")
    page.keyboard.type("ss")  # the unreadable cell, and the code for missing
    wait_decided(page, 2)
    choose(page, "Body fat", "21.4")
    page.keyboard.type("c21.4%\n")
    wait_decided(page, 3)
    choose(page, "Weight", "718")
    page.keyboard.press("x")
    expect(page.locator("#not-kept")).to_contain_text("line 204")

    def cells(path):
        return {
            sheet.title: [[(cell.value, cell.number_format) for cell in row] for row in sheet.rows]
            for sheet in openpyxl.load_workbook(path)
        }

    due = cells(tables / "clinic.xlsx")
    lines = next(iter(due.values()))
    for line, column, value in (133, 4, 170.2), (73, 5, None), (88, 9, 0.214):
        lines[line - 1][column] = value, lines[line - 1][column][1]
    del lines[27]
    assert cells(download(page, "Cleaned file as Excel", tmp_path)) == due


def test_text_comes_back_byte_for_byte(page, tables, tmp_path):
    upload(page, source := tables / "units.csv")
    expect(queued(page, "3100 g")).to_have_count(0)
    go_to(page, "1:weight")
    page.keyboard.type("c3.1 kg\n")
    expect(page.locator("#decisions")).to_contain_text("3.1 kg")
    cleaned = download(page, "Cleaned file as CSV", tmp_path).read_bytes()
    assert cleaned == source.read_bytes().replace(b"3100 g", b"3.1 kg")

    upload(page, source := tables / "unquoted_comma.csv")
    go_to(page, "4:a")
    page.keyboard.press("m")
    expect(page.locator("#decisions")).to_contain_text("76.5")
    cleaned = download(page, "Cleaned file as CSV", tmp_path).read_bytes()
    assert cleaned == source.read_bytes().replace(b"p3,76.5,", b"p3,,")


def test_a_transposed_file_loses_a_column(page, root, tmp_path):
    page.set_input_files("#file", source := root / "tests/tables/kept/transposed.csv")
    page.get_by_role("button", name="Open it to change the settings").click()
    page.evaluate("mahaviz.set({ transpose: true, cell: 17 })")
    settle(page)
    page.keyboard.press("x")
    expect(page.locator("#decided")).to_contain_text("1 row excluded")
    lines = [line.split(b",") for line in source.read_bytes().split(b"\n")]
    due = b"\n".join(b",".join(cells[:17] + cells[18:]) for cells in lines)
    assert download(page, "Cleaned file as CSV", tmp_path).read_bytes() == due


def test_a_survey_is_reviewed_by_respondent(page, root, tmp_path):
    upload(page, source := root / "tests/tables/kept/straight_liners.csv")
    expect(page.locator("#headline")).to_contain_text("respondents")
    expect(page.locator("#desk .choices button")).to_have_count(2)
    expect(page.locator("#correction")).to_be_hidden()
    page.keyboard.type("smk")
    wait_decided(page, 1)
    expect(page.locator("#decided")).to_contain_text("1 respondent kept.")
    count = int(page.inner_text("#exclude-flagged").split()[1])
    page.click("#exclude-flagged")
    expect(page.locator("#exclude-flagged")).to_have_count(0)
    cleaned = download(page, "Cleaned file as CSV", tmp_path).read_text().splitlines()
    assert len(cleaned) == len(source.read_text().splitlines()) - count
