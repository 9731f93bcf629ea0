"""What every robust estimator returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from mahaviz.caching import cached_property
from mahaviz.stats.calibrated import CalibratedEstimate
from mahaviz.stats.classical import classical_estimate
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.reweighting import Reweighting


@dataclass(frozen=True, eq=False)
class RobustFit(ABC):
    """An estimator's result on some rows. A model keeps its estimates, which hold no rows."""

    values: Floats
    centred: bool
    h: int  # how many rows, or cells of each column, the raw estimate trusts
    support: Mask  # the rows of the raw estimate
    raw: Estimate

    @abstractmethod
    def robust(self, reweighting: Reweighting) -> CalibratedEstimate:
        """The final estimate and its laws."""

    def kept(self, reweighting: Reweighting) -> Mask:
        """The rows on which the final estimate rests."""
        return self.support

    def classical(self, reweighting: Reweighting) -> CalibratedEstimate:
        """The estimate that trusts every row, to compare with."""
        return calibrated_classical(self._classical, len(self.values), self.centred, reweighting)

    @cached_property
    def _classical(self) -> Estimate:
        return classical_estimate(self.values, self.centred)


def calibrated_classical(
    estimate: Estimate, n: int, centred: bool, reweighting: Reweighting
) -> CalibratedEstimate:
    """The classical estimate of n rows, with its laws."""
    shape = n, len(estimate.location), centred
    return CalibratedEstimate(
        estimate, reweighting.classical_law(*shape), reweighting.new_row_law(*shape)
    )
