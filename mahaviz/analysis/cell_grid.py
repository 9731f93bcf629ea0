"""Every cell of some rows beside what a model expects of it, in the table's own units."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.analysis.result import Analysis
from mahaviz.data.cells import float_matrix
from mahaviz.model import Model
from mahaviz.model.components.ellipses import Part
from mahaviz.model.exact_fit.estimate import ExactFitEstimate
from mahaviz.model.parts import Check, CheckedRows
from mahaviz.model.scoring import Inputs, own_checks
from mahaviz.stats.cells import CELL_CUTOFF, CellPredictions, predict_cells
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.pca.estimate import PCAEstimate
from mahaviz.stats.sampling import Rows

_LEAST_VARIANCE = 1e-13


@dataclass(frozen=True, eq=False)
class CellGrid:
    """Arrays of rows by `columns`, with NaN where nothing applies."""

    columns: tuple[str, ...]
    value: Floats
    expected: Floats  # given the row's other cells that are neither suspect nor missing
    low: Floats  # the range in which the cell is not suspect
    high: Floats
    residual: Floats  # in conditional standard deviations, on the model's scale
    suspect: Mask
    mends: Mask  # the expected value is the one with which the row passes a check that it fails


def cell_columns(model: Model) -> tuple[str, ...]:
    """The columns of the ellipses, then those that only a check tests."""
    return tuple(dict.fromkeys([*model.columns, *(check.reads[0] for check in model.checks)]))


def cell_grid(analysis: Analysis, rows: ArrayLike) -> CellGrid:
    """Score the cells of the rows at these positions, gaps or not. Alpha plays no part."""
    rows, scored = np.asarray(rows, dtype=np.intp), analysis.scored_table
    model, inputs, columns = scored.model, scored.inputs, cell_columns(scored.model)
    value = float_matrix(analysis.table.frame, columns, rows)
    expected, low, high, residual = np.full((4, *value.shape), np.nan)
    suspect, mends = np.zeros((2, *value.shape), bool)
    grid = CellGrid(columns, value, expected, low, high, residual, suspect, mends)
    judged = np.flatnonzero(inputs.wanted[rows] & ~np.isnan(value).all(axis=1))
    for part, at in _parts(analysis, rows, judged):
        _fill_predicted(grid, at, rows[at], part.estimate, inputs)
        for check in own_checks(model, part):
            _fill_checked(grid, at, check, inputs.checked.of(rows[at]))
    # A check of several columns needs to know what is ordinary for each of them.
    for check in sorted(model.checks, key=lambda check: len(check.reads) > 1):
        _fill_checked(grid, judged, check, inputs.checked.of(rows[judged]))
    for j, name in enumerate(columns):
        for array in expected, low, high:
            array[:, j] = model.within_bounds(name, array[:, j])
    # A count may pass the largest so far and still be ordinary.
    ordinary = np.where(suspect | np.isnan(low), np.nan, value)
    np.fmin(low, ordinary, out=low)
    np.fmax(high, ordinary, out=high)
    return grid


def explaining_estimate(estimate: Estimate) -> tuple[list[int], Estimate]:
    """The columns to explain a distance by, and an invertible estimate of them.

    A column under a strict relation is left out: given a total, each of its parts would be just
    as expected. A chain of ties can leave the rest singular up to rounding.
    """
    used = list(range(len(estimate.location)))
    if not isinstance(estimate, ExactFitEstimate):
        return used, estimate
    used = sorted(set(used) - {each.relation.target for each in estimate.strict})
    estimate = estimate.marginal(used)
    spread = estimate.spread
    least = np.linalg.eigvalsh(estimate.covariance / np.outer(spread, spread)).min(initial=1)
    ridge = max(_LEAST_VARIANCE - least, 0) * np.diag(spread**2)
    return used, Estimate(estimate.location, estimate.covariance + ridge)


def cell_predictions(estimate: Estimate, cells: Floats) -> CellPredictions:
    """What an estimate expects of each cell, given the others that are not suspect."""
    if isinstance(estimate, PCAEstimate):
        return estimate.predict_cells(cells)
    return predict_cells(cells, estimate.location, estimate.covariance)


def _parts(analysis: Analysis, rows: Rows, judged: Rows) -> Iterator[tuple[Part, Rows]]:
    """Each group's robust estimate, with its lines of the grid."""
    scored, every = analysis.scored_table, np.ones(len(judged), dtype=bool)
    groups = None if scored.inputs.groups is None else scored.inputs.groups[rows[judged]]
    for part in scored.model.ellipses.parts(every, groups, "robust", analysis.reweighting, False):
        yield part, judged[part.rows]


def _fill_predicted(
    grid: CellGrid, at: Rows, rows: Rows, estimate: Estimate, inputs: Inputs
) -> None:
    used, estimate = explaining_estimate(estimate)
    if not used:
        return
    cells = np.column_stack(
        [inputs.forward(grid.columns[j], grid.value[at, j], rows) for j in used]
    )
    found, block = cell_predictions(estimate, cells), np.ix_(at, np.array(used))
    with np.errstate(over="ignore"):
        grid.residual[block] = (cells - found.expected) / found.deviation
    grid.suspect[block] = found.suspect
    for array, side in (grid.expected, 0), (grid.low, -1), (grid.high, 1):
        modelled = found.expected + side * CELL_CUTOFF * found.deviation
        for j, column in zip(used, modelled.T, strict=True):
            array[at, j] = inputs.inverse(grid.columns[j], column, rows)


def _fill_checked(grid: CellGrid, at: Rows, check: Check, rows: CheckedRows) -> None:
    """A failure is its first column's, unless mending a suspect cell makes that cell ordinary."""
    if (ranges := check.ranges(rows)) is None:
        return
    j, fails = grid.columns.index(check.reads[0]), np.abs(ranges.residual) > CELL_CUTOFF
    own = fails | np.isnan(grid.expected[at, j])
    grid.suspect[at[own], j], grid.residual[at[own], j] = fails[own], ranges.residual[own]
    for name in "expected", "low", "high":
        getattr(grid, name)[at[own], j] = getattr(ranges, name)[own]
    for name, mended in check.mended(rows).items() if fails.any() else ():
        k = grid.columns.index(name)
        fits = (grid.low[at, k] <= mended) & (mended <= grid.high[at, k])
        blamed = at[found := fails & grid.suspect[at, k] & fits]
        grid.expected[blamed, k], grid.mends[blamed, k] = mended[found], True
        fails &= ~found
        shift = grid.value[blamed, j] - grid.expected[blamed, j]
        for array in grid.expected, grid.low, grid.high:
            array[blamed, j] += shift
        grid.suspect[blamed, j], grid.residual[blamed, j] = False, 0
