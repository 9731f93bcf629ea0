from pathlib import Path

import numpy as np
import pytest

from mahaviz import analyze
from mahaviz.experiments.stability import stability, support_path
from mahaviz.resources import DATASETS

AWKWARD = Path(__file__).parents[1] / "tables" / "awkward"


def firmness(result):
    return stability(support_path(result.fitted), result)


@pytest.mark.parametrize(
    "options", [{}, {"rule": "chi2"}, {"rule": "share", "alpha": 0.2}, {"support_fraction": 0.7}]
)
def test_every_stop_agrees_with_analyze(options):
    firm = firmness(analyze(DATASETS / "hbk.csv", **options))
    assert (firm.fractions[0], firm.fractions[-1]) == (39 / 75, 1)
    for k, fraction in enumerate(firm.fractions):
        support = {"support_fraction": min(fraction + 0.001, 1)}
        robust = analyze(DATASETS / "hbk.csv", **options | support).robust
        np.testing.assert_allclose(firm.distances[:, k], robust.distances[firm.rows])
        assert firm.cutoffs[k] == pytest.approx(robust.cutoff)


def test_hbk_turns_classical_once_the_subset_must_hold_outliers():
    firm = firmness(analyze(DATASETS / "hbk.csv"))
    assert set(firm.rows[:14]) == set(range(14))
    assert 13 in firm.rows[firm.always_flagged]
    assert firm.always_flagged.sum() <= 4
    assert 61 / 75 < firm.turns_classical_at <= 1


def test_nothing_turns_where_nothing_is_masked():
    values = np.random.default_rng(0).normal(size=(100, 2))
    values[4] = 30
    firm = firmness(analyze(values, alpha=0.001))
    assert list(firm.rows[firm.always_flagged]) == [4]
    assert firm.turns_classical_at is None


def test_rows_that_break_a_rule_are_flagged_at_every_support():
    firm = firmness(analyze(AWKWARD / "total_with_typos.csv"))
    assert set(firm.rows[firm.always_flagged]) >= set(range(10, 15))


def test_a_large_table_is_sampled_but_its_leading_rows_are_followed():
    values = np.random.default_rng(0).normal(size=(40_000, 2))
    values[[123, 39_000]] = 20
    values[::7, 0] = np.nan
    result = analyze(values)
    path = support_path(result.fitted)
    firm = stability(path, result)
    assert len(path.rows) < 5100
    assert set(firm.rows[:2]) == {123, 39_000}
    assert firm.always_flagged[:2].all()
