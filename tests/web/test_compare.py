"""The detectors, what the page says of them, and how it fills in."""

import json
import re
from base64 import b64decode
from functools import cache
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from sklearn.ensemble import IsolationForest
from sklearn.metrics import precision_score, recall_score

from mahaviz.experiments.clouds import SHAPES, Column, PointCloud, shaped_cloud, table_cloud
from mahaviz.experiments.detectors import DETECTORS, ELLIPSES, detect
from mahaviz.experiments.flagging import flag_share
from mahaviz.figures.boundary import boundary_svg, ticks
from mahaviz.findings.detectors import cell_finding, cloud_note, row_finding
from mahaviz.spec import ServerConfig
from mahaviz.web.compare import page as compare
from mahaviz.web.server.replies import main_reply, slow_reply
from mahaviz.web.shared.workbench import Workbench

cloud_of = cache(shaped_cloud)


@cache
def detection(shape, name):
    return detect(name, cloud_of(shape))


def flags(shape, name, share=0.2):
    return flag_share(cloud_of(shape), detection(shape, name), share)


def best(shape, names):
    return max(flags(shape, name).caught for name in names)


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """The page takes its generated clouds' detections from those that the other tests need."""
    shapes = {cloud_of(shape): shape for shape in SHAPES}

    def detect_once(name, cloud):
        return detection(shapes[cloud], name) if cloud in shapes else detect(name, cloud)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compare, "shaped_cloud", cloud_of)
        patch.setattr(compare, "detect", detect_once)
        patch.setattr(compare, "_SLICE_SECONDS", 0.01)
        yield Workbench(ServerConfig(upload_dir=tmp_path_factory.mktemp("uploads")))


def fill(bench, query=""):
    """The finished page, and the share done after each request."""
    request, shares = {"query": query, "client": "test", "serial": 1}, [0]
    parts = main_reply(bench, compare.PAGE, request)["parts"]
    while shares[-1] < 1:
        reply = slow_reply(bench, compare.PAGE, request)
        parts |= reply["parts"]
        shares.append(reply["share"])
    return {name: json.loads(text) for name, text in parts.items()}, shares


@pytest.mark.parametrize("share", [0.01, 0.2, 0.5])
def test_all_detectors_flag_the_same_share(share):
    counts = {flags(shape, name, share).count for shape in SHAPES for name in DETECTORS}
    assert counts == {round(300 * share)}


@pytest.mark.parametrize("name", DETECTORS)
def test_the_boundary_agrees_with_the_flags(name):
    for shape in SHAPES:
        made = flags(shape, name)
        surface = RegularGridInterpolator(made.cloud.grid, made.detection.surface.T)
        assert np.mean((surface(made.cloud.points) > made.cutoff) == made.flagged) > 0.95


@pytest.mark.parametrize("kind", ["ratings", "halves", "one rating", "many zeros"])
def test_where_rows_repeat_the_boundary_still_agrees_with_the_flags(kind):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(400, 1)) + 0.7 * rng.normal(size=(400, 2))
    points = {
        "ratings": points.round().clip(-2, 2),
        "halves": (2 * points).round(),
        "one rating": np.column_stack([points[:, 0].round(), points[:, 1].round(1)]),
        "many zeros": points * (rng.random((400, 1)) > 0.3),
    }[kind]
    cloud = table_cloud(points, None)
    places = np.unique(points, axis=0, return_inverse=True)[1]
    for name in DETECTORS:
        made = flag_share(cloud, detect(name, cloud), 0.1)
        surface = RegularGridInterpolator(cloud.grid, made.detection.surface.T)
        assert np.mean((surface(cloud.points) > made.cutoff) == made.flagged) > 0.97, name
        assert not set(places[made.flagged]) & set(places[~made.flagged]), name
        assert 20 <= made.count <= 60, name


@pytest.mark.parametrize(
    ("centre", "spread"), [(0, 1), (1e9, 1e8), (1e9, 30), (3e-7, 1e-7), (-2e-4, 1e-9), (0, 1e15)]
)
def test_tick_labels_are_true_and_have_room(centre, spread):
    points = np.random.default_rng(0).normal(centre, spread, (200, 2))
    cloud = table_cloud(
        points, None, [Column(name, v) for name, v in zip("xy", points.T, strict=True)]
    )
    picture = boundary_svg(flag_share(cloud, detect("classical", cloud), 0.1), "classical")
    for values, axis in zip(points.T, ElementTree.fromstring(picture)[0][1:], strict=True):
        labels = [(int(text.get("x")), text.text) for text in axis if text.text][1:]
        assert len(labels) >= 2
        for (left, one), (right, other) in pairwise(labels):
            assert right - left > 0.64 * 33 * (len(one) + len(other)) / 2  # in the widest font
        numbers = [float(text.replace(",", "").replace("−", "-")) for _, text in labels]
        assert values.min() <= numbers[0] < numbers[-1] <= values.max()


