"""How many rows to look at: those that stand out, and the borderline ones."""

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.analysis import Analysis, verdicts
from mahaviz.notices.phrases import capital, counted


def answer(analysis: Analysis) -> str:
    """'47 rows stand out. 61 more are borderline, and most of those are chance.'"""
    if not analysis.scored.any():
        return "No row was judged."
    clear = int(np.count_nonzero(analysis.stands_out))
    rest = analysis.robust.count - clear
    first = f"{counted(clear)} stand{'s' * (clear == 1)} out." if clear else "No row stands out."
    if not rest:
        return first
    finds = analysis.finds.among([clear, clear + rest])
    chance = rest - round(finds[1] - finds[0])
    subject = f"{rest:,} more" if clear else f"{rest:,}"
    if rest == 1:
        return f"{first} {subject} is borderline{', and may be chance' * chance}."
    if 2 * chance > rest:
        ending = "and most of those are chance" if rest > 2 else "and both may be chance"
    elif chance:
        ending = f"and about {chance:,} of those {'is' if chance == 1 else 'are'} chance"
    else:
        ending = "and few of those are chance"
    return f"{first} {subject} are borderline, {ending}."


def estimated_outcome(analysis: Analysis) -> str:
    """What reviewing the robust flags would bring, where the truth is not known."""
    flagged = analysis.robust.count
    real = round(float(analysis.finds.among(flagged)))
    missed = round(analysis.finds.total) - real
    words = f"{counted(real, 'real find')} and {counted(flagged - real, 'wasted review')}"
    return capital(f"estimated: {words}" + f"; {missed:,} missed" * (missed > 0)) + "."


def standings(analysis: Analysis, rows: ArrayLike) -> list[str]:
    """Each row's verdict for a reader: "stands out" or "borderline" if it is flagged."""
    rows = np.asarray(rows, dtype=np.intp)
    words = np.where(analysis.stands_out[rows], "stands out", "borderline").tolist()
    return [
        word + ", masked" * (verdict == "masked") if flagged else verdict
        for word, verdict, flagged in zip(
            words, verdicts(analysis, rows), analysis.robust.flagged[rows], strict=True
        )
    ]
