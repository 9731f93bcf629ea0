"""The MCD search of one table, stage by stage, from a lucky and from an unlucky start."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.mcd import MCDFit, fit_mcd
from mahaviz.stats.trace import CStep, trace_csteps

STARTS = 100
_REWEIGHTING_TAIL = 0.025  # the textbook reweighting keeps the rows within this chi-square tail


@dataclass(frozen=True, eq=False)
class Stage:
    """`kind` is "start", "step", "corrected" or "reweighted"; `rows` are those fitted."""

    kind: str
    rows: Mask
    estimate: Estimate
    determinant: float | None = None  # of h rows, so that one stage compares with another
    reach: float | None = None  # the distance that takes in the next stage's h rows


@dataclass(frozen=True, eq=False)
class Replay:
    values: Floats
    fit: MCDFit
    cutoff: float
    lucky: tuple[Stage, ...]
    unlucky: tuple[Stage, ...]
    clean_ends: int  # how many of the STARTS end on a subset without outliers


def replay(values: Floats, outliers: Mask) -> Replay:
    """Trace STARTS random starts, and keep two.

    The lucky one begins highest among those that reach the lowest determinant. The unlucky one
    ends highest.
    """
    (n, p), fit, rng = values.shape, fit_mcd(values), np.random.default_rng(0)
    runs = [trace_csteps(values, fit.h, rng.choice(n, p + 1, replace=False)) for _ in range(STARTS)]
    lucky = max(runs, key=lambda run: (-round(run[-1].log_determinant, 9), run[1].log_determinant))
    unlucky = max(runs, key=lambda run: (round(run[-1].log_determinant, 1), len(run)))
    cutoff = float(np.sqrt(special.chdtri(p, _REWEIGHTING_TAIL)))
    raw = Estimate(fit.raw_location, fit.raw_covariance)
    finish = (
        Stage("corrected", fit.support, raw),
        Stage("reweighted", raw.distances(values) < cutoff, Estimate(fit.location, fit.covariance)),
    )
    clean_ends = sum(not outliers[run[-1].support].any() for run in runs)
    first, second = (_stages(values, fit.h, run) for run in (lucky, unlucky))
    return Replay(values, fit, cutoff, first + finish, second, clean_ends)


def _stages(values: Floats, h: int, run: tuple[CStep, ...]) -> tuple[Stage, ...]:
    return tuple(
        Stage(
            "step" if k else "start",
            step.support,
            step.estimate,
            float(np.exp(step.log_determinant)) if k else None,
            float(np.sort(step.estimate.distances(values))[h - 1]),
        )
        for k, step in enumerate(run)
    )
