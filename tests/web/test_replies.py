import json
import random
from pathlib import Path
from urllib.parse import urlencode

import plotly.graph_objects as go
import pytest

from mahaviz import analyze
from mahaviz.data.catalog import CATALOG
from mahaviz.web.explore import page as explore
from mahaviz.web.server.replies import UNEXPECTED
from mahaviz.web.shared import workbench

AWKWARD = sorted((Path(__file__).parents[1] / "tables/awkward").glob("*.csv"))
PATHS = ["/", "/threshold", "/breakdown"]


def complaints(frame):
    return json.dumps([frame["problems"], frame.get("slow-problem")], ensure_ascii=False)


@pytest.mark.parametrize("path", PATHS)
def test_every_plot_is_valid_and_has_its_finding_as_text(dashboard, path):
    frame = dashboard.frame("?p=3&subset=1&true_ellipse=1&row=2&repeats=5", path, slow=True)
    charts = [props["chart"] for props in frame.values() if "chart" in props]
    assert len(charts) >= 3
    for chart in charts:
        assert go.Figure(chart["figure"]).data
        assert chart["title"]
        assert chart["how"]


@pytest.mark.parametrize("name", CATALOG)
def test_bundled_tables_open_on_every_page(dashboard, name):
    for path in PATHS:
        assert "error" not in complaints(dashboard.frame(f"?dataset={name}&repeats=5", path, True))


@pytest.mark.parametrize("table", AWKWARD, ids=lambda path: path.stem)
def test_awkward_tables_get_a_result_or_a_reason(dashboard, table):
    query = dashboard.upload(table) + "&repeats=5"
    for path in PATHS:
        frame = dashboard.frame(query, path, slow=True)
        assert UNEXPECTED not in complaints(frame)
        assert "nan" not in json.dumps([p.get("chart", {}).get("title") for p in frame.values()])
    assert dashboard.http.get(f"/download/report.html{query}", buffered=True).status_code < 500


@pytest.mark.slow
def test_no_mixture_of_settings_breaks_a_page(dashboard, hbk_path):
    """Only a link with a setting from `unsuitable`, or with too few rows, may be refused."""
    token = dashboard.upload(hbk_path).rpartition("=")[2]
    unsuitable = {
        "upload": ["gone"],
        "method": ["exact"],
        "columns": ["truth", "species"],
        "truth": ["sex", "x1"],
        "level": ["Adelie", "outlier"],
    }
    choices = {
        "dataset": ["generated", "penguins", "animals", "hbk", "upload", "upload", "?"],
        "n": [10, 12, 50, 2500],
        "p": [1, 2, 3, 12],
        "contamination": [0, 0.6],
        "kind": ["tight", "wide", "against", "uniform"],
        "distance": [0, 100],
        "correlation": [-0.99, 0.99],
        "rule": ["chi2", "share", "distance"],
        "alpha": [1e-12, 0.5, 0.999],
        "cutoff": [0.001, 1e9],
        "support_fraction": [0.01, 0.9, 1],
        "method": ["deterministic"],
        "assume_centered": [1],
        "axes": ["row", "pair", "components"],
        "row": [1, 4, 10**6],
        "sort": ["label", "row", "column"],
        "sort_column": ["x1", "species"],
        "model": ["adaptive", "gaussian"],
        "find": ["1", "0", "a(", " "],
        "verdict": ["unscored", "masked"],
        "group_by": ["species", "x1"],
        "in_group": ["Adelie"],
        "suspect": ["x2", "sex"],
        "about": ["missing_values.rows.2"],
        "region": [
            "v0_t1_0_0_9_9",
            "quantile_robust_0_0_9_9_1_5",
            "pc1_row_0_0_1_1",
            "v0g_v9",
            "x",
        ],
        "columns": ["x1", "X2"],
        "log": ["x1", "X3"],
        "group": ["species", "truth"],
        "unit": ["rows"],
        "pin_rule": ["chi2", "distance", "share"],
        "pin": [1e-12, 0.1, 50],
        "review_cost": [0],
    } | {
        key: [1]
        for key in ("overlay", "subset", "true_ellipse", "zoom", "straight", "reverse", "edit")
    }
    rng, answered = random.Random(0), 0
    for _ in range(150):
        settings = {k: rng.choice(v) for k, v in choices.items() if rng.random() < 0.3}
        risks = {k: rng.choice(v) for k, v in unsuitable.items() if rng.random() < 0.06}
        query = "?" + urlencode({"upload": token} | settings | risks)
        few_rows = settings.get("n", 200) <= settings.get("p", 2) + 1
        for path, slow in (("/", False), ("/threshold", rng.random() < 0.3)):
            frame = dashboard.frame(query, path, slow)
            assert UNEXPECTED not in complaints(frame), path + query
            refused = "note error" in complaints(frame)
            assert risks or few_rows or not refused, path + query
            answered += not refused
    assert answered > 225


