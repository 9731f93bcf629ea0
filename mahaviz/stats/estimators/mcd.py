"""The reweighted Minimum Covariance Determinant (Rousseeuw 1984), by any of its searches."""

from dataclasses import dataclass, field

import numpy as np

from mahaviz.spec import Method
from mahaviz.stats.calibrated import CalibratedEstimate
from mahaviz.stats.design import Design
from mahaviz.stats.estimates import Estimate, Floats, Mask, Scatter
from mahaviz.stats.estimators.base import RobustFit
from mahaviz.stats.mcd import find_subset, raw_estimate
from mahaviz.stats.reweighting import Reweighting


@dataclass(frozen=True, eq=False)
class SubsetFit(RobustFit):
    """The h rows of least determinant, reweighted when first asked for."""

    _final: dict[Reweighting, tuple[Estimate, Mask]] = field(default_factory=dict, init=False)

    def robust(self, reweighting: Reweighting) -> CalibratedEstimate:
        (n, p), (estimate, kept) = self.values.shape, self._reweighted(reweighting)
        return CalibratedEstimate(
            estimate,
            reweighting.robust_law(n, p, self.h, self.centred),
            reweighting.new_row_law(int(np.count_nonzero(kept)), p, self.centred),
        )

    def kept(self, reweighting: Reweighting) -> Mask:
        return self._reweighted(reweighting)[1]

    def _reweighted(self, reweighting: Reweighting) -> tuple[Estimate, Mask]:
        if reweighting not in self._final:
            design = Design(self.values, self.raw.location, self.raw.spread, self.centred)
            self._final[reweighting] = reweighting.reweight(Scatter(design, self.support))
        return self._final[reweighting]


def fit(values: Floats, method: Method) -> SubsetFit:
    """Raises ExactFitError if h rows lie on a plane."""
    values = np.asarray(values, dtype=float)
    subset = find_subset(values, method)[0]
    return SubsetFit(values, method.assume_centered, subset.size, subset.rows, raw_estimate(subset))
