"""Each lesson's claim on its preset, and what all steps have in common."""

import json
import math
import re
from urllib.parse import urlsplit

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy.spatial.distance import mahalanobis

from mahaviz.figures.style import to_json
from mahaviz.spec import ServerConfig
from mahaviz.web.learn.lessons import LESSONS, STEPS, failures, search
from mahaviz.web.learn.step import Segments
from mahaviz.web.learn.step_text import step_text
from mahaviz.web.server.pages import page_at
from mahaviz.web.server.replies import main_reply
from mahaviz.web.shared.view import View
from mahaviz.web.shared.workbench import Workbench

BY_NAME = {step.name: step for step in STEPS}
every_step = pytest.mark.parametrize("step", STEPS, ids=BY_NAME)


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Workbench(ServerConfig(upload_dir=tmp_path_factory.mktemp("uploads")))


@pytest.fixture
def view(bench):
    return lambda name, query="": BY_NAME[name].view(View.of(bench, query))


@pytest.fixture
def numbers(view):
    return lambda name, query="": BY_NAME[name].show(view(name, query)).numbers


@pytest.fixture
def frame(bench):
    def ask(path, query=""):
        reply = main_reply(bench, page_at(path), {"query": query, "client": "test", "serial": 1})
        return {name: json.loads(text) for name, text in reply["parts"].items()}

    return ask


def readout(parts):
    """The rows of the table of distances, by their names."""
    cells = re.findall(r'"children": "(Ruler|Mahal\w+|\w+ \(M..\)|\d+\.\d\d)"', json.dumps(parts))
    return {cells[k]: [float(c) for c in cells[k + 1 : k + 4]] for k in range(0, len(cells), 4)}


def test_the_released_lessons_keep_their_numbers_and_learn_opens_the_first(frame):
    released = "distance whitening one-point masking c-steps breakdown few-rows cut-off"
    assert [steps[0].name for steps in LESSONS.values()][:8] == released.split()
    assert frame("/learn")["first-plot"] == frame("/learn/distance")["first-plot"]


@every_step
def test_a_step_fills_its_text_and_draws_valid_plots(step, frame):
    parts = frame(step.path)
    assert parts["problems"] == {"children": []}
    assert "{" not in parts["introduction"]["children"] + parts["now"]["children"]
    assert "{" in step_text(step.name).now
    assert "$" in step_text(step.name).formulas
    charts = [part["chart"] for part in parts.values() if "chart" in part]
    assert len(charts) == step.plots
    for chart in charts:
        assert chart["title"] and chart["how"]
        go.Figure(chart["figure"])


@pytest.mark.slow
@pytest.mark.parametrize("step", [s for s in STEPS if s.control], ids=lambda step: step.name)
def test_every_position_of_a_control_gives_a_result(step, view):
    control = step.control
    values = filter(None, control.names) if isinstance(control, Segments) else control.stops
    for value in values:
        asked = view(step.name, f"{control.key}={value}")
        assert asked.spec[control.key] == value
        assert len(step.show(asked).charts) == step.plots
        assert asked.link_notices == []


@every_step
def test_explore_opens_on_the_same_table_and_flags(step, frame, view, bench):
    query = f"{step.control.key}={step.control.stops[-1]}" if hasattr(step.control, "stops") else ""
    link = urlsplit(frame(step.path, query)["to-explore"]["href"])
    there, here = View.of(bench, link.query), view(step.name, query)
    assert link.path == "/"
    np.testing.assert_array_equal(there.analysis.values, here.analysis.values)
    np.testing.assert_array_equal(there.analysis.robust.flagged, here.analysis.robust.flagged)
    assert there.link_notices == []


@every_step
def test_a_link_changes_nothing_but_the_control(step, view):
    asked = view(step.name, "n=100000&p=50&method=sklearn&dataset=wine&repeats=500&seed=3")
    assert asked.spec == view(step.name).spec


def test_a_value_past_the_control_gives_one_notice_and_the_preset(frame):
    for path, query in [("/learn/few-rows", "n=100000"), ("/learn/cut-off", "alpha=0.9")]:
        parts = frame(path, query)
        assert len(parts["problems"]["children"]) == 1
        assert "in this lesson" in json.dumps(parts["problems"])
        assert parts["now"] == frame(path)["now"]


