"""From a table to a model. This is the slow step, and no threshold enters it.

There is one pipeline. Under the adaptive model each part is taken where the table gives evidence
for it; under the Gaussian model, only where the user asks for it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mahaviz.data.table import Table
from mahaviz.model.bounds import column_bounds
from mahaviz.model.components.course import course_checks
from mahaviz.model.components.ellipses import Ellipses
from mahaviz.model.components.leap_check import leap_checks
from mahaviz.model.components.outside import gross_distance, set_aside
from mahaviz.model.components.respondents import respondent_check
from mahaviz.model.components.textbook import gaussian_ellipses, textbook_ellipses
from mahaviz.model.components.trimmed import trimmed_ellipses
from mahaviz.model.context import has_subjects, numeric_given, take_context
from mahaviz.model.draft import Draft
from mahaviz.model.groups import FEWEST_MEMBERS, Membership, membership
from mahaviz.model.model import Model
from mahaviz.model.selecting import resolved, wanted_rows
from mahaviz.model.series import adjustable, long_series
from mahaviz.model.shape import Scales, choose_scales, scales_beside
from mahaviz.model.steps.angles import angle_step
from mahaviz.model.steps.censored import censored_step
from mahaviz.model.steps.cycle import cycle_step
from mahaviz.model.steps.daily_spread import spread_step
from mahaviz.model.steps.followed import drift_step
from mahaviz.model.steps.given import given_values
from mahaviz.model.steps.increments import increments_step
from mahaviz.model.steps.states import states_step
from mahaviz.model.steps.transformed import Transformed
from mahaviz.model.surveys import uniform_answers
from mahaviz.model.training import Training, within
from mahaviz.model.transformations import Logarithm
from mahaviz.model.usable import Usable, usable_part
from mahaviz.notices import Notice, Remedy, RowList
from mahaviz.notices.adaptive import TooWideForMCD
from mahaviz.notices.reading_values import StraightLining
from mahaviz.spec import ESTIMATORS, Limits, Method, Selection, Threshold
from mahaviz.stats.estimates import Floats

_FEWEST_WIDE_ROWS = 8
_WIDE_MEMBERS = 20  # a wide table's groups cannot borrow, so each needs this many rows


def fit_model(
    table: Table, selection: Selection, method: Method, limits: Limits | None = None
) -> tuple[Model, Training]:
    """Choose the rows and columns, take the steps, and fit the ellipses and the checks."""
    limits, method = limits or Limits.from_environment(), method.under(Threshold())
    draft, usable = _draft(table, resolved(table, selection, method, limits), method, limits)
    on_evidence = method.adaptive and not ESTIMATORS[draft.method.method].wide
    draft.take(censored_step(draft) if on_evidence else None)
    outside = set_aside(draft, on_evidence)
    if on_evidence:
        ellipses, training = _adaptive_ellipses(draft, _take_steps(draft, outside.coded))
    else:
        ellipses, training = _assumed_ellipses(draft)
    ellipses = ellipses.widened("new_row_law", draft.widening)
    outside.add_checks(draft, ellipses.side("robust").new_row_law)
    if on_evidence:
        ellipses = _add_row_checks(draft, ellipses)
    model = Model(
        selection=replace(draft.selection, columns=tuple(draft.columns)),
        method=draft.method,
        inputs=usable.inputs,
        constants=usable.constants,
        schema=table.schema,
        steps=tuple(draft.steps),
        ellipses=ellipses,
        checks=tuple(draft.checks),
        row_count=len(draft.values),
        bounds=column_bounds(table, usable.columns),
    )
    notices = (*usable.notices, *draft.notices)
    return model, replace(training, notices=notices, requested=selection)


def _add_row_checks(draft: Draft, ellipses: Ellipses) -> Ellipses:
    """Those of respondents, gross values and courses. Courses take half of the ellipses' rate."""
    robust, alpha = ellipses.side("robust"), Threshold().alpha
    least = gross_distance(robust.new_row_law, len(draft.values))
    draft.checks += filter(None, [respondent_check(draft, least)])
    if ellipses.tail and not draft.selection.time:  # a series may leave its range for good reason
        draft.checks += leap_checks(draft, ellipses, least)
    subjects = [name for step in draft.steps for name in step.subjects]
    usual, stricter = robust.law.cutoffs([alpha, alpha / 2])
    courses = course_checks(draft, subjects, 1.01 * stricter)
    draft.checks += courses
    return ellipses.widened("law", stricter / usual) if courses else ellipses


