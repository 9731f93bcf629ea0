"""A result as a notebook's user meets it."""

import subprocess
import sys
from dataclasses import fields
from inspect import signature

import numpy as np
import pandas as pd
import pytest

from mahaviz import analyze
from mahaviz.spec import Method, Selection, Threshold


@pytest.fixture
def penguins(root):
    frame = pd.read_csv(root / "datasets/penguins.csv").astype({"species": "category"})
    return frame.assign(seen=pd.date_range("2020-01-01", periods=344), male=frame.sex == "male")


def test_to_frame_keeps_the_index_and_the_types(penguins):
    ordered = penguins.sort_values("body_mass_g")
    table = analyze(ordered).to_frame()
    pd.testing.assert_frame_equal(table[ordered.columns], ordered)
    ordered["d"] = table.robust_distance
    np.testing.assert_allclose(ordered.d.sort_index(), analyze(penguins).robust.distances)


def test_an_index_of_repeated_labels_is_kept(penguins):
    indexed = penguins.set_index(["species", "island"])
    assert analyze(indexed).to_frame().index.equals(indexed.index)


def test_every_setting_of_the_command_line_is_an_argument():
    settings = {
        f.name.removeprefix("search_") for g in (Selection, Method, Threshold) for f in fields(g)
    }
    assert settings <= signature(analyze).parameters.keys()


def test_label_truth_and_a_range_of_columns(root):
    result = analyze(root / "datasets/height_weight.csv", label="id", truth="group")
    assert result.truth.sum() == 60
    assert result.label_column == "id"
    assert analyze(root / "datasets/wine.csv", columns="alcohol:ash").columns[::2] == [
        "alcohol",
        "ash",
    ]


def test_it_shows_itself_plots_and_reports(penguins, tmp_path):
    result = analyze(penguins, group="species", level="Gentoo")
    assert "Robust distances flag" in result._repr_html_()
    for kind in "contours", "distance-distance", "cells":
        assert result.plot(kind).layout.title.text
    result.report(tmp_path / "report.html")
    assert "Gentoo" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_the_library_loads_neither_dash_nor_plotly(hbk_path):
    code = "import mahaviz, sys; mahaviz.analyze(sys.argv[1]).to_frame(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, hbk_path], text=True).split()
    assert not {"dash", "plotly", "sklearn"} & set(loaded)
