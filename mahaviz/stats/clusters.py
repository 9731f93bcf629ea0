"""Find the clouds into which some rows fall, by splitting them again and again."""

from collections.abc import Sequence

import numpy as np

from mahaviz.stats.coarseness import standard_units
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.gaps import filled
from mahaviz.stats.kernels.jit import in_parts
from mahaviz.stats.mixture import two_components
from mahaviz.stats.sampling import Rows

MOST_COLUMNS = 50
_ROWS = 1000
_PART_ROWS = 20_000  # that are placed at a time, so that they stay in the cache
_FREEDOM = 8
_MOST = 6
_FEWEST_ROWS, _LEAST_SHARE = 8, 0.03
# Along the line that best parts two clouds, their centres are so many of their mean standard
# deviations apart, and the density between them falls to this share of the lower peak.
_SEPARATION, _DIP = 4, 0.4
_MOST_SPREAD = 4  # a cloud is at most so many times as wide as the other; scattered rows are none
_AXES = 3


def find_clusters(rows: Floats) -> list[Estimate]:
    """The clouds of some rows in a random order, the largest first; none if they are one cloud."""
    rows = rows[~np.isnan(rows).any(axis=1)][:_ROWS]
    fewest = max(_FEWEST_ROWS, rows.shape[1] + 2, int(_LEAST_SHARE * len(rows)))
    waiting: list[tuple[Floats, Estimate | None]] = [(rows, None)]
    found: list[tuple[int, Estimate]] = []
    while waiting:
        own, estimate = waiting.pop(0)
        halves = _split(own, fewest) if len(found) + len(waiting) + 2 <= _MOST else None
        if halves:
            waiting += [(own[mask], each) for mask, each in halves]
        elif estimate:
            found.append((len(own), estimate))
    return [estimate for _, estimate in sorted(found, key=lambda each: -each[0])]


def nearest_cluster(clouds: Sequence[Estimate], rows: Floats) -> tuple[Rows, Floats]:
    """Each row's likeliest cloud, and its distance from that. Rows may have gaps."""
    sizes = np.array([np.linalg.slogdet(cloud.covariance)[1] for cloud in clouds])
    codes, nearest = np.empty(len(rows), np.intp), np.empty(len(rows))

    def place(part: slice) -> None:
        distances = np.array([cloud.distances(filled(rows[part], cloud)) for cloud in clouds])
        misfits = (_FREEDOM + rows.shape[1]) * np.log1p(distances**2 / _FREEDOM) + sizes[:, None]
        codes[part] = misfits.argmin(axis=0)
        nearest[part] = np.choose(codes[part], distances)

    in_parts(place, len(rows), _PART_ROWS)
    return codes, nearest


def _split(rows: Floats, fewest: int) -> list[tuple[Mask, Estimate]] | None:
    """The two clouds that a valley parts best, from a few starts along the principal axes."""
    if len(rows) < 2 * fewest:
        return None
    centre, spread, noise = standard_units(rows)
    z = ((rows - centre) / spread).clip(-1e5, 1e5)
    best: tuple[float, list[tuple[Mask, Estimate]] | None] = 1, None
    for first, *clouds in two_components(z, noise / spread, _AXES):
        if (
            min(first.sum(), (~first).sum()) >= fewest
            and (clear := _clearness(z, first, *clouds)) > best[0]
        ):
            units = np.outer(spread, spread)
            own = [Estimate(centre + c.location * spread, c.covariance * units) for c in clouds]
            best = clear, list(zip((first, ~first), own, strict=True))
    return best[1]


def _clearness(z: Floats, first: Mask, one: Estimate, other: Estimate) -> float:
    """The clouds' separation over the least that counts; 0 without a valley between them."""
    line = np.linalg.solve(one.covariance + other.covariance, other.location - one.location)
    ends = np.array([one.location @ line, other.location @ line])
    spreads = np.sqrt([line @ each.covariance @ line for each in (one, other)])
    sizes = [np.linalg.slogdet(each.covariance)[1] / 2 / len(line) for each in (one, other)]
    if (sizes[1] - sizes[0]) * (1 if first.mean() > 0.5 else -1) > np.log(_MOST_SPREAD):
        return 0
    grid, width = np.linspace(ends[0], ends[1], 25), spreads.mean() / 2
    density = np.exp(-(((z @ line - grid[:, None]) / width).clip(-30, 30) ** 2) / 2).sum(axis=1)
    low = int(density.argmin())
    peak, valley = min(density[: low + 1].max(), density[low:].max()), density[low]
    # With many columns and few rows, some line parts any two sets.
    needed = _SEPARATION * (1 + len(line) / min(first.sum(), (~first).sum()) / 2)
    if valley > _DIP * peak or peak - valley < 2 * np.sqrt(peak + valley):
        return 0
    return float(np.ptp(ends) / spreads.mean() / needed)
