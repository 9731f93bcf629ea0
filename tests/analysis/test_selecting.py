import numpy as np
import pandas as pd
import pytest

from mahaviz import DataError
from mahaviz.analysis import fit_table
from mahaviz.data.table import table_from
from mahaviz.model.selecting import levels
from mahaviz.spec import Limits, Method, Selection

VALUES = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["u", "v"])


def fit(known, limits=None, **selection):
    table = table_from(VALUES.assign(known=np.resize(known, 40)))
    return fit_table(table, Selection(**selection), Method(), limits)


@pytest.mark.parametrize(
    ("known", "count"),
    [
        (["inlier"], 0),
        ([0, 0, 0, 1], 10),
        ([1, 1, 1, -1], 10),
        (["outlier", "outlier", "outlier", "inlier"], 30),
        (["ok", "ok", "ok", "odd"], 10),
        ([False, False, False, True], 10),
    ],
)
def test_the_outliers_value_is_worked_out(known, count):
    scored_table = fit(known, truth="known")
    assert scored_table.truth.sum() == count
    assert scored_table.selection.columns == ("u", "v")


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"truth": "known"}, "has 3 values and not two"),
        ({"truth": "known", "outlier_value": "z"}, 'No row has "z"'),
        ({"group": "known", "level": "z"}, 'Choose from "a", "b", "c"'),
        ({"level": "a"}, 'needs a group column, such as "known"'),
        ({"label": "name"}, 'No column is called "name"'),
    ],
)
def test_a_selection_that_does_not_fit_the_table_is_refused(selection, message):
    with pytest.raises(DataError, match=message):
        fit(["a", "b", "c"], **selection)


def test_the_row_limit():
    with pytest.raises(DataError, match="limit is 39"):
        fit(["a"], Limits(max_rows=39))


def test_levels_are_texts_with_the_most_common_first():
    assert list(levels(pd.Series([2.5, 3, 3, np.nan])).items()) == [("3", 2), ("2.5", 1)]
