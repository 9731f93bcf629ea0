"""Every cell of some rows beside what a model expects of it, in the table's own units."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.analysis.explain import explaining_estimate
from mahaviz.analysis.result import Analysis
from mahaviz.data.cells import float_matrix
from mahaviz.model import Model
from mahaviz.model.exact_fit.estimate import strict_relations
from mahaviz.model.exact_fit.relation import StrictRelation
from mahaviz.model.transformations import Transformation
from mahaviz.stats.cells import CELL_CUTOFF, predict_cells
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.pca.estimate import PCAEstimate
from mahaviz.stats.sampling import Rows

Transformations = Mapping[str, Transformation]

_ROUNDING = 1e-9  # of a sum, so that the value that it was meant to be lies within its range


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


def cell_columns(model: Model) -> tuple[str, ...]:
    """The columns of the estimates, then those that only a relation or a range check tests."""
    varying = model.varying
    dependent = (varying[each.relation.target] for each in model.dependent)
    return tuple(dict.fromkeys([*model.columns, *dependent, *model.checked]))


def cell_grid(analysis: Analysis, rows: ArrayLike) -> CellGrid:
    """Score the cells of the rows at these positions, gaps or not. Alpha plays no part."""
    rows, model = np.asarray(rows, dtype=np.intp), analysis.scored_table.model
    columns = cell_columns(model)
    value = float_matrix(analysis.table.frame, columns, rows)
    expected, low, high, residual = np.full((4, *value.shape), np.nan)
    grid = CellGrid(columns, value, expected, low, high, residual, np.zeros(value.shape, bool))
    judged = np.flatnonzero(
        analysis.scored_table.inputs.wanted[rows] & ~np.isnan(value).all(axis=1)
    )
    for estimate, members in _estimates(analysis, rows, judged):
        _fill_predicted(grid, members, estimate, model)
        for strict in strict_relations(estimate):
            _fill_relation(grid, members, strict, model.columns, model.transformations)
    _fill_checked(grid, judged, model)
    for strict in model.dependent:
        _fill_relation(grid, judged, strict, model.varying, model.logs)
    return grid


def _estimates(analysis: Analysis, rows: Rows, judged: Rows) -> Iterator[tuple[Estimate, Rows]]:
    """Each group's robust estimate, with its rows of the grid."""
    grouping, groups = analysis.scored_table.model.grouping, analysis.scored_table.inputs.groups
    if grouping is None or groups is None:
        yield analysis.robust.estimate, judged
        return
    own = groups[rows[judged]]
    for k in np.unique(own).tolist():
        metrics = grouping.groups[k].metrics if k >= 0 else grouping.whole
        yield metrics[analysis.reweighting.name].robust.estimate, judged[own == k]


def _fill_predicted(grid: CellGrid, rows: Rows, estimate: Estimate, model: Model) -> None:
    used, estimate = explaining_estimate(estimate)
    if not used:
        return
    at, names = np.ix_(rows, np.array(used)), [grid.columns[j] for j in used]
    cells = _forward(grid.value[at], names, model.transformations)
    if isinstance(estimate, PCAEstimate):
        found = estimate.predict_cells(cells)
    else:
        found = predict_cells(cells, estimate.location, estimate.covariance)
    with np.errstate(over="ignore"):
        grid.residual[at] = (cells - found.expected) / found.deviation
    grid.suspect[at] = found.suspect
    for array, side in (grid.expected, 0), (grid.low, -1), (grid.high, 1):
        modelled = found.expected + side * CELL_CUTOFF * found.deviation
        array[at] = _inverse(modelled, names, model.transformations)


def _fill_checked(grid: CellGrid, rows: Rows, model: Model) -> None:
    """A column outside the ellipse has only its own usual range."""
    for name, check in model.checked.items():
        at = rows, grid.columns.index(name)
        cells = _forward(grid.value[at][:, None], [name], model.logs)[:, 0]
        usual = check.centre + np.array([[0], [-check.reach], [check.reach]])
        grid.expected[at], grid.low[at], grid.high[at] = _inverse(usual, [name], model.logs)
        grid.suspect[at] = gross = check.excess(cells) > 0
        per_reach = np.where(gross, max(model.gross_distance, CELL_CUTOFF), CELL_CUTOFF)
        grid.residual[at] = per_reach * (cells - check.centre) / check.reach


def _fill_relation(
    grid: CellGrid,
    rows: Rows,
    strict: StrictRelation,
    names: Sequence[str],
    transformations: Transformations,
) -> None:
    """A break is its target's, unless mending one of its suspect terms makes that ordinary."""
    relation, places = strict.relation, {name: j for j, name in enumerate(grid.columns)}
    cells = np.zeros((len(rows), len(names)))
    for k in (relation.target, *relation.terms):
        cells[:, k] = grid.value[rows, places[names[k]]]
    cells = _forward(cells, names, transformations)
    misses, sizes = relation.misses(cells), strict.distances(cells)
    due = relation.expected(cells)

    for k in relation.terms:
        at = rows, places[names[k]]
        mended = cells[:, [k]] + misses[:, None] / relation.slopes[k]
        mended = _inverse(mended, [names[k]], transformations)[:, 0]
        fits = (grid.low[at] <= mended) & (mended <= grid.high[at])
        blamed = (sizes > 0) & grid.suspect[at] & fits
        grid.expected[rows[blamed], at[1]] = mended[blamed]
        sizes[blamed], due[blamed] = 0, cells[blamed, relation.target]

    at, target = (rows, places[names[relation.target]]), [names[relation.target]]
    for array, side in (grid.expected, 0), (grid.low, -1), (grid.high, 1):
        modelled = due[:, None] + side * (relation.tolerance + _ROUNDING * np.abs(due[:, None]))
        array[at] = _inverse(modelled, target, transformations)[:, 0]
    grid.suspect[at], grid.residual[at] = sizes > 0, np.sign(misses) * sizes


def _forward(cells: Floats, names: Sequence[str], transformations: Transformations) -> Floats:
    """In place."""
    for j, name in enumerate(names):
        if name in transformations:
            cells[:, j] = transformations[name].forward(cells[:, j])
    return cells


def _inverse(cells: Floats, names: Sequence[str], transformations: Transformations) -> Floats:
    """In place."""
    for j, name in enumerate(names):
        if name in transformations:
            cells[:, j] = transformations[name].inverse(cells[:, j])
    return cells
