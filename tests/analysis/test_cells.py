"""Suspect cells in the table's own units, and the slips that would explain them."""

import numpy as np
import pandas as pd
import pytest

import mahaviz
from mahaviz.analysis import cells as module
from mahaviz.analysis.cells import cell_grid, suspect_cells
from mahaviz.resources import DATASETS


def people(n=300):
    rng = np.random.default_rng(0)
    size = rng.normal(size=(n, 1)) + 0.4 * rng.normal(size=(n, 5))
    values = size * [9, 11, 0.3, 5, 2] + [172, 70, 4, -30, 40]
    values[:, 2] = np.exp(values[:, 2])
    return pd.DataFrame(values.round(1), columns=["height", "weight", "income", "depth", "shoe"])


@pytest.mark.parametrize("model", ["gaussian", "adaptive"])
@pytest.mark.parametrize("method", ["fast", "deterministic", "cellmcd"])
def test_three_errors_in_one_row_are_all_listed(method, model):
    cars = pd.read_csv(DATASETS / "topgear.csv")
    true = cars.loc[1, ["MPG", "Weight", "Height"]].astype(float)
    cars.loc[1, true.index] *= [2, 2.2, 0.1]
    cells = mahaviz.analyze(cars, method=method, model=model).cells()
    found = cells[cells.row == 1].set_index("column").loc[true.index]
    assert found.value.tolist() == cars.loc[1, true.index].tolist()
    assert found.expected.tolist() == pytest.approx(true.tolist(), rel=0.2)
    assert np.sign(found.residual).tolist() == [1, 1, -1]
    assert found.suggestion.tolist() == ["", "", "misplaced decimal point"]
    assert found.suggested["Height"] == true["Height"]
    known = {(row, "Acceleration") for row in np.flatnonzero(cars.Acceleration == 0)}
    known.add((np.flatnonzero(cars.Weight == 210)[0], "Weight"))
    assert known <= set(zip(cells.row, cells.column, strict=True))


def test_slips_are_suggested_with_the_value_before_them():
    true = people()
    frame = true.copy()
    frame.loc[0, "height"] /= 100
    frame.loc[1, "depth"] *= -1
    frame.loc[2, ["height", "shoe"]] = true.loc[2, ["shoe", "height"]].to_numpy()
    frame.loc[3, "income"] *= 1000
    frame.loc[4, "weight"] += 60
    cells = mahaviz.analyze(frame, log=["income"]).cells()
    told = cells[cells.suggestion != ""]
    assert list(zip(told.row, told.column, told.suggestion, strict=True)) == [
        (0, "height", "misplaced decimal point"),
        (1, "depth", "wrong sign"),
        (2, "height", "swapped with shoe"),
        (2, "shoe", "swapped with height"),
        (3, "income", "misplaced decimal point"),
    ]
    assert told.suggested.tolist() == [true.loc[c.row, c.column] for c in told.itertuples()]
    assert cells[cells.row == 4].column.tolist() == ["weight"]


def test_a_value_near_zero_is_not_put_down_to_its_decimal_point():
    X = np.random.default_rng(0).normal(size=(300, 4))
    X[:20, 0] = 5
    cells = mahaviz.analyze(X).cells()
    assert set(range(20)) <= set(cells.row)
    assert (cells.suggestion == "").all()


def test_rows_give_the_same_cells_alone_and_in_blocks(monkeypatch):
    frame = people()
    frame.loc[7, ["height", "weight"]] = np.nan, 400
    analysis = mahaviz.analyze(frame)
    whole = suspect_cells(analysis).to_frame()
    some = suspect_cells(analysis, [200, 7, 7]).to_frame()
    assert some.column[0] == "weight"
    pd.testing.assert_frame_equal(some, whole[whole.row.isin([7, 200])].reset_index(drop=True))
    assert not len(suspect_cells(analysis, []))
    grid = cell_grid(analysis, [7])
    assert np.isnan(grid.residual[0, 0])
    assert grid.low[0, 0] < people().height[7] < grid.high[0, 0]
    monkeypatch.setattr(module, "_BLOCK_CELLS", 100)
    pd.testing.assert_frame_equal(suspect_cells(analysis).to_frame(), whole)


@pytest.mark.parametrize("model", ["gaussian", "adaptive"])
def test_a_broken_total_is_blamed_on_the_cell_that_is_wrong(model):
    frame = people()[["height", "weight", "shoe"]]
    frame["total"] = frame.height + frame.weight
    frame.loc[0, "total"] += 2
    frame.loc[1, "weight"] += 60
    frame.loc[2, "total"] *= 10
    cells = mahaviz.analyze(frame, model=model).cells()
    worst = cells[cells.residual.abs() > 6]
    assert worst.column.tolist() == ["total", "weight", "total"]
    assert (worst.value - worst.expected).tolist()[:2] == pytest.approx([2, 60])
    assert worst.suggestion.tolist() == ["", "", "misplaced decimal point"]


@pytest.mark.parametrize("method", ["fast", "cellmcd"])
def test_a_cell_is_judged_in_its_own_group_and_in_its_own_units(method):
    frame = people(600).assign(kind=["a", "b"] * 300)
    frame.loc[frame.kind == "b", "income"] *= 20
    true = frame.income[1]
    frame.loc[1, "income"] = frame.income[frame.kind == "a"].median()
    frame.loc[1, "shoe"] = np.nan
    cells = mahaviz.analyze(frame, model="adaptive", method=method, group="kind").cells()
    (found,) = cells[(cells.row == 1) & (cells.residual < -4)].itertuples()
    assert found.column == "income"
    assert found.expected == pytest.approx(true, rel=0.3)
    assert len(cells) < 0.025 * 600 * 5


def test_a_column_outside_the_ellipse_has_suspect_cells_too():
    frame = people().assign(doors=np.resize([2, 4, 4, 4, 5], 300))
    frame.loc[3, "doors"] = 40
    result = mahaviz.analyze(frame, model="adaptive")
    assert "doors" not in result.columns
    doors = result.cells().query("column == 'doors'")
    assert doors[["row", "expected", "suggested"]].to_numpy().tolist() == [[3, 4, 4]]


def test_no_fraction_is_suggested_among_whole_numbers():
    frame = people().assign(rating=np.resize([0, 1, 1, 0, 1, 2], 300))
    frame.loc[0, "rating"] = 19
    (found,) = mahaviz.analyze(frame).cells().query("column == 'rating'").itertuples()
    assert (found.row, found.suggestion) == (0, "")


def test_the_cellwise_mcd_fits_a_table_with_hardly_a_complete_row():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 1)) + 0.5 * rng.normal(size=(400, 15))
    bad, gaps = rng.random(X.shape) < 0.1, rng.random(X.shape) < 0.15
    X[bad], X[gaps] = 5.6, np.nan
    result = mahaviz.analyze(X, method="cellmcd")
    found, cells = np.zeros(X.shape, dtype=bool), suspect_cells(result)
    found[cells.row, cells.column] = True
    assert result.scored.all()
    assert found[bad & ~gaps].mean() >= 0.97
    assert found[~bad].mean() <= 0.02
