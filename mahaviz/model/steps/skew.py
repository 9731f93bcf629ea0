"""Choose each column's transformation from a short list.

The first guess is the one under which the centre of the column looks most Gaussian (Raymaekers and
Rousseeuw 2024). It is revised by Box and Cox's (1964) likelihood, on the rows of a robust fit.
"""

from collections.abc import Sequence
from types import NoneType

import numpy as np
from scipy import special

from mahaviz.caching import cached_property
from mahaviz.model.transformations import BoxCox, ShiftedLog, Transformation, YeoJohnson
from mahaviz.stats.coarseness import column_medians, robust_spread
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows
from mahaviz.stats.trimmed import SUPPORT, quick_weights
from mahaviz.stats.valleys import beyond_valleys

_STRAYS = 0.02  # the share of zero or negative values that a positive column may have
_FEWEST_ROWS = 20
_LEVELS = np.linspace(0.04, 0.96, 24)
# These were chosen with benchmarks/real_tables.py.
_EVIDENCE = 3.5  # the log-likelihood by which a transformation must win
_MOST_COUNTED = 300  # more rows are no more evidence, so that a trifling skew is left alone
_FEW_ROWS = 60  # in fewer, a handful of outliers looks just like skew, so the evidence must be more
_SHIFT_COST = 0.15  # for each row; a shifted logarithm could fold a cluster of outliers in
_ORIGINS = 0.15, 0.7  # of shifted logarithms: below the lowest values, in their gap to the median
_TUKEY = 0.5  # the constant of the bounded loss, as in the paper
_REVISIONS = 2
_MOST_REGRESSORS = 60
_EXACT = 1e-4  # a residual with this share of its column's variance cannot become more exact


class Options:
    """Every candidate of every column, side by side. A *choice* has the place of one for each."""

    def __init__(self, rows: Floats, movable: Sequence[bool]) -> None:
        lists = [candidates(c) if ok else [None] for c, ok in zip(rows.T, movable, strict=True)]
        self.shapes = [shape for each in lists for shape in each]
        self.owner = np.repeat(np.arange(len(lists)), [len(each) for each in lists])
        self.as_is: Rows = np.searchsorted(self.owner, np.arange(len(lists)))
        self.cells = np.asfortranarray(rows[:, self.owner])
        self.log_slopes = np.zeros_like(self.cells)
        for k, shape in enumerate(self.shapes):
            if shape:
                self.log_slopes[:, k] = shape.log_slope(self.cells[:, k])
                self.cells[:, k] = shape.forward(self.cells[:, k])
        # A transformation that is hard to read must win by more.
        self.costs = _EVIDENCE * np.array(
            [{NoneType: 0, BoxCox: 1}.get(type(s), 2) for s in self.shapes]
        )

    @cached_property
    def apart(self) -> Mask:
        """The cells of each column that lie beyond a valley, as they are or in logarithms."""
        forms = ({j, k} for j, k in zip(self.as_is, self.logged, strict=True))
        return np.column_stack([beyond_valleys(self.cells[:, list(each)]) for each in forms])

    @property
    def strays(self) -> Mask:
        """Those of them that are few enough in their column for a trimmed fit to drop."""
        return np.asarray(self.apart & (self.apart.mean(axis=0) < 1 - SUPPORT))

    @property
    def logged(self) -> Rows:
        """The choice of the logarithm wherever it is a candidate."""
        choice = self.as_is.copy()
        for k, shape in enumerate(self.shapes):
            if type(shape) is BoxCox and not shape.power:
                choice[self.owner[k]] = k
        return choice

    def transformations(self, choice: Rows) -> dict[int, Transformation]:
        return {j: shape for j, k in enumerate(choice) if (shape := self.shapes[k])}

    def chosen(self, groups: Rows) -> Rows:
        """The choice under which the bulk is nearest a Gaussian within each row's group."""
        if len(self.shapes) == len(self.as_is):
            return self.as_is
        cells, codes = self.cells.copy(order="F"), np.unique(groups)
        for code in codes if len(codes) > 1 else ():
            cells[groups == code] -= column_medians(cells[groups == code])
        cells -= column_medians(cells)
        spread = robust_spread(cells)
        spread[spread == 0] = 1
        cells = (cells / spread).clip(-1e5, 1e5)
        slopes = self.log_slopes - np.log(spread)
        costs = self.costs / min(len(cells), _MOST_COUNTED)
        costs *= max(_FEW_ROWS / len(cells), 1) ** 2
        costs += _SHIFT_COST * np.array([type(shape) is ShiftedLog for shape in self.shapes])
        bulk = np.where(self.apart[:, self.owner], np.nan, cells)
        bulk -= column_medians(bulk)
        choice = self._best(-_misfit(bulk / np.maximum(robust_spread(bulk), 1e-9)) - costs)
        cells[self.strays[:, self.owner]] = np.nan
        p, complete = len(choice), ~np.isnan(cells).any(axis=1)
        enough = np.count_nonzero(complete) >= max(5 * p + len(codes), len(cells) / 4)
        for _ in range(_REVISIONS):
            before = choice
            if enough and p <= _MOST_REGRESSORS:
                weights = quick_weights(cells[complete][:, choice])
                choice = self._jointly(cells[complete], slopes[complete], weights, costs, choice)
            else:
                weights = (np.abs(cells[:, choice]) < 3)[:, self.owner].astype(float)
                choice = self._best(_alone(cells, slopes, weights) - costs)
            if np.array_equal(choice, before):
                break
        return choice

    def _best(self, scores: Floats) -> Rows:
        """The choice of each column's highest score, or the first of several."""
        return np.lexsort((-scores.round(9), self.owner))[self.as_is]

    def _jointly(
        self, cells: Floats, slopes: Floats, weights: Floats, costs: Floats, start: Rows
    ) -> Rows:
        """The best of the choices that one change at a time reaches from a few starts.

        Columns that nearly copy each other hold each other to one transformation, hence several.
        """
        weights = weights / max(weights.sum(), 1e-9)
        gaps = cells - weights @ cells
        products = (gaps.T * weights) @ gaps
        products += np.diag(_EXACT * products.diagonal() + 1e-12)
        own = weights @ slopes - costs
        ends = [self._climb(products, own, each) for each in (start, self.as_is, self.logged)]
        sizes = [np.linalg.slogdet(products[np.ix_(each, each)])[1] / 2 for each in ends]
        return ends[int(np.argmax([own[each].sum() for each in ends] - np.array(sizes)))]

    def _climb(self, products: Floats, own: Floats, choice: Rows) -> Rows:
        choice, every = choice.copy(), np.arange(len(own))
        for _ in range(3 * len(choice)):
            precision = np.linalg.inv(products[np.ix_(choice, choice)])
            slopes = precision @ products[choice]
            # Each candidate's variance given the chosen forms of the other columns.
            left = products.diagonal() - np.einsum("jk,jk->k", slopes, products[choice])
            left += slopes[self.owner, every] ** 2 / precision.diagonal()[self.owner]
            scores = own - np.log(np.maximum(left, 1e-300)) / 2
            gains = scores - scores[choice][self.owner]
            if gains.max() < 1e-6:
                break
            choice[self.owner[gains.argmax()]] = gains.argmax()
        return choice


