"""A sensor that is coarser than its digits suggest."""

import numpy as np

from mahaviz.stats.estimates import Floats

_JUMPS = 0.07  # the share of readings that move to another step, at least
_OFF_CENTRE = 0.1  # the share of readings on other steps than the middle one, at least
_ON_STEP = 0.15  # in steps
_FINE = 0.1  # of the readings' size; a jump that is larger is a fault, such as a drop to 0


def on_its_steps(cells: Floats) -> tuple[float, float] | None:
    """The origin and the step of readings that flicker between a few close, even levels."""
    cells = cells[~np.isnan(cells)]
    if len(cells) < 2:
        return None
    origin = float(np.quantile(cells, 0.5, method="lower"))
    step = float(np.quantile(np.abs(np.diff(cells)), 1 - _JUMPS))
    if not 0 < step < _FINE * abs(origin):
        return None
    steps = (cells - origin) / step
    near, off_centre = np.abs(steps - steps.round()) < _ON_STEP, np.abs(steps) > 0.5
    even = off_centre.mean() > _OFF_CENTRE and min(near.mean(), near[off_centre].mean()) > 0.9
    return (origin, step) if even else None
