"""A survey under review: its rating items, and the respondents who need a look."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.analysis.result import Analysis
from mahaviz.data.cells import float_matrix
from mahaviz.data.table import Table
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import sample_rows

_FEWEST_ITEMS = 5
_HIGHEST_RATING = 11
_SAMPLE_ROWS = 2000
_RARE = 0.03  # of an item's answers: slips, and no part of its scale


@dataclass(frozen=True, eq=False)
class Survey:
    scales: dict[str, tuple[float, float]]  # the lowest and highest answer of each item

    def is_off_scale(self, item: str, values: Floats) -> Mask:
        """Which values are no answer that an item's scale has, such as 44 for 4."""
        low, high = self.scales[item]
        return (values < low) | (values > high) | (values % 1 > 0)


def survey_in(table: Table, columns: Sequence[str]) -> Survey | None:
    """None unless most of these columns are items with small whole numbers on a shared scale."""
    sample = float_matrix(table.frame, columns, sample_rows(len(table.frame), _SAMPLE_ROWS))
    answers: dict[str, Floats] = {}
    for name, values in zip(columns, sample.T, strict=True):
        given = values[~np.isnan(values)]
        small = given[(np.abs(given) <= _HIGHEST_RATING) & (given % 1 == 0)]
        if len(small) > (1 - _RARE) * len(given):
            answers[name] = small
    if len(answers) < _FEWEST_ITEMS or 2 * len(answers) <= len(columns):
        return None
    levels, items = np.unique(
        np.concatenate([*map(np.unique, answers.values())]), return_counts=True
    )
    shared = levels[2 * items >= len(answers)]
    if len(shared) < 2:
        return None
    scales = {}
    for name, given in answers.items():
        # An item on a longer scale than the others has more than a few answers beyond theirs.
        low = given.min() if np.mean(given < shared[0]) > _RARE else shared[0]
        high = given.max() if np.mean(given > shared[-1]) > _RARE else shared[-1]
        scales[name] = float(low), float(high)
    return Survey(scales)


def straight_liners(analysis: Analysis) -> Mask:
    """The rows that the fit's notice names for giving one answer throughout."""
    found = np.zeros(len(analysis.scored), bool)
    for notice in analysis.notices:
        if notice.code == "straight_lining":
            found[notice.parameters["rows"].positions] = True
    return found
