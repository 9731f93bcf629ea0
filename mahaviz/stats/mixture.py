"""Whether some rows are a Gaussian bulk, with outliers or without, or have another shape.

Three models are fitted by maximum likelihood, and compared by Akaike's criterion: a Gaussian, a
multivariate t (Lange, Little and Taylor 1989), and a Gaussian that is mixed with a smaller t
component (Peel and McLachlan 2000). The Gaussian part of the best one must then pass Mardia's
(1970) tests, and the other component must not look like the long side of a skewed cloud, or
like the tail of a t law.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mahaviz.stats.coarseness import standard_units
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.mcd import support_size
from mahaviz.stats.search.quick import quick_subset

_FREEDOMS = np.array([2, 3, 4, 6, 10, 20, 60])
_GAUSSIAN = 1e6  # degrees of freedom
_MOST_STEPS = 30
_CLOUD_FREEDOM, _CLOUD_STEPS = 8, 15
_HEAVY_FREEDOM, _HEAVY_STEPS = 6, 5
_SETTLED = 3e-4  # the gain in a row's log-likelihood at which EM stops
_LEVEL = 0.002  # of each test of shape
_SKEW_ROWS = 600  # times 30 / p; the rows whose third moments are taken, which costs p cubed each
_FEW = 0.03  # outliers in this share of the rows need no evidence that they are not a tail
_TAIL = 0.16  # in up to this share they may be a heavy tail and a few outliers
# The overlap is the share of the outliers that could as well be rows of the bulk.
_MOST_OVERLAP, _APART = 0.35, 0.02
# Ratios of the outliers' variance to the bulk's. The second is in their longest direction.
_WIDER, _LONGER, _ALIKE = 6, 14, 2
_MARGINS = 1, 1.6  # for outliers that lie apart, and for those that overlap the bulk


@dataclass(frozen=True, eq=False)
class Shape:
    likelihood: float  # of the best model, less its parameters beyond a Gaussian's
    bulk: Estimate | None  # None if it is not Gaussian


@dataclass(frozen=True, eq=False)
class _Component:
    """A multivariate t law, and some rows under it."""

    centre: Floats
    scatter: Floats
    freedom: float
    white: Floats  # the rows in units in which the scatter is the identity
    squared: Floats
    log_size: float

    @property
    def log_densities(self) -> Floats:
        return _log_t(self.squared, self.freedom, len(self.centre)) - self.log_size

    @property
    def weights(self) -> Floats:
        return (self.freedom + len(self.centre)) / (self.freedom + self.squared)


def shape_of(rows: Floats, residuals: bool = False) -> Shape:
    """The rows are complete, and number at least three for each column.

    Among `residuals`, a wide component about the same centre is put down to uneven fits.
    """
    (n, p), (centre, spread, noise) = rows.shape, standard_units(rows)
    z, ridge = ((rows - centre) / spread).clip(-1e5, 1e5), np.diag((noise / spread) ** 2)
    every = np.ones(n)
    plain = _fitted(z, every, every, _GAUSSIAN, ridge)
    bulk, outliers, belong, mixed = _mixture(z, ridge, noise / spread)
    scores = (
        plain.log_densities.sum(),
        _single_t(z, ridge, bulk).log_densities.sum() - 1,
        mixed - p * (p + 3) / 2 - 1,
    )
    if (best := int(np.argmax(scores))) == 0:
        bulk, belong = plain, every
    margin = (scores[2] - max(scores[:2])) / (p * (p + 3) / 2 + 1)
    credible = belong.mean() > 1 - _FEW or _are_outliers(bulk, outliers, belong, margin, residuals)
    gaussian = credible and _looks_gaussian(z, bulk, belong)
    others = (1 - belong).sum()
    if gaussian and best and others < _TAIL * n and belong @ (1 - belong) > _APART * others:
        gaussian = _with_heavy_bulk(z, ridge, bulk, outliers, belong) < mixed
    found = Estimate(centre + bulk.centre * spread, bulk.scatter * np.outer(spread, spread))
    return Shape(float(scores[best] - n * np.log(spread).sum()), found if gaussian else None)


def _single_t(z: Floats, ridge: Floats, start: _Component) -> _Component:
    every, p, before = np.ones(len(z)), z.shape[1], -np.inf
    law = _fitted(z, every, 1 / (p + start.squared), 4, ridge)
    for step in range(_MOST_STEPS):
        freedom = _best_freedom(law.squared, every, p) if step % 3 == 1 else law.freedom
        law = _fitted(z, every, (freedom + p) / (freedom + law.squared), freedom, ridge)
        if step % 3 == 1:
            if (likelihood := law.log_densities.mean()) - before < _SETTLED:
                break
            before = likelihood
    return law


def _mixture(
    z: Floats, ridge: Floats, noise: Floats
) -> tuple[_Component, _Component, Floats, float]:
    """EM from the MCD: the two components, each row's chance of the first, and the likelihood."""
    n, p = z.shape
    subset = quick_subset(z, noise, support_size(n, p)).astype(float)
    squared = _fitted(z, subset, subset, _GAUSSIAN, ridge).squared
    squared *= special.chdtri(p, 0.5) / max(np.quantile(squared, 0.4), 1e-9)
    limit = special.chdtri(p, 0.005) * (1 + 2 * p / n) ** 2
    belong, weights = (squared < limit).clip(1e-6, 1 - 1e-3), 1 / (limit + squared)
    freedom, before, every = 4.0, -np.inf, np.ones(n)
    for step in range(_MOST_STEPS):
        if belong.mean() < 0.5:  # the MCD had settled on a tight cluster of outliers
            belong, weights = 1 - belong, 1 / (1 + np.einsum("ij,ij->i", z, z))
        bulk = _fitted(z, belong, every, _GAUSSIAN, ridge)
        outliers = _fitted(z, 1 - belong + 1e-9, weights, freedom, ridge, bulk.scatter)
        (belong, total), weights = _expected(bulk, outliers, belong), outliers.weights
        if step % 3 == 2:
            if total.mean() - before < 3 * _SETTLED:
                break
            before, freedom = total.mean(), _best_freedom(outliers.squared, 1 - belong + 1e-9, p)
    return bulk, outliers, belong, float(total.sum())


