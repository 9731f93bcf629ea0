"""Choose each column's transformation from a short list."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from mahaviz.model.draft import Draft
from mahaviz.model.steps.transformed import Transformed
from mahaviz.model.transformations import BoxCox, Transformation, YeoJohnson
from mahaviz.spec import Method
from mahaviz.stats.binned import grid_maxima, quantile_bins
from mahaviz.stats.coarseness import robust_spread
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.gaps import filled
from mahaviz.stats.sampling import Rows
from mahaviz.stats.trimmed import trimmed_fitter
from mahaviz.stats.valleys import upper_valley

Candidates = Sequence[Transformation | None]  # the first is None: the column as it is

_STRAYS = 0.02  # the share of zero or negative values that a positive column may have
_FEWEST_ROWS = 20
# The next four were chosen with benchmarks/real_tables.py.
_UNEXPLAINED = 0.3  # the share of a column that need not be Gaussian
_EVIDENCE = 3.0  # the log-likelihood by which a transformation must win
# Rows count within these bounds, so a trifling skew is left alone and a plain one is not.
_ROWS_COUNTED = 100, 300
_GAIN = 0.05  # by how much a row's log-likelihood must rise for a choice to be revised
_REVISIONS = 2
_MOST_REGRESSORS = 60
_EXACT = 1e-4  # a residual with this share of its column's variance cannot become more exact


def skew_step(draft: Draft) -> Transformed | None:
    selection, few = draft.selection, draft.sample[:4000]
    fixed = {*selection.untransformed, *selection.log, *draft.coarse}
    movable = [name not in fixed and not draft.method.assume_centered for name in draft.columns]
    members = draft.groups.of(few).members
    shapes = choose_transformations(draft.values[few], movable, members, draft.method)
    return Transformed({draft.columns[j]: t for j, t in shapes.items()}) if shapes else None


def choose_transformations(
    rows: Floats, movable: Sequence[bool], members: Mapping[int, Rows], method: Method
) -> dict[int, Transformation]:
    """Choose for each column alone, then revise given the others, on a robust fit's rows."""
    options = [candidates(c) if ok else [None] for c, ok in zip(rows.T, movable, strict=True)]
    shapes = [most_gaussian(c, o, members) for c, o in zip(rows.T, options, strict=True)]
    revisable = 1 < len(shapes) <= _MOST_REGRESSORS and any(len(each) > 1 for each in options)
    for _ in range(_REVISIONS * revisable):
        kept, seen, codes = _regular_rows(rows, shapes, members, method)
        before, shapes = shapes, _revised(kept, seen, codes, options, shapes)
        if shapes == before:
            break
    return {j: shape for j, shape in enumerate(shapes) if shape}


def _regular_rows(
    rows: Floats, shapes: Candidates, members: Mapping[int, Rows], method: Method
) -> tuple[Floats, Mask, Rows]:
    """The rows that a robust fit keeps, with gaps filled; which cells are real; and the groups."""
    cells = np.column_stack([transformed(c, t) for c, t in zip(rows.T, shapes, strict=True)])
    parts = {k: own for k, own in members.items() if len(own)}
    fitter = trimmed_fitter(cells, parts, replace(method, method="fast"))
    codes = np.full(len(rows), -1)
    clouds = fitter.robust_groups(cells, parts)[1] if parts else {0: fitter.robust_fit(cells)}
    for k, cloud in clouds.items():
        own = parts.get(k, np.arange(len(rows)))
        cells[own], codes[own[cloud.kept]] = filled(cells[own], cloud.estimate), k
    kept, seen = codes >= 0, ~np.isnan(rows)
    back = [t.inverse(c) if t else c for c, t in zip(cells[kept].T, shapes, strict=True)]
    return np.where(seen[kept], rows[kept], np.column_stack(back)), seen[kept], codes[kept]


def _revised(
    rows: Floats, seen: Mask, codes: Rows, options: Sequence[Candidates], current: Candidates
) -> list[Transformation | None]:
    shapes, needed = list(current), 5 * len(current) + len(np.unique(codes))
    cells = np.column_stack([transformed(c, t) for c, t in zip(rows.T, shapes, strict=True)])
    for j, (column, used) in enumerate(zip(rows.T, seen.T, strict=True)):
        if len(options[j]) > 1 and np.count_nonzero(used) >= needed:
            others = np.delete(cells[used], j, axis=1)
            shapes[j] = most_linear(column[used], others, options[j], shapes[j], codes[used])
            cells[:, j] = transformed(column, shapes[j])
    if len(rows) < needed:
        return shapes
    # Columns that nearly copy each other hold each other to a transformation that none needs.
    simpler = [None if isinstance(t, YeoJohnson) else t for t in shapes]
    choices: list[Candidates] = [shapes, simpler, [None] * len(shapes)]
    return list(max(choices, key=lambda each: _joint_likelihood(rows, each, codes)))


def candidates(column: Floats) -> Candidates:
    """What may suit a column, given its signs. None of them depends on its unit."""
    values = column[~np.isnan(column)]
    centre, positive = float(np.median(values)), values[values > 0]
    scale = float(robust_spread(values[:, None] - centre)[0])
    if len(values) < _FEWEST_ROWS or not scale:
        return [None]
    left = [YeoJohnson(power, centre, scale) for power in (1.5, 2)]
    if np.mean(values < 0) > _STRAYS:
        return [None, YeoJohnson(0.5, centre, scale), YeoJohnson(0, centre, scale), *left]
    floor = float(positive.min()) / (100 if len(positive) == len(values) else 1)
    shift = float(np.median(positive)) / 10 if np.mean(values <= 0) > _STRAYS else 0.0
    return [None, BoxCox(0.5, floor), BoxCox(0, shift or floor, shift), *left]


