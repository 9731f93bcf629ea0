"""States such as idle and working: well separated levels to which a series keeps returning."""

from dataclasses import dataclass

import numpy as np

from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows
from mahaviz.stats.series.drift import wanders
from mahaviz.stats.univariate import univariate_mcd

SLOTS = 48  # of a day, in a timetable
NEAR = 4  # standard deviations
_MOST_STATES = 6
_LEAST_SHARE, _FEWEST_ROWS = 0.1, 15  # of a state
_FEWEST_VISITS, _SHORTEST_VISIT = 3, 3
_SEPARATION = 3.5  # the gap between two states' centres, over the sum of their deviations
_BETWEEN = 0.05  # the share of rows that may lie in neither
_MOST_ROWS = 20_000  # that decide
_OFF_TIMETABLE = 0.1  # the rows in another state than their slot's, over those without a timetable


@dataclass(frozen=True, eq=False)
class States:
    centres: Floats  # states by columns, in the order of the first telling column
    scales: Floats
    telling: Rows  # the columns that tell the states apart
    timetable: Rows  # the state that is due in each slot of a day; -1 if any may be
    # For each state, what to add to standard values so that they correlate as in the last state.
    mixing: Floats
    optimism: float  # how much wider than the reference's rows new ones spread about a state

    def of(self, telling: list[Floats], slots: Rows | None) -> Rows:
        """Each row's state, from its `telling` columns. One wrong cell hardly sways the choice."""
        costs = np.zeros((len(self.centres), len(telling[0])), dtype=np.float32)
        for j, cells in zip(self.telling, telling, strict=True):
            for cost, centre, scale in zip(
                costs, self.centres[:, j], self.scales[:, j], strict=True
            ):
                gaps = np.abs(cells - centre).clip(max=1e15 * scale) / scale
                own = 2.5 * np.log1p(gaps.astype(np.float32) ** 2 / 4)
                own += np.log(scale / self.scales[:, j].max())
                np.add(cost, own, out=cost, where=~np.isnan(own))
        states = costs.argmin(axis=0)
        if slots is None:
            return np.asarray(states)
        return np.where(self.timetable[slots] < 0, states, self.timetable[slots])

    def mixed_in(self, values: Floats, states: Rows) -> Floats:
        """What `mixing` adds to each cell, in its state's standard units. Far cells are capped."""
        added = np.zeros(values.shape, order="F")
        for k in range(len(self.centres) - 1):
            standard = (values[rows := states == k] - self.centres[k]) / self.scales[k]
            added[rows] = np.nan_to_num(standard.clip(-NEAR, NEAR)) @ self.mixing[k]
        return added


def fit_states(values: Floats, ticks: Rows | None) -> States | None:
    """`ticks` counts the slots of time, if the rows have dates. None if there is one state."""
    parts, done, telling = [np.ones(len(values), dtype=bool)], list[Mask](), set[int]()
    while parts:
        rows = parts.pop()
        splits = {j: cut for j in range(values.shape[1]) if (cut := _split(values[:, j], rows))}
        if not splits or len(parts) + len(done) + 2 > _MOST_STATES:
            done.append(rows)
            continue
        telling |= splits.keys()
        best = max(splits, key=lambda j: splits[j][0])
        parts += [
            rows & (values[:, best] <= splits[best][1]),
            rows & (values[:, best] > splits[best][1]),
        ]
    if len(done) == 1 or not all(np.isfinite(values[rows]).any(axis=0).all() for rows in done):
        return None
    columns = np.array(sorted(telling))
    centres, scales = np.array([_moments(_thinned(values[rows])) for rows in done]).swapaxes(0, 1)
    # A column that stands still in one state is measured there as in its steadiest other one.
    scales = np.where(scales > 0, scales, np.where(scales > 0, scales, np.inf).min(axis=0))
    scales[np.isinf(scales)] = 1
    order = np.argsort(centres[:, columns[0]], kind="stable")
    # A column that wanders would differ between the states by chance, and is left as it is.
    alike = np.ptp(centres, axis=0) < 2 * scales.mean(axis=0)
    alike[alike] = [wanders(column) for column in values.T[alike]]
    centres[:, alike], scales[:, alike] = centres[0, alike], scales[0, alike]
    own = np.flatnonzero(~alike)
    standard = [((_thinned(values[done[k]]) - centres[k]) / scales[k])[:, own] for k in order]
    last, p = _root(standard[-1], 1), len(own)
    mixing = np.zeros((len(done), len(alike), len(alike)))
    mixing[:, own[:, None], own] = [_root(each, -1) @ last - np.eye(p) for each in standard]
    optimism = float(np.sqrt(1 + (p + 3) / min(map(len, standard))))
    found = States(centres[order], scales[order], columns, np.full(SLOTS, -1), mixing, optimism)
    if ticks is not None:
        found.timetable[:] = _timetable(found.of([values[:, j] for j in columns], None), ticks)
    return found


