"""Each row's verdict, and the reason for it in words."""

from collections.abc import Iterator
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.analysis.fitting import Fitted
from mahaviz.analysis.rule_notices import equation
from mahaviz.analysis.scoring import marginal
from mahaviz.analysis.selecting import rows_with
from mahaviz.analysis.wording import axis_names, figure
from mahaviz.notices.phrases import listed
from mahaviz.stats.contributions import contributions, expected_values
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.sampling import Rows

if TYPE_CHECKING:
    from mahaviz.analysis.result import Analysis

_VERDICTS = np.array(
    ["regular", "flagged by classical only", "masked", "flagged by both", "not scored"], object
)
# A second column is named if its part of the squared distance is this share of the first's.
_ALSO = 0.5
_LEAST_VARIANCE = 1e-13


def verdicts(analysis: "Analysis", rows: ArrayLike) -> list[str]:
    """What the two distances say of each row. "masked": only the robust one flags it."""
    rows = np.asarray(rows, dtype=np.intp)
    codes = analysis.classical.flagged[rows] + 2 * analysis.robust.flagged[rows]
    return list(_VERDICTS[np.where(analysis.scored[rows], codes, -1)])


def reasons(analysis: "Analysis", rows: ArrayLike) -> list[str]:
    """Why each row is flagged or not scored; empty for a regular row."""
    rows, fitted = np.asarray(rows, dtype=np.intp), analysis.fitted
    texts = np.full(len(rows), "", object)
    flagged = analysis.robust.flagged[rows] | analysis.classical.flagged[rows]
    texts[flagged] = _far_cells(fitted, rows[flagged], analysis.robust.estimate)
    texts[~fitted.scored[rows]] = _not_scored(fitted, rows[~fitted.scored[rows]])
    breaks: dict[int, list[str]] = {}
    for place, text in _breaks(fitted, rows):
        breaks.setdefault(place, []).append(text)
    for place, found in breaks.items():
        texts[place] = ". Also ".join(found)
    return list(texts)


def column_parts(analysis: "Analysis", row: int) -> Floats:
    """A row's Shapley values. What breaking a rule adds goes to the column under that rule."""
    fitted, robust = analysis.fitted, analysis.robust
    parts, used = np.zeros(len(analysis.columns)), _unruled(fitted)
    if not fitted.scored[row]:
        return parts + np.nan
    if used:
        parts[used] = contributions(fitted.values[row, used], _invertible(robust.estimate, used))
    breaks, place = np.zeros(len(parts)), np.count_nonzero(fitted.scored[:row])
    for rule in fitted.structure.rules:
        if rule.strict and rule.off[place]:
            sizes = np.abs(rule.residuals(fitted.structure.values))
            breaks[rule.target] = (sizes[place] / sizes[rule.off].min()) ** 2
    weights = breaks if breaks.any() else np.abs(parts)  # then only rounding error is left
    if weights.any():
        parts += (robust.distances[row] ** 2 - parts.sum()) * (weights / weights.sum())
    return parts


def _unruled(fitted: Fitted) -> list[int]:
    """The columns to explain by. Given a total, each of its parts would be just as expected."""
    ruled = {rule.target for rule in fitted.structure.rules if rule.strict}
    return [j for j in range(len(fitted.selection.columns)) if j not in ruled]


def _invertible(estimate: Estimate, columns: list[int]) -> Estimate:
    """The estimate of those columns. A chain of ties can leave it singular up to rounding."""
    estimate = marginal(estimate, columns)
    spread = np.sqrt(np.diag(estimate.covariance))
    least = np.linalg.eigvalsh(estimate.covariance / np.outer(spread, spread))[0]
    ridge = max(_LEAST_VARIANCE - least, 0) * np.diag(spread**2)
    return Estimate(estimate.location, estimate.covariance + ridge)


