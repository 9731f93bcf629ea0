import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.integrate import trapezoid
from scipy.spatial.distance import cdist

from mahaviz.analysis import fit_table, judge
from mahaviz.analysis.planes import plane_for
from mahaviz.data.table import table_from
from mahaviz.figures.contours import Scene, contours, overlay
from mahaviz.figures.points import drawn_points
from mahaviz.figures.regions import Region
from mahaviz.figures.scene import Axis
from mahaviz.model.transformations import Logarithm
from mahaviz.spec import Method, Selection, Threshold


def scene_of(X, model="gaussian", group=None, **options):
    scored_table = fit_table(table_from(X), Selection(group=group), Method(model=model))
    analysis = judge(scored_table, Threshold())
    return Scene(drawn_points(analysis), plane_for(analysis), **options)


@pytest.fixture(scope="module")
def cloud():
    X = np.random.default_rng(0).multivariate_normal([5, 1], [[2, 1], [1, 1]], 150)
    X[:15] += [-4, 4]
    return X


@pytest.mark.parametrize("side", ["classical", "robust"])
def test_the_bold_line_is_the_cutoff_and_parts_the_marks(cloud, side):
    scene = scene_of(cloud)
    verdict, traces = scene.analysis.side(side), contours(scene, side).figure["data"]

    def distances(trace):
        places, precision = np.c_[trace["x"], trace["y"]], np.linalg.inv(verdict.covariance)
        return cdist(places, [verdict.location], "mahalanobis", VI=precision)

    (bold,) = (trace for trace in traces if "fill" in trace)
    np.testing.assert_allclose(distances(bold), verdict.cutoff)
    marks = [trace for trace in traces if trace.get("meta") == "rows"]
    assert sum(len(trace["x"]) for trace in marks) == 150
    for trace in marks:
        assert ((distances(trace) > verdict.cutoff) == (trace["name"] == "flagged")).all()


def test_the_panels_share_axes_of_equal_scale_where_units_allow(cloud):
    left, right = (contours(scene_of(cloud), s).figure["layout"] for s in ("classical", "robust"))
    assert left == right
    assert left["yaxis"]["scaleanchor"] == "x"
    assert "scaleanchor" not in overlay(scene_of(cloud * [1, 1000])).figure["layout"]["yaxis"]


def test_one_column_is_drawn_against_the_row_number(cloud):
    figure = go.Figure(overlay(scene_of(cloud[:, :1], subset=True, chosen=3)).figure)
    assert figure.layout.yaxis.title.text == "Row"


def inside(x, y, curve_x, curve_y):
    """By the angle that a closed curve turns around each point."""
    turns = np.angle((curve_x - x[:, None]) + 1j * (curve_y - y[:, None]))
    return np.abs(np.unwrap(turns)[:, -1] - turns[:, 0]) > np.pi


@pytest.fixture(scope="module")
def skewed():
    """Two log-normal kinds, with gaps in both columns."""
    rng = np.random.default_rng(1)
    logs = rng.multivariate_normal([0, 0], [[0.6, 0.4], [0.4, 0.6]], 900)
    logs[:450] += [1.5, -0.5]
    frame = pd.DataFrame(np.exp(logs), columns=["a", "b"]).assign(kind=np.repeat(["p", "q"], 450))
    frame.loc[::30, "a"] = frame.loc[7::30, "b"] = np.nan
    return frame


@pytest.mark.parametrize("straight", [False, True])
@pytest.mark.parametrize("group", [None, "kind"])
@pytest.mark.parametrize("side", ["classical", "robust"])
def test_adaptive_curves_agree_with_the_flags(skewed, side, group, straight):
    scene = scene_of(
        skewed if group else skewed.drop(columns="kind"), "adaptive", group, straight=straight
    )
    scores, (x, y) = scene.analysis.side(side), scene.xy
    complete = skewed.notna().all(axis=1).to_numpy()
    assert any(each.bends for each in scene.axes) != straight
    assert np.array_equal(x[complete], skewed.a[complete]) != straight
    curves = scene.curves(side, scores.cutoff)
    assert [curve.group for curve in curves] == (["p", "q"] if group else [None])
    for curve in curves:
        rows = curve.rows & complete & (np.abs(scores.distances / scores.cutoff - 1) > 0.002)
        assert scores.flagged[rows].any()
        assert (inside(x[rows], y[rows], curve.x, curve.y) != scores.flagged[rows]).all()
    go.Figure(contours(scene, side).figure)


def test_rows_with_gaps_lie_in_strips_where_a_box_finds_them(skewed):
    scene = scene_of(skewed, "adaptive")
    (low, high), up = scene.strips[0], scene.spans[1]
    assert high < skewed.a.min()
    box = Region(tuple(scene.region_axes), (low, high), up)
    np.testing.assert_array_equal(box.rows(scene.analysis), skewed.a.isna())


def test_a_lasso_holds_the_rows_that_its_outline_turns_around(cloud):
    lasso = Region.parse("v0_v1_3_-1_8_-1_8_3_5_0.5_3_3")
    expected = inside(*cloud.T, *lasso.outline())
    assert 20 < expected.sum() < 130
    np.testing.assert_array_equal(lasso.rows(scene_of(cloud).analysis), expected)


def test_the_cutoff_label_moves_away_from_rows_and_lies_on_top():
    X = np.random.default_rng(0).normal(size=(1000, 2))
    X[:100] = X[:100] * 0.2 + [0, 3.3]
    scene = scene_of(X, chosen=3)
    label = contours(scene, "robust").figure["data"][-1]
    assert label["text"][0].startswith("cut-off")
    assert label["textposition"] != "top center"


def test_a_long_log_scale_is_marked_at_powers_of_ten():
    axis = Axis("x", "t0", np.zeros(1), Logarithm(), straight=True)
    assert axis.layout(np.log([0.003, 40_000]), 40)["ticktext"] == ["0.01", "1", "100", "10,000"]


def test_the_swelling_is_that_of_the_bold_lines():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(400, 2)) / np.sqrt(rng.chisquare(6, (400, 1)) / 6)
    X[:12] += [25, -10]
    scene, areas = scene_of(X, "adaptive"), []
    for side in "classical", "robust":
        (bold,) = (trace for trace in contours(scene, side).figure["data"] if "fill" in trace)
        areas.append(abs(trapezoid(bold["y"], bold["x"])))
    assert scene.analysis.robust.cutoff > 1.1 * scene.analysis.classical.cutoff
    said = re.search(r"swells to ([\d.]+) times", contours(scene, "classical").title)[1]
    assert float(said) == pytest.approx(areas[0] / areas[1], rel=0.05)
