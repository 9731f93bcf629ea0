"""The slow half of an analysis: everything that does not depend on the threshold."""

from dataclasses import dataclass, replace

import numpy as np

from mahaviz.analysis.selecting import choose
from mahaviz.data.table import Table
from mahaviz.notices import Notice
from mahaviz.spec import Limits, Method, Selection
from mahaviz.stats.cutoffs import Scores, score
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.mcd import fit_mcd


@dataclass(frozen=True, eq=False)
class Fitted:
    table: Table
    selection: Selection
    method: Method
    values: Floats
    scored: Mask
    support: Mask
    h: int
    truth: Mask | None
    notices: tuple[Notice, ...]
    both: dict[bool, tuple[Scores, ...]]

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + 40 * len(self.values)

    def scores(self, textbook: bool) -> tuple[Scores, ...]:
        return self.both[textbook]


def fit_table(
    table: Table, selection: Selection, method: Method, limits: Limits | None = None
) -> Fitted:
    c = choose(table, selection, limits or Limits.from_environment())
    centred = method.assume_centered
    fit = fit_mcd(c.values, method.support_fraction, method.method, method.search_seed, centred)

    def spread(a, fill):
        out = np.full((len(c.scored), *a.shape[1:]), fill)
        out[c.scored] = a
        return out

    both = {
        t: tuple(
            replace(s, distances=spread(s.distances, np.nan))
            for s in score(c.values, fit, t, centred)
        )
        for t in (False, True)
    }
    values, support = spread(c.values, np.nan), spread(fit.support, False)
    notices = table.notices + c.notices
    return Fitted(
        table, c.selection, method, values, c.scored, support, fit.h, c.truth, notices, both
    )
