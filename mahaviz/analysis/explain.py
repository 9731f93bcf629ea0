"""Each row's verdict, and the reason for it in words."""

from collections.abc import Iterator
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.analysis.cell_grid import cell_grid, cell_predictions, explaining_estimate
from mahaviz.analysis.clusters import clouds_of
from mahaviz.analysis.result import Analysis
from mahaviz.analysis.scored import ScoredTable
from mahaviz.analysis.wrong_levels import wrong_levels
from mahaviz.model.components.ellipses import Part
from mahaviz.notices.phrases import listed
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows

_VERDICTS = np.array(
    ["regular", "flagged by classical only", "masked", "flagged by both", "not scored"], object
)
_FEWEST_IN_CLOUD = 5
_NAMED = 3  # cells in a reason
# In a row without suspect cells, another column is named if its part is this share of the largest.
_ALSO = 0.5


def verdicts(analysis: Analysis, rows: ArrayLike) -> list[str]:
    """What the two distances say of each row. "masked": only the robust one flags it."""
    rows = np.asarray(rows, dtype=np.intp)
    codes = analysis.classical.flagged[rows] + 2 * analysis.robust.flagged[rows]
    return list(_VERDICTS[np.where(analysis.scored[rows], codes, -1)])


def reasons(analysis: Analysis, rows: ArrayLike) -> list[str]:
    """Why each row is flagged or not scored; empty for a regular row."""
    rows, scored = np.asarray(rows, dtype=np.intp), analysis.scored_table
    texts = np.full(len(rows), "", object)
    flagged = analysis.robust.flagged[rows] | analysis.classical.flagged[rows]
    for part in scored.parts("robust", analysis.reweighting):
        own = flagged & part.rows[rows]
        texts[own] = _far_cells(scored, rows[own], part)
        for place, text in wrong_levels(scored, rows[own], part):
            texts[np.flatnonzero(own)[place]] = text
    texts[~scored.scored[rows]] = _not_scored(scored, rows[~scored.scored[rows]])
    certain: dict[int, list[str]] = {}
    for place, text in _violations(analysis, rows):
        certain.setdefault(place, []).extend([text] * bool(text and flagged[place]))
    for place, found in certain.items():
        texts[place] = ". Also ".join(found) or texts[place]
    if (
        flagged.any()
        and analysis.robust.count >= _FEWEST_IN_CLOUD
        and (clouds := clouds_of(scored))
    ):
        for k, size in list(enumerate(clouds.sizes))[1:]:
            texts[flagged & (clouds.codes[rows] == k)] += f". One of a cloud of {size:,} rows"
    return list(texts)


def column_parts(analysis: Analysis, row: int) -> Floats:
    """A row's Shapley values, which add up to its squared robust distance.

    What failing a check adds goes to the column that fails or, if that is outside the ellipse, to
    the others that the check reads. Without any, it is left out: `outside_parts` has it.
    """
    scored, robust, columns = analysis.scored_table, analysis.robust, analysis.columns
    parts, row = np.zeros(len(columns)), range(len(scored.scored))[row]
    if not scored.scored[row]:
        return parts + np.nan
    own = next(part for part in scored.parts("robust", analysis.reweighting) if part.rows[row])
    used, estimate = explaining_estimate(own.estimate)
    if used:
        parts[used] = estimate.contributions(scored.values[row, used])
    parts[np.isnan(scored.inputs.values[row])] = 0
    failed = np.zeros(len(parts))
    for each in scored.inputs.violations:
        reads = each.check.reads
        charged = np.isin(
            columns,
            reads[:1] if reads[0] in columns and not each.check.judges_respondents else reads,
        )
        failed += charged * (each.distances[each.rows.positions == row] ** 2).sum()
    rest = robust.distances[row] ** 2 - sum(outside_parts(analysis, row).values()) - parts.sum()
    # If no check failed, the rest comes from rounding, or from the common scale.
    weights = failed if failed.any() else np.abs(parts)
    return parts + rest * (weights / weights.sum()) if weights.any() else parts


def outside_parts(analysis: Analysis, row: int) -> dict[str, float]:
    """What the columns that are only checked add to a row's squared robust distance."""
    return {
        each.check.reads[0]: float(size) ** 2
        for each in analysis.scored_table.inputs.violations
        for size in each.distances[each.rows.positions == row]
        if not set(each.check.reads) & set(analysis.columns)
    }


