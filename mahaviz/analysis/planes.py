"""Two-dimensional views of an analysis with two or more columns, on the model's scale."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis.checks import USUAL_ALPHA
from mahaviz.analysis.result import Analysis
from mahaviz.analysis.wide import is_wide
from mahaviz.stats.estimates import Estimate, Floats
from mahaviz.stats.sampling import Rows

# The best pair is sought among this many rows and columns, the most outlying ones.
_JUDGED_ROWS, _JUDGED_COLUMNS = 200, 60
_ENOUGH_OUTSIDE = 0.6


@dataclass(frozen=True, eq=False)
class Plane:
    """The rows and both estimates in a plane: points = (values - offset) @ basis."""

    names: tuple[str, str]
    points: Floats
    classical: Estimate
    robust: Estimate
    basis: Floats
    offset: Floats
    columns: tuple[int, int] | None = None  # among the analysed ones; None for components

    def project(self, estimate: Estimate) -> Estimate:
        """An estimate of all the analysed columns, as this plane shows it."""
        if self.columns is not None:
            return estimate.marginal(list(self.columns))
        return _projected(estimate, self.basis, self.offset)


def best_pair(analysis: Analysis, row: int | None = None) -> tuple[int, int]:
    """The two columns in which the flagged rows, or one row, lie farthest outside the ellipse.

    The rows are those flagged at the usual level, so the axes stay put as the threshold moves.
    """
    if len(analysis.columns) <= 2:
        return 0, len(analysis.columns) - 1
    robust = analysis.robust
    usual = robust.law.cutoff(USUAL_ALPHA)
    if row is not None and analysis.scored[row]:
        rows, enough = np.array([row]), np.inf
    else:
        rows, enough = np.flatnonzero(robust.distances > usual), 1.5 * usual
        if not len(rows):
            rows = np.array([np.nan_to_num(robust.distances, nan=-1).argmax()])
        rows = rows[:: -(-len(rows) // _JUDGED_ROWS)]
    z = _standard_scores(analysis, rows)
    judged = np.sort(np.argsort(-np.minimum(np.abs(z), enough).sum(axis=0))[:_JUDGED_COLUMNS])
    z, estimate = z[:, judged], robust.estimate.marginal(judged.tolist())
    i, j = np.triu_indices(len(judged), 1)
    r = estimate.covariance[i, j] / estimate.spread[i] / estimate.spread[j]
    distances = np.hypot(z[:, i], (z[:, j] - r * z[:, i]) / np.sqrt(np.maximum(1 - r**2, 1e-15)))
    # A row that is well outside counts little more for being farther still.
    shown = np.minimum(distances, enough) ** 2 + 1e-3 * np.log1p(distances)
    best = np.argmax(np.nan_to_num(shown).sum(axis=0))
    return int(judged[i[best]]), int(judged[j[best]])


def _standard_scores(analysis: Analysis, rows: Rows) -> Floats:
    """Each row's values in robust standard deviations from its own group's centre."""
    values, spread = analysis.scored_table.inputs.values[rows], analysis.robust.estimate.spread
    for part in analysis.scored_table.parts("robust", analysis.reweighting):
        values[part.rows[rows]] -= part.estimate.location
    return np.asarray(values / spread)


def pair_shows_flags(analysis: Analysis) -> bool:
    """Whether the best pair of columns has most of the rows that stand out beyond its line.

    If none stands out, the flagged rows take their place.
    """
    robust = analysis.robust
    rows = np.flatnonzero(analysis.stands_out if analysis.stands_out.any() else robust.flagged)
    if len(analysis.columns) <= 2 or not len(rows):
        return True
    estimate = robust.estimate.marginal(pair := list(best_pair(analysis)))
    z = _standard_scores(analysis, rows[:: -(-len(rows) // _JUDGED_ROWS)])[:, pair]
    distances = estimate.distances(estimate.location + np.nan_to_num(z) * estimate.spread)
    return bool(np.mean(distances > robust.cutoff) >= _ENOUGH_OUTSIDE)


def split_distances(analysis: Analysis, side: str) -> tuple[Floats, Floats]:
    """Each row's distance in two parts, whose squares add up to its square.

    The first is its score on the first principal component of the robust correlations, in this
    side's standard deviations. The second is what all the other directions add.
    """
    direction, scored = _leading(analysis.robust.estimate)[1][:, 0], analysis.scored_table
    distances, scores = analysis.side(side).distances, analysis.values @ direction
    along = np.zeros(len(distances))
    for part in scored.parts(side, analysis.reweighting):
        spread = np.sqrt(direction @ part.estimate.covariance @ direction)
        np.copyto(along, (scores - part.estimate.location @ direction) / spread, where=part.rows)
    along = np.clip(np.nan_to_num(along), -distances, distances)
    return along, np.sqrt(distances - along) * np.sqrt(distances + along)


def _leading(estimate: Estimate) -> tuple[Floats, Floats]:
    """The variances of the correlations' first two components, and their weights of the columns."""
    spread = estimate.spread
    variances, vectors = np.linalg.eigh(estimate.covariance / np.outer(spread, spread))
    leading = vectors[:, [-1, -2]]
    leading *= np.sign(leading[np.abs(leading).argmax(axis=0), [0, 1]])
    return variances[[-1, -2]], leading / spread[:, None]