def candidates(column: Floats) -> list[Transformation | None]:
    """What may suit a column, after None for leaving it alone. None of them depends on its unit."""
    values = np.sort(column[~np.isnan(column)])
    if len(values) < _FEWEST_ROWS:
        return [None]
    low, first, centre, third = np.interp(
        np.array([0.01, 0.25, 0.5, 0.75]) * (len(values) - 1), np.arange(len(values)), values
    ).tolist()
    if not first < centre < third:
        return [None]
    found: list[Transformation | None] = [None]
    if np.mean(values < 0) <= _STRAYS:
        positive = values[values > 0]
        floor = float(positive[0]) / (100 if len(positive) == len(values) else 1)
        shift = float(np.median(positive)) / 10 if np.mean(values <= 0) > _STRAYS else 0.0
        found += [BoxCox(0.5, floor), BoxCox(0, shift or floor, shift)]
    else:
        found += [YeoJohnson(power, centre, (third - first) / 1.349) for power in (0.5, 0)]
    found += [ShiftedLog(0, k * (centre - low) / 2, k * (centre - low) - low) for k in _ORIGINS]
    return found + [YeoJohnson(power, centre, (third - first) / 1.349) for power in (1.5, 2)]


def _misfit(standard: Floats) -> Floats:
    """How far each column's quantiles lie from a Gaussian's, by Tukey's bounded loss."""
    ordered, counts = np.sort(standard, axis=0), np.count_nonzero(~np.isnan(standard), axis=0)
    places = np.outer(_LEVELS, np.maximum(counts - 1, 0))
    below, part = places.astype(int), places % 1
    quantiles = np.take_along_axis(ordered, below, 0) * (1 - part)
    quantiles += np.take_along_axis(ordered, np.minimum(below + 1, counts - 1), 0) * part
    misses = np.nan_to_num(quantiles - special.ndtri(_LEVELS)[:, None]) / _TUKEY
    return np.asarray(1 - np.mean((1 - np.minimum(misses**2, 1)) ** 3, axis=0))


def _alone(cells: Floats, slopes: Floats, weights: Floats) -> Floats:
    """A row's log-likelihood under each column's own Gaussian, up to a constant."""
    weights = weights / np.maximum(weights.sum(axis=0), 1)
    cells = np.nan_to_num(cells)
    variance = (weights * (cells - (weights * cells).sum(axis=0)) ** 2).sum(axis=0)
    return np.asarray((weights * np.nan_to_num(slopes)).sum(axis=0) - np.log(variance + 1e-12) / 2)
