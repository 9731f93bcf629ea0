"""How the leading rows' distances change as the support grows to all rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mahaviz.analysis import Analysis, Fitted
from mahaviz.stats.cutoffs import cutoff_for, score
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.mcd import fit_mcd, support_size


@dataclass(frozen=True, eq=False)
class SupportPath:
    fractions: Floats
    fits: list
    nbytes: int


@dataclass(frozen=True, eq=False)
class Stability:
    fractions: Floats
    rows: NDArray[np.intp]
    distances: Floats
    cutoffs: Floats
    always_flagged: Mask
    turns_classical_at: float | None


def support_path(fitted: Fitted) -> SupportPath:
    X = fitted.values[fitted.scored][:2000]
    fractions = np.linspace(support_size(*X.shape) / len(X), 1, 11)
    fits = [fit_mcd(X, f) for f in fractions]
    return SupportPath(
        fractions, [[score(X, f, t)[1] for t in (False, True)] for f in fits], 200 * len(X)
    )


def stability(path: SupportPath, analysis: Analysis) -> Stability:
    rows = np.argsort(-analysis.robust.distances)[: min(40, analysis.scored.sum())]
    sides = [pair[analysis.threshold.rule == "chi2"] for pair in path.fits]
    distances = np.column_stack([s.estimate.distances(analysis.values[rows]) for s in sides])
    cutoffs = np.array([cutoff_for(s.distances, s.law, analysis.threshold) for s in sides])
    beyond = distances > cutoffs
    turned = path.fractions[beyond.sum(axis=0) < beyond[:, 0].sum() / 2]
    return Stability(
        path.fractions,
        rows,
        distances,
        cutoffs,
        beyond.all(axis=1),
        float(turned[0]) if len(turned) else None,
    )
