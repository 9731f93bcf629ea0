"""Each row's verdict, and the reason for it in words."""

from collections.abc import Iterator
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.analysis.result import Analysis
from mahaviz.analysis.scored import ScoredTable
from mahaviz.model.exact_fit.estimate import ExactFitEstimate
from mahaviz.model.model import axis_names
from mahaviz.model.transformations import Transformation
from mahaviz.notices.phrases import listed, significant
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.sampling import Rows

_VERDICTS = np.array(
    ["regular", "flagged by classical only", "masked", "flagged by both", "not scored"], object
)
# A second column is named if its part of the squared distance is this share of the first's.
_ALSO = 0.5
_LEAST_VARIANCE = 1e-13


def verdicts(analysis: Analysis, rows: ArrayLike) -> list[str]:
    """What the two distances say of each row. "masked": only the robust one flags it."""
    rows = np.asarray(rows, dtype=np.intp)
    codes = analysis.classical.flagged[rows] + 2 * analysis.robust.flagged[rows]
    return list(_VERDICTS[np.where(analysis.scored[rows], codes, -1)])


def reasons(analysis: Analysis, rows: ArrayLike) -> list[str]:
    """Why each row is flagged or not scored; empty for a regular row."""
    rows, scored = np.asarray(rows, dtype=np.intp), analysis.fitted
    texts = np.full(len(rows), "", object)
    flagged = analysis.robust.flagged[rows] | analysis.classical.flagged[rows]
    texts[flagged] = _far_cells(scored, rows[flagged], analysis.robust.estimate)
    texts[~scored.scored[rows]] = _not_scored(scored, rows[~scored.scored[rows]])
    breaks: dict[int, list[str]] = {}
    for place, text in _breaks(scored, rows):
        breaks.setdefault(place, []).append(text)
    for place, found in breaks.items():
        texts[place] = ". Also ".join(found)
    return list(texts)


def column_parts(analysis: Analysis, row: int) -> Floats:
    """A row's Shapley values. What breaking a relation adds goes to the column under it or, if
    that was left out as dependent, to the columns that it depends on."""
    scored, robust, columns = analysis.fitted, analysis.robust, analysis.columns
    parts, row = np.zeros(len(columns)), range(len(scored.scored))[row]
    if not scored.scored[row]:
        return parts + np.nan
    used, estimate = explaining_estimate(robust.estimate)
    if used:
        parts[used] = estimate.contributions(scored.values[row, used])
    breaks = np.zeros(len(parts))
    for each in scored.inputs.breaks:
        target, terms = each.columns[each.relation.target], each.relation.terms
        charged = np.isin(columns, [target] if target in columns else np.array(each.columns)[terms])
        breaks += charged * (each.distances[each.rows.positions == row] ** 2).sum()
    weights = breaks if breaks.any() else np.abs(parts)  # then only rounding error is left
    if weights.any():
        parts += (robust.distances[row] ** 2 - parts.sum()) * (weights / weights.sum())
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


def _far_cells(scored: ScoredTable, rows: Rows, estimate: Estimate) -> list[str]:
    """Name the cells with the largest parts of the squared distance."""
    used, estimate = explaining_estimate(estimate)
    if not used or not len(rows):
        return ["no value stands out"] * len(rows)
    cells, narrow = scored.values[rows][:, used], estimate.conditional_spread()
    parts, expected = estimate.contributions(cells), estimate.expected_values(cells)
    # In a row that is far out as a whole, each cell may well agree with the others.
    odd = (np.abs(cells - expected) > 2 * narrow) & (len(used) > 1)
    expected = np.where(odd, expected, estimate.location)
    first = parts.argmax(axis=1)
    largest = parts[np.arange(len(rows)), first]
    parts[np.arange(len(rows)), first] = -np.inf
    second = np.where(parts.max(axis=1) > _ALSO * largest, parts.argmax(axis=1), -1)

    texts, more = np.full(len(rows), "", object), np.full(len(rows), "", object)
    for k in np.union1d(first, second[second >= 0]).tolist():
        main, also = first == k, second == k
        name = scored.selection.columns[used[k]]
        transformation = scored.model.transformations.get(name)
        states = np.where(cells[:, k] > estimate.location[k], "high", "low")
        shown = _numbers(cells[main, k], narrow[k] / 1000, transformation)
        usual = _numbers(expected[main, k], narrow[k] / 2, transformation)
        endings = np.where(odd[main, k], "expected given the other columns", "is typical")
        texts[main] = [
            f"{name} {cell} is {state}; about {value} {ending}"
            for cell, state, value, ending in zip(
                shown, states[main].tolist(), usual, endings.tolist(), strict=True
            )
        ]
        shown = _numbers(cells[also, k], narrow[k] / 1000, transformation)
        pairs = zip(shown, states[also].tolist(), strict=True)
        more[also] = [f". Also {name} {cell} is {state}" for cell, state in pairs]
    return list(texts + more)


def _numbers(values: Floats, resolution: float, transformation: Transformation | None) -> list[str]:
    """Values in the table's own units, with no digit that is finer than the resolution."""
    decimals = int(-np.floor(np.log10(resolution)))
    if transformation:
        digits = min(max(decimals + 1, 2), 12)
        return [significant(value, digits) for value in transformation.inverse(values).tolist()]
    return [f"{round(value, decimals) + 0.0:.12g}" for value in values.tolist()]


def _breaks(scored: ScoredTable, rows: Rows) -> Iterator[tuple[int, str]]:
    """The places in `rows` that break a strict relation, each with its words."""
    for each in scored.inputs.breaks:
        relation, places = each.relation, np.flatnonzero(np.isin(rows, each.rows.positions))
        cells = each.cells[np.searchsorted(each.rows.positions, rows[places])]
        equation = relation.equation(axis_names(each.columns, scored.model.transformations))
        for place, cell, due in zip(
            places, cells[:, relation.target], relation.expected(cells), strict=True
        ):
            digits = 10 if significant(cell) == significant(due) else 6
            text = f"{equation.target} {significant(cell, 12)} breaks the rule {equation}"
            gives = f", which gives {significant(due, digits)}" if equation.terms else ""
            yield int(place), text + gives


def _not_scored(scored: ScoredTable, rows: Rows) -> list[str]:
    if not len(rows):
        return []
    frame, model, selection = scored.table.frame, scored.model, scored.selection
    causes: dict[tuple[str, str], Mask] = {}
    for name in model.inputs:
        cells = frame[name].iloc[rows].to_numpy(dtype=float, na_value=np.nan)
        causes["missing", name] = np.isnan(cells)
        if name in model.transformations:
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
