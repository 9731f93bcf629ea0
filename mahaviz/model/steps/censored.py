"""The step that keeps a column in the ellipse when many of its cells are below a detection limit.

Set to one number, such cells would tie the column. They say little, so they count as gaps, except
in a row whose other cells predict a value far above the limit.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mahaviz.data.cells import float_matrix
from mahaviz.data.table import Table
from mahaviz.model.draft import Draft
from mahaviz.model.parts import Adjustment, Step, Where
from mahaviz.model.walk import Walk
from mahaviz.notices import Adaptation
from mahaviz.notices.phrases import quoted
from mahaviz.spec import Selection
from mahaviz.stats.coarseness import robust_spread
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import sample_rows

_MANY = 0.1  # the share of cells below a limit from which they bend a fit
_FEWEST_DETECTED = 20
_SURPRISE = 3.0  # standard deviations by which a prediction must pass the limit
_MOST_PREDICTORS = 30


@dataclass(frozen=True, eq=False)
class Detection:
    """A regression of a column's detected values on other columns, in logarithms if possible."""

    others: tuple[str, ...]
    logged: tuple[bool, ...]
    centre: Floats
    slopes: Floats
    least: float  # a prediction this far above the centre's makes a cell below the limit a finding

    def is_surprising(self, table: Table, rows: Mask) -> Mask:
        cells = _scaled(float_matrix(table.frame, self.others, np.flatnonzero(rows)), self.logged)
        return np.asarray(np.nan_to_num(cells - self.centre) @ self.slopes > self.least)


@dataclass(frozen=True, eq=False)
class Censored(Step):
    by_column: Mapping[str, Detection]

    def on(self, walk: Walk) -> Adjustment:
        table, hidden = walk.table, {}
        for name, detection in self.by_column.items():
            below = table.below_limit(name)
            below[below] = ~detection.is_surprising(table, below)
            hidden[name] = np.where(below, table.frame[name].to_numpy(dtype=float), np.nan)
        return _Hidden(hidden)

    def axis_name(self, column: str, name: str) -> str:
        return name

    def describe(self, table: Table, selection: Selection) -> Iterator[Adaptation]:
        for name in filter(self.by_column.__contains__, selection.columns):
            yield Adaptation(
                "gaps",
                f"Many cells of {quoted(name)} are below a detection limit. They count as gaps, "
                "unless the rest of the row predicts a value far above it.",
            )


@dataclass(frozen=True, eq=False)
class _Hidden(Adjustment):
    values: Mapping[str, Floats]  # of the cells that count as gaps; NaN in the others

    def forward(self, column: str, cells: Floats, rows: Where) -> Floats:
        if column not in self.values:
            return cells
        return np.where(cells == self.values[column][rows], np.nan, cells)

    def inverse(self, column: str, cells: Floats, rows: Where) -> Floats:
        return cells


def censored_step(draft: Draft) -> Censored | None:
    schemas, found = draft.table.schema.columns, {}
    limited = [n for n in draft.columns if schemas[n].detection_limits and n not in draft.logs]
    if not draft.gaps or len(draft.columns) < 2:
        return None
    below = {name: draft.table.below_limit(name) & draft.rows for name in limited}
    many = [name for name in limited if below[name].sum() >= _MANY * draft.rows.sum()]
    others = tuple(name for name in draft.columns if name not in many)[:_MOST_PREDICTORS]
    for name in many:
        values = draft.table.frame[name].to_numpy(dtype=float)
        rows = np.flatnonzero(draft.rows & ~below[name] & (values > 0))
        if len(rows) >= _FEWEST_DETECTED:
            rows = rows[sample_rows(len(rows))]
            cells = float_matrix(draft.table.frame, others, rows)
            limit = max(schemas[name].detection_limits)
            found[name] = _detection(others, cells, np.log(values[rows] / limit))
    return Censored(found) if found else None


def _detection(others: tuple[str, ...], cells: Floats, heights: Floats) -> Detection:
    """`heights` are the logarithms of the detected values over the limit."""
    logged = tuple((np.fmin.reduce(cells, initial=np.inf) > 0).tolist())
    cells = _scaled(cells, logged)
    if len(cells) < 5 * (len(others) + 1) or np.isnan(cells).all(axis=0).any():
        return Detection((), (), np.empty(0), np.empty(0), np.inf)
    centre = np.nanmedian(cells, axis=0)
    design = np.column_stack([np.ones(len(cells)), np.nan_to_num(cells - centre)])
    kept = (np.abs(design[:, 1:]) <= 4 * robust_spread(design[:, 1:])).all(axis=1)
    kept = ordinary = kept if 2 * kept.sum() > len(kept) else np.ones(len(kept), dtype=bool)
    for _ in range(3):
        slopes = np.linalg.lstsq(design[kept], heights[kept])[0]
        residuals = heights - design @ slopes
        spread = float(robust_spread(residuals[ordinary, None])[0])
        kept = ordinary & (np.abs(residuals) <= _SURPRISE * spread)
    return Detection(others, logged, centre, slopes[1:], float(_SURPRISE * spread - slopes[0]))


def _scaled(cells: Floats, logged: tuple[bool, ...]) -> Floats:
    logs = np.log(np.where(cells > 0, cells, np.nan))
    return np.where(np.array(logged, dtype=bool), logs, cells)
