from pathlib import Path

import numpy as np
import pytest

from mahaviz import analyze
from mahaviz.experiments.stability import stability, support_path
from mahaviz.findings.threshold import stability_finding
from mahaviz.resources import DATASETS

AWKWARD = Path(__file__).parents[1] / "tables" / "awkward"


def firmness(result):
    return stability(support_path(result.scored_table), result)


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
    assert 61 / 75 <= firm.robust_up_to < firm.turns_classical_at <= 1
    assert stability_finding(firm) == (
        "Of the 14 flagged rows, 14 stay flagged at every support up to 85%;"
        " by 91% the fit has turned classical"
    )


def test_every_flagged_row_is_checked_though_few_are_drawn():
    values = np.random.default_rng(0).normal(size=(1000, 2))
    values[:200] += 6
    result = analyze(values)
    firm = firmness(result)
    refits = [
        analyze(values, support_fraction=share + 1e-4).robust.flagged
        for share in firm.fractions[firm.fractions <= firm.robust_up_to]
    ]
    assert (len(firm.rows), firm.checked) == (40, result.robust.count)
    assert 200 <= firm.firm_count == np.all(refits, axis=0).sum() < firm.checked


def test_nothing_turns_where_nothing_is_masked():
    values = np.random.default_rng(0).normal(size=(100, 2))
    values[4] = 30
    firm = firmness(analyze(values, alpha=0.001))
    assert list(firm.rows[firm.firm]) == [4]
    assert firm.turns_classical_at is None


def test_rows_that_break_a_rule_are_flagged_at_every_support():
    firm = firmness(analyze(AWKWARD / "total_with_typos.csv"))
    assert set(firm.rows[firm.firm]) >= set(range(10, 15))


def test_a_large_table_is_sampled_but_its_leading_rows_are_followed():
    values = np.random.default_rng(0).normal(size=(40_000, 2))
    values[[123, 39_000]] = 20
    values[::7, 0] = np.nan
    result = analyze(values, gaps="skip")
    path = support_path(result.scored_table)
    firm = stability(path, result)
    assert len(path.rows) < 5100
    assert set(firm.rows[:2]) == {123, 39_000}
    assert firm.firm[:2].all()
    said = f"{firm.checked} checked among the {result.robust.count} flagged rows"
    assert said in stability_finding(firm)