def column_plane(analysis: Analysis, i: int, j: int) -> Plane:
    p, names = len(analysis.columns), analysis.axis_names
    basis = np.zeros((p, 2))
    basis[[i, j], [0, 1]] = 1
    classical, robust = (s.estimate.marginal([i, j]) for s in (analysis.classical, analysis.robust))
    points = analysis.values[:, [i, j]]
    return Plane((names[i], names[j]), points, classical, robust, basis, np.zeros(p), (i, j))


def component_plane(analysis: Analysis) -> Plane:
    """The first two principal components of the robust correlations, so units don't matter."""
    robust = analysis.robust
    (variances, basis), centre = _leading(robust.estimate), robust.location
    first, second = (
        f"Robust component {k} ({variance / len(centre):.0%} of variance)"
        for k, variance in enumerate(variances, 1)
    )
    estimates = (_projected(s.estimate, basis, centre) for s in (analysis.classical, robust))
    points = (analysis.values - centre) @ basis
    return Plane((first, second), points, next(estimates), next(estimates), basis, centre)


def _projected(estimate: Estimate, basis: Floats, offset: Floats) -> Estimate:
    return Estimate((estimate.location - offset) @ basis, basis.T @ estimate.covariance @ basis)


def plane_for(
    analysis: Analysis,
    axes: str = "flagged",
    row: int | None = None,
    x: str | None = None,
    y: str | None = None,
) -> Plane | None:
    """The plane that the setting `axes` asks for; None for a single column."""
    names = list(analysis.columns)
    if len(names) < 2:
        return None
    if axes == "components" and len(names) > 2 and not is_wide(analysis):
        return component_plane(analysis)
    if axes == "pair" and x in names and y in names and x != y:
        return column_plane(analysis, names.index(x), names.index(y))
    return column_plane(analysis, *best_pair(analysis, row if axes == "row" else None))


def law_in_plane(law: Estimate, analysis: Analysis, plane: Plane | None) -> Estimate:
    """The distribution that generated the table's first columns, as the plane shows it."""
    used = law.marginal([list(analysis.table.frame.columns).index(n) for n in analysis.columns])
    return plane.project(used) if plane else used


def area_ratio(first: Estimate, second: Estimate) -> float:
    """How many times larger the first one's ellipse is, at any one distance."""
    sizes = [np.linalg.slogdet(estimate.covariance)[1] for estimate in (first, second)]
    return float(np.exp(min(sizes[0] - sizes[1], 1000) / 2))
