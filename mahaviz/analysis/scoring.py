"""Distances for a table in which some columns are under a rule.

Each such column is replaced by its residual, the estimate is made in those terms, and it is then
turned back into the table's own columns. So it is never singular, and no distance is infinite.
"""

from collections.abc import Sequence

import numpy as np

from mahaviz.analysis.structure import Structure, columns_of
from mahaviz.stats.cutoffs import Scores, classical_scores, robust_law, robust_scores, score
from mahaviz.stats.estimates import Estimate, Floats
from mahaviz.stats.mcd import support_size
from mahaviz.stats.sampling import sample_among, typical_gap

# A tied column's variance is at least this share of its mean square in the rows that differ.
_ROOM = 2 / 3
_TIE_ROWS, _TIE_ROUNDS, _TIE_ALPHA = 20_000, 10, 0.001
# The distance given to the smallest break of a strict rule lies within these bounds.
_BREAK_DISTANCE = 10.0, 1000.0


def score_structure(structure: Structure, textbook: bool, centred: bool) -> tuple[Scores, Scores]:
    """The classical and the robust scores of every row."""
    values = structure.values
    if structure.fit and not structure.rules and not structure.copies:
        return score(values, structure.fit, textbook, centred)
    return classical_scores(values, textbook, centred), _robust(structure, textbook, centred)


def marginal(estimate: Estimate, columns: Sequence[int]) -> Estimate:
    """What an estimate says of some of its columns."""
    return Estimate(estimate.location[list(columns)], estimate.covariance[np.ix_(columns, columns)])


def _robust(structure: Structure, textbook: bool, centred: bool) -> Scores:
    values, counted, free = structure.values, structure.counted, list(structure.free)
    n, p = values.shape
    ties = [rule.target for rule in structure.rules if not rule.strict]
    terms, shift, mixing = values.copy(order="F"), np.zeros(p), np.eye(p)
    for rule in structure.rules:
        terms[:, rule.target] = rule.residuals(values)
        shift[rule.target] = rule.constant
        mixing[rule.target] -= rule.slopes

    scored = free + ties
    size = int(np.count_nonzero(counted))
    q = max(len(scored), 1)
    law = robust_law(size, q, max(structure.h, support_size(size, q)), textbook, centred)
    estimate = Estimate(np.zeros(0), np.zeros((0, 0)))
    if structure.fit:
        core = columns_of(values, free)[counted]
        estimate = robust_scores(core, structure.fit, textbook, centred).estimate
    if ties:
        rows = sample_among(counted, _TIE_ROWS)
        estimate = _around_ties(terms[rows][:, scored], estimate, law.cutoff(_TIE_ALPHA), centred)
    distances = estimate.distances(terms[:, scored]) if scored else np.zeros(n)

    location, covariance = np.zeros(p), np.zeros((p, p))
    location[scored], covariance[np.ix_(scored, scored)] = estimate.location, estimate.covariance
    unmixing = np.linalg.inv(mixing)
    spread = np.sqrt(np.diag(unmixing @ covariance @ unmixing.T))
    beyond = np.clip(1.01 * law.cutoff(1e-12), *_BREAK_DISTANCE)
    for rule in structure.rules:
        if rule.strict:
            j = rule.target
            width = np.abs(terms[rule.off, j]).min() / beyond
            distances = np.hypot(distances, terms[:, j] / width)
            covariance[j, j] = max(width, 1e-6 * spread[j]) ** 2  # stays invertible
    covariance = unmixing @ covariance @ unmixing.T
    whole = Estimate(unmixing @ (location + shift), (covariance + covariance.T) / 2)
    return Scores(whole, distances, law)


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