def _with_heavy_bulk(
    z: Floats, ridge: Floats, bulk: _Component, outliers: _Component, belong: Floats
) -> float:
    """The mixture's likelihood with a t law for the bulk."""
    bulk = replace(bulk, freedom=_HEAVY_FREEDOM)
    for _ in range(_HEAVY_STEPS):
        bulk = _fitted(z, belong, bulk.weights, bulk.freedom, ridge)
        belong, total = _expected(bulk, outliers, belong)
        others = 1 - belong + 1e-9
        outliers = _fitted(z, others, outliers.weights, outliers.freedom, ridge, bulk.scatter)
    return float(total.sum())


def _expected(bulk: _Component, outliers: _Component, belong: Floats) -> tuple[Floats, Floats]:
    """One E-step: each row's chance of the bulk, and its log-likelihood."""
    share = np.clip(belong.mean(), 0.5, 1 - 0.5 / len(belong))
    own = bulk.log_densities + np.log(share)
    total = np.logaddexp(own, outliers.log_densities + np.log1p(-share))
    return np.exp(own - total), total


def _fitted(
    z: Floats,
    belong: Floats,
    weights: Floats,
    freedom: float,
    ridge: Floats,
    like: Floats | None = None,
) -> _Component:
    """One M-step. With few rows, the scatter borrows the shape of `like`."""
    weights, p = belong * weights, z.shape[1]
    weights = weights / weights.sum()
    gaps = z - (centre := weights @ z)
    scatter = (gaps.T * weights) @ gaps
    if like is not None:
        own = belong.sum()
        size = (own * np.trace(np.linalg.solve(like, scatter)) / p + 2) / (own + 2)
        scatter = (own * scatter + (p + 2) * size * like) / (own + p + 2)
    root = np.linalg.cholesky(scatter := scatter + ridge)
    white = gaps @ np.linalg.inv(root).T
    squared, log_size = np.einsum("ij,ij->i", white, white), np.log(root.diagonal()).sum()
    return _Component(centre, scatter, freedom, white, squared, log_size)


def _log_t(squared: Floats, freedom: Floats | float, p: int) -> Floats:
    half = (freedom + p) / 2
    constant = (
        special.gammaln(half) - special.gammaln(freedom / 2) - p / 2 * np.log(freedom * np.pi)
    )
    return np.asarray(constant - half * np.log1p(squared / freedom))


def _best_freedom(squared: Floats, belong: Floats, p: int) -> float:
    """Of greatest likelihood, each with about the scale that suits it."""
    freedoms, scales = _FREEDOMS[:, None], np.ones((len(_FREEDOMS), 1))
    for _ in range(2):
        weights = 1 / (freedoms + squared / scales)
        scales = ((weights * squared) @ belong / (weights @ belong) / p)[:, None].clip(min=1e-9)
    likelihoods = (_log_t(squared / scales, freedoms, p) - p / 2 * np.log(scales)) @ belong
    return float(_FREEDOMS[likelihoods.argmax()])


