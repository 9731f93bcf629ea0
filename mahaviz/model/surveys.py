"""Respondents who give one answer to every rating item."""

from collections import Counter

import numpy as np

from mahaviz.data.straight_lining import rating_items, straight_liners
from mahaviz.spec import Method
from mahaviz.stats.estimates import Floats, Mask

_LONG_SURVEY = 10  # items
_MANY = 0.08  # fewer such rows than this share do not draw the MCD to themselves


def uniform_answers(values: Floats, method: Method) -> Mask:
    """The rows to set aside from the fit.

    Both models do so where such rows are too many to be honest. In a long survey where hardly
    anyone else comes close to answering so, the adaptive model does it for a single one.
    """
    none = np.zeros(len(values), dtype=bool)
    if method.uniform_answers == "fit" or len(items := rating_items(values)) < 2:
        return none
    # A column such as education has small whole numbers too, but not the items' scale.
    tops = np.fmax.reduce(values[:, items], axis=0)
    top, sharing = Counter(tops.tolist()).most_common(1)[0]
    answers = values[:, items[tops == top] if sharing >= 0.75 * len(items) else items]
    uniform = straight_liners(answers)
    if method.model == "gaussian" and uniform.mean() < _MANY:
        return none
    if method.model == "adaptive" and answers.shape[1] >= _LONG_SURVEY and not uniform.any():
        given = np.count_nonzero(~np.isnan(answers), axis=1)
        ends = np.fmin.reduce(answers, axis=1), np.fmax.reduce(answers, axis=1)
        differing = given - np.maximum(*((answers == end[:, None]).sum(axis=1) for end in ends))
        long = given >= max(_LONG_SURVEY, answers.shape[1] / 2)
        if np.count_nonzero(long & (differing == 1)) <= max(0.002 * len(values), 1):
            uniform = long & (differing == 0)
    return uniform if np.count_nonzero(~uniform) >= 2 * values.shape[1] + 2 else none
