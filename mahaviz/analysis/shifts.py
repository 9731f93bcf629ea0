"""How far each sensor is from what was expected of it."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis.cell_grid import cell_predictions, explaining_estimate
from mahaviz.analysis.result import Analysis
from mahaviz.model import Model
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

BAND = 3  # the half-width of a column's normal band, in standard deviations


@dataclass(frozen=True, eq=False)
class Expectation:
    """Of the ellipses' columns in some rows, on the model's scale."""

    centre: Floats
    deviation: Floats


def watched_columns(model: Model) -> list[str]:
    """The columns that can be named as having moved: the ellipse's, then those only checked."""
    return [*model.columns, *model.checked]


def judges_by_others(model: Model) -> bool:
    """Whether a sensor is compared with what the others predict, or else with its own centre."""
    return model.watch is not None and model.method.adaptive


def expectation(analysis: Analysis, rows: Rows, without: int | None = None) -> Expectation:
    """The column `without` has no part in predicting the others."""
    scored, shape = analysis.scored_table, (len(rows), len(analysis.columns))
    found = Expectation(np.full(shape, np.nan), np.full(shape, np.nan))
    for part in scored.parts("robust", analysis.reweighting):
        own = np.flatnonzero(part.rows[rows])
        found.centre[own], found.deviation[own] = part.estimate.location, part.estimate.spread
        used, estimate = explaining_estimate(part.estimate)
        if judges_by_others(scored.model) and used and len(own):
            cells, block = scored.inputs.values[rows[own]][:, used], np.ix_(own, np.array(used))
            cells[:, np.array(used) == without] = np.nan
            predicted = cell_predictions(estimate, cells)
            found.centre[block], found.deviation[block] = predicted.expected, predicted.deviation
    return found


def shifts(analysis: Analysis, rows: Rows) -> Floats:
    """How far each watched cell of some rows is from what was expected, in standard deviations.

    A column that is only checked has no deviation, so the end of its range stands for `BAND`.
    """
    scored, p = analysis.scored_table, len(analysis.columns)
    found = np.full((len(rows), p + len(scored.model.checked)), np.nan)
    if not len(rows):
        return found
    with np.errstate(over="ignore"):
        expected = expectation(analysis, rows)
        gaps = scored.inputs.values[rows] - expected.centre
        found[:, :p] = gaps / expected.deviation.clip(min=1e-300)
        for j, (name, check) in enumerate(scored.model.checked.items(), p):
            if ranges := check.ranges(scored.inputs.checked.of(rows)):
                cells = scored.table.frame[name].to_numpy(dtype=float)[rows]
                edge = np.where(cells > ranges.expected, ranges.high, ranges.low)
                found[:, j] = BAND * (cells - ranges.expected) / np.abs(edge - ranges.expected)
    return found
