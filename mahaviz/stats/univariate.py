"""A robust centre and scale for each column on its own."""

import numpy as np
from scipy import special

from mahaviz.stats.estimates import Floats, consistency_factor

_REWEIGHTING_ALPHA = 0.025
# In median gaps. No least-variance half holds such a value, and running sums keep their digits.
_REACH = 1e3


def univariate_mcd(values: Floats, centred: bool = False) -> tuple[Floats, Floats]:
    """Each column's reweighted MCD mean and standard deviation. NaN is a missing cell.

    Where half of a column is one value, the scale comes from the gaps of the others.
    """
    found = [_column_mcd(np.sort(x[~np.isnan(x)]), centred) for x in values.T]
    centre, scale = np.array(found).T
    return centre, scale


def _column_mcd(x: Floats, centred: bool) -> tuple[float, float]:
    n, h = len(x), len(x) // 2 + 1
    origin = 0.0 if centred else x[(n - 1) // 2] / 2 + x[n // 2] / 2
    with np.errstate(over="ignore"):
        gaps = np.abs(x - origin)
        unit = np.partition(gaps, h - 1)[h - 1]
        if unit == 0:
            return origin, float(np.median(gaps[gaps > 0])) if gaps.any() else 1.0
        z = ((x - origin) / unit).clip(-_REACH, _REACH)
    middle = 0.0
    if not centred:
        sums, squares = (np.cumsum(np.append(0, power)) for power in (z, z * z))
        means = (sums[h:] - sums[:-h]) / h
        variances = (squares[h:] - squares[:-h]) / h - means**2
        best = means[variances <= variances.min() + 1e-9]
        middle = (best[0] + best[-1]) / 2  # so that a tie is settled alike in any units
    squared = (z - middle) ** 2
    variance = np.partition(squared, h - 1)[h - 1] / special.chdtri(1, 1 - (h - 0.5) / n)
    kept = z[squared <= variance * special.chdtri(1, _REWEIGHTING_ALPHA)]
    middle = 0.0 if centred else kept.mean()
    variance = np.square(kept - middle).sum() / max(len(kept) - (not centred), 1)
    deviation = np.sqrt(variance * consistency_factor(1, 1 - _REWEIGHTING_ALPHA))
    return origin + unit * middle, unit * (deviation or 1.0)