def _far_cells(fitted: Fitted, rows: Rows, estimate: Estimate) -> list[str]:
    """Name the cells with the largest parts of the squared distance."""
    used = _unruled(fitted)
    if not used or not len(rows):
        return ["no value stands out"] * len(rows)
    estimate = _invertible(estimate, used)
    cells, spread = fitted.values[rows][:, used], np.sqrt(np.diag(estimate.covariance))
    parts, expected = contributions(cells, estimate), expected_values(cells, estimate)
    # The variance given the other columns is the inverse of a unit step's squared distance.
    narrow = spread / np.sqrt(np.diag(contributions(estimate.location + np.diag(spread), estimate)))
    # In a row that is far out as a whole, each cell may well agree with the others.
    odd = (np.abs(cells - expected) > 2 * narrow) & (len(used) > 1)
    expected = np.where(odd, expected, estimate.location)
    first = parts.argmax(axis=1)
    largest = parts[np.arange(len(rows)), first]
    parts[np.arange(len(rows)), first] = -np.inf
    second = np.where(parts.max(axis=1) > _ALSO * largest, parts.argmax(axis=1), -1)

    texts, more = np.full(len(rows), "", object), np.full(len(rows), "", object)
    for k, j in enumerate(used):
        main, also = first == k, second == k
        name, logged = _column(fitted, j)
        states = np.where(cells[:, k] > estimate.location[k], "high", "low")
        shown = _figures(cells[main, k], narrow[k] / 1000, logged)
        usual = _figures(expected[main, k], narrow[k] / 2, logged)
        endings = np.where(odd[main, k], "expected given the other columns", "is typical")
        texts[main] = [
            f"{name} {cell} is {state}; about {value} {ending}"
            for cell, state, value, ending in zip(
                shown, states[main].tolist(), usual, endings.tolist(), strict=True
            )
        ]
        shown = _figures(cells[also, k], narrow[k] / 1000, logged)
        pairs = zip(shown, states[also].tolist(), strict=True)
        more[also] = [f". Also {name} {cell} is {state}" for cell, state in pairs]
    return list(texts + more)


def _column(fitted: Fitted, j: int) -> tuple[str, bool]:
    name = fitted.selection.columns[j]
    return name, name in fitted.selection.log


def _figures(values: Floats, resolution: float, logged: bool) -> list[str]:
    """Values in the table's own units, with no digit that is finer than the resolution."""
    decimals = int(-np.floor(np.log10(resolution)))
    if logged:
        digits = min(max(decimals + 1, 2), 12)
        return [figure(value, digits) for value in np.exp(np.minimum(values, 700)).tolist()]
    return [f"{round(value, decimals) + 0.0:.12g}" for value in values.tolist()]


def _breaks(fitted: Fitted, rows: Rows) -> Iterator[tuple[int, str]]:
    """The places in `rows` that break a strict rule, each with its words."""
    axes = axis_names(fitted.selection)
    for rule in fitted.structure.rules:
        if not rule.strict:
            continue
        places = np.flatnonzero(fitted.in_table_order(rule.off, False)[rows])
        cells, stated = fitted.values[rows[places]], equation(rule, axes)
        for place, cell, due in zip(
            places, cells[:, rule.target], rule.expected(cells), strict=True
        ):
            digits = 10 if figure(cell) == figure(due) else 6
            text = f"{axes[rule.target]} {figure(cell, 12)} breaks the rule {stated}"
            yield int(place), text + f", which gives {figure(due, digits)}" * bool(len(rule.terms))


def _not_scored(fitted: Fitted, rows: Rows) -> list[str]:
    if not len(rows):
        return []
    frame, selection = fitted.table.frame, fitted.selection
    causes: dict[tuple[str, str], Mask] = {}
    for name in fitted.considered.columns:
        cells = frame[name].to_numpy(dtype=float)[rows]
        causes["missing", name] = np.isnan(cells)
        if name in fitted.considered.log:
            causes["no logarithm of", name] = cells <= 0
    if selection.group is not None and selection.level is not None:
        member = rows_with(frame[selection.group], selection.level)[rows]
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
