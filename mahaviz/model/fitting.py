"""From a table to a model. This is the slow step, and no threshold enters it."""

from dataclasses import replace

import numpy as np

from mahaviz.data.table import Table
from mahaviz.model.adaptive.fitting import fit_adaptive
from mahaviz.model.gaussian import fit_gaussian
from mahaviz.model.groups import FEWEST_MEMBERS, Membership, membership
from mahaviz.model.model import Model
from mahaviz.model.selecting import resolved, wanted_rows
from mahaviz.model.surveys import uniform_answers
from mahaviz.model.training import Training, within
from mahaviz.model.transformations import Logarithm
from mahaviz.model.usable import usable_part
from mahaviz.notices import Notice, Remedy, RowList
from mahaviz.notices.adaptive import TooWideForMCD
from mahaviz.notices.reading_values import StraightLining
from mahaviz.spec import ESTIMATORS, Limits, Method, Selection

_FEWEST_WIDE_ROWS = 8
_WIDE_MEMBERS = 20  # a wide table's groups cannot borrow, so each needs this many rows


def fit_model(
    table: Table, selection: Selection, method: Method, limits: Limits | None = None
) -> tuple[Model, Training]:
    """Choose the rows and columns, and fit the classical and the robust estimate to them."""
    limits = limits or Limits.from_environment()
    requested, selection = selection, resolved(table, selection, method, limits)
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
    blank = Model(
        selection=replace(selection, columns=usable.columns),
        method=method,
        inputs=usable.inputs,
        constants=usable.constants,
        missing_codes=table.missing_codes or {},
        transformations={n: t for n, t in logs.items() if n in usable.inputs},
        dependent=(),
        metrics={},
        row_count=len(values),
        h=0,
    )
    fit = fit_adaptive if adaptive and not estimator.wide else fit_gaussian
    model, training = fit(blank, values, rows, groups, gaps)
    every = (*usable.notices, *notices, *training.notices)
    return model, replace(training, notices=every, requested=requested)


def _too_wide(n: int, p: int, method: Method, limits: Limits) -> bool:
    """Whether the adaptive model turns to the estimator for wide tables.

    A search that the user named is kept for as long as it can run.
    """
    if ESTIMATORS[method.method].wide or n < _FEWEST_WIDE_ROWS:
        return False
    return p > limits.max_columns or n < (2 * p if method.method == Method().method else p + 2)
