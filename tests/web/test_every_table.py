"""Every action on every kind of table. A refusal fails the test, unless `REFUSED` lists the pair.

Pages come from the table of pages, and downloads from the links on them, so a new one is tried too.
"""

import io
import json
import re
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlencode, urlsplit

import numpy as np
import pandas as pd
import pytest

from mahaviz.analysis.decisions import KINDS
from mahaviz.web.server.pages import PAGES

PATHS = [path for path in PAGES if not path.startswith("/learn")]
TABLES = (
    *("generated", "bundled", "csv", "semicolons", "workbook", "parquet"),
    *("gappy", "grouped", "timed", "wide", "edited", "cleaned"),
)
# An edited table's rows are not those of any file, so it has nothing to decide on.
REFUSED = {("edited", "/review")}
# More digits than a person writes or reads.
LONG_NUMBER = re.compile(r".{0,40}\d[.,]\d{13}")


@dataclass(frozen=True)
class Subject:
    query: str
    rows: int
    pair: tuple[str, str] = ("a", "b")  # two of its measurements


def measurements(n=90, p=3):
    rng = np.random.default_rng(0)
    values = 50 + 5 * rng.normal(size=(n, 1)) + 2 * rng.normal(size=(n, p))
    values[4, 0] *= 10
    names = [*"ab", *(f"m{j}" for j in range(2, p))]
    frame = pd.DataFrame(values.round(2), columns=names)
    frame.insert(0, "name", [f"part {k + 1}" for k in range(n)])
    return frame


@pytest.fixture(scope="module")
def subject(shared_dashboard):
    def uploaded(frame, more="", name="table.csv", **options):
        file = io.BytesIO()
        write = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}
        write[name.partition(".")[2]](file, index=False, **options)
        reply = shared_dashboard.post(file.getvalue(), name, query_string=more[1:]).json
        assert reply["problem"] is None
        return Subject(f"?dataset=upload&upload={reply['id']}{more}", len(frame))

    def make(kind):
        """With decisions of its own."""
        frame = measurements()
        match kind:
            case "generated":
                return Subject(f"?review={next(keys):032x}", 200, ("x1", "x2"))
            case "bundled":
                return Subject(f"?dataset=hbk&review={next(keys):032x}", 75, ("X1", "X2"))
            case "csv":
                return uploaded(frame)
            case "semicolons":
                return uploaded(frame, sep=";", decimal=",")
            case "workbook":
                return uploaded(frame, name="table.xlsx")
            case "parquet":
                return uploaded(frame.assign(a=frame.a * np.pi), name="table.parquet")
            case "gappy":
                frame.loc[10::9, "a"] = frame.loc[12::11, "b"] = np.nan
                return uploaded(frame, "&model=adaptive")
            case "grouped":
                frame.loc[1::2, ["a", "b"]] += 30
                return uploaded(frame.assign(site=["north", "south"] * 45), "&group=site")
            case "timed":
                times = pd.date_range("2026-01-01", periods=len(frame), freq="h")
                return uploaded(frame.assign(time=times), "&time=time")
            case "wide":
                return uploaded(measurements(40, 60), "&model=adaptive")
            case "edited":
                return Subject(make("csv").query + "&edits=1_2*m7_20_90*a80_20*r2", 90)
            case "cleaned":
                query = make("csv").query
                step = post(shared_dashboard, "decisions", query, decision="exclude", cells=["9:a"])
                return Subject(f"{query}&cleaned={step['step']}", 89)

    keys = iter(range(10**6))
    shared = cache(make)
    return lambda kind, fresh=False: make(kind) if fresh else shared(kind)


def post(dashboard, route, query, **body):
    response = dashboard.http.post(f"/{route}{query}", json=body)
    assert response.status_code == 200, response.text
    return response.json


def fetch(dashboard, href):
    with dashboard.http.get(href) as response:
        assert response.status_code == 200, (href, response.text)
        assert response.content_length == len(response.data) > 0, href
        return response.data


def table(dashboard, query, kind="table.csv"):
    content = fetch(dashboard, f"/download/{kind}{query}")
    own = {"sep": ";", "decimal": ","} if b";" in content.partition(b"\n")[0] else {}
    return pd.read_csv(io.BytesIO(content), **own)


def drawn(dashboard, query, path="/", slow=False):
    frame = dashboard.frame(f"{query}&repeats=5", path, slow)
    for box in "problems", "slow-problem":
        assert not frame.get(box, {}).get("children"), (path, frame[box])
    return frame


