"""The calibrated rule: its reweighting, and the law of the distances that follow.

The reweighting takes back nearly every clean row, whatever subset it starts from. So the law is
close to exact ones, and a simulated table (`python -m benchmarks.make_calibration`) holds the rest.
"""

import math
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from mahaviz.stats.estimates import Estimate, Floats, Mask, Scatter, consistency_factor
from mahaviz.stats.laws import InSampleLaw, Law, OutOfSampleLaw, StretchedLaw
from mahaviz.stats.mcd import refit

TABLE = Path(__file__).with_name("calibration.csv")
# The table's axes: p, the subset's spare rows, and the rows left out for each spare row.
COLUMNS = (1, 2, 3, 5, 10, 25, 60, 200)
SPARE = (1, 2, 4, 6, 8, 12, 16, 24, 40, 80, 200, 1000)
LEFT_OUT = (0, 0.5, 0.75, 1)

_SETTLED = 1000  # a review that moves fewer than one row in so many is not worth a refit
_BODY = 8  # of the knots, those among the rows that are kept

# How the table is read. `python -m benchmarks.calibration_constants` gives the false-alarm rates
# with and without each of these, on other tables than those behind the table.
# More columns need more spare rows to behave alike: about as the square root of their number.
SHEAR = 0.5
# A kept row's correction beyond this has landed across the jump to the rows that are dropped.
BODY_CLIP = 0.02
# A few tables whose reweighting sticks set two tail knots, and interpolation overrates them. They
# count this much below ten columns, and from ten on.
DAMPING = 0.75, 0.5
# With too few rows the law is unsteady, so the odds of a false alarm are divided: by the first
# number with no rows, falling to the second with just enough.
MARGIN = 3.5, 1.5


def enough_rows(p: int) -> int:
    """From this many rows on, the rule keeps its rate. Below, it errs toward flagging too few."""
    return max(20, 5 * p)


def reweight(subset: Scatter) -> tuple[Estimate, Mask]:
    """Admit the rows near the MCD's subset, then review each row against the others admitted.

    Returns the estimate and the rows on which it rests.
    """
    design = subset.design
    n, p, centred = design.n, design.p, not design.lead
    spare = _spare(p, subset.size, centred)
    level = _trimming(spare)
    # A small subset was chosen for being flat, and so puts the other rows too far out. The
    # allowance doubles at 7 spare rows and is gone by 70; the reviews drop what it lets in wrongly.
    allowance = consistency_factor(p, subset.size / n) * (1 + (7 / spare) ** 2)
    limit = allowance * _limits(p, subset.size, centred, level)[1]
    scatter = refit(subset, (subset.squared_distances() <= limit) | subset.rows)
    factor = consistency_factor(p, 1 - level)
    for _ in range(_reviews(p, spare)):
        inside, outside = _limits(p, scatter.size, centred, level)
        squared = scatter.squared_distances()
        kept = (squared <= factor * inside) | ((squared <= factor * outside) & ~scatter.rows)
        if np.count_nonzero(kept != scatter.rows) <= n // _SETTLED:
            break
        scatter = refit(scatter, kept)
    return scatter.estimate(factor), scatter.rows


@lru_cache(maxsize=1024)
def calibrated_law(n: int, p: int, h: int, centred: bool) -> Law:
    """The law of a clean row's distance from the estimate that `reweight` gives."""
    spare = _spare(p, h, centred)
    rates = knots(spare)
    few = n < enough_rows(p)
    shear = 0 if few else SHEAR
    layers = [
        _interpolate(layer, np.log(SPARE), math.log(spare * (columns / p) ** shear))
        for columns, layer in zip(COLUMNS, _table(few), strict=True)
    ]
    corrections = _interpolate(np.array(layers), np.log(COLUMNS), math.log(p))
    corrections = _interpolate(corrections, np.array(LEFT_OUT), (n - h) / spare)
    targets = np.log(unadjusted(n, p, centred, rates)) + corrections * min(1, SPARE[-1] / spare)
    steps = 1e-4 * np.arange(len(rates))  # so that the targets rise strictly
    targets = np.maximum.accumulate(targets - steps) + steps
    if few:
        odds = np.interp(n, [0, enough_rows(p)], MARGIN) * rates / (1 - rates)
        odds[-2:] *= 2  # these knots rest on few simulated rows
        rates = odds / (1 + odds)
    # Beyond the knots, take the worst case: a row measured against the subset alone.
    base = OutOfSampleLaw(p, min(h, n - 1), centred)
    return StretchedLaw(p, base, tuple(np.log(base.cutoffs(rates))), tuple(targets))


def knots(spare: int) -> Floats:
    """The falling rates at which the law is simulated. They crowd where rows cease to be kept."""
    level = _trimming(spare)
    body = np.geomspace(0.7, 1.4 * level, _BODY - 1)
    return np.concatenate([[0.97], body, level * np.array([1, 0.5, 0.1, 0.02])])


def unadjusted(n: int, p: int, centred: bool, rates: Floats) -> Floats:
    """The cut-offs at the knots if every other row were kept, and this one too unless far out."""
    kept, dropped = InSampleLaw(p, n, centred), OutOfSampleLaw(p, n - 1, centred)
    return np.concatenate([kept.cutoffs(rates[:_BODY]), dropped.cutoffs(rates[_BODY:])])


def _spare(p: int, h: int, centred: bool) -> int:
    return h - p + centred


def _reviews(p: int, spare: int) -> int:
    """Only a small table needs several. Each one can also creep towards a nearby cluster."""
    return 3 if spare <= 10 * p + 20 else 1


def _trimming(spare: int) -> float:
    """The share of clean rows to drop: 5%, but less where a small table cannot do without them.

    It is half that at 60 spare rows. The simulated law holds for any such choice, which only trades
    the precision of a small table's estimate against its resistance to nearby outliers.
    """
    return 0.05 * spare / (spare + 60)


@lru_cache(maxsize=4096)
def _limits(p: int, size: int, centred: bool, level: float) -> tuple[float, float]:
    """The squared cut-offs for a row among `size` admitted rows, and for any other."""
    outside = OutOfSampleLaw(p, size, centred).cutoff(level) ** 2
    if size + centred <= p + 1:  # all of them lie at the same distance
        return outside, outside
    return InSampleLaw(p, size, centred).cutoff(level) ** 2, outside


@cache
def _table(few_rows: bool) -> Floats:
    """Distances jump where rows cease to be kept, and a knot may have landed across the jump.

    It is put back, lest it spoil its neighbours, unless erring high is what is wanted.
    """
    lines = np.loadtxt(TABLE, delimiter=",")
    values = lines[:, 3:] / 10_000
    values[:, _BODY:] = values[:, _BODY:].clip(min=0)
    if not few_rows:
        values[:, :_BODY] = values[:, :_BODY].clip(max=BODY_CLIP)
        values[:, _BODY + 1 : -1] *= np.where(lines[:, :1] < 10, *DAMPING)
    return values.reshape(len(COLUMNS), len(SPARE), len(LEFT_OUT), -1)


def _interpolate(values: Floats, axis: Floats, place: float) -> Floats:
    """Along the first axis: linear between its ends, constant beyond."""
    index = float(np.interp(place, axis, np.arange(len(axis))))
    below = min(int(index), len(axis) - 2)
    return np.asarray(values[below] + (index - below) * (values[below + 1] - values[below]))
