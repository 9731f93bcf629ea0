"""A MEWMA chart (Lowry, Woodall, Champ and Rigdon 1992) whose limit allows for dependent rows.

Each row is turned into factors that are uncorrelated both within a row and between neighbours
(Switzer and Green's autocorrelation factors). The statistic is the distance of their exponential
average from zero, each factor weighed by how much its own average varies in the reference.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mahaviz.stats.autocorrelation import BLOCKS, OUTLIER_RATE
from mahaviz.stats.estimates import Floats
from mahaviz.stats.kernels.series.accumulating import NUMBER, OPEN, RUN, accumulate
from mahaviz.stats.laws import ChiSquareLaw, ScaledFLaw

# A long memory finds a small shift soonest. Where the process moves slowly by itself, it would add
# up that movement too, so the memory is shorter there.
_STEADY_GAIN, _MOVING_GAIN = 0.05, 0.1
_MOVING = 0.3  # the correlation between neighbours from which it does
# For each gain, the rows that a false alarm has beyond the limit, on average and at least.
_ROWS_BEYOND = {_STEADY_GAIN: 2.5, _MOVING_GAIN: 1}
_ROWS_PER_COLUMN = 5
_MOST_ROWS = 50_000  # the latest ones
_LEAST_EIGENVALUE = 1e-9
_CHANCE = 3  # standard errors, within which an estimate is taken for that of independent rows
_MATCHED = 0.25  # the share of held-out rows at which the law is matched; one odd block has no say
# A reference shows less than a slow process's whole range, and a short one much less. So the
# variance that dependence adds counts 1 + _SHORT / rows times, within these bounds.
_SHORT, _SLOW_MARGINS = 1600, (1.5, 5)
_FOLLOWED_MARGIN = 3  # for the variance of a column that is followed
_SLOW_ERROR = 0.15  # at most, as a share of an average's variance
_RUNS_SHARE = 0.1  # of the false alarms, for runs of far rows


@dataclass(frozen=True, eq=False)
class Chart:
    gain: float  # the weight of a new row in the averages
    centre: Floats
    whitening: Floats  # from centred columns to factors
    weights: Floats  # the inverse variances of the factors' averages
    law: ScaledFLaw  # of the statistic on sound rows
    correlation: float  # between neighbours, in the factor that has most

    def limit(self, interval: float) -> float:
        """For about one false alarm in so many rows, or fewer."""
        return self.law.cutoff(_ROWS_BEYOND.get(self.gain, 1) / interval)

    def row_rate(self, interval: float) -> float:
        """How rare each of three rows in a row must be to raise an alarm.

        Three values of a Gaussian AR(1) series are as rare as 1 + 2 (1 - r) / (1 + r) independent
        ones, to the first order. Real excursions last longer, hence the root.
        """
        r = np.sqrt(self.correlation)
        worth = 1 + (RUN - 1) * (1 - r) / (1 + r)
        return float((_RUNS_SHARE / interval) ** (1 / worth))

    def factors(self, rows: Floats) -> Floats:
        """A gap counts as the centre."""
        gaps = np.clip(rows - self.centre, -1e140, 1e140)
        gaps[np.isnan(gaps)] = 0
        return np.ascontiguousarray(gaps @ self.whitening)

    def departures(self, factors: Floats) -> Floats:
        """Each column's departure from what the others predict, in the deviation of that."""
        return np.asarray(factors @ self.whitening.T / np.linalg.norm(self.whitening, axis=1))


class Accumulator:
    """A chart along one series. Its results do not depend on how the rows are cut into batches."""

    def __init__(self, chart: Chart, limit: float = np.inf) -> None:
        self.chart, p = chart, len(chart.weights)
        large = ChiSquareLaw(p).cutoff(OUTLIER_RATE)
        self._limits = np.square([large, chart.law.cutoff(0.5), limit])
        self._averages, self._counts = np.zeros((3, p)), np.zeros(7)

    @property
    def open(self) -> int:
        """The number of the alarm that is on, or 0."""
        return int(self._counts[NUMBER] * self._counts[OPEN])

    def feed(
        self, rows: Floats, farness: NDArray[np.int8]
    ) -> tuple[Floats, NDArray[np.intp], Floats]:
        """See `accumulate`. The statistic is not squared here."""
        chart, state = self.chart, (self._limits, self._averages, self._counts)
        squares, marks, shifts = accumulate(
            chart.factors(rows), chart.weights, farness, chart.gain, *state
        )
        return np.sqrt(squares), marks, shifts


