"""Find the respondents of a survey who give one answer to every rating item."""

import numpy as np
from numpy.typing import NDArray

_FEWEST_ITEMS = 5
_HIGHEST_RATING = 11
_SAMPLE_ROWS = 200


def rating_items(values: NDArray[np.float64]) -> NDArray[np.intp]:
    """The columns of a matrix that hold only small whole numbers, with three values or more."""

    def rates(column: NDArray[np.float64]) -> bool:
        column = column[~np.isnan(column)]
        return bool(np.all((np.abs(column) <= _HIGHEST_RATING) & (column % 1 == 0)))

    items = [
        j for j, column in enumerate(values.T) if rates(column[:_SAMPLE_ROWS]) and rates(column)
    ]
    levels = (np.unique(values[:, j]) for j in items)
    return np.array(items, dtype=np.intp)[[np.sum(~np.isnan(each)) > 2 for each in levels]]


def straight_liners(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which rows give one answer throughout, if there are more than honest answers explain.

    Among honest answers, rows with just one differing answer outnumber those with none. Such rows
    lie on a line, where they draw the MCD to themselves, so a fit should leave them out.
    """
    none = np.zeros(len(values), dtype=bool)
    items = rating_items(values)
    if len(items) < _FEWEST_ITEMS:
        return none
    answers = values[:, items]
    given = np.sum(~np.isnan(answers), axis=1)
    low, high = np.fmin.reduce(answers, axis=1), np.fmax.reduce(answers, axis=1)
    most = np.maximum(*(np.sum(answers == end[:, None], axis=1) for end in (low, high)))
    enough = given >= max(_FEWEST_ITEMS, len(items) / 2)
    straight, nearly = enough & (most == given), enough & (most == given - 1)
    return straight if straight.sum() >= max(3, 2 * nearly.sum()) else none
