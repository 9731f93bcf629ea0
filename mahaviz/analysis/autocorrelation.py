"""The check that a table's rows are independent, as the promised rate assumes."""

import numpy as np
import pandas as pd

from mahaviz.analysis.scored import ScoredTable
from mahaviz.errors import DataError
from mahaviz.model.autocorrelation import is_calibrated_in_time, regular_rows
from mahaviz.model.timeline import timeline_of
from mahaviz.notices import Notice, Remedy
from mahaviz.notices.dependent_rows import SerialDependence
from mahaviz.notices.phrases import quoted
from mahaviz.stats.autocorrelation import Dependence, dependence_in_file, dependence_in_time
from mahaviz.stats.sampling import Rows

# Unless a time column is named, the check looks at this many rows, and so costs little.
_FIRST_ROWS = 20_000
_MOST_OTHER_COLUMNS = 30


def serial_notice(scored: ScoredTable) -> Notice | None:
    """For a table to which the model was fitted."""
    model, named = scored.model, scored.model.selection.time
    if is_calibrated_in_time(model):
        return None
    roles, rows = (
        scored.table.roles,
        np.flatnonzero(regular_rows(model, scored.side("robust").distances)),
    )
    if not named:
        rows = rows[:_FIRST_ROWS]
    time = named or next((name for name in roles.times if name not in model.inputs), None)
    # A counter may have been added to a sorted table, so only a date is trusted to be a time.
    trusted = time is not None and (time == named or roles.kinds[time] == "date")
    found = _in_time(scored, rows, time) if time and trusted else None
    # The first test is quick, and most tables pass it.
    if found is None and not named and dependence_in_time(scored.values, rows):
        found = dependence_in_file(scored.values[rows], _group_runs(scored, rows))
        if found and time and (trusted or _in_time(scored, rows, time) is None):
            time = None  # naming it would change nothing
    if found is None:
        return None
    remedies = [Remedy(f"Use {quoted(time)} as the time", {"time": time})] if time else []
    columns = tuple(model.columns[j] for j in found.columns)
    facts = columns, found.correlation, time, bool(named), bool(time and trusted)
    return SerialDependence(*facts, remedies=() if named else tuple(remedies))


def _in_time(scored: ScoredTable, rows: Rows, time: str) -> Dependence | None:
    try:
        timeline = timeline_of(scored.table.take(rows), time)
    except DataError:  # it only looked like a time
        return None
    return dependence_in_time(scored.values, rows[timeline.shuffled_ties()])


def _group_runs(scored: ScoredTable, rows: Rows) -> Rows:
    """Number the stretches of rows that share the values of the columns that group them."""
    frame, starts = scored.table.frame, np.zeros(len(rows), dtype=bool)
    measurements = set(scored.table.roles.measurements) & set(scored.model.inputs)
    steps = np.diff(scored.values[rows], axis=0)
    sorted_by = (steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)
    measurements -= {scored.model.columns[j] for j in np.flatnonzero(sorted_by)}
    for name in [name for name in frame if name not in measurements][:_MOST_OTHER_COLUMNS]:
        codes, values = pd.factorize(frame[name].iloc[rows], use_na_sentinel=False)
        changes = np.diff(codes, prepend=codes[:1]) != 0
        # Its values come in stretches, and hardly any comes back after another.
        if np.count_nonzero(changes) < min(1.5 * len(values), 0.6 * len(rows)):
            starts |= changes
    return np.cumsum(starts)
