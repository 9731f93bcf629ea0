"""Find the columns of categories that explain much of the measurements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from mahaviz.data.names import Hint
from mahaviz.model.draft import Draft
from mahaviz.model.steps.categories import Categories, Factor
from mahaviz.notices import RowList
from mahaviz.notices.context import LevelsApart
from mahaviz.stats import effects
from mahaviz.stats.effects import EffectsFit, clipped, fit_effects, gain
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

# These were chosen with benchmarks/real_tables.py and benchmarks/context.py. A gain is in a row's
# log-likelihood, and 0.35 halves the variance of one column.
_MUCH = 0.3, 0.05  # what the categories must gain together: this, and that for each column
_SOME = 0.08  # what each must gain, beyond three standard errors
_MOST_FACTORS = 4
_MOST_CANDIDATES = 40
_ROWS = 5000, 100_000  # the fewest and the most that are used, at 12 for each level
_REPEATED = 0.7  # the share of rows that must be in levels of three or more
# Among a few levels, one with this share of the rows makes the others exceptions, as frauds are.
_DOMINANT, _FEW_LEVELS = 0.55, 5
_RARE = 0.2  # levels that lie apart are a finding if they have no more of the rows


@dataclass(frozen=True, eq=False)
class _Candidate:
    keys: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]  # for each key, its text in every level
    codes: Rows  # of the rows that are used

    @classmethod
    def of(
        cls, keys: tuple[str, ...], texts: Sequence[Sequence[str]], *codes: Rows
    ) -> "_Candidate":
        """With a level for each combination of the keys' codes that occurs more than once."""
        shape, blank = [len(each) + 1 for each in texts], np.min(codes, axis=0) < 0
        joint = np.ravel_multi_index([own + 1 for own in codes], shape)
        found, places, counts = np.unique(joint, return_inverse=True, return_counts=True)
        kept = (counts > 1) & ~np.isin(np.arange(len(found)), places[blank])
        parts = zip(texts, np.unravel_index(found[kept], shape), strict=True)
        levels = tuple(tuple(own[k - 1] for k in at.tolist()) for own, at in parts)
        return cls(keys, levels, np.where(kept, kept.cumsum() - 1, -1)[places])

    @property
    def size(self) -> int:
        return len(self.levels[0])

    def crossed(self, other: "_Candidate") -> "_Candidate":
        texts = self.levels[0], other.levels[0]
        return self.of((*self.keys, *other.keys), texts, self.codes, other.codes)

    @property
    def may_explain(self) -> bool:
        """Whether its levels repeat, and are not just the usual one and a few exceptions."""
        counts = np.bincount(self.codes + 1, minlength=2)[1:]
        shares = counts / len(self.codes)
        exceptional = self.size <= _FEW_LEVELS and shares.max() >= _DOMINANT
        return self.size > 1 and shares[counts > 2].sum() >= _REPEATED and not exceptional


def category_step(draft: Draft, offered: Sequence[str], named: Sequence[str]) -> Categories | None:
    """With the `named` columns, and those of the `offered` ones that the evidence supports."""
    offered = [name for name in offered if name not in named and _may_serve(draft, name)]
    labels = {name: draft.table.levels(name) for name in (*named, *offered[:_MOST_CANDIDATES])}
    if not labels:
        return None
    most = max(len(each.names) for each in labels.values())
    rows = draft.shuffled[: int(np.clip(12 * most, *_ROWS))]
    single = {
        name: _Candidate.of((name,), [each.names], each.codes[draft.places[rows]])
        for name, each in labels.items()
    }
    forced = [single[name] for name in named if single[name].size]
    others = [single[n] for n in single if n not in named and single[n].may_explain]
    values = draft.values[rows]
    taken, gained, apart = _forward_selection(values, forced, others)
    if not taken or (not forced and gained < _MUCH[0] + _MUCH[1] * values.shape[1]):
        return None
    for key, texts in apart:
        own = [labels[key].names.index(text) for text in texts]
        places = np.flatnonzero(np.isin(labels[key].codes, own) & draft.rows)
        if len(places) <= _RARE * len(draft.values):
            draft.notices.append(LevelsApart(key, texts, RowList(places)))
    step = _step(draft, taken, fit := _fit(values, taken))
    draft.coarse = tuple(name for name in draft.coarse if name not in step.keys_of)
    draft.noise |= {
        n: float(s)
        for n, s in zip(draft.columns, fit.noise, strict=True)
        if s and n in step.keys_of
    }
    return step