def test_next_leads_through_every_step_and_on_to_review(frame):
    paths = ["/learn/distance"]
    while paths[-1].startswith("/learn"):
        paths.append(frame(paths[-1])["next"]["href"])
    assert paths[:-1] == [step.path for step in STEPS]
    assert paths[-1].startswith("/review?n=300")
    assert frame("/learn/cut-off")["to-other-page"]["href"].startswith("/threshold?n=500")


def test_probes_equally_far_by_ruler_differ_in_surprise(frame):
    table = readout(frame("/learn/distance")["readout"])
    assert table["Ruler"][0] == table["Ruler"][1]
    for side in ("Classical (MLE)", "Robust (MCD)"):
        assert table[side][0] < 2
        assert table[side][1] > 2.5 * table[side][0]


def test_probe_distances_agree_with_scipy(frame, view):
    values = view("distance").analysis.values
    mean, inverse = values.mean(axis=0), np.linalg.inv(np.cov(values.T, bias=True))
    a, b = mean + np.array([20, 0]), mean + np.array([0, -20])
    table = readout(frame("/learn/distance", "radius=20&angle_a=0&angle_b=-90")["readout"])
    expected = [mahalanobis(u, v, inverse) for u, v in [(a, mean), (b, mean), (a, b)]]
    assert table["Classical (MLE)"] == pytest.approx(expected, abs=0.005)
    assert table["Ruler"] == pytest.approx([20, 20, 20 * 2**0.5], abs=0.005)


def test_the_robust_rings_leave_out_the_boys(view):
    analysis = view("distance").analysis
    assert not analysis.support[analysis.truth].any()


def test_whitening_makes_the_ruler_give_the_mahalanobis_distance(frame, view):
    before, after = (readout(frame("/learn/whitening", f"whitened={t}")["readout"]) for t in (0, 1))
    assert before["Mahalanobis"][1] > 2 * before["Ruler"][1]
    assert before["Mahalanobis"] == after["Mahalanobis"] == after["Ruler"]
    chart = BY_NAME["whitening"].show(view("whitening", "whitened=1")).charts[0]
    cloud = chart.figure["data"][0]
    np.testing.assert_allclose(np.cov(cloud["x"], cloud["y"], bias=True), np.eye(2), atol=1e-3)


def test_one_far_point_moves_the_classical_fit_and_not_the_robust_one(view):
    before, after = (view("one-point", q).analysis for q in ("", "edits=0_1*m1_22_-10"))
    assert len(after.values) == 200
    assert before.classical.covariance[0, 1] > 0.5 > 0 > after.classical.covariance[0, 1]
    assert after.classical.covariance[0, 0] > 3 * before.classical.covariance[0, 0]
    np.testing.assert_allclose(after.robust.covariance, before.robust.covariance, rtol=0.05)


def test_a_growing_cluster_masks_itself(numbers, frame):
    assert frame("/learn/masking")["second-plot"]["chart"]["title"].startswith("No row is masked")
    few, many = numbers("masking"), numbers("masking", "contamination=0.3")
    assert few["classical"] == few["robust"] == 2
    assert many["robust"] == 60
    assert many["classical"] <= 6


def test_an_eighth_of_the_rows_on_one_spot_stay_within_the_cut_off(view):
    assert math.sqrt((1 - 1 / 8) / (1 / 8)) < view("masking").analysis.classical.cutoff


def test_hbk_hides_twelve_of_its_fourteen_outliers(numbers, view):
    assert numbers("masking-hbk")["classical"] == 1
    whole = view("masking-hbk", "planted=14").analysis
    assert (np.flatnonzero(whole.classical.flagged) + 1).tolist() == [12, 14]
    assert np.flatnonzero(whole.robust.flagged).tolist() == list(range(14))
    assert np.sum(whole.classical.distances**2) == pytest.approx(75 * 3)


