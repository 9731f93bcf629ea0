"""One estimate for each group, under both models."""

import numpy as np
import pandas as pd
import pytest

import mahaviz
from mahaviz.analysis import reasons

models = pytest.mark.parametrize("model", ["gaussian", "adaptive"])


@pytest.fixture(scope="module")
def penguins(root):
    return pd.read_csv(root / "datasets/penguins.csv")


def sites(sizes, seed=0):
    """Groups with one covariance, whose centres lie far apart."""
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(len(sizes)), sizes)
    noise = rng.multivariate_normal([0, 0, 0], 0.2 * np.eye(3) + 0.8, len(codes))
    values = noise + np.random.default_rng(99).normal(0, 20, (len(sizes), 3))[codes]
    return pd.DataFrame(values, columns=list("abc")).assign(site=[f"s{k}" for k in codes])


@models
def test_penguins_by_species(penguins, model):
    result = mahaviz.analyze(penguins, group="species", model=model)
    assert 6 <= result.robust.count <= 10
    assert result.scored.sum() == 342


def test_a_large_group_has_the_p_values_that_it_has_alone(penguins):
    together = mahaviz.analyze(penguins, model="gaussian", group="species")
    alone = mahaviz.analyze(penguins, model="gaussian", group="species", level="Chinstrap")
    for side in "robust", "classical":
        own, expected = (r.side(side).p_values[alone.scored] for r in (together, alone))
        np.testing.assert_allclose(own, expected, rtol=0.05)


@models
def test_small_groups_keep_the_rate_and_find_what_they_could_not_alone(model):
    frame = sites([8] * 60)
    frame.loc[0, ["a", "b"]] += [2.5, -2.5]
    result = mahaviz.analyze(frame, group="site", model=model)
    assert result.robust.flagged[0]
    for each in result, result.model.score(sites([8] * 60, seed=1)):
        assert 0.008 < each.robust.flagged.mean() < 0.045


def test_small_groups_that_differ_in_spread_borrow_less():
    frame = sites([15] * 40)
    centres = frame.groupby("site").transform("mean")
    spreads = np.repeat(np.exp(np.random.default_rng(0).normal(0, 0.4, 40)), 15)[:, None]
    frame[list("abc")] = centres + (frame[list("abc")] - centres) * spreads
    result = mahaviz.analyze(frame, group="site", model="adaptive")
    assert 0.005 < result.robust.flagged.mean() < 0.06
    sizes = [part.estimate.spread[0] for part in result.scored_table.parts("robust")]
    assert max(sizes) > 1.5 * min(sizes)


@models
def test_a_groups_radius_agrees_with_its_flags(model):
    result = mahaviz.analyze(sites([150, 30, 9]), group="site", model=model, alpha=0.2)
    for part in result.scored_table.parts("robust"):
        beyond = part.estimate.distances(result.values[part.rows]) > part.radius(
            result.robust.cutoff
        )
        assert np.array_equal(beyond, result.robust.flagged[part.rows])


@models
def test_rows_in_no_group_are_named_and_scored(model, tmp_path):
    frame = sites([60, 60, 2])
    frame.loc[0, "site"] = None
    result = mahaviz.analyze(frame, group="site", model=model)
    (notice,) = (each for each in result.notices if each.code == "unseen_group")
    assert notice.rows.positions.tolist() == [0, 120, 121] and result.scored.all()
    result.model.save(tmp_path / "model.json")
    loaded = mahaviz.load(tmp_path / "model.json")
    batch = loaded.score(frame[1:4].assign(site=["s0", "new", "s1"]))
    assert 'the model has no group "new"' in batch.notices[0].message
    assert batch.robust.distances[2] > 10 and not batch.robust.flagged[0]
    with pytest.raises(mahaviz.DataError, match='needs "site"'):
        loaded.score(frame.drop(columns="site"))


def test_a_reason_speaks_of_the_rows_own_group():
    frame = sites([80, 80])[["a", "site"]]
    frame.loc[0, "a"] += 8
    assert reasons(mahaviz.analyze(frame, group="site"), [0])[0].endswith("is typical of s0")


def test_the_grouping_that_explains_the_flags_is_offered(penguins):
    notices = mahaviz.analyze(penguins, model="gaussian").notices
    (notice,) = (each for each in notices if each.code == "subgroup")
    assert notice.remedies[-1].settings == {"group": "species", "level": None}


def test_a_column_of_single_rows_is_refused_as_groups():
    with pytest.raises(mahaviz.DataError, match="cannot sort them into groups"):
        mahaviz.analyze(sites([1] * 40), group="site")


@models
def test_a_column_that_is_constant_within_a_group(model):
    frame = sites([80, 80, 80])
    frame.loc[frame.site == "s1", "c"] = 0.0
    frame.loc[100, "a"] += 15
    robust = mahaviz.analyze(frame, group="site", model=model).robust
    assert np.isfinite(robust.distances).all() and robust.flagged[100]
