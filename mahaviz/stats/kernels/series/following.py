"""An exponential average that a wild reading cannot drag away."""

import numpy as np

from mahaviz.stats.kernels.algebra import Floats
from mahaviz.stats.kernels.jit import kernel

_CLIP = 5.0  # in spreads: a reading that is farther from the level counts as this far
_SETTLED, _FORGOTTEN = 50, 500  # calm rows after a jump


@kernel
def follow(
    cells: Floats, missed: Floats, gain: float, spread: float, centre: float, state: Floats
) -> Floats:
    """The level that each cell is expected at, from the cells before it, less `centre`.

    NaN is a gap. `missed` counts the readings that a pause left out before each cell; the level may
    have moved meanwhile. After a jump, a return to the former level is expected too. `state` is
    updated: the level, the former level or NaN, the calm rows since, the readings missed, and
    those averaged.
    """
    level, former, calm, waited, count = state[0], state[1], state[2], state[3], state[4]
    levels, far = np.empty(len(cells)), _CLIP * spread
    for t in range(len(cells)):
        x = cells[t]
        waited += missed[t]
        if np.isnan(x):
            levels[t] = level - centre
            waited += 1
            continue
        if waited > 2:
            reach = spread * (gain * waited + 3 * np.sqrt(gain * waited))
            if abs(x - level) < reach:
                count = min(count, 1 + 1 / (gain * gain * waited))
            level += min(max(x - level, -reach), reach)
        waited = 0.0
        if abs(x - former) < min(3 * spread, abs(x - level)) and abs(x - level) > 2 * spread:
            level, former = former, np.nan
        levels[t] = level - centre
        gap = x - level
        if abs(gap) > far and count < 3:  # either this reading is wild, or the pause's first was
            level, gap = x, 0.0
        elif abs(gap) > far:
            if np.isnan(former) or calm > _SETTLED:
                former = level
            calm, gap = 0.0, far if gap > 0 else -far
        elif not np.isnan(former):
            calm += 1
            if calm > _FORGOTTEN or abs(level - former) < spread:
                former = np.nan
        if count * gain < 1:
            count += 1
            level += gap * max(gain, 1 / count)
        else:
            level += gap * gain
    state[0], state[1], state[2], state[3], state[4] = level, former, calm, waited, count
    return levels
