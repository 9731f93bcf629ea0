"""Saved models."""

import json

import numpy as np
import pandas as pd
import pytest

import mahaviz
from mahaviz import DataError
from mahaviz.model import storage
from mahaviz.spec import METHODS, MODELS

CASES = [
    ("tests/tables/awkward/total_with_typos.csv", {}),
    ("tests/tables/awkward/zero_filled_column.csv", {"rule": "chi2"}),
    ("datasets/animals.csv", {"log": ["body_kg", "brain_g"], "rule": "share", "alpha": 0.1}),
    ("datasets/penguins.csv", {"group": "species"}),
    ("datasets/penguins.csv", {"group": "species", "level": "Gentoo"}),
    ("datasets/countries.csv", {"model": "adaptive", "group": "region"}),
    ("datasets/topgear.csv", {"model": "adaptive"}),
    ("datasets/octane.csv", {"model": "adaptive"}),
]


def assert_loads_exactly(model, data, path):
    model.save(path)
    fitted, loaded = model.score(data), mahaviz.load(path).score(data)
    pd.testing.assert_frame_equal(loaded.to_frame(), fitted.to_frame(), check_exact=True)
    assert loaded.robust.cutoff == fitted.robust.cutoff


@pytest.fixture
def saved(tmp_path, hbk_path):
    mahaviz.fit(hbk_path).save(tmp_path / "model.json")
    return tmp_path / "model.json"


@pytest.mark.parametrize(("path", "options"), CASES)
def test_a_loaded_model_scores_exactly_as_the_fitted_one(root, tmp_path, path, options):
    assert_loads_exactly(mahaviz.fit(root / path, **options), root / path, tmp_path / "model.json")


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("method", METHODS)
def test_every_method_and_model_is_saved(tmp_path, method, model):
    reference, batch = np.random.default_rng(0).lognormal(size=(2, 18, 3))
    fitted = mahaviz.fit(reference, method=method, model=model)
    assert_loads_exactly(fitted, batch, tmp_path / "model.json")


@pytest.mark.parametrize("model", MODELS)
def test_the_file_does_not_grow_with_the_reference(tmp_path, model):
    values, sizes = np.random.default_rng(0).normal(size=(20_000, 3)), []
    for n in 200, 20_000:
        mahaviz.fit(values[:n], model=model).save(tmp_path / "model.json")
        sizes.append((tmp_path / "model.json").stat().st_size)
    assert sizes[1] < 1.3 * sizes[0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "not valid JSON"),
        (lambda text: "", "not valid JSON"),
        (lambda text: "[]", "not a saved model"),
        (lambda text: text.replace('"format":2', '"format":3'), "later mahaviz"),
        (lambda text: text.replace('"format":2,', ""), "damaged"),
        (lambda text: text.replace('"X1"', '"X9"', 1), "damaged"),
    ],
)
def test_a_damaged_or_later_file_gets_a_message(saved, spoil, message):
    saved.write_text(spoil(saved.read_text()))
    with pytest.raises(DataError, match=message):
        mahaviz.load(saved)


def test_another_layout_of_the_same_json_loads(saved):
    saved.write_text(json.dumps(json.loads(saved.read_text()), indent=2, sort_keys=True))
    assert mahaviz.load(saved).columns == ["X1", "X2", "X3"]


@pytest.mark.parametrize("part", [{"type": "Path"}, {"type": "mapping", "items": [["a", 1]]}, 3])
def test_a_matching_digest_lets_no_other_class_or_shape_in(saved, part):
    record = json.loads(saved.read_text())
    record["model"]["ellipses"] = part
    saved.write_text(json.dumps(record | {"sha256": storage._digest(record["model"])}))
    with pytest.raises(DataError, match="damaged"):
        mahaviz.load(saved)
