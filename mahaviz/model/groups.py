"""Sort rows into groups, and fit an estimate to each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mahaviz.errors import DataError
from mahaviz.model.model import Group, Metrics
from mahaviz.model.selecting import cell_texts
from mahaviz.notices.phrases import quoted
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.classical import classical_estimate
from mahaviz.stats.estimates import Estimate, Floats
from mahaviz.stats.estimators.base import classical_metric
from mahaviz.stats.laws import ScaledFLaw
from mahaviz.stats.metric import Metric
from mahaviz.stats.reweighting import REWEIGHTINGS
from mahaviz.stats.sampling import Rows
from mahaviz.stats.trimmed import CloudFitter, TrimmedFit, about_centres

FEWEST_MEMBERS = 4  # with fewer, no majority can tell where a group lies
MOST_GROUPS = 500
SAMPLE_ROWS = 30_000
_SAMPLE_OF_A_GROUP = 1000


@dataclass(frozen=True, eq=False)
class Membership:
    """The levels that get an estimate, and each row's index among them; -1 for any other row."""

    levels: tuple[str, ...]
    codes: Rows

    @property
    def members(self) -> dict[int, Rows]:
        if not self.levels:
            return {}
        order = np.argsort(self.codes, kind="stable")
        ends = np.searchsorted(self.codes[order], np.arange(len(self.levels) + 1))
        return {k: order[ends[k] : ends[k + 1]] for k in range(len(self.levels))}

    def of(self, rows: Rows) -> "Membership":
        return replace(self, codes=self.codes[rows])


def group_codes(column: pd.Series, levels: Sequence[str]) -> Rows:
    """Each row's index among the levels, or -1."""
    codes, values = pd.factorize(column)
    places = {level: k for k, level in enumerate(levels)}
    found = [places.get(text, -1) for text in cell_texts(pd.Index(values))]
    return np.array([*found, -1], dtype=np.intp)[codes]


def membership(column: pd.Series, fewest: int = FEWEST_MEMBERS) -> Membership:
    """The groups with enough rows, in the order of their names."""
    counts, name = column.value_counts(), quoted(str(column.name))
    levels = tuple(sorted(set(cell_texts(counts.index[counts >= fewest]))))
    if not levels:
        raise DataError(
            f"No value of {name} has {fewest} usable rows, so it cannot sort them into groups."
            " Choose another group column, or none."
        )
    if len(levels) > MOST_GROUPS:
        raise DataError(
            f"Column {name} has {len(levels):,} groups, and the limit is {MOST_GROUPS}."
            " Choose another group column, or merge some groups."
        )
    return Membership(levels, group_codes(column, levels))


def ordered_sample(values: Floats, groups: Membership) -> Rows:
    """All rows, or an even sample of each group's, in an order that only their values decide."""
    key = np.zeros(len(values))
    weights = np.random.default_rng(0).uniform(1, 2, size=(values.shape[1],))
    for column, weight in zip(values.T, weights, strict=True):
        low, high = np.fmin.reduce(column), np.fmax.reduce(column)
        part = (column - low) * (weight / ((high - low) or 1))
        key += np.fmax(part, -weight, out=part)
    order: Rows = np.argsort(key)
    if not groups.levels:
        return order[evenly(len(order), SAMPLE_ROWS)]
    most = max(SAMPLE_ROWS // len(groups.levels), _SAMPLE_OF_A_GROUP)
    ordered = groups.of(order)
    parts = [*ordered.members.values(), np.flatnonzero(ordered.codes < 0)]
    return np.concatenate([order[rows[evenly(len(rows), most)]] for rows in parts])


def evenly(n: int, most: int) -> Rows:
    return np.arange(n) if n <= most else ((np.arange(most) + 0.5) * n / most).astype(np.intp)


def classical_metrics(
    fitter: CloudFitter, rows: Floats, start: Estimate, prior: TrimmedFit | None = None
) -> dict[str, Metric]:
    """The mean and covariance of all the rows, with their laws under each reweighting.

    Rows too few for a covariance of their own borrow the prior's.
    """
    (n, p), centred = rows.shape, fitter.method.assume_centered
    prior = prior if n < enough_rows(p) else None
    if prior or np.isnan(rows.sum()):
        return under_each_rule(fitter.plain_cloud(rows, np.ones(n, bool), start, prior).metric())
    estimate = classical_estimate(rows, centred)
    return {each.name: classical_metric(estimate, n, centred, each) for each in REWEIGHTINGS}


def under_each_rule(metric: Metric) -> dict[str, Metric]:
    """One estimate for every reweighting, with the law that each prescribes."""
    return {
        each.name: Metric(metric.estimate, each.law_or(metric.law), each.law_or(metric.new_row_law))
        for each in REWEIGHTINGS
    }


def paired(classical: Mapping[str, Metric], robust: Mapping[str, Metric]) -> dict[str, Metrics]:
    return {name: Metrics(classical[name], robust[name]) for name in robust}


def group_metrics(
    fitter: CloudFitter,
    values: Floats,
    groups: Membership,
    robust: tuple[TrimmedFit, Mapping[int, TrimmedFit]],
    tail: ScaledFLaw | None,
) -> tuple[dict[str, Metrics], tuple[Group, ...]]:
    """The pooled metrics and each group's, from their robust clouds and all their rows."""
    members, (pooled, clouds) = groups.members, robust
    moved = about_centres(values, members, fitter.method.assume_centered, _means)
    every = np.ones(len(moved), dtype=bool)
    plain = fitter.plain_cloud(moved, every, pooled.estimate, groups=len(members))
    plain = replace(plain, strength=pooled.strength)
    found = tuple(
        Group(
            groups.levels[k],
            len(rows),
            paired(
                classical_metrics(fitter, values[rows], clouds[k].estimate, plain),
                under_each_rule(clouds[k].metric(tail)),
            ),
        )
        for k, rows in members.items()
    )
    # No row is measured by the pooled estimates. Their laws only set the common scale.
    sides = [replace(m, law=m.new_row_law) for m in (plain.metric(), pooled.metric(tail))]
    return paired(*map(under_each_rule, sides)), found


def _means(rows: Floats) -> Floats:
    counts = np.count_nonzero(~np.isnan(rows), axis=0)
    return np.asarray(np.nansum(rows, axis=0) / np.where(counts > 0, counts, np.nan))
