"""What the Breakdown page says of its curves."""

import json
import re

import numpy as np
import pytest

from mahaviz.data.generate import draw_inliers, draw_outliers, inlier_moments
from mahaviz.estimator import MCDOutlierDetector
from mahaviz.spec import Recipe, ServerConfig
from mahaviz.web.server.pages import page_at
from mahaviz.web.server.replies import main_reply, slow_reply
from mahaviz.web.shared.workbench import Workbench


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """A page's elements once its curves are done."""
    bench = Workbench(ServerConfig(upload_dir=tmp_path_factory.mktemp("uploads")))

    def ask(query, path="/breakdown"):
        request = {"query": f"?repeats=5&n=60&{query}", "client": "test", "serial": 1}
        parts, share = main_reply(bench, page_at(path), request)["parts"], 0
        while share < 1:
            reply = slow_reply(bench, page_at(path), request)
            parts, share = parts | reply["parts"], reply["share"]
        return {name: json.loads(text) for name, text in parts.items()}

    return ask


def words(parts):
    return " ".join(json.dumps(parts[name]) for name in ("headline", "subline", "notices"))


@pytest.mark.parametrize("path", ["/breakdown", "/"])
def test_the_error_between_two_levels_is_computed_there(page, path):
    recipe, errors = Recipe(n=100, distance=14), []
    location, covariance = inlier_moments(recipe)
    for repeat in range(5):
        rng = np.random.default_rng(repeat)
        rows = draw_inliers(100, location, covariance, rng)
        rows[:48] = draw_outliers(recipe, 100, location, covariance, rng)[:48]
        centre = MCDOutlierDetector().fit(rows).location_
        errors.append(np.sqrt(centre @ np.linalg.solve(covariance, centre)))
    chart = page("n=100&distance=14&contamination=0.48", path)["location-error"]["chart"]
    stated = float(re.search(r"at 48%: .*, ([\d.]+) for the MCD", chart["title"])[1])
    assert stated == pytest.approx(np.median(errors), abs=0.005)
    (line,) = (trace for trace in chart["figure"]["data"] if trace.get("name") == "MCD")
    assert np.interp(0.48, line["x"], line["y"]) == pytest.approx(stated, abs=0.005)


def test_a_tables_own_error_is_stated_at_a_computed_level(page):
    title = page("dataset=stars")["location-error"]["chart"]["title"]
    assert title.startswith("Location error at 25%")


@pytest.mark.parametrize("quota", ["rule=share&alpha=0.025", "rule=share&alpha=0.03&unit=rows"])
def test_a_quota_is_named_and_the_outliers_are_not_blamed(page, quota):
    parts = page(quota)
    assert parts["headline"] == page("")["headline"]
    assert "quota" in words(parts)
    assert "defeat" not in words(parts)


def test_a_search_that_is_too_slow_to_repeat_is_said_to_have_a_stand_in(page):
    assert "FastMCD stands in for Exact MCD" in page("method=exact&n=15")["experiment"]["children"]
    assert "stands in" not in page("method=deterministic&n=15")["experiment"]["children"]


@pytest.mark.parametrize("query", ["kind=cells", "method=cellmcd"])
def test_the_cellwise_mcd_is_a_curve_beside_the_row_wise_one(page, query):
    parts = page(f"p=3&{query}")
    for name in ("location-error", "covariance-error", "found"):
        names = {trace.get("name") for trace in parts[name]["chart"]["figure"]["data"]}
        assert {"MCD", "Cellwise MCD"} <= names
    assert "cellwise" in parts["headline"]["children"]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("dataset=countries", "no column is transformed anew"),
        ("dataset=penguins&group=species", "groups moved to one centre"),
    ],
)
def test_tables_with_skew_gaps_or_groups_get_curves(page, query, said):
    parts = page(query)
    assert said in parts["experiment"]["children"]
    classical, robust = re.findall(r"([\d.]+) for", parts["location-error"]["chart"]["title"])
    assert float(robust) < 0.2 < 0.6 < float(classical)


def test_a_wide_table_is_told_why_it_has_no_curves(page):
    parts = page("dataset=octane")
    assert "39 rows are too few" in parts["subline"]["children"]
    assert parts["error-curves"] == {"hidden": True}


def test_an_early_failure_is_put_down_to_its_cause(page):
    assert "defeat it sooner" in words(page("kind=tight&n=100&model=gaussian"))
    for query in ("rule=distance&cutoff=20", "distance=1"):
        assert "cut-off fails sooner" in words(page(query))


def test_the_larger_subset_of_a_real_table_is_named_as_the_cause(page):
    assert "its subset has 75% of the rows" in words(page("dataset=countries&distance=9"))