def values_of(keys, node):
    """The texts that an update holds under some keys, at any depth."""
    if isinstance(node, dict):
        for key, value in node.items():
            if key in keys:
                items = value if isinstance(value, list) else [value]
                yield from (item for item in items if isinstance(item, str))
            if key != "figure":
                yield from values_of(keys, value)
    elif isinstance(node, list):
        for item in node:
            yield from values_of(keys, item)


@pytest.mark.parametrize("kind", TABLES)
def test_every_page_and_its_downloads(shared_dashboard, subject, kind):
    links = {}
    for path in PATHS:
        if (kind, path) in REFUSED:
            frame = shared_dashboard.frame(subject(kind).query, path)
            assert frame["shell"]["className"] == "failed"
            continue
        frame = drawn(shared_dashboard, subject(kind).query, path, slow=True)
        words = " ".join(values_of({"children", "title", "how", "value"}, frame))
        assert LONG_NUMBER.findall(words) == [], path
        assert not re.search(r"\b(nan|inf)\b", words), path
        hrefs = (href for href in values_of({"href"}, frame) if href.startswith("/download/"))
        links |= {urlsplit(href).path: href for href in hrefs}
    assert {"/download/report.html", "/download/monitor/report.html"} <= links.keys()
    for href in links.values():
        fetch(shared_dashboard, href)
    assert len(table(shared_dashboard, subject(kind).query, "distances.csv")) == subject(kind).rows


@pytest.mark.parametrize("kind", TABLES)
def test_moving_adding_and_removing_points(shared_dashboard, subject, kind):
    pair, (query, _, earlier) = list(subject(kind).pair), subject(kind).query.partition("&edits=")
    query += "&edit=1&" + urlencode({"columns": pair}, doseq=True)
    before = table(shared_dashboard, f"{query}&edits={earlier}" if earlier else query)
    tool = json.loads(drawn(shared_dashboard, query)["editor"]["data-tool"])
    assert list(before.columns[tool["columns"]]) == pair
    start, points = earlier or "_".join(map(str, tool["columns"])), before[pair].to_numpy()
    for edits, due in {
        "m1_3.5_-2": [[3.5, -2], *points[1:]],
        "a61_40.25": [*points, [61, 40.25]],
        "r1": points[1:],
        f"a1_1*a2_2*r{len(points) + 1}*m{len(points) + 1}_5_6*r1": [*points[1:], [5, 6]],
    }.items():
        edited = f"{query}&edits={start}*{edits}"
        drawn(shared_dashboard, edited)
        np.testing.assert_allclose(table(shared_dashboard, edited)[pair], due, rtol=1e-14)
    for path in "/threshold", "/monitor":
        drawn(shared_dashboard, edited, path)
    for download in "report.html", "distances.xlsx":
        fetch(shared_dashboard, f"/download/{download}{edited}")


@pytest.mark.parametrize("kind", TABLES)
def test_every_decision_reaches_the_file_and_the_refit(shared_dashboard, subject, kind):
    dashboard, made = shared_dashboard, subject(kind, fresh=True)
    query, column = made.query, made.pair[0]
    if (kind, "/review") in REFUSED:
        body = {"decision": "keep", "cells": [f"1:{column}"]}
        assert dashboard.http.post(f"/decisions{query}", json=body).status_code == 422
        return
    before = table(dashboard, query)[column]
    for row, decision in enumerate(KINDS, 1):
        post(dashboard, "decisions", query, decision=decision, cells=[f"{row}:{column}"], value="7")
    suggested = post(dashboard, "decisions", query, decision="suggest", cells=[f"5:{column}"])
    assert table(dashboard, query, "cleaned.csv")[column][3] != before[4]
    step = post(dashboard, "decisions/undo", query, step=suggested["step"])["step"]
    due = [before[0], 7, np.nan, *before[4:]]
    np.testing.assert_allclose(table(dashboard, query, "cleaned.csv")[column], due, rtol=1e-14)

    refitted = f"{query.partition('&cleaned=')[0]}&cleaned={step}"
    for path in "/", "/review":
        drawn(dashboard, refitted, path)
    for download in "report.html", "cleaned.xlsx":
        fetch(dashboard, f"/download/{download}{refitted}")

    log, again = fetch(dashboard, f"/download/decisions.csv{query}"), subject(kind, True).query
    with io.BytesIO(log) as file:
        resumed = dashboard.http.post(f"/decisions/log{again}", data={"file": (file, "log.csv")})
    assert resumed.status_code == 200, resumed.text
    np.testing.assert_allclose(table(dashboard, again, "cleaned.csv")[column], due, rtol=1e-14)
