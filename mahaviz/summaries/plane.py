"""Which two dimensions the contour plots show."""

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.analysis.views import Plane, best_pair, column_plane, component_plane
from mahaviz.stats.estimates import Estimate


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
