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
