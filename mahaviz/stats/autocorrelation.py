"""Rows that depend on their neighbours: two tests, and a law of distances that allows for it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from mahaviz.errors import DataError
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.laws import Law, StretchedLaw
from mahaviz.stats.sampling import Rows, sample_rows

# The chance of a false finding on independent rows, over all columns.
_TEST_LEVEL = 1e-4
# A weaker correlation costs under a tenth of the rows' information on the covariance.
_LEAST_CORRELATION = 0.2
_MOST_PAIRS = 4000
_WINDOW = 20
# A column that steps one way this often is a sort key, perhaps within groups.
_SORTED_STEPS = 0.8
# A column that changes in fewer of its steps than this is the code of a group.
_LEAST_CHANGES = 0.25

BLOCKS = 5
# Thinning beyond these costs the estimates little, and bounds the time of the refits.
MOST_TRAINING_ROWS, _TRAINING_ROWS_PER_COLUMN, _MOST_HELD_OUT = 5000, 100, 4000
# The stretch is fitted at these tail shares. Rarer ones rest on one or two excursions.
_FITTED_RATES = np.geomspace(0.5, 0.02, 12)
OUTLIER_RATE = 0.001
_LEAST_HELD_OUT = 20
_ROUNDS = 10


@dataclass(frozen=True)
class Dependence:
    """The columns whose values follow those of the row before, the strongest first."""

    columns: tuple[int, ...]
    correlation: float  # between neighbouring rows, in the first of them


@dataclass(frozen=True)
class BlockedLaw(StretchedLaw):
    """A law that was widened by cross-validation in consecutive blocks."""


def dependence_in_time(values: Floats, order: Rows) -> Dependence | None:
    """Test the rank correlation of neighbours, where `order` lists the rows by time.

    A trend counts as dependence. Gaps (NaN) are skipped.
    """
    if len(order) < _WINDOW:
        return None
    correlations, pairs = _neighbour_correlations(values, order)
    return _dependence(correlations, correlations * np.sqrt(pairs), correlations)


def dependence_in_file(values: Floats, runs: NDArray[np.intp] | None = None) -> Dependence | None:
    """Test rows in an order that may be time, or may come from sorting.

    Sorting by a column or a group also makes neighbours alike. So the test looks inside short
    windows, at what is left after a straight line and the sort keys are taken out. `runs` numbers
    the stretches of rows that belong to one known group.
    """
    n, p = values.shape
    if n < 2 * _WINDOW:
        return None
    starts = _WINDOW * sample_rows(n // _WINDOW, _MOST_PAIRS // _WINDOW)
    rows = (starts[:, None] + np.arange(_WINDOW)).ravel()
    sample = _filled(values[rows])
    keys = _sort_keys(sample)
    tested = ~keys & ((np.diff(sample, axis=0) != 0).mean(axis=0) > _LEAST_CHANGES)
    if runs is not None:
        codes = np.unique(runs[rows], return_inverse=True)[1]
        sums = np.zeros((codes.max() + 1, p))
        np.add.at(sums, codes, sample)
        sample -= (sums / np.bincount(codes)[:, None])[codes]
    windows = sample.reshape(-1, _WINDOW, p)
    windows = windows - windows.mean(axis=1, keepdims=True)
    line = np.broadcast_to(np.linspace(-1, 1, _WINDOW)[:, None], (len(windows), _WINDOW, 1))
    design = np.concatenate([line, windows[:, :, keys][:, :, : _WINDOW // 4]], axis=2)
    left = windows - design @ (np.linalg.pinv(design) @ windows)
    variation = (left**2).sum(axis=1)
    varies = (variation > 1e-16) & tested
    each = np.ma.array((left[:, 1:] * left[:, :-1]).sum(axis=1), mask=~varies) / variation
    # Taking out a line lowers the correlation of independent rows to about -2 / window.
    scores = (each.mean(axis=0) + 2 / _WINDOW) * np.sqrt(_WINDOW * varies.sum(axis=0))
    typical = np.ma.median(each, axis=0).filled(0)
    return _dependence(typical, scores.filled(0), _neighbour_correlations(values, np.arange(n))[0])


def _neighbour_correlations(values: Floats, order: Rows) -> tuple[Floats, Floats]:
    """Each column's rank correlation with the row before, and the number of pairs behind it."""
    first = sample_rows(len(order) - 1, _MOST_PAIRS)
    before, after = values[order[first]], values[order[first + 1]]
    correlations, pairs = np.zeros((2, values.shape[1]))
    for j, (a, b) in enumerate(zip(before.T, after.T, strict=True)):
        known = np.isfinite(a) & np.isfinite(b)
        a, b = _centred_ranks(a[known]), _centred_ranks(b[known])
        # In a column that is nearly constant, only the few other values carry evidence.
        if (overlap := a**2 @ b**2) > 0:
            scale = np.sqrt((a @ a) * (b @ b))
            correlations[j], pairs[j] = a @ b / scale, min(len(a), scale**2 / overlap)
    return correlations, pairs


