import shlex
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader

from mahaviz import analyze

CLAIMS = Path(__file__).parents[1] / "tables" / "claims" / "claims.csv"


@pytest.fixture(scope="module")
def report(browser, tmp_path_factory):
    """The report of a table with long labels and names, open in a tab."""
    folder, frame = tmp_path_factory.mktemp("report"), pd.read_csv(CLAIMS)
    frame["claim_id"] += "_unbroken" * 30
    names = {name: f"the {name} of the claim as first filed (net)" for name in frame.columns[1:4]}
    frame.rename(columns=names).to_csv(folder / "Bob's claims.csv", index=False)
    result = analyze(folder / "Bob's claims.csv", names.values(), label="claim_id", truth="fraud")
    result.report(folder / "report.html")
    page = browser.new_page()
    page.goto((folder / "report.html").as_uri())
    yield page
    page.close()


def test_the_printed_report_keeps_its_reasons_and_a_command_of_one_line(report, tmp_path):
    report.pdf(path=tmp_path / "report.pdf", format="A4")
    text = "\n".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    command = report.locator("#command").text_content()
    assert len(command) > 250
    assert command in text.splitlines()
    assert shlex.split(command, posix=False)[2] == '"Bob\'s claims.csv"'
    printed = "".join(text.split())
    for reason in report.locator("#flagged-rows td:last-child").all_text_contents():
        assert "".join(reason.split()) in printed


def test_long_labels_leave_the_reasons_a_quarter_of_the_page(report, barriers):
    page, reason = (
        report.locator(s).first.bounding_box() for s in ("main", "#flagged-rows td:last-child")
    )
    assert reason["x"] + reason["width"] <= page["x"] + page["width"] + 1
    assert reason["width"] > page["width"] / 4
    assert barriers(report) == []
