"""Choose the transformations, and find whether the bulk is then Gaussian."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mahaviz.model.draft import Draft
from mahaviz.model.steps.skew import Options
from mahaviz.model.steps.transformed import Transformed
from mahaviz.spec import ESTIMATORS
from mahaviz.stats.estimates import Estimate, Floats
from mahaviz.stats.mixture import Shape, shape_of
from mahaviz.stats.sampling import Rows
from mahaviz.stats.trimmed import about_centres

_ROWS = 1000  # that decide
_FEWEST_ROWS = 40  # fewer cannot tell a heavy tail from outliers


@dataclass(frozen=True, eq=False)
class Scales:
    step: Transformed | None
    gaussian: bool  # the bulk is, on those scales
    bulk: Estimate | None = None  # None if the rows are too few to tell


def choose_scales(draft: Draft, movable: bool = True) -> Scales:
    """Those of a Gaussian bulk if one explains the rows best, and otherwise the least skewed.

    Outliers can pass for skew, so the columns as they are, and their logarithms, are tried too.
    """
    few = draft.sample[: max(_ROWS, 10 * len(draft.columns))]
    options = Options(draft.values[few], [movable and each for each in _movable(draft)])
    groups, complete = draft.groups.of(few), np.flatnonzero(~np.isnan(options.cells).any(axis=1))
    if ESTIMATORS[draft.method.method].cells:  # it copes with wrong cells in most of the rows
        complete = complete[~options.strays[complete].any(axis=1)]
    # The MCD needs complete rows, and has no allowance for ties.
    possible = not (draft.coarse or draft.noise or draft.repeats)
    possible &= len(complete) >= len(few) / 2 or ESTIMATORS[draft.method.method].gaps
    if not possible or len(few) < _FEWEST_ROWS or len(complete) < 3 * len(draft.columns):
        step = _step(draft, options, options.chosen(groups.codes))
        return Scales(step, gaussian=possible and len(few) < _FEWEST_ROWS)
    members = groups.of(complete).members

    @cache
    def fitted(*choice: int) -> Shape:
        """With the likelihood of the columns' own values, less what the choice costs."""
        cells = options.cells[np.ix_(complete, np.array(choice))]
        cells = about_centres(cells, members, centred=False) if members else cells
        shape = shape_of(cells, residuals=bool(draft.adjusted))
        own = (
            options.log_slopes[np.ix_(complete, np.array(choice))].sum()
            - options.costs[list(choice)].sum()
        )
        return Shape(shape.likelihood + own, shape.bulk)

    best = max(options.as_is, options.logged, key=lambda each: fitted(*each).likelihood)
    if best is not options.as_is or not fitted(*best).bulk:
        least_skewed = options.chosen(groups.codes)
        best = max(least_skewed, best, key=lambda each: fitted(*each).likelihood)
        if not fitted(*best).bulk:
            return Scales(_step(draft, options, least_skewed), gaussian=False)
    return Scales(_step(draft, options, best), True, fitted(*best).bulk)


def scales_beside(draft: Draft, given: Floats) -> Transformed | None:
    """The transformations under which the columns are most nearly linear in some `given` ones."""
    few = draft.sample[:_ROWS]
    rows = np.column_stack([draft.values[few], given[draft.places[few]]])
    options = Options(rows, _movable(draft) + [False] * given.shape[1])
    return _step(draft, options, options.chosen(draft.groups.codes[few]))


def _movable(draft: Draft) -> list[bool]:
    fixed = {*draft.selection.untransformed, *draft.logs, *draft.coarse, *draft.adjusted}
    return [name not in fixed and not draft.method.assume_centered for name in draft.columns]


def _step(draft: Draft, options: Options, choice: Rows) -> Transformed | None:
    shapes = {draft.columns[j]: t for j, t in options.transformations(choice).items()}
    return Transformed(shapes) if shapes else None