def transformed(column: Floats, transformation: Transformation | None) -> Floats:
    return transformation.forward(column) if transformation else column


def most_gaussian(
    column: Floats, options: Candidates, members: Mapping[int, Rows]
) -> Transformation | None:
    """The option under which the bulk of the column, or of each group, is nearest a Gaussian."""
    if len(options) == 1:
        return None
    parts = [column[rows] for rows in members.values()] or [column]
    parts = [part[~np.isnan(part)] for part in parts]
    parts = [part for part in parts if len(part) >= _FEWEST_ROWS] or [column[~np.isnan(column)]]
    rows = sum(map(len, parts))
    evidence = sum(len(part) / rows * _closeness(part, options) for part in parts)
    return options[int(np.argmax(evidence - _costs(options, rows)))]


def most_linear(
    column: Floats, others: Floats, options: Candidates, current: Transformation | None, codes: Rows
) -> Transformation | None:
    """The option under which the other columns predict this one best, if it is clearly better.

    This is Box and Cox's likelihood for a regression, with a constant for each group in `codes`.
    """
    both = np.column_stack([*(transformed(column, each) for each in options), others])
    both, spread = _standardised(both, codes)
    targets, design = both[:, : len(options)], both[:, len(options) :]
    left = targets - design @ np.linalg.lstsq(design, targets, rcond=1e-6)[0]
    residual = spread[: len(options)] * np.sqrt(np.mean(left**2, axis=0) + _EXACT)
    likelihood = np.array([_log_slope(column, each) for each in options]) - np.log(residual)
    likelihood -= _costs(options, len(column))
    gain = likelihood.max() - likelihood[list(options).index(current)]
    return options[int(likelihood.argmax())] if gain > _GAIN else current


def _joint_likelihood(rows: Floats, shapes: Candidates, codes: Rows) -> float:
    """A row's log-likelihood under the best Gaussian for the transformed rows, less the costs."""
    pairs = list(zip(rows.T, shapes, strict=True))
    cells, spread = _standardised(np.column_stack([transformed(c, t) for c, t in pairs]), codes)
    size = np.linalg.slogdet(cells.T @ cells / len(cells) + _EXACT * np.eye(len(shapes)))[1] / 2
    slopes = sum(_log_slope(column, shape) for column, shape in pairs)
    return float(slopes - size - np.log(spread).sum() - _costs(shapes, len(rows)).sum())


def _standardised(cells: Floats, codes: Rows) -> tuple[Floats, Floats]:
    """About their groups' means and in standard deviations, and those deviations."""
    for code in np.unique(codes):
        cells[codes == code] -= cells[codes == code].mean(axis=0)
    spread = cells.std(axis=0)
    spread[spread == 0] = 1
    return cells / spread, spread


def _log_slope(column: Floats, shape: Transformation | None) -> float:
    if shape is None:
        return 0.0
    step = 1e-6 * np.maximum(np.abs(column), column.std() or 1)
    slopes = (shape.forward(column + step) - shape.forward(column)) / step
    return float(np.log(np.maximum(slopes, 1e-300)).mean())


def _costs(options: Candidates, rows: int) -> Floats:
    """The log-likelihood for each row by which an option must win; more if it is hard to read."""
    cost = _EVIDENCE / np.clip(rows, *_ROWS_COUNTED)
    return np.array([cost * (bool(t) + isinstance(t, YeoJohnson)) for t in options])


def _closeness(values: Floats, options: Candidates) -> Floats:
    """For each option, a row's log-likelihood under its best Gaussian, in bins of equal count.

    Clusters beyond a valley are left out, and each bin keeps part of its observed share whatever
    the Gaussian gives it, so that outliers cost every option the same.
    """
    apart = np.zeros(len(values), dtype=bool)
    for scale in values, transformed(values, options[2]):
        for side in scale, -scale:
            apart |= side > upper_valley(side, widths=(1, 2, 4), depth=3)
    values = values[~apart] if np.mean(apart) < 0.5 else values
    count = int(np.clip(len(values) // 6, 8, 40))
    edges, shares = quantile_bins(values, np.arange(1, count) / count)
    quartiles = np.quantile(values, [0.25, 0.5, 0.75])
    if len(edges) < 4 or quartiles[0] == quartiles[2]:
        return np.zeros(len(options))
    low, middle, high = np.array([transformed(quartiles, each) for each in options]).T[..., None]
    standard = (np.array([transformed(edges, t) for t in options]) - middle) * 1.349 / (high - low)

    def likelihood(centre: Floats, log_scale: Floats) -> Floats:
        below = special.ndtr((standard[:, None] - centre[..., None]) / np.exp(log_scale)[..., None])
        chances = np.diff(below, prepend=0, append=1)
        mixed = (1 - _UNEXPLAINED) * chances + _UNEXPLAINED * shares
        return np.asarray(np.log(mixed) @ shares / (1 - _UNEXPLAINED) ** 2)

    return grid_maxima(likelihood, np.zeros((len(options), 2)), 0.4, 6)[1]