def test_the_lucky_start_descends_to_the_engines_own_answer(view, numbers):
    replay, analysis = search._replay(), view("c-steps").analysis
    *steps, corrected, reweighted = replay.lucky
    determinants = [stage.determinant for stage in steps[1:]]
    assert len(determinants) >= 4
    assert np.all(np.diff(determinants) < 0)
    np.testing.assert_array_equal(steps[-1].rows, analysis.support)
    assert np.linalg.det(corrected.estimate.covariance) > 4 * determinants[-1]
    np.testing.assert_allclose(reweighted.estimate.covariance, analysis.robust.covariance)
    np.testing.assert_allclose(
        replay.values[reweighted.rows].mean(axis=0), analysis.robust.location
    )
    assert numbers("c-steps")["subsets"] == "9.9 × 10²⁸"
    assert 0 < numbers("c-steps")["tried"] < 100_000


def test_the_dashed_line_holds_the_next_subset():
    replay = search._replay()
    for stage, after in zip(replay.unlucky, replay.unlucky[1:], strict=False):
        inside = stage.estimate.distances(replay.values) <= stage.reach
        np.testing.assert_array_equal(inside, after.rows)


def test_the_unlucky_start_stays_across_both_clouds(view, numbers):
    replay, truth = search._replay(), view("unlucky-start").analysis.truth
    for stage in replay.unlucky:
        assert truth[stage.rows].any() and not truth[stage.rows].all()
    assert replay.unlucky[-1].determinant > 3 * math.exp(replay.fit.log_determinant)
    assert 0 < numbers("unlucky-start")["clean"] < 100


@pytest.mark.parametrize("name", ["c-steps", "unlucky-start"])
def test_each_stage_has_its_own_words_and_a_later_one_is_the_last(name, frame):
    count = len(frame(f"/learn/{name}")["control"]["fields"][0]["options"])
    titles = [
        frame(f"/learn/{name}", f"stage={k}")["first-plot"]["chart"]["title"]
        for k in range(count + 1)
    ]
    assert len(set(titles)) == count
    assert titles[-1] == titles[-2]
    assert sum("the search stops" in title for title in titles[:-1]) == 1


@pytest.mark.parametrize("name", ["c-steps", "unlucky-start"])
def test_each_c_step_says_how_many_of_its_shaded_rows_are_new(name, frame):
    before = None
    for stage in range(100):
        chart = frame(f"/learn/{name}", f"stage={stage}")["first-plot"]["chart"]
        (rows,) = (set(t["x"]) for t in chart["figure"]["data"] if t.get("name") == "rows fitted")
        assert before is None or f"{len(rows - before)} of them new" in chart["title"]
        if "stops" in chart["title"]:
            break
        before = rows
    assert "next" not in chart["how"]


def test_the_error_just_below_the_limit_is_not_read_across_the_jump(frame):
    title = frame("/learn/breakdown", "contamination=0.48")["second-plot"]["chart"]["title"]
    assert title.endswith("0.18 for the MCD")


def test_the_mcd_breaks_down_past_its_limit(numbers):
    below, past, beyond = (numbers("breakdown", f"contamination={c}") for c in (0.45, 0.5, 0.55))
    assert below["limit"] == "49%"
    assert (below["taken"], below["robust"]) == ("none", 45)
    assert past["taken"] >= 1
    assert beyond["taken"] == beyond["h"]
    assert beyond["robust"] <= 5


def test_too_much_support_lets_the_outliers_in(numbers):
    safe, greedy = (numbers("support", f"support_fraction={f}") for f in (0.75, 0.95))
    assert (safe["taken"], safe["robust"]) == ("none", 20)
    assert greedy["taken"] >= 15
    assert greedy["robust"] <= 5


def test_few_rows_give_false_alarms_under_the_textbook_rule_alone(numbers):
    shown, rates = numbers("few-rows"), failures._false_alarms()
    assert shown["textbook"] >= 6
    assert shown["calibrated"] <= 2
    textbook = dict(zip(rates.sizes, rates.textbook, strict=True))
    assert textbook[30] > 0.25 > textbook[100] > textbook[500]
    assert textbook[500] < 0.05
    assert max(rates.calibrated) < 0.055