def _centred_ranks(column: Floats) -> Floats:
    ordered = np.sort(column)
    below, up_to = np.searchsorted(ordered, column), np.searchsorted(ordered, column, "right")
    return np.asarray((below + up_to - len(column)) / 2)


def _filled(values: Floats) -> Floats:
    """Columns in units of their range, with the median in place of each gap."""
    known = np.ma.masked_invalid(values)
    centred = (known - np.ma.median(known, axis=0)).filled(0)
    return np.asarray(centred / np.abs(centred).max(axis=0).clip(min=1e-300))


def _sort_keys(values: Floats) -> Mask:
    steps = np.sign(np.diff(values, axis=0))
    ups, downs = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
    return np.asarray(np.maximum(ups, downs) > _SORTED_STEPS * (ups + downs))


def _dependence(effects: Floats, scores: Floats, correlations: Floats) -> Dependence | None:
    found = (effects > _LEAST_CORRELATION) & (scores > -special.ndtri(_TEST_LEVEL / len(scores)))
    columns = [int(j) for j in np.argsort(-correlations, kind="stable") if found[j]]
    return Dependence(tuple(columns), float(correlations[columns[0]])) if columns else None


def blocked_laws(
    order: Rows,
    laws: tuple[Law, ...],
    regular: Mask,
    refit: Callable[[Rows, Rows], tuple[Floats, ...]],
) -> tuple[Law, ...]:
    """Widen the laws of independent rows to what cross-validation in consecutive blocks shows.

    `order` lists the reference's rows by time. `refit(training, held_out)` fits some of those rows
    and returns the distances of the others, one array for each of `laws`. `regular` marks, by
    position in the table, the rows that the robust fit of all rows does not find far out.

    The first law must be that of the robust distances. It decides which rows are outliers, and so
    have no say in any law. A block that cannot be fitted is passed over.
    """
    most = max(MOST_TRAINING_ROWS, _TRAINING_ROWS_PER_COLUMN * laws[0].p)
    rows, distances = [], []
    for block in np.array_split(np.arange(len(order)), BLOCKS):
        training, held_out = np.delete(order, block), order[block]
        training = training[sample_rows(len(training), most)]
        held_out = held_out[sample_rows(len(held_out), _MOST_HELD_OUT)]
        try:
            distances.append(np.array(refit(training, held_out)))
        except DataError:
            continue
        rows.append(held_out)
    if not rows:
        return laws
    held = np.concatenate(distances, axis=1)
    known = np.isfinite(held).all(axis=0)
    held, clean = held[:, known], regular[np.concatenate(rows)][known]
    if np.count_nonzero(clean) < _LEAST_HELD_OUT:
        return laws
    # A slow excursion looks far out under the law of independent rows, so rows are let back in.
    for _ in range(_ROUNDS):
        wider = clean | (held[0] <= _stretched(laws[0], held[0, clean]).cutoff(OUTLIER_RATE))
        if np.array_equal(wider, clean):
            break
        clean = wider
    return tuple(_stretched(law, side[clean]) for law, side in zip(laws, held, strict=True))


def _stretched(law: Law, distances: Floats) -> Law:
    """`law`, with log d mapped by the line through the upper half of a log quantile plot.

    No cut-off falls: a reference that happens to be calm is no reason to trust it more.
    """
    expected = np.log(law.cutoffs(_FITTED_RATES))
    seen = np.log(np.quantile(distances, 1 - _FITTED_RATES).clip(min=1e-300))
    slope = max(np.polyfit(expected, seen, 1)[0], 1)
    sources = np.log(law.cutoffs([0.5, 0.1, 0.01, 1e-4]))
    targets = np.maximum(seen.mean() + slope * (sources - expected.mean()), sources)
    return BlockedLaw(law.p, law, tuple(sources.tolist()), tuple(targets.tolist()))
