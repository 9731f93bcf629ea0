"""The MCD's breakdown point and efficiency at a given support."""

from dataclasses import dataclass

from mahaviz.stats.estimates import consistency_factor
from mahaviz.stats.mcd import support_size


@dataclass(frozen=True)
class SupportTradeoff:
    fraction: float
    h: int
    resists: float  # the share of rows that the subset can leave out
    efficiency: float  # of the subset's mean against the mean of all rows, in large clean tables


def support_tradeoff(n: int, p: int, fraction: float) -> SupportTradeoff:
    """The efficiency is that of Croux and Haesbroeck (1999) for the raw MCD's centre."""
    h = support_size(n, p, fraction)
    return SupportTradeoff(fraction, h, (n - h) / n, h / n / consistency_factor(p, h / n))
