"""Take the columns that measure nothing out of the ellipse, and check them instead."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mahaviz.model.components.kinds import chosen_kinds, column_kinds
from mahaviz.model.components.range_check import RangeCheck, ordinary_range
from mahaviz.model.components.relation_check import RelationCheck, exact_relations
from mahaviz.model.draft import Draft
from mahaviz.model.exact_fit.estimate import unbroken
from mahaviz.model.exact_fit.relation import Relation
from mahaviz.model.parts import CheckedRows
from mahaviz.model.series import long_series
from mahaviz.notices import Notice, RowList
from mahaviz.notices.exact_fit import BrokenRelation, DependentColumn
from mahaviz.stats.discoveries import STANDS_OUT
from mahaviz.stats.estimates import Floats
from mahaviz.stats.laws import Law
from mahaviz.stats.series.rounding import on_its_steps

# A gross error, or a break of a relation, is at least this far out, and at least this rare.
_GROSS_DISTANCE, _GROSS_RATE = 10.0, 1e-4
_OFTEN, _FEWEST_OFF, _ONE_SIDED = 0.06, 8, 0.6


@dataclass(frozen=True, eq=False)
class Outside:
    """Columns that were taken out. What failing their checks adds depends on the ellipses' law."""

    ranges: Mapping[str, tuple[str, float, float]]  # each column's cause, centre and reach
    relations: Sequence[tuple[Sequence[str], Relation, int]]  # with the side that is allowed

    @property
    def coded(self) -> list[str]:
        """Those whose few values may stand for categories."""
        return [n for n, (cause, *_) in self.ranges.items() if cause in ("few_values", "years")]

    def add_checks(self, draft: Draft, law: Law) -> None:
        least = gross_distance(law, len(draft.values))
        for columns, relation, side in self.relations:
            check = RelationCheck.among(columns, unbroken(relation, least), draft.logs)
            draft.checks.append(replace(check, allowed=side))
            draft.notices += () if side else _relation_notice(draft, check)
        draft.checks += [
            RangeCheck(name, centre, reach, least, cause)
            for name, (cause, centre, reach) in self.ranges.items()
        ]


def gross_distance(law: Law, rows: int) -> float:
    """What a gross error adds: enough to stand out alone among so many rows."""
    return max(_GROSS_DISTANCE, 1.01 * law.cutoff(min(_GROSS_RATE, STANDS_OUT / rows)))


def set_aside(draft: Draft, on_evidence: bool) -> Outside:
    """Those that the user named and, `on_evidence`, counts, codes, years, ties and sums."""
    selection = draft.selection
    if not on_evidence and not selection.checked_only:
        return Outside({}, ())
    sample = dict(zip(draft.columns, draft.values[draft.sample].T, strict=True))
    if on_evidence and selection.time:
        sample |= _rounded(draft, sample)
    kinds = (column_kinds if on_evidence else chosen_kinds)(sample, selection)
    relations = []
    # In the order of their names, so that the table's order does not decide which column leaves.
    if on_evidence and (fine := sorted(set(kinds.ellipse) - set(kinds.coarse), key=_natural)):
        relations = [
            (columns, relation)
            for columns, relation in exact_relations(np.array([sample[n] for n in fine]).T, fine)
            if columns[relation.target] not in selection.in_ellipse
        ]
    targets = {columns[relation.target] for columns, relation in relations}
    sides = [_usual_side(r, np.array([sample[n] for n in names]).T) for names, r in relations]
    found = [(*each, side) for each, side in zip(relations, sides, strict=True)]
    causes = {**kinds.checked, **{names[r.target]: "copy" for names, r, side in found if side}}
    draft.keep([name for name in kinds.ellipse if name not in targets])
    draft.coarse = kinds.coarse
    ranges = {name: (cause, *ordinary_range(sample[name])) for name, cause in causes.items()}
    return Outside(ranges, found)


def _natural(name: str) -> tuple[str, str]:
    """A sort key that puts x2 before x10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name


def _rounded(draft: Draft, sample: Mapping[str, Floats]) -> dict[str, Floats]:
    """The sensors that flicker between a few levels, without the noise that hides how few."""
    machines, found = long_series(draft.walk), {}
    for name in sample if machines else ():
        cells = draft.walk.column(name)
        if all(steps := [on_its_steps(cells[each.rows]) for each in machines]) and steps[0]:
            origin, step = steps[0]
            found[name] = origin + step * np.round((sample[name] - origin) / step)
    return found


def _usual_side(relation: Relation, rows: Floats) -> int:
    """-1 if a column equals another but is often cut short, 1 if it often runs on, or else 0.

    The time to a relapse and the time of follow-up are such a pair. Other units would give those
    rows one ratio, and typos would fall on both sides.
    """
    off = rows[relation.off(rows)]
    if len(relation.terms) != 1 or len(off) < max(_OFTEN * len(rows), _FEWEST_OFF):
        return 0
    sides, due = np.sign(relation.misses(off)), relation.expected(off)
    ratios = off[due != 0, relation.target] / due[due != 0]
    one_ratio = not len(ratios) or np.isclose(ratios, np.median(ratios), rtol=0.02).mean() > 0.5
    return int(np.sign(sides.mean())) * (abs(float(sides.mean())) > _ONE_SIDED and not one_ratio)


def _relation_notice(draft: Draft, check: RelationCheck) -> Iterator[Notice]:
    broken = check.distances(CheckedRows(draft.table, draft.logs, seen=True)) * draft.rows
    rows = RowList(np.flatnonzero(broken))
    total = len(draft.values)
    yield BrokenRelation(check.equation, total, rows) if rows else DependentColumn(check.equation)
