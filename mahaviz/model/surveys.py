"""Respondents who give one answer to every rating item."""

from collections import Counter

import numpy as np

from mahaviz.data.straight_lining import rating_items, straight_liners
from mahaviz.model.draft import Draft
from mahaviz.spec import Method
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows

_FEWEST_ITEMS = 5
_ROWS = 500
_MANY = 0.08  # fewer such rows than this share do not draw the MCD to themselves


def is_survey(draft: Draft) -> bool:
    """Whether the ellipse is mostly of rating items."""
    items = rating_items(draft.values[draft.sample[:_ROWS]]) if draft.coarse else ()
    return len(items) >= max(_FEWEST_ITEMS, 0.75 * len(draft.columns))


def one_scale_items(values: Floats) -> Rows:
    """The rating items. Education, say, has small whole numbers too, but on another scale."""
    if not len(items := rating_items(values)):
        return items
    tops = np.fmax.reduce(values[:, items], axis=0)
    top, sharing = Counter(tops.tolist()).most_common(1)[0]
    return items[tops == top] if sharing >= 0.75 * len(items) else items


def uniform_answers(values: Floats, method: Method) -> Mask:
    """The rows to set aside from the fit: such rows, if they are enough to draw the MCD."""
    none = np.zeros(len(values), dtype=bool)
    if method.uniform_answers == "fit" or len(items := one_scale_items(values)) < 2:
        return none
    uniform = straight_liners(values[:, items])
    if uniform.mean() < _MANY:
        return none
    return uniform if np.count_nonzero(~uniform) >= 2 * values.shape[1] + 2 else none