def test_curves_that_meet_an_exact_fit_have_gaps(dashboard):
    frame = dashboard.frame("?kind=uniform&distance=0&contamination=0.6", "/breakdown", slow=True)
    assert "error" not in complaints(frame)
    assert "nan" not in frame["location-error"]["chart"]["title"]


def test_a_bad_value_gets_a_notice_and_the_default(dashboard):
    frame = dashboard.frame("?n=lots&dataset=nothing")
    assert "lots" in complaints(frame)
    assert "nothing" in complaints(frame)
    assert frame["headline"] == dashboard.frame()["headline"]


def test_every_stop_of_the_slider_agrees_with_analyze_and_needs_no_search(
    dashboard, hbk_path, monkeypatch
):
    query = dashboard.upload(hbk_path)
    dashboard.frame(query)
    dashboard.frame(f"{query}&rule=chi2")  # which implies the Gaussian model
    monkeypatch.setattr(workbench, "fit_table", None)
    for rule, extra in [
        ("calibrated", ""),
        ("chi2", ""),
        ("share", "&unit=rows"),
        ("distance", ""),
    ]:
        base = f"{query}&rule={rule}{extra}"
        for _, patch in dashboard.frame(base, "/threshold")["dial"]["fields"][0]["options"][::9]:
            frame = dashboard.frame(f"{base}&{urlencode(patch)}", "/threshold")
            result = analyze(hbk_path, rule=rule, **patch)
            assert int(frame["robust-count"]["children"]) == result.robust.flagged.sum()
            assert int(frame["classical-count"]["children"]) == result.classical.flagged.sum()


def test_without_truth_finds_and_costs_are_called_estimates(dashboard):
    frame = dashboard.frame("?dataset=stars", "/threshold")
    assert frame["truth-section"]["hidden"]
    assert [f["key"] for f in frame["cost-controls"]["fields"]] == ["review_cost", "miss_cost"]
    assert all("stimate" in frame[name]["chart"]["how"] for name in ("flagged-curve", "cost-curve"))


def test_a_large_table_is_thinned_and_says_so(dashboard):
    frame = dashboard.frame("?n=100000&p=10")
    assert "the shading is all 100,000 rows" in frame["robust-contours"]["chart"]["how"]
    assert "two of 10" in frame["projection"]["children"]


def test_an_unexpected_error_is_brief_on_the_page_and_whole_in_the_log(
    dashboard, monkeypatch, caplog
):
    monkeypatch.setattr(explore, "headline", lambda _: {}["a private detail"])
    shown = complaints(dashboard.frame())
    assert UNEXPECTED in shown
    assert "private" not in shown
    assert "Traceback" in caplog.text


def test_a_fault_in_loading_the_table_is_reported_like_any_other(dashboard, monkeypatch):
    monkeypatch.setattr(workbench, "edit_table", lambda *_: [][0])
    reply = dashboard.ask("main", "/", "?dataset=stars&edits=0_1*a4_4")
    assert (reply["failed"], reply["slow"]) == ("fault", False)
    assert dashboard.ask("main", "/", "?dataset=upload&upload=gone")["failed"] == "refused"
    assert dashboard.ask("main", "/", "?dataset=stars")["failed"] is None


def test_addresses(start):
    http = start(url_prefix="maha").http
    paths = ["/maha/", "/maha/learn", "/maha/healthz", "/maha/nothing", "/healthz"]
    assert [http.get(path).status_code for path in paths] == [200, 200, 200, 404, 404]
