"""What an analysis found."""

from functools import lru_cache

import numpy as np

from mahaviz.analysis import Analysis, Scores
from mahaviz.analysis.planes import area_ratio
from mahaviz.analysis.tradeoff import Tally
from mahaviz.notices.phrases import (
    amount,
    counted,
    listed,
    number,
    p_value,
    setting_number,
)
from mahaviz.spec import ESTIMATORS
from mahaviz.stats.estimates import Estimate

_NOTICEABLY_SWOLLEN = 1.25
_MOST_RUNS = 5
_FAR = 3  # times the cut-off; beside a row so far out, no table is called clean


def masked_count(analysis: Analysis) -> int:
    return int(np.count_nonzero(analysis.robust.flagged & ~analysis.classical.flagged))


def headline(analysis: Analysis) -> str:
    robust, classical = analysis.robust.count, analysis.classical.count
    masked = masked_count(analysis)
    if not analysis.scored.any():
        return "No row could be scored."
    if not robust and not classical:
        return f"Neither distance flags any of the {counted(int(analysis.scored.sum()))}."
    if not robust:
        rest = f"flag {classical:,}"
    elif masked == robust:
        rest = "miss it" if robust == 1 else "miss all of them"
    elif masked:
        rest = f"miss {masked:,} of them"
    else:
        rest = "find it too" if robust == 1 else "find them all too"
        if classical > robust:
            rest += f", and {classical - robust:,} more"
    return f"Robust distances flag {counted(robust)}; classical distances {rest}."


def contour_finding(analysis: Analysis, side: str, *in_plane: Estimate) -> str:
    """What one contour plot shows. `in_plane` are both estimates, if it is of a plane."""
    flagged = counted(analysis.side(side).count)
    if side == "robust":
        name = "cellwise MCD" if ESTIMATORS[analysis.method.method].cells else "MCD"
        return f"Robust ({name}): fits the bulk, and flags {flagged}"
    masked = masked_count(analysis)
    result = f"misses {counted(masked)}" if masked else f"flags {flagged}"
    cutoffs = analysis.classical.cutoff / max(analysis.robust.cutoff, 1e-9)
    swelling = area_ratio(*in_plane) * cutoffs**2 if in_plane else 1  # of the bold lines
    if not _NOTICEABLY_SWOLLEN < swelling < 1000:
        return f"Classical (MLE): fits every row, and {result}"
    return f"Classical (MLE): swells to {number(swelling, 2)} times the size, and {result}"


def which_rows(scores: Scores) -> str:
    """'Rows 1–14 and 20. ', or nothing where the list would be long."""
    rows = np.flatnonzero(scores.flagged) + 1
    breaks = np.flatnonzero(np.diff(rows) > 1) + 1
    if not len(rows) or len(breaks) >= _MOST_RUNS:
        return ""
    runs = [
        [f"{run[0]}–{run[-1]}"] if len(run) > 2 else map(str, run) for run in np.split(rows, breaks)
    ]
    names = [name for run in runs for name in run]
    return f"Row{'s' * (len(rows) > 1)} {listed(names, most=len(names))}. "


def table_test(analysis: Analysis) -> str:
    """The answer to "is there any outlier at all?"."""
    if not analysis.scored.any():
        return "Whether the table holds outliers is not known."
    evidence = f"(whole-table {p_value(analysis.table_p_value)})"
    if analysis.has_outliers:
        cause = (
            "its farthest row"
            if analysis.table_p_value == analysis.table_p_values()[0]
            else "so many flags"
        )
        return f"The table does hold outliers: chance cannot explain {cause} {evidence}."
    count, expected = analysis.robust.count, analysis.robust.expected_by_chance
    if (
        analysis.stands_out.any()
        or count > expected + 2 * expected**0.5
        or analysis.evidence.farthest[:1].sum() > _FAR * analysis.robust.cutoff
    ):
        return (
            "The table may hold outliers, or just a long tail: the flags are not so many, nor so"
            f" far out, as to tell {evidence}."
        )
    return f"The table looks clean: chance explains this many flags, this far out {evidence}."


def outcome(tally: Tally) -> str:
    """'catches 28 of 30 true outliers, with 3 false alarms'."""
    alarms = counted(tally.false_alarms, "false alarm")
    if not tally.outliers:
        return f"has no true outlier to catch, and raises {alarms}"
    return f"catches {tally.caught:,} of {counted(tally.outliers, 'true outlier')}, with {alarms}"


@lru_cache(maxsize=1000)  # a slider asks for a hundred at a time
def threshold_words(rule: str, value: float) -> str:
    """`value` is the distance under that rule, and alpha under the others."""
    if rule == "distance":
        return f"rows beyond distance {amount(value)}"
    if rule == "fdr":
        return f"at most {setting_number(100 * value)}% of flags false, on average"
    if rule == "share":
        return f"the most outlying {setting_number(100 * value)}% of rows"
    return f"1 false alarm in {setting_number(1 / value)} normal rows"


def row_name(analysis: Analysis, row: int) -> str:
    """'Row 6', or 'Row 6 (Triceratops)' where the table has labels."""
    label = "" if analysis.labels is None else str(analysis.labels[row])
    name = f"Row {row + 1:,}"
    return name if label in ("", str(row + 1)) else f"{name} ({label[:80]})"


def scope(analysis: Analysis) -> str:
    """'hbk.csv: 75 rows, 3 columns'."""
    selection = analysis.selection
    part = f", {selection.group} = {selection.level}" if selection.level is not None else ""
    if analysis.scored_table.model.grouping:
        part = f", by {selection.group or 'cloud'}"
    columns = len(analysis.columns) + len(analysis.scored_table.model.checked)
    size = f"{counted(int(analysis.scored.sum()))}, {counted(columns, 'column')}"
    return f"{analysis.table.name}{part}: {size}"
