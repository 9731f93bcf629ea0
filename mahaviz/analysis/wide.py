"""What robust PCA adds to an analysis: the outlier map, and the columns at which a row is odd."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mahaviz.analysis.cells import cell_grid
from mahaviz.analysis.result import Analysis
from mahaviz.spec import ESTIMATORS
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.pca.estimate import PCAEstimate
from mahaviz.stats.sampling import Rows

# The chance that a clean row has an odd cell anywhere, however many columns there are.
_ROW_ALPHA = 0.05
# A row that is off nearly everywhere is marked only where it has this share of its worst residual.
_NEAR_WORST = 1 / 3


def is_wide(analysis: Analysis) -> bool:
    """Whether its estimates are components, of which no full covariance should be asked."""
    return ESTIMATORS[analysis.method.method].wide


def component_count(analysis: Analysis) -> int:
    return _estimate(analysis, "robust").components


@dataclass(frozen=True, eq=False)
class OutlierMap:
    """Some rows' two distances under one estimate. A row is flagged if either passes its limit."""

    score_distances: Floats
    orthogonal_distances: Floats
    score_limit: float
    orthogonal_limit: float


def outlier_map_of(analysis: Analysis, side: str, rows: Rows) -> OutlierMap:
    estimate, cutoff = _estimate(analysis, side), analysis.side(side).cutoff
    within, across = estimate.map_distances(analysis.scored_table.inputs.values[rows])
    return OutlierMap(within, across, cutoff, float(estimate.rescaling.back(cutoff)))


@dataclass(frozen=True, eq=False)
class Stretches:
    """Some rows as arrays of rows by columns, with the cells at which each is oddest."""

    rows: Rows
    values: Floats  # in the table's own units
    residuals: Floats  # in standard deviations
    odd: Mask
    limit: float  # no residual within this is odd

    def commonest(self) -> tuple[int, int] | None:
        """The first and last column of the stretch where the most rows are odd, if any is."""
        if not self.odd.any():
            return None
        sizes = np.where(self.odd, np.abs(self.residuals), 0)
        weight = (sizes / np.maximum(sizes.max(axis=1, keepdims=True), 1)).sum(axis=0)
        peak, counts = int(weight.argmax()), self.odd.sum(axis=0)
        ends = np.flatnonzero(np.r_[True, 3 * counts < counts[peak], True]) - 1
        return int(ends[ends < peak].max()) + 1, int(ends[ends > peak].min()) - 1

    def oddest_within(self, first: int, last: int) -> int:
        """How many of the rows have their oddest cell in these columns."""
        worst = np.nan_to_num(np.abs(self.residuals)).argmax(axis=1)
        return int(np.count_nonzero(self.odd.any(axis=1) & (first <= worst) & (worst <= last)))


def odd_stretches(analysis: Analysis, rows: Rows) -> Stretches:
    grid, modelled = cell_grid(analysis, rows), slice(len(analysis.columns))
    values, residuals = grid.value[:, modelled], grid.residual[:, modelled]
    limit = -float(special.ndtri(_ROW_ALPHA / 2 / len(analysis.columns)))
    sizes = np.nan_to_num(np.abs(residuals))
    odd = sizes > np.maximum(limit, _NEAR_WORST * sizes.max(axis=1, keepdims=True))
    return Stretches(rows, values, residuals, odd, limit)


def _estimate(analysis: Analysis, side: str) -> PCAEstimate:
    estimate = analysis.side(side).estimate
    if not isinstance(estimate, PCAEstimate):
        raise TypeError(f"Method {analysis.method.method!r} has no principal components.")
    return estimate
