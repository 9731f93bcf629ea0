"""Robust PCA for wide tables, beside the classical PCA with as many components."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mahaviz.caching import cached_property
from mahaviz.errors import DataError
from mahaviz.spec import Method
from mahaviz.stats.calibrated import CalibratedEstimate
from mahaviz.stats.cells import CELL_ALPHA, CELL_CUTOFF
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.estimators.base import RobustFit
from mahaviz.stats.laws import Law, OutOfSampleLaw, StretchedLaw
from mahaviz.stats.pca.estimate import PCAEstimate
from mahaviz.stats.pca.law import LargerDistanceLaw, OrthogonalLaw, Rescaling
from mahaviz.stats.pca.search import LEFT_OUT, HeldOut, Search
from mahaviz.stats.reweighting import Reweighting

FEWEST_ROWS = 8  # the start then has six, enough for a component and the spread of its residuals
_KEPT_SHARE = 0.75  # ROBPCA's default
_BODY_RATES = np.array([0.9, 0.5, 0.25, 0.1])


@dataclass(frozen=True, eq=False)
class PCAFit(RobustFit):
    """Its raw estimate is its final one. The textbook rule applies alpha to each distance."""

    search: Search
    rows: Mask  # on which the components rest
    held: HeldOut
    orthogonal: OrthogonalLaw

    def robust(self, reweighting: Reweighting) -> CalibratedEstimate:
        k, size = len(self.held.subspace.variances), self.held.subspace.rows
        scores = reweighting.new_row_law(size, k, self.centred)
        estimate = _estimate(self.search, self.held, Rescaling.matching(self.orthogonal, scores))
        law = LargerDistanceLaw(k, scores, self.orthogonal, estimate.rescaling)
        fitted = _with_body(law, estimate.distances(self.values[self.rows]))
        return CalibratedEstimate(estimate, reweighting.law_or(fitted), reweighting.law_or(law))

    def kept(self, reweighting: Reweighting) -> Mask:
        return self.rows

    def classical(self, reweighting: Reweighting) -> CalibratedEstimate:
        held, n = self._all_rows, len(self.values)
        subspace, k = held.subspace, len(held.subspace.variances)
        own, unseen = (
            OrthogonalLaw.predicting(across, subspace.floor)
            for across in (
                subspace.distances(*subspace.split(self.search.rows))[1],
                held.orthogonal_distances,
            )
        )
        scores = reweighting.classical_law(n, k, self.centred)
        rescaling = Rescaling.matching(own, scores)
        new = reweighting.new_row_law(n, k, self.centred), unseen
        return CalibratedEstimate(
            _estimate(self.search, held, rescaling),
            reweighting.law_or(LargerDistanceLaw(k, scores, own, rescaling)),
            reweighting.law_or(LargerDistanceLaw(k, *new, rescaling)),
        )

    @cached_property
    def _all_rows(self) -> HeldOut:
        return self.search.hold_out(np.ones_like(self.rows), len(self.held.subspace.variances))


def fit(values: Floats, method: Method) -> PCAFit:
    """NaN is a missing cell."""
    values, centred = np.asarray(values, dtype=float), method.assume_centered
    n = len(values)
    if n < FEWEST_ROWS:
        raise DataError(
            f"Too few rows: robust PCA needs at least {FEWEST_ROWS}, and there are {n}. Add rows."
        )
    h = max(int((method.support_fraction or _KEPT_SHARE) * n + 1e-9), n // 2 + 1)
    search = Search(values, centred)
    support, barred = search.start(h)
    rows, held, orthogonal = search.reweight(support, barred)
    scores = OutOfSampleLaw(len(held.subspace.variances), held.subspace.rows, centred)
    estimate = _estimate(search, held, Rescaling.matching(orthogonal, scores))
    return PCAFit(values, centred, h, support, estimate, search, rows, held, orthogonal)


def _estimate(search: Search, held: HeldOut, rescaling: Rescaling) -> PCAEstimate:
    """In the table's units. The noise is widened for its own error, as Student's t is."""
    subspace = replace(
        held.subspace,
        centre=search.centre + search.scale * held.subspace.centre,
        scale=search.scale * held.subspace.scale,
    )
    widening = special.stdtrit(subspace.rows, 1 - CELL_ALPHA / 2) / CELL_CUTOFF
    return PCAEstimate(subspace.centre, subspace, held.noise * subspace.scale * widening, rescaling)


def _with_body(law: Law, kept: Floats) -> Law:
    """The law of fitted rows: those left out are like new rows, and the kept ones lie nearer."""
    sources = np.log(law.cutoffs(np.append(_BODY_RATES, LEFT_OUT)))
    body = np.quantile(kept, (1 - _BODY_RATES) / (1 - LEFT_OUT))
    targets = np.minimum(np.append(np.log(np.maximum(body, 1e-9)), np.inf), sources)
    targets -= 1e-4 * np.arange(len(targets))[::-1]  # so that they rise strictly
    return StretchedLaw(law.p, law, tuple(sources), tuple(targets))
