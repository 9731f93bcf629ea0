"""Each bundled table shows what its description says."""

import numpy as np
import pytest

from mahaviz import DataError
from mahaviz.analysis import fit_table, judge
from mahaviz.data.catalog import CATALOG, load
from mahaviz.resources import DATASETS
from mahaviz.spec import Method, Selection, Threshold


def analysed(name, rule="calibrated"):
    selection = CATALOG[name].default_selection(Selection())
    return judge(fit_table(load(name), selection, Method(model="gaussian")), Threshold(rule))


def flagged(side):
    return set(np.flatnonzero(side.flagged) + 1)


def test_every_file_is_in_the_catalog_and_credited():
    assert {entry.path for entry in CATALOG.values()} == set(DATASETS.glob("*.csv"))
    readme = (DATASETS / "README.md").read_text(encoding="utf-8")
    for name, entry in CATALOG.items():
        table = load(name)
        assert f"| `{name}` | {len(table.frame)} × {len(table.roles.measurements)} |" in readme
        assert f"| `{entry.path.name}` |" in readme


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(DataError, match="Choose from height_weight, penguins"):
        load("iris")


def test_the_boys_hide_from_the_classical_distance():
    result = analysed("height_weight")
    assert result.truth.sum() == 60
    assert result.robust.flagged[result.truth].all()
    assert result.classical.flagged[result.truth].sum() < 10


def test_hbk_is_masked():
    result = analysed("hbk")
    assert flagged(result.robust) == set(range(1, 15))
    assert flagged(result.classical) == {12, 14}


def test_the_giants_reverse_the_correlation():
    result = analysed("stars")
    assert flagged(result.robust) >= {11, 20, 30, 34}
    assert result.classical.covariance[0, 1] < 0 < result.robust.covariance[0, 1]


def test_the_dinosaurs_lead_and_some_primates_follow():
    result = analysed("animals")
    leading = list(result.labels[np.argsort(-result.robust.distances)])
    assert set(leading[:3]) == {"Dipliodocus", "Triceratops", "Brachiosaurus"}
    assert "Human" in leading[: result.robust.count]


def test_the_textbook_rule_flags_a_third_of_the_wines():
    textbook = analysed("wine", "chi2").robust.count
    assert textbook / 59 == pytest.approx(1 / 3, abs=0.07)
    assert analysed("wine").robust.count < textbook / 2


@pytest.mark.parametrize("name", ["penguins", "cultivars"])
def test_groups_are_named(name):
    (notice,) = (notice for notice in analysed(name).notices if notice.code == "subgroup")
    assert notice.remedies[0].settings["group"] == CATALOG[name].selection.group


def test_a_tables_own_group_applies_only_with_a_level():
    penguins = CATALOG["penguins"]
    assert penguins.default_selection(Selection()).group is None
    assert penguins.default_selection(Selection(level="Gentoo")).group == "species"
