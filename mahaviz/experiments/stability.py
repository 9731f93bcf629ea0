"""How the leading rows' distances change as the support grows from the default to all rows."""

from dataclasses import dataclass, replace

import numpy as np

from mahaviz.analysis import Analysis, Fitted
from mahaviz.analysis.scoring import marginal
from mahaviz.analysis.structure import search_with
from mahaviz.errors import DataError
from mahaviz.stats.cutoffs import Law, cutoff_for, robust_law, robust_scores
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.mcd import support_size
from mahaviz.stats.sampling import Rows, sample_among

FITTED_ROWS = 5000
LEADING_ROWS = 40
_UNFLAGGED_ROWS = 5
_STEPS, _STEPS_WHEN_WIDE, _WIDE = 11, 5, 50
_FEWEST_MASKED = 3


@dataclass(frozen=True, eq=False)
class _Stop:
    """The robust distances of a path's rows at one support."""

    distances: Floats
    law: Law


@dataclass(frozen=True, eq=False)
class SupportPath:
    """Fits at each support. They follow the leading rows, and a sample of a large table."""

    fractions: Floats
    rows: Rows
    sampled: Mask  # which of `rows` stand for the whole table
    stops: dict[bool, list[_Stop]]  # by whether the textbook formulas are used

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes * (2 + 2 * len(self.fractions))


@dataclass(frozen=True, eq=False)
class Stability:
    """The leading rows, worst first, with distances[row, fraction] and each fraction's cut-off."""

    fractions: Floats
    rows: Rows
    distances: Floats
    cutoffs: Floats
    always_flagged: Mask  # of `rows`
    turns_classical_at: float | None  # from here on, most masked rows are not flagged


def support_path(fitted: Fitted) -> SupportPath:
    """Refit the MCD at each support. What ties and rules add to a distance stays as it is."""
    structure, method = fitted.structure, fitted.method
    values = structure.free_cells(sample_among(structure.counted, FITTED_ROWS))
    n, p = values.shape
    own = {textbook: fitted.scores(textbook)[1] for textbook in (False, True)}
    own_fraction = fitted.h / int(np.count_nonzero(structure.counted))
    sample = sample_among(fitted.scored, FITTED_ROWS)
    rows = np.unique(np.concatenate([sample, *(_leading(s.distances) for s in own.values())]))
    cells = fitted.values[rows][:, list(structure.free)]
    ruled = {textbook: _from_rules(fitted, textbook, rows) for textbook in own}

    found = {own_fraction: [_Stop(s.distances[rows], s.law) for s in own.values()]}
    # The exact and scikit-learn searches are too slow to repeat; they seek what FastMCD does.
    search = replace(method, method="deterministic" if method.method == "deterministic" else "fast")
    steps = 0 if not p else _STEPS if p <= _WIDE else _STEPS_WHEN_WIDE
    for h in np.unique(np.linspace(support_size(n, p), n, steps).round().astype(int)).tolist():
        if abs(h / n - own_fraction) < 0.002:
            continue
        try:
            fit = search_with(values, replace(search, support_fraction=min((h + 0.5) / n, 1)))
        except DataError:  # a tie fills so small a subset
            continue
        found[h / n] = []
        for textbook, side in own.items():
            estimate = robust_scores(values, fit, textbook, method.assume_centered).estimate
            least = support_size(n, side.law.p)  # tied columns count in the law
            law = robust_law(n, side.law.p, max(h, least), textbook, method.assume_centered)
            found[h / n].append(_Stop(np.hypot(estimate.distances(cells), ruled[textbook]), law))
    fractions = sorted(found)
    stops = {textbook: [found[f][textbook] for f in fractions] for textbook in own}
    return SupportPath(np.array(fractions), rows, np.isin(rows, sample), stops)


def stability(path: SupportPath, analysis: Analysis) -> Stability:
    """The path under the analysis's threshold: its flagged rows, and the next few."""
    threshold, robust = analysis.threshold, analysis.robust
    stops = path.stops[threshold.rule == "chi2"]
    distances = np.column_stack([stop.distances for stop in stops])
    cutoffs = np.array([cutoff_for(s.distances[path.sampled], s.law, threshold) for s in stops])
    beyond = distances > cutoffs
    shown = _leading(robust.distances[path.rows])[: robust.count + _UNFLAGGED_ROWS]

    masked = robust.flagged[path.rows] & ~analysis.classical.flagged[path.rows]
    turns = None
    if np.count_nonzero(masked) >= _FEWEST_MASKED:
        lost = beyond[masked].mean(axis=0) < 0.5
        for_good = np.logical_and.accumulate(lost[::-1])[::-1]
        turns = next(iter(path.fractions[for_good].tolist()), None)
    always = np.asarray(beyond[shown].all(axis=1))
    return Stability(path.fractions, path.rows[shown], distances[shown], cutoffs, always, turns)


def _leading(distances: Floats) -> Rows:
    count = min(LEADING_ROWS, int(np.count_nonzero(~np.isnan(distances))))
    rows = np.argpartition(-distances, count - 1)[:count]
    return rows[np.argsort(-distances[rows], kind="stable")]


def _from_rules(fitted: Fitted, textbook: bool, rows: Rows) -> Floats:
    """The part of each row's distance that the free columns do not account for."""
    robust, free = fitted.scores(textbook)[1], fitted.structure.free
    if not free or not fitted.structure.rules:
        return np.zeros(len(rows))
    within = marginal(robust.estimate, free).distances(fitted.values[rows][:, list(free)])
    return np.asarray(np.sqrt(np.maximum(robust.distances[rows] ** 2 - within**2, 0)))
