"""The cellwise MCD, with the laws of its rows' distances."""

from dataclasses import dataclass

import numpy as np

from mahaviz.spec import Method
from mahaviz.stats.calibrated import CalibratedEstimate
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.cellmcd import REWEIGHTING_ALPHA, CellMCDFit, fit_cellmcd
from mahaviz.stats.estimates import Floats
from mahaviz.stats.estimators.base import RobustFit
from mahaviz.stats.laws import InSampleLaw, Law, OutOfSampleLaw, StretchedLaw
from mahaviz.stats.reweighting import TEXTBOOK, Reweighting

_BODY_KNOTS = 8
_FEW_COLUMNS = 25


@dataclass(frozen=True, eq=False)
class CellwiseFit(RobustFit):
    """Its support is the h rows nearest the centre, since the estimate rests on cells."""

    found: CellMCDFit

    def robust(self, reweighting: Reweighting) -> CalibratedEstimate:
        p = self.values.shape[1]
        n, rows = len(self.values), max(self.found.effective_rows, p + 2)
        law = _fitted_law(n, p, self.centred)
        if n < enough_rows(p):  # EM then overfits; half the spare rows errs toward too few flags
            rows = p + 1 + (rows - p) // 2
            law = OutOfSampleLaw(p, n - 1, self.centred)
        return CalibratedEstimate(
            self.found.rescaled if reweighting is TEXTBOOK else self.found.reweighted,
            reweighting.law_or(law),
            reweighting.new_row_law(rows, p, self.centred),
        )


def fit(values: Floats, method: Method) -> CellwiseFit:
    """NaN is a missing cell."""
    values = np.asarray(values, dtype=float)
    found = fit_cellmcd(values, method.support_fraction, method.assume_centered)
    h, raw = int(np.ceil(found.kept_share * len(values) - 1e-9)), found.raw
    distances = raw.distances(np.where(np.isnan(values), raw.location, values))
    support = np.zeros(len(values), dtype=bool)
    support[np.argpartition(distances, h - 1)[:h]] = True
    return CellwiseFit(values, method.assume_centered, h, support, raw, found)


def _fitted_law(n: int, p: int, centred: bool) -> Law:
    """The MLE's exact law, but that of a new row at the rates where rows lose a cell.

    Among many columns, a row that loses one cell is still fitted in nearly all, and so moves only
    part of the way.
    """
    losing = min(p * REWEIGHTING_ALPHA, 0.1)
    body, tail = np.geomspace(0.97, 4 * losing, _BODY_KNOTS), losing / np.array([2, 20, 2e3, 2e6])
    outside, rates = OutOfSampleLaw(p, n - 1, centred), np.append(body, tail)
    sources, inside = (np.log(law.cutoffs(rates)) for law in (outside, InSampleLaw(p, n, centred)))
    moved = np.where(rates < losing, min(_FEW_COLUMNS / p, 1) ** 2, 0)
    return StretchedLaw(p, outside, tuple(sources), tuple(inside + moved * (sources - inside)))
