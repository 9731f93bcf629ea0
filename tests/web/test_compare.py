"""The detectors, what the page says of them, and how it fills in."""

import json
import re
from base64 import b64decode
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from sklearn.ensemble import IsolationForest
from sklearn.metrics import precision_score, recall_score

from mahaviz.experiments.clouds import SHAPES, Cloud, shaped_cloud, table_cloud
from mahaviz.experiments.detectors import DETECTORS, ELLIPSES, detect
from mahaviz.experiments.flagging import decide
from mahaviz.figures.decision import decision_svg
from mahaviz.findings.detectors import cell_finding
from mahaviz.spec import ServerConfig
from mahaviz.web.pages.compare import PAGE
from mahaviz.web.replies import main_reply, slow_reply
from mahaviz.web.workbench import Workbench

cloud_of = cache(shaped_cloud)


@cache
def detection(shape, name):
    return detect(name, cloud_of(shape))


def decision(shape, name, share=0.2):
    return decide(cloud_of(shape), detection(shape, name), share)


def best(shape, names):
    return max(decision(shape, name).caught for name in names)


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Workbench(ServerConfig(upload_dir=tmp_path_factory.mktemp("uploads")))


def fill(bench, query=""):
    """The finished page, and the share done after each request."""
    request, shares = {"query": query, "client": "test", "serial": 1}, [0]
    parts = main_reply(bench, PAGE, request)["parts"]
    while shares[-1] < 1:
        reply = slow_reply(bench, PAGE, request)
        parts |= reply["parts"]
        shares.append(reply["share"])
    return {name: json.loads(text) for name, text in parts.items()}, shares


@pytest.mark.parametrize("share", [0.01, 0.2, 0.5])
def test_all_detectors_flag_the_same_share(share):
    counts = {decision(shape, name, share).count for shape in SHAPES for name in DETECTORS}
    assert counts == {round(300 * share)}


@pytest.mark.parametrize("name", DETECTORS)
def test_the_boundary_agrees_with_the_flags(name):
    for shape in SHAPES:
        made = decision(shape, name)
        surface = RegularGridInterpolator(made.cloud.grid, made.detection.surface.T)
        assert np.mean((surface(made.cloud.points) > made.cutoff) == made.flagged) > 0.95


def test_flags_precision_and_recall_are_those_of_scikit_learn():
    made = decision("moons", "forest", 0.1)
    points, truth = made.cloud.points, made.cloud.truth
    flagged = IsolationForest(contamination=0.1, random_state=0).fit_predict(points) == -1
    np.testing.assert_array_equal(made.flagged, flagged)
    precision, recall = precision_score(truth, flagged), recall_score(truth, flagged)
    assert cell_finding(made) == f"precision {precision:.0%}, recall {recall:.0%}"


def test_the_mcd_is_as_good_as_any_on_one_blob():
    assert best("blob", ["robust"]) >= best("blob", DETECTORS) - 1
    assert best("blob", ["robust"]) > best("blob", ["classical"])


@pytest.mark.parametrize("shape", ["blobs", "unequal", "moons"])
def test_an_ellipse_is_the_wrong_tool_elsewhere(shape):
    assert best(shape, DETECTORS) >= best(shape, ELLIPSES) + 5


def test_only_the_local_outlier_factor_hugs_the_dense_blob():
    cloud = cloud_of("unequal")
    near = cloud.truth & (np.hypot(*(cloud.points - [2.8, 1.6]).T) < 1.6)
    missed = {name: (near & ~decision("unequal", name).flagged).sum() for name in DETECTORS}
    assert missed.pop("lof") == 0 < min(missed.values())


def test_a_picture_has_one_mark_for_each_row():
    made = decision("blobs", "robust")
    paths = [path.get("d") for path in ElementTree.fromstring(decision_svg(made, "robust"))]
    missed = made.outliers - made.caught
    assert [d.count("M") for d in paths[1:]] == [300 - made.count - missed, missed, made.count]
    diamonds = np.array(re.findall(r"M(\d+) (\d+)", paths[3]), dtype=float)
    across, up = made.cloud.points[made.flagged].T
    assert np.corrcoef(diamonds[:, 0], across)[0, 1] > 0.999
    assert np.corrcoef(diamonds[:, 1], up)[0, 1] < -0.999


def test_the_units_of_a_table_do_not_matter():
    points = cloud_of("moons").points
    plain, scaled = (table_cloud(points * units + 7, None) for units in ([1, 1], [1e6, 1e-3]))
    np.testing.assert_allclose(plain.points, scaled.points, atol=1e-9)


def test_points_on_a_line_have_no_robust_ellipse():
    x = np.random.default_rng(0).standard_normal(50)
    line = Cloud(np.column_stack([x, np.zeros(50)]), None, 50)
    assert detect("robust", line) is None
    assert np.isfinite(detect("svm", line).surface).all()


def test_cells_fill_in_a_few_at_a_time_and_are_kept(bench):
    parts, shares = fill(bench)
    assert len(shares) > 2 and shares == sorted(set(shares))
    for row in (*SHAPES, "own"):
        assert parts[f"{row}-finding"]["children"].endswith(".")
        for name in DETECTORS:
            assert b64decode(parts[f"{row}-{name}"]["src"].split(",")[1]).startswith(b"<svg")
            words = parts[f"{row}-{name}-words"]["children"]
            assert words.endswith(" ms")
            assert ("precision" in words) == (row != "noise")
    assert fill(bench, "share=0.05")[1] == [0, 1]


def test_a_large_table_is_sampled_with_a_note(bench):
    parts, _ = fill(bench, "n=20000")
    assert "sample of 1,000 of its 20,000 rows" in parts["own-notice"]["children"]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("dataset=animals", "brain_g"),
        ("dataset=penguins&level=Gentoo", "Palmer penguins"),
        ("n=10", "x2 against x1"),
        ("contamination=0", "x2 against x1"),
    ],
)
def test_the_last_row_is_the_users_table(bench, query, words):
    parts, _ = fill(bench, query)
    assert words in parts["own-notice"]["children"]
    assert not any(parts[f"own-{name}"]["hidden"] for name in DETECTORS)


@pytest.mark.parametrize("query", ["p=1", "n=10&p=20", "dataset=upload&upload=gone"])
def test_a_table_without_two_usable_columns_leaves_the_other_rows(bench, query):
    parts, _ = fill(bench, query)
    assert parts["own-cells"] == {"hidden": True}
    assert "Explore" in parts["own-notice"]["children"]
    assert not parts["moons-lof"]["hidden"]
    assert parts["problems"] == {"children": []}