def _root(standard: Floats, power: int) -> Floats:
    """The square root of the correlation matrix, or its inverse; shrunk if the rows are few."""
    rows = standard[(np.abs(standard) <= NEAR).all(axis=1)]
    (n, p), products = rows.shape, rows.T @ rows
    products += np.eye(p) * (p * p / max(n, 1) + 1e-6 * n)
    sizes = np.sqrt(products.diagonal())
    values, vectors = np.linalg.eigh(products / np.outer(sizes, sizes))
    return np.asarray(vectors * values ** (power / 2) @ vectors.T)


def _thinned(values: Floats) -> Floats:
    return values[:: 1 + len(values) // _MOST_ROWS]


def _moments(values: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and deviation, without its far cells."""
    centre, scale = univariate_mcd(values)
    near = np.ma.masked_where(~(np.abs(values - centre) <= NEAR * scale), values)
    return near.mean(axis=0).filled(0), near.std(axis=0).filled(0)


def _split(column: Floats, rows: Mask) -> tuple[float, float] | None:
    """How well a column's best cut (Otsu's) separates two states of some rows, and that cut."""
    ordered = np.sort(_thinned(column[rows & ~np.isnan(column)]))
    n = len(ordered)
    fewest = max(_FEWEST_ROWS, int(_LEAST_SHARE * n * len(column) / max(rows.sum(), 1)))
    if n < 2 * fewest:
        return None
    bounded = ordered.clip(ordered[fewest // 2], ordered[-1 - fewest // 2])
    sizes = np.arange(1, n)
    cut = 1 + int((np.cumsum(bounded - bounded.mean())[:-1] ** 2 / (sizes * (n - sizes))).argmax())
    if not fewest <= cut <= n - fewest:
        return None
    (low, middle, high), (low2, middle2, high2) = (
        np.quantile(side, [0.16, 0.5, 0.84]) for side in (ordered[:cut], ordered[cut:])
    )
    gap = middle2 - middle
    separation = gap / max((high - low + high2 - low2) / 2, 1e-9 * gap, 1e-300)
    between = np.mean(np.abs(ordered - (middle + middle2) / 2) < gap / 5)
    value = float(ordered[cut - 1] + ordered[cut]) / 2
    if separation < _SEPARATION or between > _BETWEEN:
        return None
    sides = rows & (column <= value), rows & (column > value)
    return (float(separation), value) if all(map(_recurs, sides)) else None


def _recurs(rows: Mask) -> bool:
    """Whether the rows come in several visits, which last longer than those of scattered rows."""
    edges = np.flatnonzero(np.diff(rows, prepend=False, append=False))
    lengths = edges[1::2] - edges[::2]
    lasting = lengths[lengths >= _SHORTEST_VISIT]
    by_chance = 1 / max(1 - rows.mean(), 1e-9)
    often = len(lasting) >= _FEWEST_VISITS and lasting.sum() >= 0.9 * lengths.sum()
    return bool(often and lengths.mean() > 2 * by_chance)


def _timetable(states: Rows, ticks: Rows) -> Rows:
    """Where the time of day nearly decides the state: that of each slot but those by a change."""
    counts = np.zeros((SLOTS, states.max() + 1))
    np.add.at(counts, (ticks % SLOTS, states), 1)
    days = np.bincount(np.unique(ticks) % SLOTS, minlength=SLOTS)
    off = len(states) - counts.max(axis=1).sum()
    if off > _OFF_TIMETABLE * (len(states) - counts.sum(axis=0).max()):
        return np.full(SLOTS, -1)
    seen = np.flatnonzero(days)
    own = counts[seen]
    due = np.where(own.max(axis=1) >= 0.9 * own.sum(axis=1), own.argmax(axis=1), -1)
    steady = np.logical_and.reduce([np.roll(due, shift) == due for shift in (-2, -1, 1, 2)])
    timetable = np.full(SLOTS, -1)
    timetable[seen] = np.where(steady & (days[seen] >= _FEWEST_VISITS), due, -1)
    return timetable
