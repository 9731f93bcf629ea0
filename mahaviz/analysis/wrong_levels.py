"""Rows whose measurements are those of another category than the one that they name."""

import re
from collections.abc import Iterator

import numpy as np

from mahaviz.analysis.scored import ScoredTable
from mahaviz.model.components.ellipses import Part
from mahaviz.notices.phrases import shortened
from mahaviz.stats.estimates import Floats
from mahaviz.stats.gaps import filled
from mahaviz.stats.laws import ChiSquareLaw
from mahaviz.stats.sampling import Rows
from mahaviz.stats.tails import GAUSSIAN_FREEDOM

_FAR = 2.5  # standard deviations; at least two cells of the row lie so far from the centre
_ORDINARY = 0.01  # the row is no rarer than this in the other category
# A wrong cell is taken to be as likely beforehand as a wrong category, and to have any value
# within some ten standard deviations. This is what that costs it.
_WRONG_CELL = 6
_ANY_ERROR = 12  # and this is what either costs, as about one row in 400 has it
_BLOCK = 500
_KINDS = re.compile("species|breed|variety|cultivar", re.IGNORECASE)  # whose levels name one thing


def wrong_levels(scored: ScoredTable, rows: Rows, part: Part) -> Iterator[tuple[int, str]]:
    """The places in `rows` where a wrong category is the likeliest cause, with the words.

    The other causes are a wrong cell, and a sound row far out in the tail. The cost of each is
    -2 log of its likelihood.
    """
    estimate, values = part.estimate, scored.inputs.values
    if not scored.inputs.adjustments or not scored.model.context:
        return
    far = np.abs(values[rows] - estimate.location) > _FAR * estimate.spread
    places, p = np.flatnonzero(far.sum(axis=1) > 1), len(estimate.location)
    tail = scored.model.ellipses.tail
    freedom, limit = tail.freedom if tail else GAUSSIAN_FREEDOM, ChiSquareLaw(p).cutoff(_ORDINARY)

    def cost(squared: Floats) -> Floats:
        return np.asarray((freedom + p) * np.log1p(squared / freedom))

    for block in np.array_split(places, len(places) // _BLOCK + 1) if len(places) else ():
        whole = filled(cells := values[rows[block]], estimate)
        misses = (whole - estimate.expected_values(whole)) / estimate.conditional_spread()
        own = estimate.distances(whole) ** 2
        but_one_cell = np.maximum(own - np.max(misses**2, axis=1), 0)
        others = np.minimum(cost(but_one_cell) + _WRONG_CELL, cost(own) - _ANY_ERROR)
        for other in scored.inputs.adjustments[-1].other_levels(cells, rows[block]):
            tried = filled(other.values.reshape(-1, p), estimate)
            squared = estimate.distances(tried).reshape(len(other.levels), -1) ** 2
            costs = cost(squared) + 2 * np.maximum(other.log_spreads, 0)
            costs[squared > limit**2] = np.inf
            likelier = costs.min(axis=0) + 2 * np.log(len(other.levels)) < others
            for k in np.flatnonzero(likelier).tolist():
                if other.own[k] not in ("", level := other.levels[costs[:, k].argmin()]):
                    yield int(block[k]), _words(other.column, other.own[k], level)


def _words(column: str, own: str, level: str) -> str:
    whose = f"those of {column} {shortened(level)}"
    if _KINDS.search(column) and level.isalpha():
        whose = f"{'an' if level[0].upper() in 'AEIOU' else 'a'} {level}'s"
    return f"{column} {shortened(own)} looks wrong: its measurements are {whose}"