def test_flags_precision_and_recall_are_those_of_scikit_learn():
    made = flags("moons", "forest", 0.1)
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
    missed = {name: (near & ~flags("unequal", name).flagged).sum() for name in DETECTORS}
    assert missed.pop("lof") == 0 < min(missed.values())


def test_a_picture_has_one_mark_for_each_row():
    made = flags("blobs", "robust")
    paths = [path.get("d") for path in ElementTree.fromstring(boundary_svg(made, "robust"))]
    missed = made.outliers - made.caught
    assert [d.count("M") for d in paths[1:]] == [
        300 - made.count - missed,
        missed,
        made.count,
        0,
        0,
    ]
    diamonds = np.array(re.findall(r"M(\d+) (\d+)", paths[3]), dtype=float)
    across, up = made.cloud.points[made.flagged].T
    assert np.corrcoef(diamonds[:, 0], across)[0, 1] > 0.999
    assert np.corrcoef(diamonds[:, 1], up)[0, 1] < -0.999


def test_a_far_row_is_marked_at_the_edge_and_every_boundary_is_drawn_around_the_bulk():
    points = np.random.default_rng(0).normal([50, 100], 5, (200, 2))
    points[7, 0] = 9999
    columns = [Column("<b>\x00temp", points[:, 0]), Column("pressure", points[:, 1])]
    cloud = table_cloud(points, None, columns)
    assert np.flatnonzero(cloud.far).tolist() == [7]
    assert "marked at its edge: 1 row" in cloud_note(cloud, 0)
    for name in DETECTORS:
        made = flag_share(cloud, detect(name, cloud), 0.1)
        assert 0.05 < np.mean(made.detection.surface < made.cutoff) < 0.95
        axes, *paths = ElementTree.fromstring(boundary_svg(made, name))
        (tip,) = re.findall(r"M(\d+) ", paths[4].get("d") + paths[5].get("d"))
        assert tip == "800"
        assert {"<b> temp", "pressure", "50", "100"} <= set(axes.itertext())


@pytest.mark.parametrize("scale", [lambda v: 3 * v - 1, np.log, np.sqrt])
@pytest.mark.parametrize("unit", [1e-4, 1, 3e6])
def test_ticks_are_round_values_at_their_own_places(scale, unit):
    values = unit * np.random.default_rng(0).lognormal(size=1000)
    scores = scale(values) / scale(values).std()
    places, chosen = np.transpose(ticks(scores, values, -np.inf, np.inf))
    assert 2 <= len(set(chosen)) == len(chosen) <= 6
    np.testing.assert_allclose(chosen, [float(f"{value:.2g}") for value in chosen])
    np.testing.assert_allclose(
        places, scale(chosen) / scale(values).std(), atol=0.005 * np.ptp(scores)
    )


def test_a_tie_is_called_a_tie():
    def finding(shape, share):
        return row_finding({name: flags(shape, name, share) for name in DETECTORS})

    assert finding("blob", 0.01) == "All 7 detectors tie: each catches 3 of 60 true outliers."
    said = {finding(shape, k / 20) for shape in SHAPES[:-1] for k in range(1, 11)}
    assert any("tie for the lead" in each for each in said)
    assert all(" tie" in each or " leads " in each for each in said)


def test_the_units_of_a_table_do_not_matter():
    points = cloud_of("moons").points
    plain, scaled = (table_cloud(points * units + 7, None) for units in ([1, 1], [1e6, 1e-3]))
    np.testing.assert_allclose(plain.points, scaled.points, atol=1e-9)


def test_points_on_a_line_have_no_robust_ellipse():
    x = np.random.default_rng(0).standard_normal(50)
    line = PointCloud(np.column_stack([x, np.zeros(50)]), None, 50)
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
    request = {"query": "n=20000", "client": "test", "serial": 1}
    parts = main_reply(bench, compare.PAGE, request)["parts"]
    assert "sample of 1,000 of 20,000 rows" in parts["own-notice"]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("dataset=animals", "brain_g"),
        ("dataset=penguins&level=Gentoo", "Palmer penguins"),
        ("dataset=countries&x=gdp_per_person&y=infant_mortality", "lack of a value: 20 rows"),
        ("dataset=penguins&group=species", "all the groups together"),
        ("dataset=octane", "marked at its edge: 6 rows"),
        ("n=10", "x2 against x1"),
        ("contamination=0", "x2 against x1"),
    ],
)
def test_the_first_row_is_the_users_table(bench, query, words):
    parts, _ = fill(bench, query)
    assert words in parts["own-notice"]["children"]
    assert not any(parts[f"own-{name}"]["hidden"] for name in DETECTORS)


@pytest.mark.parametrize("query", ["p=1", "n=10&p=20&model=gaussian", "dataset=upload&upload=gone"])
def test_a_table_without_two_usable_columns_leaves_the_other_rows(bench, query):
    parts, _ = fill(bench, query)
    assert parts["own-cells"] == {"hidden": True}
    assert "Explore" in parts["own-notice"]["children"]
    assert not parts["moons-lof"]["hidden"]
    assert parts["problems"] == {"children": []}
