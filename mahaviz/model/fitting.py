"""From a table to a model. This is the slow step, and no threshold enters it.

There is one pipeline. Under the adaptive model each part is taken where the table gives evidence
for it; under the Gaussian model, only where the user asks for it.
"""

from dataclasses import replace

import numpy as np

from mahaviz.data.table import Table
from mahaviz.model.components.ellipses import Ellipses
from mahaviz.model.components.outside import set_aside
from mahaviz.model.components.textbook import textbook_ellipses
from mahaviz.model.components.trimmed import trimmed_ellipses
from mahaviz.model.draft import Draft
from mahaviz.model.groups import FEWEST_MEMBERS, Membership, membership
from mahaviz.model.model import Model
from mahaviz.model.selecting import resolved, wanted_rows
from mahaviz.model.steps.censored import censored_step
from mahaviz.model.steps.skew import skew_step
from mahaviz.model.steps.transformed import Transformed
from mahaviz.model.surveys import uniform_answers
from mahaviz.model.training import Training, within
from mahaviz.model.transformations import Logarithm
from mahaviz.model.usable import Usable, usable_part
from mahaviz.notices import Notice, Remedy, RowList
from mahaviz.notices.adaptive import TooWideForMCD
from mahaviz.notices.reading_values import StraightLining
from mahaviz.spec import ESTIMATORS, Limits, Method, Selection

_FEWEST_WIDE_ROWS = 8
_WIDE_MEMBERS = 20  # a wide table's groups cannot borrow, so each needs this many rows


def fit_model(
    table: Table, selection: Selection, method: Method, limits: Limits | None = None
) -> tuple[Model, Training]:
    """Choose the rows and columns, take the steps, and fit the ellipses and the checks."""
    limits = limits or Limits.from_environment()
    draft, usable = _draft(table, resolved(table, selection, method, limits), method, limits)
    on_evidence = method.model == "adaptive" and not ESTIMATORS[draft.method.method].wide
    if on_evidence and (censored := censored_step(draft)):
        draft.take(censored)
    outside = set_aside(draft, on_evidence)
    ellipses, training = _adaptive_ellipses(draft) if on_evidence else _assumed_ellipses(draft)
    outside.add_checks(draft, ellipses.side("robust").new_row_law)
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
    )
    notices = (*usable.notices, *draft.notices)
    return model, replace(training, notices=notices, requested=selection)


def _assumed_ellipses(draft: Draft) -> tuple[Ellipses, Training]:
    ellipses, training = textbook_ellipses(draft)
    log = tuple(name for name in draft.selection.log if name in draft.columns)
    draft.selection = replace(draft.selection, log=log)
    return ellipses, replace(training, assumed_gaussian=True)


def _adaptive_ellipses(draft: Draft) -> tuple[Ellipses, Training]:
    if step := skew_step(draft):
        draft.take(step)
    return trimmed_ellipses(draft)


def _draft(
    table: Table, selection: Selection, method: Method, limits: Limits
) -> tuple[Draft, Usable]:
    """The usable rows and columns in their groups, with no step but the user's logarithms."""
    wanted, adaptive = wanted_rows(table, selection), method.model == "adaptive"
    shape = int(np.count_nonzero(wanted)), len(selection.columns)
    notices: list[Notice] = []
    if adaptive and _too_wide(*shape, method, limits):
        method = replace(method, method=next(n for n, each in ESTIMATORS.items() if each.wide))
        notices.append(TooWideForMCD(*shape, ESTIMATORS[method.method].title))
    estimator = ESTIMATORS[method.method]
    gaps = method.gaps == "score" and (adaptive or estimator.gaps)
    logs = {name: Logarithm() for name in selection.log}
    columns = {name: table.frame[name].to_numpy(dtype=float) for name in selection.columns}
    usable = usable_part(columns, wanted, logs, estimator, gaps)
    values, rows = usable.values, usable.scored
    if (uniform := uniform_answers(values, method)).any():
        keep = Remedy("Keep them in the fit", {"uniform_answers": "fit"})
        places = RowList(np.flatnonzero(within(rows, uniform)))
        notices.append(StraightLining(places, remedies=(keep,)))
        values, rows = np.asfortranarray(values[~uniform]), within(rows, ~uniform)
    groups = Membership((), np.full(len(values), -1))
    if selection.group is not None and selection.level is None:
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
