"""Robust estimates of rows that have gaps, ties and groups.

An MCD picks the first rows. Their moments are then found by EM and the far rows dropped, over and
over. Each group does the same, and borrows the covariance that is pooled over all groups.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mahaviz.spec import ESTIMATORS, Method
from mahaviz.stats.calibrated import CalibratedEstimate
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.coarseness import column_medians, noise_levels, robust_spread, standard_units
from mahaviz.stats.estimates import Estimate, Floats, Mask, consistency_factor
from mahaviz.stats.estimators import fit_robust
from mahaviz.stats.gaps import filled, moments, observed_distances
from mahaviz.stats.laws import ScaledFLaw, StretchedLaw
from mahaviz.stats.mcd import support_size
from mahaviz.stats.reweighting import CALIBRATED
from mahaviz.stats.sampling import Rows
from mahaviz.stats.search.quick import quick_subset
from mahaviz.stats.tails import GAUSSIAN_FREEDOM, in_bulk

# With half of the rows, the MCD of a real table often settles on one dense part of it.
SUPPORT = 0.75
_SEARCH_ROWS = 1000
_NOISE_ROWS = 3000
_MOST_MISSING = 0.35  # a column that lacks more is left out of the search
_FAR = 5  # in standard deviations of such a column
_FARTHEST = 1e6  # the same; cells are clipped here for the search


@dataclass(frozen=True)
class Trimming:
    """How rows are dropped."""

    rate: float  # the share of Gaussian rows beyond the limit
    fade: float  # weights fall from 1 to 0 within this share of the limit
    reviews: int  # at most

    def weights(self, reach: Floats) -> Floats:
        """Of rows that lie at these shares of the limit."""
        return np.asarray(np.clip(0.5 + (1 - reach) / max(2 * self.fade, 1e-12), 0, 1))


# As the reweighted MCD does it.
SHARP = Trimming(0.005, 0, 2)
# The result hardly depends on the start, and changes little with any one row.
SMOOTH = Trimming(0.02, 0.15, 30)
# For ratings, where careless rows lie just beyond the others.
STRICT = Trimming(0.2, 0.15, 30)


@dataclass(frozen=True, eq=False)
class TrimmedFit:
    """An estimate, the rows on which it rests, and how much it knows."""

    estimate: Estimate
    weights: Floats  # of its rows: 1, 0, or between them near the limit
    mean_rows: float  # behind its location; infinity if that is fixed
    freedom: float  # of its covariance, borrowed rows included
    limit: float = np.inf  # rows were dropped if their left-out distance was beyond this
    strength: float = 0  # the number of rows that it counts for in a group that borrows from it
    trimming: Trimming = SHARP

    @property
    def kept(self) -> Mask:
        return self.weights > 0.5

    @property
    def gaussian_law(self) -> ScaledFLaw:
        """The law of a Gaussian row that it has not seen (Hotelling's)."""
        p = len(self.estimate.location)
        freedom = max(self.freedom - p + 1, 1)
        scale = np.sqrt((1 + 1 / self.mean_rows) * self.freedom / freedom)
        return ScaledFLaw(p, freedom, float(scale))

    def left_out(self, rows: Floats, tail: ScaledFLaw | None = None) -> Floats:
        """The distance of each of its rows from the estimate that the others would give."""
        distances = observed_distances(rows, self.estimate, tail or self.gaussian_law)
        return self.without_each(distances**2)

    def without_each(self, squared: Floats) -> Floats:
        """The same, from the squares of their distances from this estimate."""
        lever = 1 / (1 - self.weights / self.mean_rows)
        spare = np.maximum(self.freedom - self.weights * lever * squared, 1e-3)
        return np.asarray(lever * np.sqrt(squared * (self.freedom - self.weights) / spare))

    def calibrated(self, tail: ScaledFLaw | None = None) -> CalibratedEstimate:
        """With the laws for Gaussian rows or, given one, for rows with that tail."""
        law = self.gaussian_law
        if tail:
            law = ScaledFLaw(law.p, min(law.freedom, tail.freedom), law.scale * tail.scale)
        # A fitted row lies nearer than its left-out distance, unless it was dropped.
        last = min(self.limit * (1 + self.trimming.fade), law.cutoff(1e-16))
        sources = np.geomspace(min(law.cutoff(0.9), last / 2), last, 24)
        weights = self.trimming.weights(sources / self.limit * (1 - 1e-9))
        lever = 1 / (1 - weights / self.mean_rows)
        spare = lever**2 * (self.freedom - weights) + weights * lever * sources**2
        targets = np.log(sources**2 * self.freedom / spare) / 2
        sources, targets = np.log(sources).tolist(), targets.tolist()
        jump = [sources[-1] + 1e-3] if np.isfinite(self.limit) else []
        own = StretchedLaw(law.p, law, (*sources, *jump), (*targets, *jump))
        return CalibratedEstimate(self.estimate, own, law)


@dataclass(frozen=True, eq=False)
class TrimmedFitter:
    """`noise` is added to each column's deviation, so that no tie or relation is singular."""

    noise: Floats
    method: Method
    trimming: Trimming = SHARP

    def robust_groups(
        self, rows: Floats, members: Mapping[int, Rows]
    ) -> tuple[TrimmedFit, dict[int, TrimmedFit]]:
        """The fit of the groups' rows about their own centres, and each group's."""
        moved = about_centres(rows, members, self.method.assume_centered)
        pooled = self.robust_fit(moved, groups=len(members))
        sizes = [len(own) for own in members.values()]
        pooled = replace(pooled, strength=_strength(pooled, moved, sizes))
        return pooled, {k: self.robust_fit(rows[own], pooled) for k, own in members.items()}

    def robust_fit(
        self, rows: Floats, prior: TrimmedFit | None = None, groups: int = 0
    ) -> TrimmedFit:
        """The rows' estimate. `groups` counts the centres that were already taken from them."""
        (n, p), centred = rows.shape, self.method.assume_centered
        location = np.zeros(p) if centred else column_medians(rows[:_NOISE_ROWS])
        location = np.where(np.isnan(location), prior.estimate.location if prior else 0, location)
        if prior and (n < enough_rows(p) or np.isnan(rows).all(axis=0).any()):
            estimate = Estimate(location, prior.estimate.covariance)
            distances = observed_distances(rows, estimate, prior.gaussian_law)
            kept = distances <= max(prior.limit, np.median(distances))
        elif ESTIMATORS[self.method.method].cells:
            return self._cellwise(rows)
        else:
            spread = np.hypot(robust_spread(rows[:_NOISE_ROWS] - location), self.noise)
            estimate = Estimate(location, np.diag(spread**2))
            kept = self._search((rows - location) / spread, self.noise / spread)
        return self.reviewed(rows, kept, estimate, prior, groups)

    def reviewed(
        self,
        rows: Floats,
        kept: Mask,
        start: Estimate,
        prior: TrimmedFit | None = None,
        groups: int = 0,
    ) -> TrimmedFit:
        """Fit the kept rows, drop the far ones and take back the near ones, and so on."""
        (n, p), counts = rows.shape, np.count_nonzero(~np.isnan(rows), axis=1)
        fit, trimming = (
            self.plain_fit(rows, kept & (counts > 0), start, prior, groups),
            self.trimming,
        )
        # A small group's median distance says little, so the borrowed rows count here too.
        share = n / (n + prior.strength) if prior else 1
        # The far quantiles of chi-square are about proportional to its freedom plus 8.
        for_gaps = (p + 8) / (counts + 8)
        for _ in range(trimming.reviews):
            squared = fit.estimate.distances(filled(rows, fit.estimate)) ** 2
            distances = fit.without_each(squared * for_gaps)
            middle, far = fit.gaussian_law.cutoffs([0.5, trimming.rate])
            median = np.median(distances[counts > 0]) if counts.any() else 0
            limit = max(
                max(median / middle, 1) ** share * far, median * 1.001 / (1 - trimming.fade)
            )
            weights = trimming.weights(distances / limit) * (counts > 0)
            if change := np.abs(weights - fit.weights).sum():
                fit = self.plain_fit(rows, weights, fit.estimate, prior, groups)
            # In a large table, less than this is lost in the sampling error.
            if change < 0.02 + n * min(n / 5e5, 0.006):
                break
        covariance = fit.estimate.covariance * consistency_factor(p, 1 - trimming.rate)
        estimate = Estimate(fit.estimate.location, covariance)
        return replace(fit, estimate=estimate, limit=float(limit), trimming=trimming)

    def plain_fit(
        self,
        rows: Floats,
        kept: Mask | Floats,
        start: Estimate,
        prior: TrimmedFit | None = None,
        groups: int = 0,
    ) -> TrimmedFit:
        """The moments of the kept rows, drawn towards the prior's covariance."""
        cells, centred = rows if kept.all() else rows[kept > 0], self.method.assume_centered
        weights = None if kept.dtype == bool else kept[kept > 0].astype(float)
        if not len(cells):
            return TrimmedFit(start, kept.astype(float), 2, len(start.location) + 1)
        m, p, borrowed = float(kept.sum()), cells.shape[1], prior.strength if prior else 0
        own = max(m - max(groups, 1) * (not centred), 1)
        added = np.diag(own * self.noise**2) + (
            borrowed * prior.estimate.covariance if prior else 0
        )
        estimate = moments(cells, start, added, own + borrowed, centred, weights)
        seen = 1 - np.isnan(cells).mean()
        # A covariance rests on the rows that have both of its columns.
        freedom = max(own * seen**2 + borrowed, p + 1)
        return TrimmedFit(
            estimate, kept.astype(float), np.inf if centred else max(m * seen, 2), freedom
        )

    def _search(self, standard: Floats, noise: Floats) -> Mask:
        """The rows that the reweighted MCD keeps, with gaps at the medians."""
        if len(standard) < standard.shape[1] + 2:
            return np.ones(len(standard), dtype=bool)
        missing = np.isnan(standard)
        lacking, cells = missing.mean(axis=0), np.nan_to_num(standard).clip(-_FARTHEST, _FARTHEST)
        used = lacking <= max(_MOST_MISSING, lacking.min())
        near = _near(standard.clip(-_FARTHEST, _FARTHEST)) | bool(self.method.support_fraction)
        near &= (np.abs(cells[:, ~used]) < _FAR).all(axis=1)
        if np.count_nonzero(near) < 2 * (len(used) + 1):
            near[:] = True
        cells = cells[:, used]
        cells += np.random.default_rng(0).normal(size=cells.shape) * noise[used]
        searched = np.flatnonzero(near)[:_SEARCH_ROWS]
        method = replace(self.method, support_fraction=self.method.support_fraction or SUPPORT)
        fit = fit_robust(cells[searched], method)
        found = fit.robust(CALIBRATED)
        kept = near & (found.estimate.distances(cells) < found.law.cutoff(0.05))
        kept[searched] = fit.kept(CALIBRATED)
        return kept

    def _cellwise(self, rows: Floats) -> TrimmedFit:
        """A cellwise estimate is final: it has used the good cells of every row."""
        jitter = np.random.default_rng(0).normal(size=rows.shape) * self.noise
        estimate = fit_robust(rows + jitter, self.method).robust(CALIBRATED).estimate
        n, p = rows.shape
        plain = Estimate(estimate.location, estimate.covariance)
        limit = ScaledFLaw(p, GAUSSIAN_FREEDOM).cutoff(SHARP.rate)
        kept = observed_distances(rows, plain, ScaledFLaw(p, GAUSSIAN_FREEDOM)) <= limit
        return TrimmedFit(
            plain, kept.astype(float), np.inf if self.method.assume_centered else n, n - 1, limit
        )


def quick_weights(rows: Floats) -> Floats:
    """Each complete row's weight in a trimmed fit that starts from a quick search."""
    centre, spread, noise = standard_units(rows)
    standard = ((rows - centre) / spread).clip(-_FARTHEST, _FARTHEST)
    near = _near(standard)
    h = support_size(int(near.sum()), len(centre), SUPPORT)
    near[near] = quick_subset(standard[near], noise / spread, h)
    fitter = TrimmedFitter(noise / spread, Method(), SMOOTH)
    return fitter.reviewed(standard, near, Estimate(centre * 0, np.eye(len(centre)))).weights


def _near(standard: Floats) -> Mask:
    """All rows but a cluster that is plainly apart, which could draw in the MCD if it is tight."""
    present = np.maximum(np.count_nonzero(~np.isnan(standard), axis=1), 1)
    near = in_bulk(np.sqrt(np.nansum(standard**2, axis=1) / present))
    return near if near.sum() >= 2 * (standard.shape[1] + 1) else np.ones_like(near)


def trimmed_fitter(
    rows: Floats, members: Mapping[int, Rows], method: Method, trimming: Trimming = SHARP
) -> TrimmedFitter:
    """A fitter with the noise that suits these rows and groups."""
    moved = about_centres(rows, members, centred=False) if members else rows
    rows, moved = (each[:: len(each) // _NOISE_ROWS + 1] for each in (rows, moved))
    noise = noise_levels(rows, robust_spread(moved - column_medians(moved)))
    return TrimmedFitter(noise, method, trimming)


def about_centres(
    rows: Floats,
    members: Mapping[int, Rows],
    centred: bool,
    centre: Callable[[Floats], Floats] = column_medians,
) -> Floats:
    """The groups' rows, each group moved so that its centre is that of them all."""
    parts = [rows[own] for own in members.values()]
    together = np.concatenate(parts)
    if centred:
        return together
    return np.concatenate([part - centre(part) for part in parts]) + centre(together)


def _strength(pooled: TrimmedFit, moved: Floats, sizes: Sequence[int]) -> float:
    """How many rows the pooled covariance is worth to a group: more if the groups are alike.

    This is empirical Bayes: the groups' covariances are taken as drawn from an inverse Wishart law
    about the pooled one, whose degrees of freedom are those of greatest marginal likelihood.
    """
    p, estimate = moved.shape[1], pooled.estimate
    least = min(2 * p + 4, pooled.freedom)  # enough to fix a covariance alone
    options = np.geomspace(least, max(pooled.freedom / 2, least), 12)
    root = np.linalg.cholesky(estimate.covariance / np.outer(estimate.spread, estimate.spread))
    white = np.linalg.solve(
        root, ((filled(moved, estimate) - estimate.location) / estimate.spread).T
    ).T
    # The rows that the pooled fit kept would hide how much wider some groups are.
    near = np.linalg.norm(white, axis=1) < 2 * pooled.limit
    ends, likelihood = np.cumsum(sizes)[:-1], np.zeros(len(options))
    for rows, kept in zip(np.split(white, ends), np.split(near, ends), strict=True):
        if (m := np.count_nonzero(kept) - 1) > 0:
            squares = np.linalg.svd(rows[kept] - rows[kept].mean(axis=0), compute_uv=False) ** 2
            likelihood += special.multigammaln((options + m) / 2, p) - m * p / 2 * np.log(options)
            likelihood -= special.multigammaln(options / 2, p)
            likelihood -= (options + m) / 2 * np.log1p(squares / options[:, None]).sum(axis=1)
    return float(options[likelihood.argmax()])
