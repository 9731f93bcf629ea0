import html
import io
import json
import re
import shlex
from functools import partial
from hashlib import sha256
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

from mahaviz import analyze
from mahaviz.cli import main


def listed(report):
    return sorted(int(row) for row in re.findall(r"<tr><td>(\d+)</td>", report))


def element(report, name):
    return html.unescape(re.search(f'id="{name}">(.*?)</', report, re.S)[1])


def download(dashboard, kind, query):
    return dashboard.http.get(f"/download/{kind}{query}", buffered=True)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"rule": "chi2", "alpha": 0.1},
        {"rule": "share", "alpha": 0.07, "method": "deterministic"},
        {"rule": "distance", "cutoff": 3.5, "support_fraction": 0.8},
    ],
    ids=str,
)
def test_page_report_cli_and_library_flag_the_same_rows(dashboard, root, capsys, settings):
    path = root / "tests/tables/awkward/missing_cells.csv"
    rows = (np.flatnonzero(analyze(path, **settings).robust.flagged) + 1).tolist()
    query = f"{dashboard.upload(path)}&{urlencode(settings)}"
    assert rows

    for page in ("/", "/threshold"):
        traces = dashboard.frame(query, page)["robust-contours"]["chart"]["figure"]["data"]
        (marks,) = (trace for trace in traces if trace.get("name") == "flagged")
        assert [row for row, *_ in marks["customdata"]] == rows
    assert listed(download(dashboard, "report.html", query).text) == rows
    for kind, read in (("csv", pd.read_csv), ("xlsx", partial(pd.read_excel, engine="openpyxl"))):
        table = read(io.BytesIO(download(dashboard, f"distances.{kind}", query).data))
        assert (table.index[table.verdict.isin(["masked", "flagged by both"])] + 1).tolist() == rows

    flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
    main(["analyze", str(path), "--format", "json", *flags])
    assert json.loads(capsys.readouterr().out)["robust"]["flagged"] == rows


def run_again(report, folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert not main(shlex.split(element(report, "command"))[1:])
    return (folder / "report.html").read_text("utf-8")


def test_the_command_in_a_report_makes_the_same_report(dashboard, odd_path, monkeypatch):
    query = (
        dashboard.upload(odd_path)
        + "&alpha=0.2&search_seed=3&assume_centered=1&decimal=point&cutoff=2"
    )
    report = download(dashboard, "report.html", query).text
    assert element(report, "digest") == sha256(odd_path.read_bytes()).hexdigest()
    assert run_again(report, odd_path.parent, monkeypatch) == report


@pytest.mark.parametrize("query", ["?seed=5", "?dataset=animals", "?dataset=wine&rule=chi2"])
def test_a_report_of_a_table_without_a_file_can_be_made_again(
    dashboard, tmp_path, monkeypatch, query
):
    report, table = (download(dashboard, kind, query) for kind in ("report.html", "table.csv"))
    (tmp_path / table.headers["X-File-Name"]).write_bytes(table.data)
    again = run_again(report.text, tmp_path, monkeypatch)
    assert listed(again) == listed(report.text)
    assert element(again, "digest") == element(report.text, "digest")
    assert element(again, "methods") == element(report.text, "methods")
