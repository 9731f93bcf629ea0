"""The two ways from an MCD subset to a final estimate and its laws: calibrated and textbook."""

from abc import ABC, abstractmethod
from typing import ClassVar

from mahaviz.spec import Threshold
from mahaviz.stats.calibration import calibrated_law, reweight
from mahaviz.stats.estimates import Estimate, Mask, Scatter
from mahaviz.stats.laws import ChiSquareLaw, InSampleLaw, Law, OutOfSampleLaw
from mahaviz.stats.mcd import textbook_reweight


class Reweighting(ABC):
    """In its methods, n is a number of rows, p of columns, and h the size of the subset."""

    name: ClassVar[str]

    @abstractmethod
    def reweight(self, subset: Scatter) -> tuple[Estimate, Mask]:
        """The final estimate, and the rows on which it rests."""

    @abstractmethod
    def robust_law(self, n: int, p: int, h: int, centred: bool) -> Law:
        """The law of the fitted rows' distances from that estimate."""

    @abstractmethod
    def classical_law(self, n: int, p: int, centred: bool) -> Law:
        """The law of n rows' distances from their own mean and covariance."""

    @abstractmethod
    def new_row_law(self, n: int, p: int, centred: bool) -> Law:
        """The law of another row's distance from an estimate that rests on n rows."""

    def law_or(self, calibrated: Law) -> Law:
        """For an estimator that has a law of its own: that law, unless the rule prescribes one."""
        return calibrated


class _Calibrated(Reweighting):
    name = "calibrated"

    def reweight(self, subset: Scatter) -> tuple[Estimate, Mask]:
        return reweight(subset)

    def robust_law(self, n: int, p: int, h: int, centred: bool) -> Law:
        return calibrated_law(n, p, h, centred)

    def classical_law(self, n: int, p: int, centred: bool) -> Law:
        return InSampleLaw(p, n, centred)

    def new_row_law(self, n: int, p: int, centred: bool) -> Law:
        return OutOfSampleLaw(p, n, centred)


class _Textbook(Reweighting):
    name = "textbook"

    def reweight(self, subset: Scatter) -> tuple[Estimate, Mask]:
        return textbook_reweight(subset)

    def robust_law(self, n: int, p: int, h: int, centred: bool) -> Law:
        return ChiSquareLaw(p)

    def classical_law(self, n: int, p: int, centred: bool) -> Law:
        return ChiSquareLaw(p)

    def new_row_law(self, n: int, p: int, centred: bool) -> Law:
        return ChiSquareLaw(p)

    def law_or(self, calibrated: Law) -> Law:
        return ChiSquareLaw(calibrated.p)


CALIBRATED, TEXTBOOK = REWEIGHTINGS = _Calibrated(), _Textbook()


def reweighting_for(threshold: Threshold) -> Reweighting:
    return TEXTBOOK if threshold.rule == "chi2" else CALIBRATED
