"""What a cut-off costs, and what changes when it moves."""

import numpy as np

from mahaviz.analysis import Analysis, Scores
from mahaviz.analysis.equivalents import Gap, shortest
from mahaviz.analysis.moments import Comparison
from mahaviz.analysis.tradeoff import Sweep, change
from mahaviz.experiments.stability import Stability
from mahaviz.findings.words import amount, capital, count, listing, number, setting_number
from mahaviz.stats.sampling import Rows


def cutoff_text(scores: Scores) -> str:
    """The cut-off, with enough digits to flag the same rows when it is typed back in."""
    return amount(shortest(scores.cutoff, Gap.around(scores).__contains__))


def cheapest_words(sweep: Sweep) -> str:
    """'cut-off 2.735', or 'rate 1 in 43.2' under the textbook rule."""
    best = sweep.cheapest_threshold
    if best.cutoff is None:
        return f"rate 1 in {setting_number(1 / best.alpha)}"
    return f"cut-off {amount(best.cutoff)}"


def cost_finding(now: float, sweep: Sweep) -> str:
    if sweep.caught is None:
        return f"Reviewing the robust flags costs {amount(now)}"
    lowest, best = float(sweep.costs[sweep.cheapest]), sweep.cheapest_threshold
    if now <= lowest:
        return f"This robust cut-off costs {amount(now)}, the lowest possible"
    if best.cutoff is None:
        other = f"1 false alarm in {setting_number(1 / best.alpha)}"
    else:
        other = f"one of {amount(best.cutoff)}"
    return f"This robust cut-off costs {amount(now)}; {other} would cost {amount(lowest)}"


def change_finding(analysis: Analysis, pinned: Scores, now: Scores) -> str:
    def named(rows: Rows) -> str:
        names = [_short_name(analysis, row) for row in rows[:6].tolist()]
        return listing(names, 6, len(rows))

    moved = change(pinned, now)
    parts = [
        f"{count(len(rows))} {verb}: {named(rows)}"
        for verb, rows in (("entered", moved.entered), ("dropped out", moved.left))
        if len(rows)
    ]
    return f"Since the pin, {'; '.join(parts) or 'no row has entered or dropped out'}."


def _short_name(analysis: Analysis, row: int) -> str:
    label = "" if analysis.labels is None else str(analysis.labels[row])[:40]
    return f"{row + 1} ({label})" if label else str(row + 1)


def stability_finding(stability: Stability) -> str:
    firm = int(np.count_nonzero(stability.always_flagged))
    verb = "is" if firm == 1 else "are"
    text = f"{firm} of these {count(len(stability.rows))} {verb} flagged at every support"
    if stability.turns_classical_at is None:
        return text
    return f"{text}; the fit turns classical at {stability.turns_classical_at:.0%}"


def firm_rows(analysis: Analysis, stability: Stability) -> str:
    """Name the rows that stay above the cut-off."""
    rows = np.sort(stability.rows[stability.always_flagged]).tolist()
    if not rows:
        return "None stays above the cut-off all the way to the classical fit, at 100%."
    names = listing([_short_name(analysis, row) for row in rows], 15)
    return f"Above the cut-off at every support: row{'s' * (len(rows) > 1)} {names}."


def removal_finding(analysis: Analysis, comparison: Comparison) -> str:
    if not analysis.robust.count:
        return "No row is flagged, so there is nothing to leave out."
    before, after = comparison.before, comparison.after
    shrunk = after.spreads / np.where(before.spreads > 0, before.spreads, np.inf)
    j = int(np.argmin(shrunk))
    return capital(
        f"without the {count(analysis.robust.count, 'flagged row')}, the spread of"
        f" {comparison.names[j]} changes most: from {number(before.spreads[j])}"
        f" to {number(after.spreads[j])}."
    )
