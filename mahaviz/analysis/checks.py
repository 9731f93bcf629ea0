"""The notices of a scored table. The costly checks look at a sample of the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mahaviz.analysis.autocorrelation import serial_notice
from mahaviz.analysis.clusters import cluster_notice
from mahaviz.analysis.scored import Distances, ScoredTable
from mahaviz.analysis.shape import departures
from mahaviz.analysis.subgroups import Groupings
from mahaviz.errors import DataError
from mahaviz.model import Training
from mahaviz.notices import Notice, Remedy, RowList
from mahaviz.notices import fit as kinds
from mahaviz.notices.adaptive import NoGroup, OutsideRange
from mahaviz.notices.columns import leave_out, use_logs
from mahaviz.spec import ESTIMATORS, METHODS, Threshold
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.estimators import fit_robust
from mahaviz.stats.reweighting import CALIBRATED
from mahaviz.stats.sampling import sample_among

# The checks use the default threshold, so that they hold still while the user's own moves.
USUAL_ALPHA = Threshold().alpha
RIVAL_COLUMNS = 50
_CLEAR_ALPHA = 0.001
_HUGE = 1000


@dataclass(frozen=True, eq=False)
class _Sample:
    """Some counted rows of the free columns, with the robust scores that they were given."""

    values: Floats
    columns: list[str]
    axes: list[str]
    distances: Floats
    cutoff: float
    clear: float  # beyond this, a row is plainly an outlier
    counted: int  # the number of rows that it stands for


def table_notices(
    scored: ScoredTable, robust: Distances, flagged: Mask, by_chance: float
) -> list[Notice]:
    """From reading the table, from the fit or the model, and about the flagged rows."""
    huge, training = _huge_distance(scored, robust), scored.training
    if training is None:  # a remedy changes the fit, which these rows cannot do
        found = [*scored.inputs.notices, *filter(None, [huge])]
        return [*scored.table.notices, *(replace(notice, remedies=()) for notice in found)]
    doubts = scored.remember("fit checks", lambda: _fit_checks(scored, training))
    groupings = scored.remember(
        "groupings", lambda: Groupings(scored.table, scored.selection, scored.scored)
    )
    apart = groupings.notice(flagged, by_chance)
    if not isinstance(apart, kinds.Subgroup):  # a column that names the rows says the most
        apart = cluster_notice(scored) or apart
    last = filter(None, [huge, apart])
    return [*scored.table.notices, *training.notices, *_as_applied(scored), *doubts, *last]


def _as_applied(scored: ScoredTable) -> Iterator[Notice]:
    """What only shows once a model is applied to all the rows of its own table."""
    model, inputs = scored.model, scored.inputs
    for notice in inputs.notices:
        if isinstance(notice, NoGroup):
            yield replace(notice, new_rows=False)
        elif isinstance(notice, OutsideRange) and not notice.as_gaps:
            as_it_is = {"untransformed": (*model.selection.untransformed, notice.column)}
            yield replace(notice, remedies=(Remedy(f"Leave {notice.column} as it is", as_it_is),))


def _fit_checks(scored: ScoredTable, training: Training) -> list[Notice]:
    if ESTIMATORS[scored.method.method].wide:
        return [*filter(None, [serial_notice(scored)])]
    model, robust, rows = scored.model, scored.side("robust"), sample_among(training.counted)
    columns, axes = ([each[j] for j in training.free] for each in (model.columns, model.axis_names))
    sample = _Sample(
        scored.free_cells(rows),
        columns,
        axes,
        robust.distances[rows],
        robust.law.cutoff(USUAL_ALPHA),
        robust.law.cutoff(_CLEAR_ALPHA),
        int(np.count_nonzero(training.counted)),
    )
    found = [
        _few_rows(sample.counted, len(model.columns)),
        serial_notice(scored),
        _shared_value(scored, replace(sample, values=scored.inputs.values[rows][:, training.free])),
    ]
    if training.assumed_gaussian and not model.grouping:
        found += [_rival_fit(scored, sample), _not_gaussian(scored, sample)]
    return [notice for notice in found if notice]


def _few_rows(n: int, p: int) -> Notice | None:
    return kinds.FewRows(n, p, enough_rows(p)) if n < enough_rows(p) or n <= p * p else None


def _huge_distance(scored: ScoredTable, robust: Distances) -> Notice | None:
    huge = robust.distances > _HUGE
    for violation in scored.inputs.violations:
        if violation.check.reads[0] not in scored.model.checked:  # it has a notice of its own
            huge[violation.rows.positions] = False
    if not huge.any():
        return None
    worst = np.where(huge, robust.distances, 0).argmax()
    estimate = next(part.estimate for part in scored.parts("robust") if part.rows[worst])
    gaps = np.abs(scored.values[worst] - estimate.location) / estimate.spread
    start = RowList(np.flatnonzero(huge)), float(robust.distances[worst]), RowList([worst])
    for violation in scored.inputs.violations:
        if (violation.distances[violation.rows.positions == worst] > _HUGE / 2).any():
            name = violation.check.reads[0]
            return kinds.HugeDistance(*start, name, scored.table.shown(name, [int(worst)])[0])
    if np.nanmax(gaps) <= 0.01 * robust.distances[worst]:
        return kinds.HugeDistance(*start, None, "")
    name, skewed = scored.model.columns[np.nanargmax(gaps)], scored.table.roles.skewed
    cell = scored.table.shown(name, [int(worst)])[0]
    remedies = _use_logs(scored, skewed) if name in skewed and _assumed(scored) else ()
    return kinds.HugeDistance(*start, name, cell, remedies=remedies)


def _shared_value(scored: ScoredTable, sample: _Sample) -> Notice | None:
    """Many flagged rows with one value in an otherwise varied column, such as -999."""
    flagged, columns = sample.distances > sample.cutoff, scored.model.columns
    if np.count_nonzero(flagged) < 5:
        return None
    for name, column in zip(sample.columns, sample.values.T, strict=True):
        values, counts = np.unique(column[flagged], return_counts=True, equal_nan=False)
        value, count = values[counts.argmax()], counts.max()
        runner_up, in_all = np.sort(counts)[-2:-1].sum(), np.count_nonzero(column == value)
        common = count >= max(5, 0.25 * counts.sum(), 5 * runner_up, 0.9 * in_all)
        if common and len(np.unique(column[~flagged])) >= 15:
            rows = np.flatnonzero(scored.inputs.values[:, columns.index(name)] == value)
            cell = scored.table.shown(name, rows[:1])[0]
            return kinds.SharedValue(
                name,
                cell,
                RowList(rows),
                remedies=leave_out([name], columns if _assumed(scored) else scored.model.inputs),
            )
    return None


def _rival_fit(scored: ScoredTable, sample: _Sample) -> Notice | None:
    """Whether another kind of search calls very different rows outliers."""
    (n, p), method = sample.values.shape, scored.method
    other = ESTIMATORS[method.method].rival
    if not other or not 0 < p <= RIVAL_COLUMNS or p < len(scored.model.columns):
        return None
    if n < enough_rows(p):
        return None
    try:
        rival = fit_robust(sample.values, replace(method, method=other)).robust(CALIBRATED)
    except DataError:  # it ran into a tie, so it has no answer to offer
        return None
    distances = rival.estimate.distances(sample.values)
    own, theirs = sample.distances > sample.cutoff, distances > rival.law.cutoff(USUAL_ALPHA)
    only_theirs = ~own & (distances > rival.law.cutoff(_CLEAR_ALPHA))
    only_own = ~theirs & (sample.distances > sample.clear)
    if np.count_nonzero(only_theirs | only_own) < max(7, 0.08 * n):
        return None
    return kinds.RivalFit(
        METHODS[method.method],
        METHODS[other],
        int((own & ~theirs).sum()),
        int((theirs & ~own).sum()),
        n if n < sample.counted else None,
        remedies=(Remedy(f"Use {METHODS[other]}", {"method": other}),),
    )


def _not_gaussian(scored: ScoredTable, sample: _Sample) -> Notice | None:
    inside = sample.distances <= sample.cutoff
    fringe = int(np.count_nonzero(~inside & (sample.distances <= sample.clear)))
    shape = departures(sample.values[inside], 1 - USUAL_ALPHA, fringe)
    if not (shape.skewed or shape.flat or shape.whole):
        return None
    skewed, flat = (tuple(sample.axes[j] for j in each) for each in (shape.skewed, shape.flat))
    remedies = _use_logs(scored, [sample.columns[j] for j in shape.skewed_right])
    return kinds.NotGaussian(skewed, flat, shape.whole, remedies=remedies)


def _assumed(scored: ScoredTable) -> bool:
    return bool(scored.training and scored.training.assumed_gaussian)


def _use_logs(scored: ScoredTable, skewed: Sequence[str]) -> tuple[Remedy, ...]:
    logged, suited = scored.selection.log, set(skewed) & set(scored.table.roles.positive)
    return use_logs([n for n in scored.model.columns if n in suited and n not in logged], logged)
