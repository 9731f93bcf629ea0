"""The C-steps of one start, kept so that they can be replayed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.stats.estimates import Estimate, Floats, Mask, fit_mle


@dataclass(frozen=True, eq=False)
class Step:
    support: Mask
    estimate: Estimate
    log_determinant: float


def trace_csteps(X: Floats, h: int, start_rows: ArrayLike) -> tuple[Step, ...]:
    """Step 0 is the start itself; every later step has h rows."""
    steps: list[Step] = []
    rows = np.asarray(start_rows)
    while True:
        support = np.zeros(len(X), dtype=bool)
        support[rows] = True
        if steps and (support == steps[-1].support).all():
            return tuple(steps)
        estimate = fit_mle(X[support])
        steps.append(Step(support, estimate, float(np.linalg.slogdet(estimate.covariance)[1])))
        rows = np.argsort(estimate.distances(X), kind="stable")[:h]
