"""Whether rows from inside a cut-off look like the inside of a Gaussian cloud.

A departure must be both beyond chance and large, so that a big table is not faulted for trifles.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mahaviz.analysis.samples import sample_rows
from mahaviz.stats.estimates import Floats

_STANDARD_ERRORS = 4.5
_SKEWNESS, _FLATNESS = 0.5, 0.55
_LIGHT_TAILS, _HEAVY_TAILS = 0.6, 1.15
_CURVATURE, _CURVATURE_ROWS = 0.5, 600


@dataclass(frozen=True)
class Departures:
    """The columns that depart on their own, and how the cloud as a whole does, in words."""

    skewed: tuple[int, ...] = ()
    skewed_right: tuple[int, ...] = ()
    flat: tuple[int, ...] = ()
    whole: str = ""


def departures(rows: Floats, share: float) -> Departures:
    """`share` is how much of a Gaussian cloud lies inside the cut-off."""
    n, p = rows.shape
    if not p or n < max(30, 3 * p) or not np.ptp(rows, axis=0).all():
        return Departures()
    z = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    inside = special.chdtr(p + 2 * np.arange(3), special.chdtri(p, 1 - share))
    trimming = inside[2] * inside[0] / inside[1] ** 2  # what the cut-off does to fourth moments
    skewness, kurtosis = (z**3).mean(axis=0), (z**4).mean(axis=0)
    lean = skewness / max(_SKEWNESS, _STANDARD_ERRORS * np.sqrt(6 / n))
    flat = kurtosis < 3 * trimming - max(_FLATNESS, 0.6 * _STANDARD_ERRORS * np.sqrt(24 / n))
    found = (tuple(np.flatnonzero(m).tolist()) for m in (np.abs(lean) > 1, lean > 1, flat))
    return Departures(next(found), next(found), next(found), _whole(z, trimming))


def _whole(z: Floats, trimming: float) -> str:
    """Mardia's kurtosis and skewness, which see what no single column shows."""
    n, p = z.shape
    white = np.linalg.qr(z)[0] * np.sqrt(n)
    expected = p * (p + 2) * trimming * (n - 1) / (n + 1) - p**2  # the variance of d squared
    variance = (white**2).sum(axis=1).var()
    # Trimming steadies it, most in few columns: that factor is fitted to simulated tables.
    error = np.sqrt(8 * p * (p + 2) / n) * 0.8 * (1 - 0.55 / p**0.7)
    if abs(variance - expected) > _STANDARD_ERRORS * error:
        if variance > _HEAVY_TAILS * expected:
            return "they crowd the centre and have heavy tails"
        if variance < _LIGHT_TAILS * expected:
            return "too few lie near the centre, as in a ring or in separate groups"
    some = white[sample_rows(n, _CURVATURE_ROWS)]
    m, freedom = len(some), p * (p + 1) * (p + 2) / 6
    if m < 8 * p:  # too few for the chi-square law of the statistic
        return ""
    products = some @ some.T
    skewness = np.mean(products * products * products)
    beyond_chance = m * skewness / 6 > special.chdtri(freedom, 1e-5)
    if beyond_chance and skewness - 6 * freedom / m > _CURVATURE * np.sqrt(p):
        return "their cloud is curved or lopsided"
    return ""
