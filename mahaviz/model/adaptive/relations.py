"""Find sums and other exact relations, before a transformation bends them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mahaviz.errors import DataError
from mahaviz.model.exact_fit.relation import Relation, StrictRelation
from mahaviz.model.exact_fit.structure import find_structure
from mahaviz.model.groups import evenly
from mahaviz.spec import Method
from mahaviz.stats.estimates import Floats

_ROWS = 2000
# A break of this share of its column's spread, or less, gets the least distance.
_SMALL_BREAK = 0.1


def exact_relations(rows: Floats, places: Sequence[int], names: Sequence[str]) -> list[Relation]:
    """The linear relations among some columns that all complete rows obey, or all but a few."""
    cells = rows[:, list(places)]
    cells = cells[~np.isnan(cells).any(axis=1)]
    if len(places) < 2 or len(cells) < max(len(places) + 10, len(rows) / 4):
        return []
    try:
        found = find_structure(
            cells[evenly(len(cells), _ROWS)], [names[j] for j in places], Method()
        )
    except DataError:  # the complete rows are copies of a few
        return []
    kept = [places[j] for j in found.kept]
    relations = [(each.relation, places) for each in found.dependent]
    relations += [(each.relation, kept) for each in found.relations if each.strict]
    return [_widened(r, at, rows.shape[1]) for r, at in relations if len(r.terms)]


def strict(relation: Relation, least: float) -> StrictRelation:
    small = max(relation.tolerance, _SMALL_BREAK * relation.spread[relation.target])
    return StrictRelation(relation, float(small / least), least)


def _widened(relation: Relation, places: Sequence[int], p: int) -> Relation:
    """The same relation, for rows of p columns that hold its own at these places."""
    slopes, centre, spread = np.zeros(p), np.zeros(p), np.ones(p)
    at = list(places)
    slopes[at], centre[at], spread[at] = relation.slopes, relation.centre, relation.spread
    return replace(
        relation, target=at[relation.target], slopes=slopes, centre=centre, spread=spread
    )
