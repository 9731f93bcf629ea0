"""The C-steps of one start, kept so that they can be replayed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.errors import DataError
from mahaviz.stats.design import Design
from mahaviz.stats.estimates import Estimate, Floats, Mask, Scatter
from mahaviz.stats.kernels.descent import TIE
from mahaviz.stats.kernels.subsets import pack, unpack
from mahaviz.stats.mcd import as_table
from mahaviz.stats.search.samples import UNTIL_SETTLED, Sample


@dataclass(frozen=True, eq=False)
class CStep:
    """A subset with its uncorrected estimate. On a plane, its log-determinant is -inf."""

    support: Mask
    estimate: Estimate
    log_determinant: float


def trace_csteps(X: Floats, h: int, start_rows: ArrayLike) -> tuple[CStep, ...]:
    """The search's own C-steps, one at a time, until the determinant stops falling.

    Step 0 is the start itself; every later step has h rows.
    """
    design = Design.robust(as_table(X), centred=False)
    n = design.n
    support = np.zeros(n, dtype=bool)
    support[np.asarray(start_rows)] = True
    if not design.p < h <= n or support.sum() <= design.p:
        raise DataError(f"Give a start and an h of {design.p + 1} to {n} different rows.")
    sample, subset = Sample(design, np.arange(n), h), pack(support[None], n)
    steps = [_step(design, support)]
    for _ in range(UNTIL_SETTLED):
        sample.descend(subset, 1)
        step, last = _step(design, unpack(subset[0], n)), steps[-1]
        if last.support.sum() == h and not step.log_determinant < last.log_determinant - TIE:
            break
        steps.append(step)
    return tuple(steps)


def _step(design: Design, support: Mask) -> CStep:
    scatter = Scatter(design, support)
    value = -np.inf if scatter.is_flat() else scatter.log_determinant()
    return CStep(support, scatter.estimate(), value)