def fit_chart(rows: Floats, centres: Floats, optimism: float = 1) -> Chart | None:
    """Fit to the rows that the robust estimate finds regular. None if they are too few.

    `centres` is NaN but for the columns that are followed, whose trend may stop at any time.
    `optimism` is how much wider than these rows' the spread of new ones is known to be.
    """
    rows, followed = rows[-_MOST_ROWS:], ~np.isnan(centres)
    n, p = rows.shape
    if n < max(_ROWS_PER_COLUMN * p, 6 * BLOCKS) or not rows.std(axis=0).all():
        return None
    chart = _estimated(rows, centres, _STEADY_GAIN)
    if followed.any() or chart.correlation > _MOVING:
        chart = _estimated(rows, centres, _MOVING_GAIN)
    independent = chart.gain / (2 - chart.gain)  # the variance of the average of such rows
    law, variances = chart.law, 1 / chart.weights
    if (variances > 1.001 * independent).any():
        held = [
            _statistics(
                _estimated(np.delete(rows, block, axis=0), centres, chart.gain), rows[block]
            )
            for block in np.array_split(np.arange(n), BLOCKS)
        ]
        wider = np.quantile(np.concatenate(held), 1 - _MATCHED) / law.cutoff(_MATCHED)
        law = replace(law, scale=law.scale * max(float(wider), 1))
    loadings = (np.linalg.inv(chart.whitening * rows.std(axis=0)[:, None])) ** 2
    wandering = loadings[:, followed].sum(axis=1) / loadings.sum(axis=1)
    margin = np.clip(1 + _SHORT / n, *_SLOW_MARGINS)
    variances = independent + margin * (variances - independent)
    variances *= (1 + (_FOLLOWED_MARGIN - 1) * wandering) * optimism**2
    # The error of a fitted cycle or state changes slowly, so averaging does not shrink it.
    variances += min(optimism**2 - 1, _SLOW_ERROR * independent)
    return replace(chart, weights=1 / variances, law=law)


def _estimated(rows: Floats, centres: Floats, gain: float) -> Chart:
    (n, p), independent = rows.shape, gain / (2 - gain)
    centre = np.where(np.isnan(centres), rows.mean(axis=0), centres)
    scale = np.sqrt(np.mean((rows - centre) ** 2, axis=0))
    scale[scale == 0] = 1
    standard = (rows - centre) / scale
    values, vectors = np.linalg.eigh(standard.T @ standard / (n - 1))
    whitening = vectors / np.sqrt(values.clip(min=_LEAST_EIGENVALUE))
    white = standard @ whitening
    lagged = white[1:].T @ white[:-1] / n
    correlations, vectors = np.linalg.eigh((lagged + lagged.T) / 2)
    # The eigenvalues of independent rows spread up to sqrt(2 p / n).
    correlations[correlations < (np.sqrt(2 * p) + _CHANCE - 1) / np.sqrt(n)] = 0
    decay = (1 - gain) * correlations
    variances = independent * (1 + decay) / (1 - decay)
    seen = np.mean(_averaged(white @ vectors, gain) ** 2, axis=0)
    dependent = (correlations > 0) | (seen > variances * (1 + _CHANCE / np.sqrt(n * gain / 2)))
    variances = np.where(dependent, np.maximum(variances, seen), variances)
    # The centre is estimated too, and its error stays in every average.
    variances += dependent * (1 + correlations) / (1 - correlations) / n
    law = ScaledFLaw(p, n - p, float(np.sqrt((n + 1 / independent) / (n - p))))
    most = float(correlations.max())
    return Chart(gain, centre, whitening @ vectors / scale[:, None], 1 / variances, law, most)


def _averaged(factors: Floats, gain: float) -> Floats:
    """Exponential averages, by doubling the number of rows that they reach back over."""
    averages, lag = gain * factors, 1
    while lag < min(len(factors), 20 / gain):
        averages[lag:] += (1 - gain) ** lag * averages[:-lag]
        lag *= 2
    return averages


def _statistics(chart: Chart, rows: Floats) -> Floats:
    return Accumulator(chart).feed(rows, np.zeros(len(rows), np.int8))[0]
