import numpy as np
import pandas as pd
import pytest

from mahaviz.data.schema.roles import column_roles

RNG = np.random.default_rng(0)
SCATTERED = RNG.choice(90_000, 60, replace=False) + 10_000


def roles_with(name, values):
    return column_roles(pd.DataFrame({"x": np.linspace(-1, 1, 60), name: values}))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("name", [f"p{i}" for i in range(60)]),
        ("anything", np.arange(1, 61)),
        ("anything", RNG.permutation(60)),
        ("patientID", SCATTERED),
        ("order no", SCATTERED),
        ("학번", SCATTERED),
        ("date", SCATTERED),
        ("when", pd.date_range("2024", periods=60, freq="9D").strftime("%Y%m%d").astype(int)),
    ],
)
def test_labels(name, values):
    roles = roles_with(name, values)
    assert (roles.measurements, roles.labels) == (("x",), (name,))


@pytest.mark.parametrize(
    ("name", "values"),
    [("kind", list("abc") * 20), ("cultivar", [1, 2, 3] * 20), ("year", [2007, 2008, 2009] * 20)],
)
def test_groups(name, values):
    roles = roles_with(name, values)
    assert (roles.measurements, roles.groups) == (("x",), (name,))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("income", SCATTERED),
        ("lipid", SCATTERED),
        ("lines of code", SCATTERED),
        ("rating", RNG.integers(1, 6, 60)),
        ("hours per year", RNG.integers(100, 900, 60)),
    ],
)
def test_whole_numbers_can_be_measurements(name, values):
    assert roles_with(name, values).measurements == ("x", name)


def test_two_valued_columns_are_offered_as_the_truth_by_name():
    roles = column_roles(pd.DataFrame({"sex": ["f", "m"] * 5, "is_outlier": [0] * 9 + [1]}))
    assert (roles.truths, roles.numeric) == (("is_outlier", "sex"), ("is_outlier",))


def test_a_log_is_suggested_for_a_skewed_bulk_but_not_for_outliers():
    rng = np.random.default_rng(1)
    spiked = np.r_[rng.normal(50, 5, 190), np.full(10, 900)]
    roles = column_roles(pd.DataFrame({"mass": rng.lognormal(0, 1.5, 200), "spiked": spiked}))
    assert (roles.positive, roles.skewed) == (("mass", "spiked"), ("mass",))


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("a", RNG.integers(10**7, 9 * 10**7, 60), "id"),
        ("a", RNG.choice(RNG.integers(10**12, 10**13, 9), 60), "id"),
        ("a", 4_100_000 + SCATTERED, "id"),
        ("Rechnungsnummer", SCATTERED, "id"),
        ("a", 1_760_000_000 + np.cumsum(RNG.integers(1, 9000, 60)), "date"),
        ("a", RNG.integers(1_700_000_000_000, 1_760_000_000_000, 60), "date"),
        ("a", [1, 2, 3] * 20, "category"),
        ("Colony number", RNG.normal(50_000, 4000, 60).round(), "measurement"),
        ("a", RNG.normal(5e7, 4e6, 60).round(), "measurement"),
        ("a", np.sort(RNG.lognormal(12, 1, 60).round()), "measurement"),
        ("revenue", RNG.integers(10**9, 2 * 10**9, 60), "measurement"),
    ],
)
def test_values_decide_before_names(name, values, kind):
    frame = pd.DataFrame({"x": np.random.default_rng(1).normal(size=60), name: values})
    assert column_roles(frame).kinds[name] == kind


def test_an_id_beats_a_comment_and_a_date_as_the_label():
    frame = pd.DataFrame(
        {
            "remark": [f"seen again on visit {i}" for i in range(60)],
            "when": pd.date_range("2024", periods=60).astype(str),
            "ID": SCATTERED,
        }
    )
    assert column_roles(frame).labels == ("ID", "when", "remark")


def test_the_results_in_a_download_are_not_analysed_again():
    added = ["robust_distance", "classical_p_value", "mahaviz_robust_distance"]
    frame = pd.DataFrame(RNG.random((60, 4)), columns=["x", *added]).assign(verdict=["a", "b"] * 30)
    roles = column_roles(frame)
    assert (roles.measurements, roles.groups) == (("x",), ())


def ledger_codes(rng, levels, n=600):
    """Codes of which some are far more common than others."""
    return rng.choice(levels, n, p=rng.dirichlet(np.full(len(levels), 0.4)))


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (ledger_codes(RNG, np.arange(4001, 4200)), "id"),
        (ledger_codes(RNG, RNG.integers(10_000, 99_999, 150)), "id"),
        (ledger_codes(RNG, RNG.integers(5_142_100_000, 5_142_900_000, 80)), "id"),
        (np.tile(np.arange(1, 151), 4), "id"),
        (np.r_[np.arange(1, 401), np.arange(1, 201)], "id"),
        ((RNG.integers(55, 80, 75)[:, None] + np.arange(8)).ravel(), "measurement"),
        ((RNG.normal(120, 15, 600).round() * 28.35).round(), "measurement"),  # weighed in ounces
        (RNG.normal(5000, 25, 600).round(), "measurement"),
        (ledger_codes(RNG, RNG.integers(30, 900, 60) * 100 - 1), "measurement"),  # a price list
        (RNG.choice(RNG.integers(10**4, 10**5, 900), 600, replace=False), "measurement"),
    ],
)
def test_a_role_follows_from_the_values_in_any_order(values, kind):
    frame = pd.DataFrame({"x": np.random.default_rng(1).normal(size=600), "a": values})
    for rows in (frame, frame.sort_values("a"), frame.sample(frac=1, random_state=0)):
        assert column_roles(rows.reset_index(drop=True)).kinds["a"] == kind