def _may_serve(draft: Draft, name: str) -> bool:
    selection = draft.selection
    if name in (*selection.ignore, selection.truth, selection.time) or Hint.TRUTH.fits(name):
        return False
    cells = draft.table.frame[name].iloc[draft.places[draft.shuffled[: _ROWS[1] // 4]]]
    return bool(1 < cells.nunique() <= 0.8 * len(cells))


def _forward_selection(
    values: Floats, taken: list[_Candidate], others: list[_Candidate]
) -> tuple[list[_Candidate], float, list[tuple[str, tuple[str, ...]]]]:
    """The categories, what they gain, and their levels that lie apart."""
    fit, gained, apart = _fit(values, taken), 0.0, []
    while len(taken) < _MOST_FACTORS:
        cells = clipped(fit.residuals, fit.spread)
        best = _best(cells, others) or _best(cells, list(_crossings(taken, others)))
        if best is None:
            break
        others = [each for each in others if each is not best]
        trial = effects.with_category(fit, best.codes, best.size)
        inside = np.ones(len(cells), dtype=bool)
        if len(best.keys) == 1 and (far := effects.levels_apart(trial, best.codes)).any():
            # It gains nothing by naming outliers.
            inside = ~np.append(far, False)[best.codes]
            cells = clipped(fit.residuals[inside], _fit(fit.residuals[inside], []).spread)
            if _lead(cells, best.codes[inside]) <= 0:
                continue
            apart.append((best.keys[0], tuple(np.array(best.levels[0], object)[far])))
        taken, fit, gained = [*taken, best], trial, gained + gain(cells, best.codes[inside])[0]
    return taken, gained, apart


def _fit(values: Floats, taken: Sequence[_Candidate]) -> EffectsFit:
    return fit_effects(values, [(each.codes, each.size) for each in taken])


def _lead(cells: Floats, codes: Rows) -> float:
    """By how much a category's gain passes the least that counts."""
    found, error = gain(cells, codes)
    return found - 3 * error - _SOME


def _best(cells: Floats, candidates: Sequence[_Candidate]) -> _Candidate | None:
    """Of columns that say the same, as a code and its name do, the first by name."""
    leads = {each: round(_lead(cells, each.codes), 9) for each in candidates}
    best = min(leads, key=lambda each: (-leads[each], each.keys), default=None)
    return best if best and leads[best] > 0 else None


def _crossings(taken: Sequence[_Candidate], others: Sequence[_Candidate]) -> Iterator[_Candidate]:
    single = [each for each in taken if len(each.keys) == 1]
    done = {frozenset(each.keys) for each in taken}
    for first, second in product(single, [*single, *others]):
        if (keys := frozenset((*first.keys, *second.keys))) not in done:
            done.add(keys)
            if (both := first.crossed(second)).may_explain:
                yield both


def _step(draft: Draft, taken: Sequence[_Candidate], fit: EffectsFit) -> Categories:
    pairs = list(zip(taken, fit.effects, strict=True))
    factors = tuple(Factor(c.keys, c.levels, own.means, own.variances) for c, own in pairs)
    # A fitted row's residual has a variance of 1 - share, and a new row's of 1 + share.
    shares = sum(np.maximum(-own.variances[c.codes], 0).mean() for c, own in pairs)
    draft.widening = float(np.sqrt((1 + shares) / max(1 - shares, 0.25)))
    scales = effects.level_scales(fit, taken[0].codes, taken[0].size)
    return Categories(tuple(draft.columns), fit.centre, factors, scales)
