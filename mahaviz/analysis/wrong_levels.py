"""Rows whose measurements are those of another category than the one that they name."""

import re
from collections.abc import Iterator

import numpy as np

from mahaviz.analysis.scored import ScoredTable
from mahaviz.model.components.ellipses import Part
from mahaviz.notices.phrases import shortened
from mahaviz.stats.gaps import filled
from mahaviz.stats.sampling import Rows

_FAR = 2.5  # standard deviations; at least two cells of the row lie so far from the centre
_ORDINARY = 0.01  # the row is no rarer than this in the other category
# A wrong cell is taken to be as likely beforehand as a wrong category, and to have any value
# within some ten standard deviations. This is what that costs it, in squared distance.
_WRONG_CELL = 6
_BLOCK = 500
_KINDS = re.compile("species|breed|variety|cultivar", re.IGNORECASE)  # whose levels name one thing


def wrong_levels(scored: ScoredTable, rows: Rows, part: Part) -> Iterator[tuple[int, str]]:
    """The places in `rows` where the category is a likelier error than a cell, with the words."""
    estimate, values = part.estimate, scored.inputs.values
    if not scored.inputs.adjustments or not scored.model.context:
        return
    far = np.abs(values[rows] - estimate.location) > _FAR * estimate.spread
    places = np.flatnonzero(far.sum(axis=1) > 1)
    limit = scored.side("robust").law.cutoff(_ORDINARY) ** 2
    for block in np.array_split(places, len(places) // _BLOCK + 1):
        cells = values[rows[block]]
        for other in (
            scored.inputs.adjustments[-1].other_levels(cells, rows[block]) if len(block) else ()
        ):
            whole = filled(cells, estimate)
            misses = (whole - estimate.expected_values(whole)) / estimate.conditional_spread()
            but_one_cell = estimate.distances(whole) ** 2 - np.max(misses**2, axis=1)
            tried = filled(other.values.reshape(-1, cells.shape[1]), estimate)
            squared = estimate.distances(tried).reshape(len(other.levels), -1) ** 2
            best, least = squared.argmin(axis=0), squared.min(axis=0)
            likelier = least + 2 * np.log(len(other.levels)) < but_one_cell + _WRONG_CELL
            for k in np.flatnonzero(likelier & (least < limit)).tolist():
                if other.own[k] not in ("", level := other.levels[best[k]]):
                    yield int(block[k]), _words(other.column, other.own[k], level)


def _words(column: str, own: str, level: str) -> str:
    whose = f"those of {column} {shortened(level)}"
    if _KINDS.search(column) and level.isalpha():
        whose = f"{'an' if level[0].upper() in 'AEIOU' else 'a'} {level}'s"
    return f"{column} {shortened(own)} looks wrong: its measurements are {whose}"
