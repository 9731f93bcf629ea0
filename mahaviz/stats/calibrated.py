"""An estimate together with the laws of its distances."""

from dataclasses import dataclass

from mahaviz.stats.estimates import Estimate
from mahaviz.stats.laws import Law


@dataclass(frozen=True, eq=False)
class CalibratedEstimate:
    """How to measure a row, and how far out clean rows lie by that measure."""

    estimate: Estimate
    law: Law  # of the rows to which the estimate was fitted
    new_row_law: Law  # of rows that it has not seen, which lie farther out