def _far_cells(scored: ScoredTable, rows: Rows, part: Part) -> list[str]:
    """Name a row's suspect cells or, if it has none, those that add most to its distance."""
    used, estimate = explaining_estimate(part.estimate)
    if not used or not len(rows):
        return ["no value stands out"] * len(rows)
    cells, narrow = scored.inputs.values[rows][:, used], estimate.conditional_spread()
    found = cell_predictions(estimate, cells)
    with np.errstate(over="ignore"):
        sizes = np.abs(cells - found.expected) / found.deviation
    # In a row that is far out as a whole, each cell may well agree with the others.
    odd = (sizes > 2) & (len(used) > 1)
    expected = np.where(odd, found.expected, estimate.location)
    weights = np.where(found.suspect, sizes, 0)
    if len(plain := np.flatnonzero(~found.suspect.any(axis=1))):
        parts = estimate.contributions(scored.values[rows[plain]][:, used])
        parts[np.isnan(cells[plain])] = 0
        weights[plain] = parts * (parts > _ALSO * parts.max(axis=1, keepdims=True))
    unnamed = np.count_nonzero(weights, axis=1) - _NAMED

    typical = f"is typical of {part.level}" if part.level else "is typical"
    texts = np.full(len(rows), "no value stands out", object)
    for rank in range(_NAMED):
        best = np.where(weights.max(axis=1) > 0, weights.argmax(axis=1), -1)
        for k in np.unique(best[best >= 0]).tolist():
            at, name = np.flatnonzero(best == k), scored.selection.columns[used[k]]
            weights[at, k] = 0
            states = np.where(cells[at, k] > expected[at, k], " is high", " is low").astype(object)
            said = f"{name} " + np.array(scored.table.shown(name, rows[at]), object) + states
            if rank:
                texts[at] += ". Also " + said
                continue
            usual = _computed(scored, name, rows[at], expected[at, k], narrow[k] / 2)
            context = np.array(scored.inputs.context(name, rows[at]), object)
            endings = np.where(odd[at, k], " expected given the other columns", f" {typical}")
            endings = np.where((context != "") & ~odd[at, k], " expected", endings).astype(object)
            said += np.where(context != "", " " + context, "")
            texts[at] = said + "; about " + np.array(usual, object) + endings
    more = np.flatnonzero((unnamed > 0) & found.suspect.any(axis=1))
    texts[more] += np.array([f", and {count:,} more" for count in unnamed[more].tolist()], object)
    if any(check.judges_respondents for check in scored.model.checks):
        names = np.array(scored.model.columns, object)[used]
        on_scale = [
            (cells[:, k] == scored.model.within_bounds(n, cells[:, k])) | np.isnan(cells[:, k])
            for k, n in enumerate(names)
        ]
        for place in np.flatnonzero(np.all(on_scale, axis=0)):  # no opinion is an error by itself
            worst = names[np.argsort(-np.nan_to_num(sizes[place]))[:_NAMED]]
            texts[place] = f"answers do not fit together, least of all {listed(worst, len(worst))}"
    return list(texts)


def _computed(
    scored: ScoredTable, name: str, rows: Rows, values: Floats, resolution: float
) -> list[str]:
    """Values of the model in the column's own units, with no digit finer than the resolution."""
    values, above = (scored.inputs.inverse(name, v, rows) for v in (values, values + resolution))
    steps = np.maximum(above - values, 1e-12 * np.abs(values) + 1e-300)
    decimals = (-np.floor(np.log10(steps) + 1e-9)).astype(int).tolist()
    rounded = map(round, scored.model.within_bounds(name, values).tolist(), decimals)
    return [scored.table.as_written(name, value, 12) for value in rounded]


def _violations(analysis: Analysis, rows: Rows) -> Iterator[tuple[int, str]]:
    """The places in `rows` that fail a check, each with its words."""
    inputs = analysis.scored_table.inputs
    for each in inputs.violations:
        places, check = np.flatnonzero(np.isin(rows, each.rows.positions)), each.check
        blamed = np.full(len(places), check.reads[0], object)
        if len(places) and check.reads[1:]:
            grid = cell_grid(analysis, rows[places])
            for name in set(check.reads[1:]) & set(grid.columns):
                blamed[grid.mends[:, grid.columns.index(name)]] = name
        for name in dict.fromkeys(blamed):
            own = places[blamed == name]
            yield from zip(own, check.reasons(inputs.checked.of(rows[own]), name), strict=True)


def _not_scored(scored: ScoredTable, rows: Rows) -> list[str]:
    if not len(rows):
        return []
    frame, model, selection = scored.table.frame, scored.model, scored.selection
    causes: dict[tuple[str, str], Mask] = {}
    for name in model.inputs:
        cells = frame[name].iloc[rows].to_numpy(dtype=float, na_value=np.nan)
        causes["missing", name] = np.isnan(cells)
        if name in model.logs:
            causes["no logarithm of", name] = cells <= 0
    if selection.group is not None and selection.level is not None:
        member = scored.inputs.wanted[rows]
        causes = {cause: mask & member for cause, mask in causes.items()}
        causes[f"{selection.group} is not", selection.level] = ~member
    masks = np.column_stack(list(causes.values()))
    packed = np.ascontiguousarray(np.packbits(masks, axis=1))
    patterns = packed.view(f"V{packed.shape[1]}").ravel()
    _, examples, kinds = np.unique(patterns, return_index=True, return_inverse=True)
    texts = [_grouped(list(compress(causes, mask))) for mask in masks[examples]]
    return list(np.array(texts, object)[kinds])


def _grouped(causes: list[tuple[str, str]]) -> str:
    """'missing a and b; no logarithm of c'."""
    subjects = {lead: [name for same, name in causes if same == lead] for lead, _ in causes}
    return "; ".join(f"{lead} {listed(found, len(found))}" for lead, found in subjects.items())
