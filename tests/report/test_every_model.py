"""The Threshold page, the report, its command and the downloads under each model and method."""

import html
import io
import json
import re
import shlex
import shutil

import pandas as pd
import pytest

import mahaviz
from benchmarks.client import callback_body
from mahaviz.cli import main
from mahaviz.report import render_report
from mahaviz.resources import DATASETS
from mahaviz.spec import ServerConfig
from mahaviz.web.server.app import create_app


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    return create_app(ServerConfig(upload_dir=tmp_path_factory.mktemp("uploads"))).test_client()


def upload(http, content, name):
    token = http.post("/uploads", data={"file": (io.BytesIO(content), name)}).json["id"]
    return f"?dataset=upload&upload={token}"


def download(http, kind, query):
    response = http.get(f"/download/{kind}{query}", buffered=True)
    assert response.status_code == 200, response.text
    return response


def page(http, query, channel="main"):
    request = {"path": "/threshold", "query": query, "client": "test", "serial": 1}
    while True:
        response = http.post("/_dash-update-component", json=callback_body(channel, request))
        reply = response.json["response"][f"{channel}-reply"]["data"]
        if reply.get("share", 1) == 1:
            return {name: json.loads(text) for name, text in reply["parts"].items()}


def element(report, name):
    return html.unescape(re.search(f'id="{name}">(.*?)</', report, re.S)[1])


CASES = {
    "adaptive": ("countries", "model=adaptive", "doi:10.1111/j.2517-6161.1964.tb00553.x"),
    "overruled": (
        "topgear",
        "model=adaptive&untransformed=Price&gaps=skip&tails=gaussian&checked_only=MPG&alpha=0.05",
        'Column "Price" is left as it is, by choice',
    ),
    "groups": ("penguins", "group=species&rule=chi2", "measured against its own"),
    "adaptive cells": ("topgear", "model=adaptive&method=cellmcd", "with gaps were scored"),
    "cellmcd": ("hbk", "method=cellmcd", "cellwise minimum covariance determinant"),
    "wide": ("octane", "method=robpca", "doi:10.1198/004017004000000563"),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_page_report_command_and_model_agree(http, case, tmp_path, monkeypatch):
    name, settings, said = CASES[case]
    path = shutil.copy(DATASETS / f"{name}.csv", tmp_path / f"{name}.csv")
    query = f"{upload(http, path.read_bytes(), path.name)}&{settings}"
    shown = page(http, query)
    assert shown["problems"]["children"] == []
    assert "flagged row" in page(http, query, "slow")["stability"]["chart"]["title"]

    report = download(http, "report.html", query).text
    assert said in html.unescape(report)
    assert f"This flagged {shown['robust-count']['children']} rows" in element(report, "methods")
    monkeypatch.chdir(tmp_path)
    assert not main(shlex.split(element(report, "command"))[1:])
    assert (tmp_path / "report.html").read_text("utf-8") == report

    (tmp_path / "model.json").write_bytes(download(http, "model.json", query).data)
    scored = mahaviz.load("model.json").score(path)
    rows = pd.read_csv(io.BytesIO(download(http, "distances.csv", query).data))
    assert rows.verdict.isin(["masked", "flagged by both"]).sum() == int(
        shown["robust-count"]["children"]
    )
    again = render_report(scored, path)
    assert "separate reference" in element(again, "methods")
    assert element(again, "command") == f"mahaviz score MODEL.json {path.name}"


def test_a_drag_shows_at_each_stop_what_a_release_there_does(http):
    query, ids = "?dataset=hbk&pin_rule=calibrated&pin=0.001", ["headline", "robust-contours"]
    request = {"query": query, "client": "test", "only": [*ids, "robust-count"]}
    while "busy" in (stops := http.post("/_stops", json=request).json):
        pass
    chart = stops["elements"]["robust-contours"]
    for k in (0, 50, -1):
        there, stop = page(http, f"{query}&alpha={stops['values'][k]}"), chart["stops"][k]
        assert json.loads(there["dial-settings"]["data-tool"])["key"] == stops["key"]
        assert stops["elements"]["headline"]["texts"][k] == there["headline"]["children"]
        assert stop["title"] == there["robust-contours"]["chart"]["title"]
        traces = there["robust-contours"]["chart"]["figure"]["data"]
        traces = [trace for trace in traces if trace.get("meta") == "rows"]
        place = next(j for j, trace in enumerate(traces) if trace.get("name") == "flagged")
        rows = [j + 1 for j, digit in enumerate(stop["members"]) if int(digit) == place]
        assert rows == [row for row, *_ in traces[place]["customdata"]]


def test_downloads_give_back_the_cells_and_offer_the_files_own_dialect(http):
    lines = [f"{k:05};{k % 7},{k}0;{k * k % 11},5" for k in range(1, 40)]
    query = upload(http, "\n".join(["id;a;b", *lines]).encode(), "de.csv")
    links = {
        link["props"]["children"]: link["props"]["href"]
        for link in page(http, query)["downloads"]["children"]
    }
    own = http.get(
        links["All rows as CSV, like your file (semicolons, decimal commas)"], buffered=True
    )
    assert [";".join(line.split(";")[:3]) for line in own.text.splitlines()[1:]] == lines
    plain = pd.read_csv(io.BytesIO(download(http, "distances.csv", query).data), dtype=str)
    assert (plain.id[0], float(plain.a[0])) == ("00001", 1.1)
    assert "like your file" not in str(page(http, "?dataset=hbk")["downloads"])


def test_an_edited_table_is_marked_in_the_report_and_in_file_names(http):
    query = "?dataset=stars&edits=0_1*m3_4.5_6"
    for kind in ("report.html", "distances.xlsx", "table.csv", "model.json"):
        assert download(http, kind, query).headers["X-File-Name"] == f"stars-edited-{kind}"
    assert "This is an edited table" in download(http, "report.html", query).text
    assert 'id="altered"' not in download(http, "report.html", "?dataset=stars").text


def test_an_upload_deleted_during_its_report_costs_only_that_link(http, hbk_path, monkeypatch):
    from mahaviz.web.shared import downloads as files

    query, digest = upload(http, hbk_path.read_bytes(), "hbk.csv"), files.file_digest

    def delete_first(path):
        shutil.rmtree(path.parent)
        return digest(path)

    monkeypatch.setattr(files, "file_digest", delete_first)
    response = http.get(f"/download/report.html{query}")
    assert (response.status_code, "Upload the file again" in response.text) == (410, True)