def test_a_tight_cluster_wins_well_before_the_breakdown_point(numbers):
    small, large = numbers("tight-cluster"), numbers("tight-cluster", "contamination=0.38")
    assert (small["taken"], small["robust"]) == ("none", 30)
    assert large["robust"] == 0
    assert large["alarms"] > 40


def test_a_second_species_is_flagged_whole_until_each_cloud_has_an_ellipse(numbers):
    assert numbers("two-modes")["mostly"] == "Gentoos make up **123** of them."
    apart = numbers("two-modes", "clusters=apart")
    assert apart["flagged"] <= 0.05 * apart["n"] and not apart["mostly"]


def test_a_bent_cloud_loses_its_outlier_and_its_ends(numbers):
    straight, bent = numbers("curved"), numbers("curved", "bend=4")
    assert (straight["verdict"], bent["verdict"]) == ("flags", "misses")
    assert bent["alarms"] > 3 * straight["alarms"]


def test_no_cut_off_is_perfect(numbers):
    stops = sorted(BY_NAME["cut-off"].control.stops)
    shown = [numbers("cut-off", f"alpha={alpha}") for alpha in [*stops[::5], stops[-1]]]
    assert shown[0]["robust"] < 25 and shown[0]["alarms"] == 0
    assert shown[-1]["robust"] == 40 and shown[-1]["alarms"] > 50
    assert not any(each["robust"] == 40 and each["alarms"] == 0 for each in shown)


def test_the_cut_offs_slider_runs_the_way_of_its_line(numbers):
    options = BY_NAME["cut-off"].control.field(0.0123)["options"]
    lines = [numbers("cut-off", f"alpha={patch['alpha']}")["cutoff"] for _, patch in options[::9]]
    assert lines == sorted(set(lines))


def test_the_gaussian_model_flags_the_rich_and_the_adaptive_one_the_odd(view, numbers):
    plain, adaptive = (numbers("real-data", f"model={name}") for name in ("gaussian", "adaptive"))
    assert plain["n"] == adaptive["n"] == 193
    assert adaptive["flagged"] <= 8 < 60 <= plain["flagged"]
    assert adaptive["farthest"].startswith("Equatorial Guinea")
    analysis = view("real-data").analysis
    flagged = analysis.robust.flagged[analysis.scored]
    by_income = flagged[np.argsort(analysis.values[analysis.scored, 0])]
    assert by_income[-50:].all()
    assert by_income[:100].mean() < 0.1


def test_wrong_cells_defeat_the_row_wise_mcd_where_the_cellwise_one_holds(view):
    for share in (0.03, 0.06, 0.08, 0.2):
        result = BY_NAME["wrong-cells"].show(view("wrong-cells", f"contamination={share}"))
        rowwise, cellwise = map(float, re.findall(r"\d+\.\d", result.charts[1].title))
        numbers = result.numbers
        assert (rowwise > 2) == (numbers["clean"] < numbers["h"]) == (share > 0.07)
        assert cellwise == pytest.approx(1, abs=0.15)
        assert numbers["found"] >= 0.97 * numbers["wrong"] == pytest.approx(0.97 * 3000 * share)


@pytest.mark.parametrize("step", [s for s in STEPS if s.control], ids=lambda step: step.name)
def test_no_row_leaves_the_picture_at_either_end_of_a_control(step, view):
    control = step.control
    values = list(control.names if isinstance(control, Segments) else control.stops)
    for value in (values[0], values[-1]):
        chart = step.show(view(step.name, f"{control.key}={value or ''}")).charts[0]
        for trace in (t for t in chart.figure["data"] if t.get("meta") == "rows"):
            for along in "xy":
                low, high = chart.figure["layout"][f"{along}axis"].get("range", (-np.inf, np.inf))
                assert all(low < place < high for place in trace[along])


def test_the_axes_hold_still_while_a_control_moves(view):
    for step in (
        step for step in STEPS if hasattr(step.control, "stops") and step.name != "few-rows"
    ):
        ends = [f"{step.control.key}={step.control.stops[k]}" for k in (0, -1)]
        first, last = (step.show(view(step.name, q)).charts[0].figure["layout"] for q in ends)
        assert to_json(first) == to_json(last)
