"""Two-dimensional views of an analysis with two or more columns."""

from dataclasses import dataclass, replace

import numpy as np

from mahaviz.analysis.checks import USUAL_ALPHA
from mahaviz.analysis.result import Analysis
from mahaviz.stats.estimates import Estimate, Floats

_JUDGED_ROWS, _JUDGED_PAIRS = 200, 500_000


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
            rows = np.array([np.nanargmax(robust.distances)])
        most = min(_JUDGED_ROWS, _JUDGED_PAIRS // len(analysis.columns) ** 2 + 1)
        rows = rows[:: -(-len(rows) // most)]
    spread = np.sqrt(np.diag(robust.covariance))
    z = (analysis.values[rows] - robust.location) / spread
    i, j = np.triu_indices(len(spread), 1)
    r = robust.covariance[i, j] / spread[i] / spread[j]
    distances = np.hypot(z[:, i], (z[:, j] - r * z[:, i]) / np.sqrt(np.maximum(1 - r**2, 1e-15)))
    # A row that is well outside counts little more for being farther still.
    shown = np.minimum(distances, enough) ** 2 + 1e-3 * np.log1p(distances)
    best = np.argmax(shown.sum(axis=0))
    return int(i[best]), int(j[best])


def column_plane(analysis: Analysis, i: int, j: int) -> Plane:
    p, names = len(analysis.columns), analysis.axis_names
    basis, points = np.eye(p)[:, [i, j]], analysis.values[:, [i, j]]
    plane = _plane(analysis, (names[i], names[j]), points, basis, np.zeros(p))
    return replace(plane, columns=(i, j))


def component_plane(analysis: Analysis) -> Plane:
    """The first two principal components of the robust correlations, so units don't matter."""
    robust = analysis.robust
    spread = np.sqrt(np.diag(robust.covariance))
    variances, vectors = np.linalg.eigh(robust.covariance / np.outer(spread, spread))
    leading = vectors[:, [-1, -2]]
    leading *= np.sign(leading[np.abs(leading).argmax(axis=0), [0, 1]])
    basis = leading / spread[:, None]
    first, second = (
        f"Robust component {k} ({variances[-k] / len(spread):.0%} of variance)" for k in (1, 2)
    )
    points = (analysis.values - robust.location) @ basis
    return _plane(analysis, (first, second), points, basis, robust.location)


def _plane(
    analysis: Analysis, names: tuple[str, str], points: Floats, basis: Floats, offset: Floats
) -> Plane:
    classical, robust = (
        Estimate((side.location - offset) @ basis, basis.T @ side.covariance @ basis)
        for side in (analysis.classical, analysis.robust)
    )
    return Plane(names, points, classical, robust, basis, offset)


def plane_for(
    analysis: Analysis,
    axes: str = "flagged",
    row: int | None = None,
    x: str | None = None,
    y: str | None = None,
) -> Plane | None:
    """None for a single column."""
    names = list(analysis.columns)
    if len(names) <= 2:
        return column_plane(analysis, 0, 1) if len(names) == 2 else None
    if axes == "components":
        return component_plane(analysis)
    if axes == "pair" and x in names and y in names and x != y:
        return column_plane(analysis, names.index(x), names.index(y))
    return column_plane(analysis, *best_pair(analysis, row if axes == "row" else None))


def law_in_plane(law: Estimate, analysis: Analysis, plane: Plane | None) -> Estimate:
    """A law of the table's first columns, as the plane shows it."""
    used = [list(analysis.table.frame.columns).index(name) for name in analysis.columns]
    location, covariance = law.location[used], law.covariance[np.ix_(used, used)]
    if plane is None:
        return Estimate(location, covariance)
    return Estimate(
        (location - plane.offset) @ plane.basis, plane.basis.T @ covariance @ plane.basis
    )


def area_ratio(first: Estimate, second: Estimate) -> float:
    """How many times larger the first one's ellipse is, at any one distance."""
    sizes = [np.linalg.slogdet(estimate.covariance)[1] for estimate in (first, second)]
    return float(np.exp(min(sizes[0] - sizes[1], 1000) / 2))
