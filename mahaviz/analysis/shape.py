"""Whether rows from inside a cut-off look like the inside of a Gaussian cloud.

A departure must be both beyond chance and large, so that a big table is not faulted for trifles.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import sample_rows

_STANDARD_ERRORS = 4
_SKEWNESS, _FLATNESS = 0.45, 0.55
_LIGHT_TAILS, _HEAVY_TAILS = 0.6, 1.15
# A fringe of this many times the Gaussian share lets a weaker sign of heavy tails count.
_THICK_FRINGE = 2.5
_CURVATURE, _CURVATURE_ROWS = 0.5, 600


@dataclass(frozen=True)
class Departures:
    """The columns that depart on their own, and how the cloud as a whole does."""

    skewed: tuple[int, ...] = ()
    skewed_right: tuple[int, ...] = ()
    flat: tuple[int, ...] = ()
    whole: str | None = None  # "heavy_tails", "hollow" or "curved"


def departures(rows: Floats, share: float, fringe: int) -> Departures:
    """`share` of a Gaussian cloud is inside the cut-off, and `fringe` rows lie just outside."""
    n, p = rows.shape
    if not p or n < max(30, 3 * p) or not np.ptp(rows, axis=0).all():
        return Departures()
    z = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    inside = special.chdtr(p + 2 * np.arange(3), special.chdtri(p, 1 - share))
    trimming = inside[2] * inside[0] / inside[1] ** 2  # what the cut-off does to fourth moments
    skewness, kurtosis = (z**3).mean(axis=0), (z**4).mean(axis=0)
    # Trimming steadies the moments, most in few columns. The factors are fitted to simulations.
    error = np.sqrt(6 / n) * (1 - 0.3 / np.sqrt(p))
    lean = skewness / max(_SKEWNESS, _STANDARD_ERRORS * error)
    flat = kurtosis < 3 * trimming - max(_FLATNESS, 0.65 * _STANDARD_ERRORS * np.sqrt(24 / n))
    usual = n * (1 - share)
    thick = fringe > max(_THICK_FRINGE * usual, usual + _STANDARD_ERRORS * np.sqrt(usual))
    skewed, right, flats = (
        tuple(np.flatnonzero(m).tolist()) for m in (abs(lean) > 1, lean > 1, flat)
    )
    return Departures(skewed, right, flats, _whole(z, trimming, thick))


def _whole(z: Floats, trimming: float, thick_fringe: bool) -> str | None:
    """Mardia's kurtosis and skewness, which see what no single column shows."""
    n, p = z.shape
    white = np.linalg.qr(z)[0] * np.sqrt(n)
    expected = p * (p + 2) * trimming * (n - 1) / (n + 1) - p**2  # the variance of d squared
    variance = (white**2).sum(axis=1).var()
    error = np.sqrt(8 * p * (p + 2) / n) * (0.9 - 0.5 / p**0.7)
    excess = max((_HEAVY_TAILS - 1) * expected, _STANDARD_ERRORS * error)
    if variance - expected > excess * (0.4 if thick_fringe else 1):
        return "heavy_tails"
    if variance < min(_LIGHT_TAILS * expected, expected - _STANDARD_ERRORS * error):
        return "hollow"
    some = white[sample_rows(n, _CURVATURE_ROWS)]
    m, freedom = len(some), p * (p + 1) * (p + 2) / 6
    if m < 8 * p:  # too few for the chi-square law of the statistic
        return None
    products = some @ some.T
    skewness = np.mean(products * products * products)
    beyond_chance = m * skewness / 6 > special.chdtri(freedom, 1e-5)
    if beyond_chance and skewness - 6 * freedom / m > _CURVATURE * np.sqrt(p):
        return "curved"
    return None
