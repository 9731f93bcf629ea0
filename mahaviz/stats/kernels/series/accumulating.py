"""The MEWMA statistic of each row, and the alarms that it and runs of far rows raise."""

import numpy as np
from numpy.typing import NDArray

from mahaviz.stats.kernels.algebra import Floats
from mahaviz.stats.kernels.jit import kernel

RUN = 3  # far rows in a row that raise an alarm, and the fewest sound rows that end one
_RECOVERED = 8.0  # the log likelihood ratio, sound against shifted, that ends an alarm
# The places in `counts`.
NUMBER, OPEN, STREAK, SINCE, ACCUMULATED, RECOVERY, LARGE = range(7)


@kernel
def accumulate(
    factors: Floats,
    weights: Floats,
    farness: NDArray[np.int8],
    gain: float,
    limits: Floats,
    averages: Floats,
    counts: Floats,
) -> tuple[Floats, NDArray[np.intp], Floats]:
    """Take the next rows, as uncorrelated factors of unit variance.

    `weights` are the inverse variances of the factors' averages. `farness` is 1 for a row beyond
    the limit of a run, and 2 if chance hardly explains it. `limits` are a large row's squared norm,
    and the statistic's median and limit, squared. The state, which is updated, is `counts` and
    `averages`: of all rows, as at the last row of the alarm, and of the rows since.

    Returns each row's squared statistic; the number of the alarm that it bears out, or 0, after
    RUN - 1 places for earlier rows; and, for the rows that do, the average.
    """
    n, p = factors.shape
    large, usual, limit = limits[0], limits[1], limits[2]
    statistics, shifts = np.empty(n), np.empty((n, p))
    marks = np.zeros(n + RUN - 1, dtype=np.intp)
    average, shifted, after = averages[0], averages[1], averages[2]
    for t in range(n):
        row, norm = factors[t], 0.0
        for j in range(p):
            norm += row[j] * row[j]
        counts[STREAK] = counts[STREAK] + 1 if farness[t] else 0
        counts[LARGE] = counts[LARGE] + 1 if norm > large else 0
        # One or two wild rows weigh no more than ordinary ones.
        most = p if 0 < counts[LARGE] < RUN and not counts[OPEN] else 4 * large
        share = np.sqrt(most / norm) if norm > most else 1.0
        statistic = 0.0
        for j in range(p):
            average[j] += gain * (share * row[j] - average[j])
            statistic += weights[j] * average[j] * average[j]
        statistics[t] = statistic
        if not counts[OPEN]:
            if statistic <= limit and counts[STREAK] < RUN:
                continue
            counts[NUMBER] += 1
            counts[OPEN], counts[ACCUMULATED], counts[RECOVERY] = 1, 0, 0
            for back in range(1, min(int(counts[STREAK]), RUN)):
                marks[t + RUN - 1 - back] = int(counts[NUMBER])
            holds = True
        else:
            sound = 0.0
            for j in range(p):
                sound += weights[j] * shifted[j] * (shifted[j] / 2 - share * row[j])
            recovery = max(counts[RECOVERY] + sound * gain / (2 - gain), 0.0)
            holds = recovery == 0 and statistic > (usual + limit) / 2
            holds = holds or farness[t] > 1 or counts[STREAK] >= RUN
            counts[RECOVERY] = 0 if holds else recovery
        if holds:
            marks[t + RUN - 1], counts[SINCE] = int(counts[NUMBER]), 0
            counts[ACCUMULATED] += statistic > limit
            for j in range(p):
                shifts[t, j], shifted[j], after[j] = average[j], average[j], 0
            continue
        counts[SINCE] += 1
        for j in range(p):
            after[j] += gain * (share * row[j] - after[j])
        over = counts[RECOVERY] > _RECOVERED or statistic < usual
        if not counts[ACCUMULATED]:
            over = over or statistic < (3 * usual + limit) / 4 or counts[SINCE] * gain > 1
        if over and counts[SINCE] >= RUN:
            counts[OPEN], counts[STREAK] = 0, 0
            for j in range(p):
                average[j] = after[j]
    return statistics, marks, shifts
