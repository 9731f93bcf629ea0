"""Wide tables from end to end, and their figures."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import mahaviz
from mahaviz.analysis.wide import odd_stretches, outlier_map_of
from mahaviz.figures.outlier_map import outlier_map
from mahaviz.figures.points import drawn_points
from mahaviz.figures.row_curves import curves_of, residual_curves, row_curves
from mahaviz.resources import DATASETS

ALCOHOL = {24, 25, 35, 36, 37, 38}


@pytest.fixture
def octane():
    return pd.read_csv(DATASETS / "octane.csv")


def flagged(result):
    return set(np.flatnonzero(result.robust.flagged))


def test_octane_gives_the_rows_with_alcohol_and_their_band(octane):
    result = mahaviz.analyze(octane, method="robpca")
    assert flagged(result) == ALCOHOL
    assert result.classical.count <= 2
    first, last = odd_stretches(result, np.array(sorted(ALCOHOL))).commonest()
    assert "nm1390" <= result.columns[first] < result.columns[last]


@pytest.mark.parametrize("column", ["nm1102", "nm1194", "nm1400", "nm1552"])
def test_a_spike_flags_its_row_and_names_its_wavelength(octane, column):
    octane.loc[9, column] += 0.1
    result = mahaviz.analyze(octane, method="robpca")
    assert ALCOHOL | {9} <= flagged(result)
    assert result.robust.count <= 9
    assert result.to_frame().reason[9].startswith(column)
    cell = result.cells().query("row == 9 and column == @column").iloc[0]
    assert cell.value - cell.expected == pytest.approx(0.1, abs=0.01)
    assert row_curves(curves_of(result, 9)).title == f"Row 10 is oddest at {column}"


def test_a_saved_model_scores_as_the_fitted_one(octane, tmp_path):
    model = mahaviz.fit(octane[:24], method="robpca")
    model.save(tmp_path / "model.json")
    loaded = mahaviz.load(tmp_path / "model.json").score(octane)
    assert np.array_equal(loaded.robust.distances, model.score(octane).robust.distances)
    assert flagged(loaded) >= ALCOHOL


@pytest.mark.parametrize("rule", ["calibrated", "chi2", "share"])
def test_the_map_shows_exactly_the_flagged_rows_past_its_lines(octane, rule):
    result = mahaviz.analyze(octane, method="robpca", rule=rule, alpha=0.25)
    for side in "classical", "robust":
        found = outlier_map_of(result, side, np.arange(39))
        past = found.score_distances > found.score_limit
        past |= found.orthogonal_distances > found.orthogonal_limit
        assert np.array_equal(past, result.side(side).flagged)
        go.Figure(outlier_map(drawn_points(result), side, 3).figure)


@pytest.mark.parametrize("name", ["{}", "<b>gene</b> {0} of {0}"])
def test_thinned_curves_keep_a_spike(name):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 2)) @ rng.normal(size=(2, 1200)) + rng.normal(size=(20, 1200))
    X[4, 701] += 90
    frame = pd.DataFrame(X, columns=[name.format(j) for j in range(1200)])
    curves = curves_of(mahaviz.analyze(frame, method="robpca"), 4)
    for chart in row_curves(curves), residual_curves(curves):
        curve = go.Figure(chart.figure).data[1]
        assert len(curve.x) <= 500
        assert "701" in curve.text[np.argmax(curve.y)]
        assert "<" not in curve.text[0]
        assert chart.title.endswith(name.format(701))
