"""Each row's verdict, and the reason for it in words."""

from collections.abc import Iterator
from itertools import chain, compress

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.analysis.result import Analysis
from mahaviz.analysis.scored import ScoredTable
from mahaviz.model.exact_fit.estimate import ExactFitEstimate
from mahaviz.model.model import axis_names
from mahaviz.model.scoring import Part
from mahaviz.notices.phrases import listed, significant
from mahaviz.stats.cells import CellPredictions, predict_cells
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.pca.estimate import PCAEstimate
from mahaviz.stats.sampling import Rows

_VERDICTS = np.array(
    ["regular", "flagged by classical only", "masked", "flagged by both", "not scored"], object
)
_NAMED = 3  # cells in a reason
# In a row without suspect cells, another column is named if its part is this share of the largest.
_ALSO = 0.5
_LEAST_VARIANCE = 1e-13
_LONGEST_CELL = 15  # characters; a longer decimal is what arithmetic left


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
    texts[~scored.scored[rows]] = _not_scored(scored, rows[~scored.scored[rows]])
    certain: dict[int, list[str]] = {}
    for place, text in chain(_breaks(scored, rows), _gross_errors(scored, rows)):
        certain.setdefault(place, []).append(text)
    for place, found in certain.items():
        texts[place] = ". Also ".join(found)
    return list(texts)


def column_parts(analysis: Analysis, row: int) -> Floats:
    """A row's Shapley values. What breaking a relation adds goes to the column under it or, if
    that was left out as dependent, to the columns that it depends on.

    They add up to the squared distance, less what a gross error in a checked column adds.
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
    breaks = np.zeros(len(parts))
    for each in scored.inputs.breaks:
        target, terms = each.columns[each.relation.target], each.relation.terms
        charged = np.isin(columns, [target] if target in columns else np.array(each.columns)[terms])
        breaks += charged * (each.distances[each.rows.positions == row] ** 2).sum()
    gross = sum((e.distances[e.rows.positions == row] ** 2).sum() for e in scored.inputs.gross)
    # Without a break, what is left comes from rounding, or from the common scale.
    weights = breaks if breaks.any() else np.abs(parts)
    if weights.any():
        parts += (robust.distances[row] ** 2 - gross - parts.sum()) * (weights / weights.sum())
    return parts


def explaining_estimate(estimate: Estimate) -> tuple[list[int], Estimate]:
    """The columns to explain a distance by, and an invertible estimate of them.

    A column under a strict relation is left out: given a total, each of its parts would be just
    as expected. A chain of ties can leave the rest singular up to rounding.
    """
    used = list(range(len(estimate.location)))
    if not isinstance(estimate, ExactFitEstimate):
        return used, estimate
    used = sorted(set(used) - {each.relation.target for each in estimate.strict})
    estimate = estimate.marginal(used)
    spread = estimate.spread
    least = np.linalg.eigvalsh(estimate.covariance / np.outer(spread, spread)).min(initial=1)
    ridge = max(_LEAST_VARIANCE - least, 0) * np.diag(spread**2)
    return used, Estimate(estimate.location, estimate.covariance + ridge)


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
            said = (
                f"{name} " + np.array(_quoted(scored, name, rows[at], narrow[k]), object) + states
            )
            if rank:
                texts[at] += ". Also " + said
                continue
            usual = np.array(_computed(scored, name, expected[at, k], narrow[k] / 2), object)
            endings = np.where(odd[at, k], " expected given the other columns", f" {typical}")
            texts[at] = said + "; about " + usual + endings.astype(object)
    more = np.flatnonzero((unnamed > 0) & found.suspect.any(axis=1))
    texts[more] += np.array([f", and {count:,} more" for count in unnamed[more].tolist()], object)
    return list(texts)


def cell_predictions(estimate: Estimate, cells: Floats) -> CellPredictions:
    """What an estimate expects of each cell, given the others that are not suspect."""
    if isinstance(estimate, PCAEstimate):
        return estimate.predict_cells(cells)
    return predict_cells(cells, estimate.location, estimate.covariance)


def _quoted(scored: ScoredTable, name: str, rows: Rows, spread: float) -> list[str]:
    """Cells as they were written. A float that nobody typed keeps the digits that matter."""
    texts = scored.table.written(name, rows)
    long = [k for k, text in enumerate(texts) if len(text) > _LONGEST_CELL and "." in text]
    if long:
        cells = scored.inputs.values[rows[long], scored.model.columns.index(name)]
        for k, text in zip(long, _computed(scored, name, cells, spread / 1000), strict=True):
            texts[k] = text
    return texts


def _computed(scored: ScoredTable, name: str, values: Floats, resolution: float) -> list[str]:
    """Values of the model in the column's own units, with no digit finer than the resolution."""
    steps = np.full(len(values), resolution)
    if transformation := scored.model.transformations.get(name):
        values, above = transformation.inverse(values), transformation.inverse(values + resolution)
        steps = np.maximum(above - values, 1e-12 * np.abs(values) + 1e-300)
    decimals = (-np.floor(np.log10(steps))).astype(int).tolist()
    rounded = map(round, values.tolist(), decimals)
    return [scored.table.as_written(name, value, 12) for value in rounded]


def _breaks(scored: ScoredTable, rows: Rows) -> Iterator[tuple[int, str]]:
    """The places in `rows` that break a strict relation, each with its words."""
    for each in scored.inputs.breaks:
        relation, places = each.relation, np.flatnonzero(np.isin(rows, each.rows.positions))
        cells = each.cells[np.searchsorted(each.rows.positions, rows[places])]
        equation = relation.equation(axis_names(each.columns, scored.model.logs))
        for place, cell, due in zip(
            places, cells[:, relation.target], relation.expected(cells), strict=True
        ):
            digits = 10 if significant(cell) == significant(due) else 6
            text = f"{equation.target} {significant(cell, 12)} breaks the rule {equation}"
            gives = f", which gives {significant(due, digits)}" if equation.terms else ""
            yield int(place), text + gives


def _gross_errors(scored: ScoredTable, rows: Rows) -> Iterator[tuple[int, str]]:
    """The places in `rows` that fail a column's range check, each with its words."""
    for each in scored.inputs.gross:
        places, name = np.flatnonzero(np.isin(rows, each.rows.positions)), each.column
        centre = scored.model.checked[name].centre
        usual = _computed(scored, name, np.array([centre]), 1e-4 * abs(centre) or 1)[0]
        for place, cell in zip(places, scored.table.shown(name, rows[places]), strict=True):
            yield int(place), f"{name} {cell} is far outside its usual values; {usual} is typical"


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
