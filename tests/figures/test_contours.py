import numpy as np
import plotly.graph_objects as go
import pytest
from scipy.spatial.distance import cdist

from mahaviz import analyze
from mahaviz.analysis.planes import plane_for
from mahaviz.figures.contours import Scene, contours, overlay
from mahaviz.figures.points import drawn_points


def scene_of(X, **options):
    analysis = analyze(X)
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
