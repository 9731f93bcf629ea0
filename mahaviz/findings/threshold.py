"""What a cut-off costs, and what changes when it moves."""

import numpy as np

from mahaviz.analysis import Analysis, Scores
from mahaviz.analysis.equivalents import Gap, share_rows, shortest, tied_rows
from mahaviz.analysis.moments import Comparison, spread_changes
from mahaviz.analysis.tradeoff import Sweep
from mahaviz.experiments.stability import Stability
from mahaviz.notices.phrases import amount, capital, counted, number, setting_number


def cutoff_text(scores: Scores, digits: int = 3) -> str:
    """The cut-off, with enough digits to flag the same rows when it is typed back in."""
    return amount(shortest(scores.cutoff, Gap.around(scores).__contains__, digits))


def cheapest_words(sweep: Sweep) -> str:
    """'cut-off 2.735', or 'rate 1 in 43.2' under the textbook rule."""
    best = sweep.cheapest_threshold
    if best.cutoff is None:
        return f"rate 1 in {setting_number(1 / best.alpha)}"
    return f"cut-off {amount(best.cutoff)}"


def cost_finding(now: float, sweep: Sweep) -> str:
    lowest, best = float(sweep.costs[sweep.cheapest]), sweep.cheapest_threshold
    if now <= lowest:
        return f"This robust cut-off costs {amount(now)}, the lowest possible"
    if best.cutoff is None:
        other = f"1 false alarm in {setting_number(1 / best.alpha)}"
    else:
        other = f"one of {amount(best.cutoff)}"
    return f"This robust cut-off costs {amount(now)}; {other} would cost {amount(lowest)}"


def recommendation(analysis: Analysis, sweep: Sweep) -> str:
    """How many rows to review, by the robust sweep of a table whose truth is not known."""
    rows = int(sweep.flagged[sweep.cheapest])
    if not rows:
        return "At these costs, no row is estimated to be worth a review."
    # A tenth of a find can be worth several reviews, so a few finds keep their decimal.
    real = round(finds := float(analysis.finds.among(rows)), int(finds < 10))
    worst = f"the {rows:,} worst rows" if rows > 1 else "the worst row"
    estimate = f"{real:,.10g} real find{'s' * (real != 1)}"
    return f"At these costs, review {worst}, for an estimated {estimate}."


def tie_note(analysis: Analysis, scores: Scores) -> str:
    """Why a share or a number of rows flags fewer than it asks for; "" where it does not."""
    if analysis.threshold.rule != "share":
        return ""
    asked = share_rows(analysis.threshold.alpha, int(np.count_nonzero(analysis.scored)))
    if scores.count >= asked:
        return ""
    return f"Fewer than {asked:,}, as {counted(tied_rows(scores))} tie at the cut-off."


def unit_change_note(analysis: Analysis, rule: str) -> str:
    """Why no threshold under another rule gives exactly the present robust flags."""
    flagged = analysis.robust.count
    if rule == "share" and not flagged:
        why = "a share or a number of rows flags at least the farthest row"
    elif analysis.threshold.rule == "chi2":
        why = "the textbook rule has an estimate of its own, which orders the rows differently"
    elif rule == "fdr":
        why = "no false discovery rate of up to 50% puts the cut-off just there"
    elif rule == "calibrated":
        why = "their cut-off is beyond the range of rates, from 1 in 1.01 to 1 in a trillion"
    else:
        why = "their cut-off is beyond the range of this unit"
    before = f"{counted(flagged)} {'was' if flagged == 1 else 'were'} flagged"
    return f"{capital(before)}. This unit cannot keep the same rows: {why}."


def stability_finding(stability: Stability) -> str:
    firm, checked, flagged = stability.firm_count, stability.checked, stability.flagged
    if not flagged:
        return "No row is flagged at this setting"
    if len(stability.fractions) == 1:
        return "No other support gives a fit of this table"
    rows = f"the {counted(flagged, 'flagged row')}"
    if checked < flagged:
        rows = f"{checked:,} checked among {rows}"
    verb = "stays" if firm == 1 else "stay"
    text = f"Of {rows}, {firm:,} {verb} flagged at every support up to {stability.robust_up_to:.0%}"
    if stability.turns_classical_at is None:
        return text
    return f"{text}; by {stability.turns_classical_at:.0%} the fit has turned classical"


def stability_guide(stability: Stability) -> str:
    text = (
        f"The lines are {counted(len(stability.rows))}: the farthest, and those near the cut-off."
    )
    if stability.checked < stability.flagged:
        text += " The other fits are of a sample, so only its rows and the farthest are checked."
    return f"{text} Supports at which the fit is classical do not count."


def removal_finding(analysis: Analysis, comparison: Comparison) -> str:
    if not analysis.robust.count:
        return "No row is flagged, so there is nothing to leave out."
    before, after = comparison.before, comparison.after
    j = int(np.argmax(spread_changes(before.spreads, after.spreads)))
    return capital(
        f"without the {counted(analysis.robust.count, 'flagged row')}, the spread of"
        f" {comparison.names[j]} changes most: from {number(before.spreads[j])}"
        f" to {number(after.spreads[j])}."
    )
