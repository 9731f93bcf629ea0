"""The robust estimate of rows in which some columns are under a relation.

Each such column is replaced by its residual, the estimate is made in those terms, and it is then
turned back into the table's own columns. So it is never singular, and no distance is infinite.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.model.exact_fit.relation import Relation, StrictRelation
from mahaviz.model.exact_fit.structure import Structure
from mahaviz.stats.calibrated import CalibratedEstimate
from mahaviz.stats.classical import classical_estimate
from mahaviz.stats.estimates import Estimate, Floats
from mahaviz.stats.estimators.base import calibrated_classical
from mahaviz.stats.laws import Law
from mahaviz.stats.mcd import support_size
from mahaviz.stats.reweighting import Reweighting
from mahaviz.stats.sampling import sample_among, typical_gap

# A tied column's variance is at least this share of its mean square in the rows that differ.
_ROOM = 2 / 3
_TIE_ROWS, _TIE_ROUNDS, _TIE_ALPHA = 20_000, 10, 0.001
# The distance given to the smallest break of a strict relation lies within these bounds.
_BREAK_DISTANCE = 10.0, 1000.0
# Where no fitted row broke a relation, a break of this share of its column's spread is small.
_SMALL_BREAK = 0.1


@dataclass(frozen=True, eq=False)
class ExactFitEstimate(Estimate):
    """Measures the free columns and the residuals of ties, and adds the breaks of relations."""

    free: tuple[int, ...]
    ties: tuple[Relation, ...]
    strict: tuple[StrictRelation, ...]
    core: Estimate  # of the free columns, then the ties' residuals

    def distances(self, X: ArrayLike) -> Floats:
        values = np.asarray(X, dtype=float)
        distances = np.zeros(len(values))
        if self.free or self.ties:
            distances = self.core.distances(_terms(values, self.free, self.ties))
        for each in self.strict:
            distances = np.hypot(distances, each.distances(values))
        return np.where(np.isnan(values).any(axis=1), np.nan, distances)


def strict_relations(estimate: Estimate) -> tuple[StrictRelation, ...]:
    return estimate.strict if isinstance(estimate, ExactFitEstimate) else ()


def unbroken(relation: Relation, least: float) -> StrictRelation:
    """How to score a break of a relation, if the smallest adds the distance `least`."""
    small = max(relation.tolerance, _SMALL_BREAK * relation.spread[relation.target])
    return StrictRelation(relation, float(small / least), least)


def classical_of(
    structure: Structure, reweighting: Reweighting, centred: bool
) -> CalibratedEstimate:
    """The classical estimate of all rows and all kept columns."""
    if structure.fit and not structure.relations and not structure.copies:
        return structure.fit.classical(reweighting)
    estimate = classical_estimate(structure.values, centred)
    return calibrated_classical(estimate, len(structure.values), centred, reweighting)


def robust_of(structure: Structure, reweighting: Reweighting, centred: bool) -> CalibratedEstimate:
    """The robust estimate of the kept columns."""
    values, fit, free = structure.values, structure.fit, structure.free
    if fit and not structure.relations:
        return fit.robust(reweighting)
    ties = tuple(found.relation for found in structure.relations if not found.strict)
    n, q = int(np.count_nonzero(structure.counted)), max(len(free) + len(ties), 1)
    law = reweighting.robust_law(n, q, max(structure.h, support_size(n, q)), centred)
    kept = int(np.count_nonzero(fit.kept(reweighting))) if fit else n
    new_row_law = reweighting.new_row_law(max(kept, q + 1), q, centred)
    core = Estimate(np.zeros(0), np.zeros((0, 0)))
    if fit:
        own = fit.robust(reweighting)
        core, law = own.estimate, law if ties else own.law
    if ties:
        terms = _terms(values[sample_among(structure.counted, _TIE_ROWS)], free, ties)
        core = _around_ties(terms, core, law.cutoff(_TIE_ALPHA), centred)
    least = least_break(law)
    strict = tuple(
        StrictRelation(relation, np.abs(relation.misses(values[off])).min() / least, least)
        for relation, off in ((f.relation, f.off) for f in structure.relations if f.strict)
    )
    location, covariance = _in_own_columns(core, free, ties, strict)
    return CalibratedEstimate(
        ExactFitEstimate(location, covariance, free, ties, strict, core), law, new_row_law
    )


def least_break(law: Law) -> float:
    return float(np.clip(1.01 * law.cutoff(1e-12), *_BREAK_DISTANCE))


def _terms(values: Floats, free: tuple[int, ...], ties: tuple[Relation, ...]) -> Floats:
    return np.column_stack([values[:, list(free)], *(tie.residuals(values) for tie in ties)])


def _in_own_columns(
    core: Estimate,
    free: tuple[int, ...],
    ties: tuple[Relation, ...],
    strict: tuple[StrictRelation, ...],
) -> tuple[Floats, Floats]:
    """The location and covariance of the columns, from those of the free columns and residuals."""
    measured, p = [*free, *(tie.target for tie in ties)], len(free) + len(ties) + len(strict)
    location, covariance, mixing = np.zeros(p), np.zeros((p, p)), np.eye(p)
    location[measured], covariance[np.ix_(measured, measured)] = core.location, core.covariance
    for relation in (*ties, *(each.relation for each in strict)):
        location[relation.target] += relation.constant
        mixing[relation.target] -= relation.slopes
    unmixing = np.linalg.inv(mixing)
    spread = np.sqrt(np.diag(unmixing @ covariance @ unmixing.T))
    for each in strict:
        j = each.relation.target
        covariance[j, j] = max(each.unit, 1e-6 * spread[j]) ** 2  # stays invertible
    covariance = unmixing @ covariance @ unmixing.T
    return unmixing @ location, (covariance + covariance.T) / 2


def _around_ties(terms: Floats, core: Estimate, cutoff: float, centred: bool) -> Estimate:
    """Extend the free columns' estimate to the tied ones, which come last and are 0 at the tie.

    They are regressed on the free columns over the rows within the cut-off, until those settle.
    """
    q = len(core.location)
    free, tied = terms[:, :q] - core.location, terms[:, q:]
    differs, gap = tied != 0, typical_gap(tied)
    unit = np.sqrt(np.diag(core.covariance))
    design = free / unit if centred else np.column_stack([free / unit, np.ones(len(terms))])
    start = np.linalg.norm(tied / gap, axis=1)
    if q:
        start = np.hypot(start, core.distances(terms[:, :q]))
    inside = start <= max(cutoff, np.median(start))
    for _ in range(_TIE_ROUNDS):
        fitted = np.linalg.lstsq(design[inside], tied[inside])[0]
        left = (tied - design @ fitted)[inside]
        scatter = left.T @ left / max(len(left) - design.shape[1], 1)
        seen = differs[inside].sum(axis=0)
        # One imagined row at the usual gap keeps this positive however few rows differ.
        wanted = _ROOM * ((left**2 * differs[inside]).sum(axis=0) + gap**2) / (seen + 1)
        scatter += np.diag(np.maximum(wanted - np.diag(scatter), 0.02 * wanted))
        slopes = fitted[:q] / unit[:, None]
        across = core.covariance @ slopes
        estimate = Estimate(
            np.concatenate([core.location, np.zeros(len(gap)) if centred else fitted[q]]),
            np.block([[core.covariance, across], [across.T, slopes.T @ across + scatter]]),
        )
        distances = estimate.distances(terms)
        inside, before = distances <= max(cutoff, np.median(distances)), inside
        if np.array_equal(inside, before):
            break
    return estimate
