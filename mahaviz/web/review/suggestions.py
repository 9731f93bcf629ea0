"""The value that Review offers for a cell."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mahaviz.analysis.cells import CellGrid, cell_grid
from mahaviz.analysis.plain_errors import CODE, OFF_SCALE, likely_readings
from mahaviz.data.table import Table
from mahaviz.stats.estimates import Floats
from mahaviz.web.review.reviewing import Cells, Review

_FINEST_DECIMALS = 10  # of a value that an exact relation gives


def suggestions(review: Review, cells: Cells) -> "pd.Series[float]":
    """A new value by cell, NaN for missing: what a plain error was meant to be, the value without
    a slip that would explain it, or else the expected one. A swap brings its other cell along. An
    opinion gets none, and neither does a cell of which the fit has no expectation."""
    plain = _of_plain_errors(review, cells)
    opinions = [j for j, name in enumerate(review.names) if review.worklist.holds_opinions(name)]
    cells = cells[~np.isin(cells % len(review.names), opinions)]
    found = review.ranking.cells
    at = pd.Index(review.suspects).get_indexer(pd.Index(cells))
    slips = at[at >= 0][found.slip[at[at >= 0]] != 0]
    swaps = slips[found.swapped_with[slips] >= 0]
    partners = review.from_fit(found.row[swaps], found.swapped_with[swaps])
    values: pd.Series[float] = pd.concat(
        [
            plain,
            pd.Series(found.suggested[slips], review.suspects[slips]),
            pd.Series(found.value[swaps], partners),
            _expected(review, cells).dropna(),
        ]
    )
    return values[~values.index.duplicated()]


def _of_plain_errors(review: Review, cells: Cells) -> "pd.Series[float]":
    errors, table, survey = review.plain_errors, review.table, review.worklist.survey
    own = errors.row * len(review.names) + errors.column
    chosen, values = np.isin(own, cells), np.full(len(own), np.nan)
    for place in np.unique(errors.column[chosen]).tolist():
        at = np.flatnonzero(chosen & (errors.column == place) & (errors.kind != CODE))
        column = review.names[place]
        texts = table.written(column, errors.row[at])
        # A key that was held down gives 44 for 4.
        texts = [
            text[0] if kind == OFF_SCALE and len(set(text)) == 1 else text
            for text, kind in zip(texts, errors.kind[at], strict=True)
        ]
        values[at] = likely_readings(table, column, texts)
        if survey and column in survey.scales:
            values[at] = np.where(survey.is_off_scale(column, values[at]), np.nan, values[at])
    return pd.Series(values[chosen], own[chosen])


def _expected(review: Review, cells: Cells) -> "pd.Series[float]":
    """Of those cells that the fit has an expectation of."""
    rows, places = np.divmod(cells, len(review.names))
    fitted = np.searchsorted(review.kept, rows).clip(max=len(review.kept) - 1)
    columns = pd.Index(review.places).get_indexer(pd.Index(places))
    known = (review.kept[fitted] == rows) & (columns >= 0)
    if not known.any():
        return pd.Series([], cells[known], float)
    unique, inverse = np.unique(fitted[known], return_inverse=True)
    grid, at = cell_grid(review.ranking.analysis, unique), (inverse, columns[known])
    values, steps = grid.expected[at], resolutions(grid)[at]
    for place in np.unique(places[known]).tolist():
        chosen = places[known] == place
        values[chosen] = rounded(review.table, review.names[place], values[chosen], steps[chosen])
    return pd.Series(np.where(np.isfinite(values), values, np.nan), cells[known])


def rounded(table: Table, column: str, values: ArrayLike, steps: ArrayLike) -> list[float]:
    """Computed values to a power of ten at or below their steps, and whole if the column's first
    values are."""
    with np.errstate(all="ignore"):
        decimals = np.ceil(-np.log10(np.asarray(steps, float)))
    decimals = np.where(np.isfinite(decimals), decimals, _FINEST_DECIMALS).astype(int)
    first = table.frame[column].to_numpy()[:1000]
    if not (first % 1 > 0).any():
        decimals = decimals.clip(max=0)
    pairs = zip(np.asarray(values, float).tolist(), decimals.tolist(), strict=True)
    return [round(value, digits) + 0.0 for value, digits in pairs]


def resolutions(grid: CellGrid) -> Floats:
    """How finely an expected value is known: a tenth of the way to the end of its range."""
    with np.errstate(invalid="ignore"):
        return np.minimum(grid.high - grid.expected, grid.expected - grid.low) / 10