def _assumed_ellipses(draft: Draft) -> tuple[Ellipses, Training]:
    if take_context(draft, None):  # an exact fit among residuals is no rule of the table
        return gaussian_ellipses(draft, None) or trimmed_ellipses(draft)
    ellipses, training = textbook_ellipses(draft)
    log = tuple(name for name in draft.selection.log if name in draft.columns)
    draft.selection = replace(draft.selection, log=log)
    return ellipses, replace(training, assumed_gaussian=True)


def fit_ellipses(values: Floats, method: Method) -> Ellipses | None:
    """What `fit_model` fits to rows that need no step and no check; None for an exact fit."""
    (n, p), everyone = values.shape, Membership((), np.full(len(values), -1))
    names, rows = [f"x{j + 1}" for j in range(p)], np.ones(n, dtype=bool)
    table = Table(pd.DataFrame(), "")
    draft = Draft(table, Selection(), method, names, rows, values, everyone, {}, gaps=False)
    if method.adaptive:
        return _adaptive_ellipses(draft, choose_scales(draft, movable=False))[0]
    return found[0] if (found := gaussian_ellipses(draft, None)) else None


def _adaptive_ellipses(draft: Draft, scales: Scales) -> tuple[Ellipses, Training]:
    found = gaussian_ellipses(draft, scales.bulk) if scales.gaussian else None
    return found or trimmed_ellipses(draft)


def _take_steps(draft: Draft, coded: Sequence[str]) -> Scales:
    """Take those for which there is evidence, and find the shape that they leave."""
    draft.take(angle_step(draft))
    if draft.selection.time and adjustable(draft) and (machines := long_series(draft.walk)):
        for in_time in increments_step, states_step, cycle_step, drift_step, spread_step:
            if step := in_time(draft, machines):
                draft.take(step)
    if names := numeric_given(draft.table, draft.selection):
        given = given_values(draft.table, names, draft.selection.log)
        scales = Scales(scales_beside(draft, given), gaussian=False)
    else:
        scales = choose_scales(draft)
    draft.take(scales.step)
    return choose_scales(draft, movable=False) if take_context(draft, coded) else scales


def _draft(
    table: Table, selection: Selection, method: Method, limits: Limits
) -> tuple[Draft, Usable]:
    """The usable rows and columns in their groups, with no step but the user's logarithms."""
    wanted, adaptive = wanted_rows(table, selection), method.adaptive
    shape = int(np.count_nonzero(wanted)), len(selection.columns)
    notices: list[Notice] = []
    if adaptive and _too_wide(*shape, method, limits):
        method = replace(method, method=next(n for n, each in ESTIMATORS.items() if each.wide))
        notices.append(TooWideForMCD(*shape, ESTIMATORS[method.method].title))
    estimator = ESTIMATORS[method.method]
    gaps = method.gaps == "score" and (adaptive or estimator.gaps)
    logs = {name: Logarithm() for name in selection.log if name in selection.columns}
    columns = {name: table.frame[name].to_numpy(dtype=float) for name in selection.columns}
    usable = usable_part(columns, wanted, logs, estimator, gaps)
    values, rows = usable.values, usable.scored
    if (uniform := uniform_answers(values, method)).any():
        keep = Remedy("Keep them in the fit", {"uniform_answers": "fit"})
        places = RowList(np.flatnonzero(within(rows, uniform)))
        notices.append(StraightLining(places, remedies=(keep,)))
        values, rows = np.asfortranarray(values[~uniform]), within(rows, ~uniform)
    groups = Membership((), np.full(len(values), -1))
    subjects = adaptive and not estimator.wide and has_subjects(table, selection)
    if selection.group is not None and selection.level is None and not subjects:
        fewest = _WIDE_MEMBERS if estimator.wide else FEWEST_MEMBERS
        groups = membership(table.frame[selection.group][rows], fewest)
    logs = {name: log for name, log in logs.items() if name in usable.inputs}
    draft = Draft(table, selection, method, list(usable.columns), rows, values, groups, logs, gaps)
    draft.steps += [Transformed(logs)] * bool(logs)
    draft.notices += notices
    # The draft alone keeps the values, so that they are freed when it takes columns out.
    return draft, replace(usable, values=values[:0].copy())


def _too_wide(n: int, p: int, method: Method, limits: Limits) -> bool:
    """Whether the adaptive model turns to the estimator for wide tables.

    A search that the user named is kept for as long as it can run.
    """
    if ESTIMATORS[method.method].wide or n < _FEWEST_WIDE_ROWS:
        return False
    return p > limits.max_columns or n < (2 * p if method.method == Method().method else p + 2)
