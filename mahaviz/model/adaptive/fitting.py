"""Fit the adaptive model. docs/adaptive.md describes its steps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mahaviz.model.adaptive import skew
from mahaviz.model.adaptive.kinds import column_kinds
from mahaviz.model.adaptive.relations import exact_relations, strict
from mahaviz.model.exact_fit.structure import columns_of, heavy_copies
from mahaviz.model.groups import (
    Membership,
    classical_metrics,
    evenly,
    group_metrics,
    ordered_sample,
    paired,
    under_each_rule,
)
from mahaviz.model.model import Grouping, Model
from mahaviz.model.range_check import range_check
from mahaviz.model.training import Training, within
from mahaviz.notices import Notice, RowList
from mahaviz.notices.exact_fit import RepeatedRows
from mahaviz.spec import Method
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.laws import ScaledFLaw
from mahaviz.stats.mcd import support_size
from mahaviz.stats.reweighting import CALIBRATED, REWEIGHTINGS
from mahaviz.stats.sampling import Rows
from mahaviz.stats.tails import fit_tail
from mahaviz.stats.trimmed import SUPPORT, TrimmedFit, cloud_fitter

_SHAPE_ROWS = 4000  # that choose the transformations
# A gross error, or a break of a relation, is at least this far out, and at least this rare.
_GROSS_DISTANCE, _GROSS_RATE = 10.0, 1e-4


def fit_adaptive(
    blank: Model, values: Floats, rows: Mask, groups: Membership, gaps: bool
) -> tuple[Model, Training]:
    """Complete a model that has no estimates yet. `values` are these rows of its columns.

    They are transformed in place.
    """
    names, method, selection = blank.columns, blank.method, blank.selection
    chosen, repeats = _once(values, ordered_sample(values, groups), np.flatnonzero(rows))
    sample, members = values[chosen], groups.of(chosen).members
    kinds = column_kinds(dict(zip(names, sample.T, strict=True)), selection)
    measured = [j for j, name in enumerate(names) if name in kinds.ellipse]
    relations = [
        relation
        for relation in exact_relations(
            sample, [j for j in measured if names[j] not in kinds.coarse], names
        )
        if names[relation.target] not in selection.in_ellipse
    ]
    measured = [j for j in measured if j not in {relation.target for relation in relations}]
    columns = tuple(names[j] for j in measured)
    checked = {n: range_check(sample[:, names.index(n)], why) for n, why in kinds.checked.items()}

    fixed = {*selection.untransformed, *selection.log, *kinds.coarse}
    movable = [name not in fixed and not method.assume_centered for name in columns]
    few = chosen[evenly(len(chosen), _SHAPE_ROWS)]
    shapes = skew.choose_transformations(
        values[few][:, measured], movable, groups.of(few).members, method
    )
    values = columns_of(values, measured)
    for j, shape in shapes.items():
        values[:, j] = shape.forward(values[:, j])
    sample = values[chosen]

    whole_fitter = cloud_fitter(sample, {}, method)
    whole = whole_fitter.robust_cloud(sample)
    tail = _tail([(whole, sample)], method)
    classical = classical_metrics(whole_fitter, values, whole.estimate)
    metrics, grouping = paired(classical, under_each_rule(whole.metric(tail))), None
    kept = np.zeros(len(values), dtype=bool)
    kept[chosen] = whole.kept
    if members:
        fitter = cloud_fitter(sample, members, method)
        pooled, clouds = fitter.robust_groups(sample, members)
        tail = _tail([(clouds[k], sample[own]) for k, own in members.items()], method)
        common, found = group_metrics(fitter, values, groups, (pooled, clouds), tail)
        metrics, grouping = common, Grouping(found, metrics, common)
        for k, own in members.items():
            kept[chosen[own]] = clouds[k].kept

    law = metrics[CALIBRATED.name].robust.new_row_law
    least = max(_GROSS_DISTANCE, 1.01 * law.cutoff(_GROSS_RATE))
    model = replace(
        blank,
        selection=replace(selection, columns=columns),
        transformations={**blank.transformations, **{columns[j]: t for j, t in shapes.items()}},
        dependent=tuple(strict(relation, least) for relation in relations),
        metrics=metrics,
        h=support_size(len(values), len(columns), method.support_fraction or SUPPORT),
        checked=checked,
        coarse=tuple(name for name in kinds.coarse if name not in selection.in_ellipse),
        gross_distance=least,
        tail=tail,
        gap_law=tail if gaps else None,
        grouping=grouping,
    )
    masks = {each.name: within(rows, kept) for each in REWEIGHTINGS}
    return model, Training(rows, tuple(range(len(columns))), None, None, masks, repeats)


def _once(values: Floats, sample: Rows, places: Rows) -> tuple[Rows, tuple[Notice, ...]]:
    """The sample with each heavily repeated row counted once, and the notice of that."""
    counted, sets = np.ones(len(sample), dtype=bool), []
    for equal in heavy_copies(values[sample]):
        if equal.any():
            counted[np.flatnonzero(equal)[1:]] = False
            sets.append((values == values[sample[equal.argmax()]]).all(axis=1))
    if not sets:
        return sample, ()
    firsts = RowList(places[[equal.argmax() for equal in sets]])
    return sample[counted], (RepeatedRows(firsts, tuple(int(s.sum()) for s in sets), len(values)),)


def _tail(parts: Sequence[tuple[TrimmedFit, Floats]], method: Method) -> ScaledFLaw:
    """One law for the rows of all clouds, each measured against the other rows of its own."""
    tail = None
    for _ in range(1 + any(np.isnan(rows).any() for _, rows in parts)):
        # The common scale of rows with gaps depends on the tail, hence the second pass.
        distances = np.concatenate(
            [c.left_out(rows, tail) / c.gaussian_law.scale for c, rows in parts]
        )
        tail = fit_tail(distances[distances > 0], parts[0][1].shape[1], method.tails == "fitted")
    assert tail
    return tail
