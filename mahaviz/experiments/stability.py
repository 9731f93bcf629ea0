"""How the rows' distances change as the support grows from the least to all rows."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from mahaviz.analysis import Analysis, fit_table, score_table
from mahaviz.analysis.scored import ScoredTable
from mahaviz.errors import DataError
from mahaviz.spec import ESTIMATORS, Limits, Method
from mahaviz.stats.cutoffs import cutoff_for
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.laws import Law
from mahaviz.stats.mcd import support_size
from mahaviz.stats.reweighting import REWEIGHTINGS
from mahaviz.stats.sampling import Rows, largest, sample_among

DRAWN_ROWS = 40
# A larger table is refitted on a sample, of fewer rows the wider it is.
_SAMPLE_ROWS, _SAMPLE_CELLS, _ROWS_PER_COLUMN = 5000, 100_000, 10
_UNFLAGGED_ROWS = 5
_STEPS, _STEPS_WHEN_WIDE, _WIDE = 11, 5, 50
_FEWEST_MASKED = 3

# By the name of a reweighting: the robust distances of a path's rows, and their law.
Refit = dict[str, tuple[Floats, Law]]


@dataclass(eq=False)
class SupportPath:
    """Fits at rising supports, made one at a time.

    They score `rows`: the whole of a small table, or a sample and the farthest rows of a large one.
    """

    method: Method  # of the refits
    sample: Rows
    rows: Rows
    planned: dict[float, float]  # each support's share of rows, and the setting that gives it
    refits: dict[float, Refit | None] = field(default_factory=dict)  # None: it has no fit

    @classmethod
    def start(cls, scored_table: ScoredTable) -> Self:
        """The path with the table's own fit, and no other yet."""
        assert scored_table.training is not None
        estimator, p = ESTIMATORS[scored_table.method.method], len(scored_table.training.free)
        most = max(_SAMPLE_CELLS // max(p, 1), _ROWS_PER_COLUMN * p)
        sample = sample_among(scored_table.scored, min(most, _SAMPLE_ROWS))
        sides = {each.name: scored_table.side("robust", each) for each in REWEIGHTINGS}
        farthest = [largest(side.distances, DRAWN_ROWS) for side in sides.values()]
        rows = np.unique(np.concatenate([sample, *farthest]))

        own = scored_table.model.ellipses.h / int(np.count_nonzero(scored_table.training.counted))
        n = int(np.count_nonzero(scored_table.training.counted[sample]))
        least = support_size(n, p) if estimator.searches_rows else n // 2 + 1
        steps = 0 if not p or not n else _STEPS if p <= _WIDE else _STEPS_WHEN_WIDE
        sizes = np.unique(np.linspace(min(least, n), n, steps).round().astype(int)).tolist()
        planned = {h / n: min((h + 0.5) / n, 1) for h in sizes if abs(h / n - own) >= 0.015}
        method = replace(
            scored_table.method, method=estimator.stand_in or scored_table.method.method
        )
        first = {name: (side.distances[rows], side.law) for name, side in sides.items()}
        return cls(method, sample, rows, planned, {own: first})

    @property
    def progress(self) -> float:
        return len(self.refits) / (len(self.planned) + 1)

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes * (4 + 2 * len(self.planned))

    def advance(self, scored_table: ScoredTable, limits: Limits | None = None) -> None:
        """Fit at the next support."""
        for share in [share for share in self.planned if share not in self.refits][:1]:
            try:
                self.refits[share] = self._refit(scored_table, self.planned[share], limits)
            except DataError:  # such as a tie that fills so small a subset
                self.refits[share] = None

    def _refit(self, scored_table: ScoredTable, support: float, limits: Limits | None) -> Refit:
        method, table = replace(self.method, support_fraction=support), scored_table.table
        assert scored_table.training is not None
        asked = scored_table.training.requested  # a sample must not choose other columns
        selection = replace(
            asked,
            columns=asked.columns or scored_table.model.inputs,
            truth=None,
            outlier_value=None,
        )
        again = scored = fit_table(table.take(self.sample), selection, method, limits)
        if len(self.rows) > len(self.sample):
            scored = score_table(again.model, table.take(self.rows), limits)
        return {
            each.name: (scored.side("robust", each).distances, again.side("robust", each).law)
            for each in REWEIGHTINGS
        }


@dataclass(frozen=True, eq=False)
class Stability:
    """A path under one threshold. A flagged row is firm if every robust fit on it flags the row."""

    fractions: Floats
    cutoffs: Floats  # at each fraction
    rows: Rows  # the rows to draw, worst first
    distances: Floats  # [row, fraction]
    firm: Mask  # of `rows`
    flagged: int  # in the table
    checked: int  # of those, the ones on the path
    firm_count: int  # of those
    robust_up_to: float  # the last fraction that counts as robust
    turns_classical_at: float | None  # from here on, most masked rows are not flagged


def support_path(scored_table: ScoredTable) -> SupportPath:
    """The whole path at once."""
    path = SupportPath.start(scored_table)
    while path.progress < 1:
        path.advance(scored_table)
    return path


def stability(path: SupportPath, analysis: Analysis) -> Stability:
    """Check the flagged rows on the path; keep the worst and the borderline ones to draw."""
    robust, name = analysis.robust, analysis.reweighting.name
    refits = {share: refit[name] for share, refit in sorted(path.refits.items()) if refit}
    fractions, sampled = np.array(list(refits)), np.isin(path.rows, path.sample)
    distances = np.column_stack([each for each, _ in refits.values()])
    cutoffs = np.array(
        [cutoff_for(d[sampled], law, analysis.threshold) for d, law in refits.values()]
    )
    beyond = ~(distances <= cutoffs)  # a row that a sample's fit cannot score is not cleared by it
    flagged = robust.flagged[path.rows]

    masked = flagged & ~analysis.classical.flagged[path.rows]
    classical = np.zeros(len(fractions), dtype=bool)
    if np.count_nonzero(masked) >= _FEWEST_MASKED:
        lost = beyond[masked].mean(axis=0) < 0.5
        classical = np.logical_and.accumulate(lost[::-1])[::-1]
    counts = ~classical & (fractions < 1)  # a support of all rows is the classical fit
    counts[0] = True
    firm = flagged & beyond[:, counts].all(axis=1)
    shown = largest(robust.distances[path.rows], int(flagged.sum()) + _UNFLAGGED_ROWS)
    if len(shown) > DRAWN_ROWS:
        shown = np.concatenate([shown[: DRAWN_ROWS // 2], shown[-DRAWN_ROWS // 2 :]])
    return Stability(
        fractions=fractions,
        cutoffs=cutoffs,
        rows=path.rows[shown],
        distances=distances[shown],
        firm=firm[shown],
        flagged=robust.count,
        checked=int(np.count_nonzero(flagged)),
        firm_count=int(np.count_nonzero(firm)),
        robust_up_to=float(fractions[counts][-1]),
        turns_classical_at=next(iter(fractions[classical].tolist()), None),
    )
