"""Running totals, such as a meter's reading."""

import numpy as np

from mahaviz.stats.estimates import Floats

_MOST_FALLS = 0.02  # of the changes: a meter is reset, or misread, now and then
_FEWEST_RISES = 20
_LEAST_RISING = 0.25  # of the rows


def is_total(cells: Floats) -> bool:
    """Whether a column rises often, and all but never falls."""
    steps = np.diff(cells[~np.isnan(cells)])
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    often = rises >= max(_FEWEST_RISES, _LEAST_RISING * len(steps))
    return bool(often and falls <= max(1, _MOST_FALLS * rises))


def last_readings(cells: Floats, steps: Floats, state: Floats) -> tuple[Floats, Floats]:
    """Each row's last reading before it, and the steps of time since.

    `steps` are those from the row before. `state`, which is updated, is the two after the last row.
    """
    cells, clock = np.append(state[0], cells), np.cumsum(np.append([0, state[1]], steps))
    latest = np.maximum.accumulate(np.where(np.isnan(cells), 0, np.arange(len(cells))))
    then = np.where(latest > 0, clock[latest + 1], 0)
    state[:] = cells[latest[-1]], clock[-1] - then[-1]
    return cells[latest[:-1]], clock[2:] - then[:-1]