def _are_outliers(
    bulk: _Component, others: _Component, belong: Floats, margin: float, residuals: bool
) -> bool:
    """Whether the second component surrounds the bulk, lies apart, or is a moved copy of it.

    `margin` is the mixture's lead over the other models, for each of its further parameters. A
    mixture can mimic skew too, so off the bulk's centre it must lead by more.
    """
    p, count = len(bulk.centre), (1 - belong).sum()
    overlap, shift = belong @ (1 - belong) / count, others.centre - bulk.centre
    if margin <= 0 or overlap > _MOST_OVERLAP:
        return False
    ratios = np.linalg.eigvals(np.linalg.solve(bulk.scatter, others.scatter)).real
    size = ratios.mean()
    # The likelihood-ratio statistics for another centre, and for another shape.
    moved = count * shift @ np.linalg.solve(others.scatter, shift)
    reshaped = count * (p * np.log(size) - 2 * (others.log_size - bulk.log_size))
    same_centre, same_shape = special.chdtrc([p, p * (p + 1) / 2], [moved, abs(reshaped)]) > _LEVEL
    if same_centre:
        return not residuals and bool(size > _WIDER or ratios.max() > _LONGER)
    if overlap < _APART:
        return margin > _MARGINS[0]
    return bool(margin > _MARGINS[1] and same_shape and size < _ALIKE)


def _looks_gaussian(z: Floats, bulk: _Component, belong: Floats) -> bool:
    """By Mardia's skewness and kurtosis, and by the mean of each column's Jarque-Bera statistic."""
    p, m = z.shape[1], belong.sum()
    white, near = (each[: max(_SKEW_ROWS * 30 // p, 5 * p)] for each in (bulk.white, belong))
    if p * p < len(white):
        squares = (white[:, :, None] * white[:, None, :]).reshape(len(white), -1)
        cubes = np.square((white.T * near) @ squares).sum()
    else:
        products = white @ white.T
        cubes = near @ (products * products * products) @ near
    due = p * (p + 2)
    excess = belong @ bulk.squared**2 / m - due * (m - 1) / (m + 1)
    statistics = cubes / near.sum() / 6, m * excess**2 / (8 * due)
    if special.chdtrc([due * (p + 1) / 6, 1], statistics).min() < _LEVEL:
        return False
    cells = (z - bulk.centre) / np.sqrt(bulk.scatter.diagonal())
    squares = cells * cells
    skewness, kurtosis = belong @ (squares * cells) / m, belong @ (squares * squares) / m - 3
    # The statistic's mean is 2, and in small samples its tail is much longer than chi-square's.
    return bool(m * np.mean(skewness**2 / 6 + kurtosis**2 / 24) < 2 + 12 / np.sqrt(p))


def two_components(
    z: Floats, noise: Floats, axes: int
) -> Iterator[tuple[Mask, Estimate, Estimate]]:
    """Mixtures of two t laws from several starts: the rows of the first, and both estimates.

    The starts are the MCD and its outliers, and the best cut across each of some principal axes.
    """
    n, clipped, ridge = len(z), z.clip(-6, 6), np.diag(noise**2)
    clipped -= clipped.mean(axis=0)
    along = (clipped @ np.linalg.eigh(clipped.T @ clipped)[1][:, ::-1][:, :axes]).T
    for start in [_mixture(z, ridge, noise)[2] > 0.5, *(each > _two_means(each) for each in along)]:
        belongs, weights = np.array([start, ~start]) + 1e-6, np.ones((2, n))
        for _ in range(_CLOUD_STEPS):
            pooled = _fitted(z, belongs[0], weights[0], _CLOUD_FREEDOM, ridge).scatter
            laws = [
                _fitted(z, belongs[k], weights[k], _CLOUD_FREEDOM, ridge, pooled) for k in (0, 1)
            ]
            logs = (
                np.array([law.log_densities for law in laws])
                + np.log(belongs.mean(axis=1))[:, None]
            )
            before, weights = belongs, np.array([law.weights for law in laws])
            belongs = np.exp(logs - np.logaddexp(*logs)) + 1e-9
            if np.abs(belongs - before).mean() < 1e-3:
                break
        yield belongs[0] > 0.5, *(Estimate(law.centre, law.scatter) for law in laws)  # type: ignore[misc]


def _two_means(values: Floats) -> float:
    """The cut that leaves the least variance within the two sides."""
    ordered, below = np.sort(values), np.arange(1, len(values))
    between = (ordered - ordered.mean()).cumsum()[:-1] ** 2 / (below * below[::-1])
    return float(ordered[between.argmax()])
