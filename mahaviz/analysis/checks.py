"""Doubts about a fit that are worth a notice. The costly ones look at a sample of the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from mahaviz.analysis.shape import departures
from mahaviz.analysis.structure import search_with
from mahaviz.analysis.wording import axis_names, figure, leave_out, names
from mahaviz.errors import DataError
from mahaviz.notices import Notice, Remedy, Worded
from mahaviz.notices.phrases import counted, listed, numbered, quoted
from mahaviz.spec import METHODS, Threshold
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.cutoffs import robust_scores
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import SAMPLE_ROWS, sample_among

if TYPE_CHECKING:
    from mahaviz.analysis.fitting import Fitted

# The checks use the default threshold, so that they hold still while the user's own moves.
USUAL_ALPHA = Threshold().alpha
RIVAL_COLUMNS = 50
_CLEAR_ALPHA = 0.001
_HUGE = 1000
_LOG_HINT = " A log scale may help."


@dataclass(frozen=True, eq=False)
class _Sample:
    """Some counted rows of the free columns, with the robust scores that they were given."""

    values: Floats
    columns: list[str]
    distances: Floats
    cutoff: float
    clear: float  # beyond this, a row is plainly an outlier


def fit_checks(fitted: "Fitted") -> list[Notice]:
    structure, robust = fitted.structure, fitted.scores(textbook=False)[1]
    rows = sample_among(structure.counted)
    sample = _Sample(
        structure.free_cells(rows),
        [fitted.selection.columns[j] for j in structure.free],
        robust.distances[np.flatnonzero(fitted.scored)[rows]],
        robust.law.cutoff(USUAL_ALPHA),
        robust.law.cutoff(_CLEAR_ALPHA),
    )
    found = [
        _few_rows(int(np.count_nonzero(structure.counted)), len(structure.kept)),
        _shared_value(fitted, sample),
        _rival_fit(fitted, sample),
        _not_gaussian(fitted, sample),
    ]
    return [notice for notice in found if notice]


def _few_rows(n: int, p: int) -> Notice | None:
    needed, size = enough_rows(p), f"{counted(n, 'row')} are few for {counted(p, 'column')}."
    advice = f" The usual advice is more rows than the square of the columns, here {p * p:,}."
    remedy = " Add rows" + (", or choose fewer columns." if p > 1 else ".")
    if n < needed:
        message = (
            f"{size} Below {needed:,} rows the fit is unsteady: the calibrated rule errs toward"
            " flagging too few, and the textbook rule flags far too many."
        )
        return Worded("few_rows", message + advice * (n <= p * p) + remedy)
    if n <= p * p:
        return Worded("few_rows", f"{size}{advice} Mild outliers may be missed.{remedy}")
    return None


def huge_distance(fitted: "Fitted", textbook: bool) -> Notice | None:
    robust = fitted.scores(textbook)[1]
    huge = robust.distances > _HUGE
    for rule in fitted.structure.rules:
        if rule.strict:
            huge &= ~fitted.in_table_order(rule.off, False)
    if not huge.any():
        return None
    worst = np.where(huge, robust.distances, 0).argmax()
    estimate = robust.estimate
    gaps = np.abs(fitted.values[worst] - estimate.location) / np.sqrt(np.diag(estimate.covariance))
    message = (
        f"The robust distance is huge in {numbered(huge)}, up to {robust.distances[worst]:.2g}."
    )
    remedies: tuple[Remedy, ...] = ()
    if gaps.max() > 0.01 * robust.distances[worst]:
        name = fitted.selection.columns[gaps.argmax()]
        cell = figure(fitted.table.frame[name].iloc[worst])
        message += (
            f" Row {worst + 1} has {cell} in {quoted(name)}: look for a typo, another unit, or a"
            " code for a missing value."
        )
        if name in (skewed := fitted.table.roles.skewed):
            remedies = _use_logs(fitted, skewed)
    else:
        message += (
            " The other rows lie very close to a plane, so one column nearly follows from the"
            " others, and a small step off that plane counts for much."
        )
    return Worded("huge_distance", message + _LOG_HINT * bool(remedies), remedies)


def _shared_value(fitted: "Fitted", sample: _Sample) -> Notice | None:
    """Many flagged rows with one value in an otherwise varied column, such as -999."""
    flagged = sample.distances > sample.cutoff
    if np.count_nonzero(flagged) < 5:
        return None
    for name, column in zip(sample.columns, sample.values.T, strict=True):
        values, counts = np.unique(column[flagged], return_counts=True)
        value, count = values[counts.argmax()], counts.max()
        runner_up, in_all = np.sort(counts)[-2:-1].sum(), np.count_nonzero(column == value)
        common = count >= max(5, 0.25 * counts.sum(), 5 * runner_up, 0.9 * in_all)
        if common and len(np.unique(column[~flagged])) >= 15:
            rows = fitted.values[:, fitted.selection.columns.index(name)] == value
            cell = figure(fitted.table.frame[name].iloc[rows.argmax()], 12)
            message = (
                f"Many flagged rows have the same value, {cell}, in {quoted(name)}:"
                f" {numbered(rows)}. Does {cell} mean missing? If so, empty those cells or leave"
                " the column out."
            )
            return Worded("common_value", message, leave_out([name], fitted.selection.columns))
    return None


def _rival_fit(fitted: "Fitted", sample: _Sample) -> Notice | None:
    """Whether the other kind of search calls very different rows outliers."""
    n, p = sample.values.shape
    method = fitted.method
    if not 0 < p <= RIVAL_COLUMNS or fitted.structure.rules or n < enough_rows(p):
        return None
    other = "fast" if method.method == "deterministic" else "deterministic"
    try:
        fit = search_with(sample.values, replace(method, method=other))
        rival = robust_scores(sample.values, fit, False, method.assume_centered)
    except DataError:  # it ran into a tie, so it has no answer to offer
        return None
    own, theirs = sample.distances > sample.cutoff, rival.distances > rival.law.cutoff(USUAL_ALPHA)
    only_theirs = ~own & (rival.distances > rival.law.cutoff(_CLEAR_ALPHA))
    only_own = ~theirs & (sample.distances > sample.clear)
    if np.count_nonzero(only_theirs | only_own) < max(7, 0.08 * n):
        return None
    among = f"In a sample of {n:,} rows, " if fitted.structure.counted.sum() > SAMPLE_ROWS else ""
    message = (
        f"Two searches disagree. {among}{METHODS[method.method]} flags"
        f" {counted(int((own & ~theirs).sum()), 'row')} that {METHODS[other]} does not, and"
        f" {METHODS[other]} flags {int((theirs & ~own).sum()):,} that it does not. A tight cluster"
        " of outliers can draw in the subset of lowest determinant, and the deterministic search"
        " often resists it. Compare the two."
    )
    return Worded("rival_fit", message, (Remedy(f"Use {METHODS[other]}", {"method": other}),))


def _not_gaussian(fitted: "Fitted", sample: _Sample) -> Notice | None:
    selection = fitted.selection
    inside = sample.distances <= sample.cutoff
    fringe = int(np.count_nonzero(~inside & (sample.distances <= sample.clear)))
    shape = departures(sample.values[inside], 1 - USUAL_ALPHA, fringe)
    axes = [axis_names(selection)[j] for j in fitted.structure.free]
    causes = []
    for columns, state in (shape.skewed, "skewed"), (shape.flat, "flat or split into groups"):
        if columns:
            causes.append(
                f"{names([axes[j] for j in columns])} {'are' if columns[1:] else 'is'} {state}"
            )
    if not causes and shape.whole:
        causes.append(shape.whole)
    if not causes:
        return None
    message = (
        f"The unflagged rows are far from Gaussian: {'; '.join(causes)}. The promised false-alarm"
        " rate does not hold, so read the distances as a ranking."
    )
    remedies = _use_logs(fitted, [sample.columns[j] for j in shape.skewed_right])
    return Worded("not_gaussian", message + _LOG_HINT * bool(remedies), remedies)


def _use_logs(fitted: "Fitted", skewed: Sequence[str]) -> tuple[Remedy, ...]:
    selection, positive = fitted.selection, fitted.table.roles.positive
    logs = [
        n for n in selection.columns if n in skewed and n in positive and n not in selection.log
    ]
    if not logs:
        return ()
    return (
        Remedy(f"Use a log scale for {listed(logs, len(logs))}", {"log": (*selection.log, *logs)}),
    )
