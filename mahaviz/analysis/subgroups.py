"""Notice when the flagged rows are a group, and not scattered errors."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from mahaviz.data.table import Table
from mahaviz.model.selecting import cell_texts
from mahaviz.notices import Notice, Remedy
from mahaviz.notices.fit import ManyFlagged, Subgroup
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Mask
from mahaviz.stats.sampling import Rows, sample_among

_ROWS = 20_000
_FEWEST_FLAGGED = 5
_MANY = 0.25
_OFFERED = 3
_MOST_CODED = 2
_BY_CHANCE = 0.001


@dataclass(frozen=True)
class _Match:
    """The levels of a column that are flagged far more often than the others."""

    column: str
    levels: list[str]
    others: list[str]
    flagged: int
    size: int


class Groupings:
    """The scored rows, or a sample of them, split by each column that could name groups."""

    def __init__(self, table: Table, selection: Selection, scored: Mask) -> None:
        # Among many columns with few values, one is a rating or a count, and not a group's code.
        coded = table.roles.coded if len(table.roles.coded) <= _MOST_CODED else ()
        names = [*coded, *(name for name in table.roles.groups if name not in selection.columns)]
        names = [n for n in dict.fromkeys(names) if n not in (selection.truth, selection.group)]
        self._rows, self._size = sample_among(scored, _ROWS), int(np.count_nonzero(scored))
        self._truth_known = selection.truth is not None
        self._levels: dict[str, tuple[Rows, list[str]]] = {}
        for name in names:
            codes, values = pd.factorize(table.frame[name].iloc[self._rows])
            self._levels[name] = codes + 1, cell_texts(values)  # code 0: missing

    def notice(self, flagged: Mask, by_chance: float) -> Notice | None:
        return self._named(flagged[self._rows]) or self._unnamed(flagged, by_chance)

    def _unnamed(self, flagged: Mask, by_chance: float) -> Notice | None:
        count = int(np.count_nonzero(flagged))
        if self._truth_known or count - by_chance < max(2 * _FEWEST_FLAGGED, _MANY * self._size):
            return None
        return ManyFlagged(count, self._size)

    def _named(self, flagged: Mask) -> Notice | None:
        total = int(np.count_nonzero(flagged))
        matches = [_match(name, *levels, flagged) for name, levels in self._levels.items()]
        matches = [m for m in matches if m.flagged >= _FEWEST_FLAGGED and m.flagged > total / 2]
        if not matches:
            return None
        best = max(matches, key=lambda match: match.flagged / (match.size + total))
        every = Remedy(f"Fit each {best.column} apart", {"group": best.column, "level": None})
        remedies = tuple(
            Remedy(f"Only {best.column} = {level}", {"group": best.column, "level": level})
            for level in (best.levels + best.others)[:_OFFERED]
        )
        sample = _ROWS if self._size > _ROWS else None
        found = best.column, tuple(best.levels), best.size, best.flagged, total, sample
        return Subgroup(*found, remedies=(*remedies, every))


def _match(column: str, codes: Rows, texts: list[str], flagged: Mask) -> _Match:
    hits, sizes = (np.bincount(c, minlength=len(texts) + 1)[1:] for c in (codes[flagged], codes))
    rates = hits / sizes
    often = (rates >= max(0.3, 0.5 * rates[hits >= 3].max(initial=0))) & (hits >= 3)
    rest = len(codes) - sizes[often].sum()
    inside, outside = hits[often].sum(), flagged.sum() - hits[often].sum()
    often &= (rest > 0) & (rates * rest >= 3 * outside)
    # The levels were picked for their rates, so chance gets a try with each choice of them.
    tries = math.comb(len(texts), int(often.sum()))
    often &= _chance(inside, len(codes) - rest, outside, rest) < _BY_CHANCE / tries
    levels, others = (
        [texts[k] for k in np.argsort(-hits, kind="stable") if often[k] == wanted]
        for wanted in (True, False)
    )
    return _Match(column, levels, others, int(hits[often].sum()), int(sizes[often].sum()))


def _chance(inside: int, size: int, outside: int, rest: int) -> float:
    """The p-value of the G-test that rows are flagged as often inside a group as outside it."""
    counts = np.array([[inside, size - inside], [outside, rest - outside]])
    even = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return float(special.chdtrc(1, max(2 * special.rel_entr(counts, even).sum(), 0)))
