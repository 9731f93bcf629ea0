"""Each row's verdict, and the reason for it in words."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.stats.contributions import contributions, expected_values

if TYPE_CHECKING:
    from mahaviz.analysis.result import Analysis

_VERDICTS = np.array(
    ["regular", "flagged by classical only", "masked", "flagged by both", "not scored"], object
)


def verdicts(analysis: "Analysis", rows: ArrayLike) -> list[str]:
    rows = np.asarray(rows, dtype=np.intp)
    codes = analysis.classical.flagged[rows] + 2 * analysis.robust.flagged[rows]
    return list(_VERDICTS[np.where(analysis.scored[rows], codes, -1)])


def reasons(analysis: "Analysis", rows: ArrayLike) -> list[str]:
    texts = []
    for row in np.asarray(rows, dtype=np.intp):
        text = ""
        if analysis.robust.flagged[row]:
            x, estimate = analysis.values[row], analysis.robust.estimate
            j = int(np.argmax(contributions(x, estimate)))
            usual = expected_values(x, estimate)[j]
            text = f"{analysis.axis_names[j]} {x[j]:.4g} is {'high' if x[j] > usual else 'low'}; about {usual:.2g} expected given the other columns"
        texts.append(text)
    return texts
